/* Makes entries of a description, and fills its tokens from the legend. */
#include "lto/debug/tree.h"

static struct text *legend_text(struct forest *forest, const struct part *part, uint32_t offset) {
    return text_for(forest, bytes_of_string(legend_string(&part->legend, offset)));
}

static const struct source_file *file_for(struct forest *forest, struct source_file wanted) {
    size_t key_size = offsetof(struct source_file, identity);
    struct source_file *file = map_find(&forest->files, bytes_of(&wanted, key_size));
    if (file)
        return file;
    file = ARENA_NEW(forest->arena, struct source_file);
    *file = wanted;
    *map_slot(forest->arena, &forest->files, bytes_of(file, key_size)) = file;
    wanted.directory =
        *wanted.name->letters == '/' ? text_for(forest, bytes_of_string("")) : wanted.directory;
    file->identity = wanted.directory == file->directory ? file : file_for(forest, wanted);
    return file;
}

static void load_files(struct forest *forest, struct part *part) {
    part->files = ARENA_ARRAY(forest->arena, const struct source_file *, part->legend.files.count);
    for (size_t i = 0; i < part->legend.files.count; i++) {
        struct legend_file given = part->legend.files.items[i];
        part->files[i] = file_for(
            forest, (struct source_file){legend_text(forest, part, given.name),
                                         legend_text(forest, part, given.directory),
                                         .checksum = legend_text(forest, part, given.checksum)});
    }
}

static const struct legend_name *name_in(const struct part *part, const char *text) {
    uint32_t token = token_in(text, NAME_TOKEN);
    return token < part->legend.names.count ? &part->legend.names.items[token] : NULL;
}

/* LLVM joins a unit's producer and its flags by a space. */
static void fill_text(struct forest *forest, struct entry *entry, struct attribute *attribute) {
    const struct part *part = attribute->part;
    const char *text = (const char *)part->description.bytes.data + attribute->value;
    const struct legend_name *name = name_in(part, text);
    const char *space = name ? strchr(text, ' ') : NULL;
    const struct legend_name *second = space ? name_in(part, space + 1) : NULL;
    uint32_t file = token_in(text, FILE_TOKEN);
    if (file < part->legend.files.count) {
        attribute->kind = AS_FILE;
        attribute->file = part->files[file];
        return;
    }
    text = name ? legend_string(&part->legend, name->text) : text;
    if (second)
        text =
            arena_format(forest->arena, "%s %s", text, legend_string(&part->legend, second->text));
    entry->token = attribute->name == DW_AT_name ? name : entry->token;
    attribute->kind = *text ? AS_TEXT : AS_NOTHING;
    attribute->text = text_for(forest, bytes_of_string(text));
}

static void set_number(struct attribute *attribute, uint32_t number) {
    attribute->value = number;
    attribute->form = number <= UINT8_MAX    ? DW_FORM_data1
                      : number <= UINT16_MAX ? DW_FORM_data2
                                             : DW_FORM_data4;
}

static uint64_t value_among(const struct described_attribute *all, size_t count, uint16_t name) {
    for (size_t i = 0; i < count; i++)
        if (all[i].name == name)
            return all[i].value;
    return 0;
}

static void fill_number(struct attribute *attribute, const struct described_attribute *all,
                        size_t count) {
    const struct legend *legend = &attribute->part->legend;
    if (attribute->name == DW_AT_decl_line || attribute->name == DW_AT_call_line) {
        set_number(attribute, legend_line(legend, attribute->value));
    } else if (attribute->name == DW_AT_decl_column || attribute->name == DW_AT_call_column) {
        uint16_t line = attribute->name == DW_AT_decl_column ? DW_AT_decl_line : DW_AT_call_line;
        set_number(attribute,
                   legend_column(legend, value_among(all, count, line), attribute->value));
    }
}

static void load_attributes(struct forest *forest, const struct part *part, struct entry *entry,
                            const struct described_attribute *all, size_t count) {
    for (const struct described_attribute *given = all; given < all + count; given++) {
        struct attribute attribute = {given->name, given->kind,    given->form,
                                      given->size, {given->value}, part};
        if (given->kind == AS_TEXT)
            fill_text(forest, entry, &attribute);
        else if (given->kind == AS_NUMBER)
            fill_number(&attribute, all, count);
        else if (given->kind == AS_ENTRY)
            attribute.entry = &part->entries[given->value];
        else if (given->kind == AS_FILE && given->value < part->legend.files.count)
            attribute.file = part->files[given->value];
        else if (given->kind == AS_FILE)
            continue;
        if (attribute.kind != AS_NOTHING)
            entry->attributes[entry->attribute_count++] = attribute;
    }
}

struct part *load_part(struct forest *forest, const struct debug_part *given) {
    struct arena *arena = forest->arena;
    struct part *part = ARENA_NEW(arena, struct part);
    *part = (struct part){given, description_read(given->description), legend_read(given->legend),
                          .symbols = ARENA_ARRAY(arena, uint32_t, given->bases.count)};
    const struct description *description = &part->description;
    struct attribute *attributes =
        ARENA_ARRAY(arena, struct attribute, description->attributes.count);
    part->entries = ARENA_ARRAY(arena, struct entry, description->entries.count);
    forest->version = MAX(forest->version, description->version);
    load_files(forest, part);
    entry_vector path = {0};
    for (size_t i = 0, first = 0; i < description->entries.count; i++) {
        struct described_entry described = description->entries.items[i];
        struct entry *entry = &part->entries[i];
        *entry = (struct entry){described.tag, .attributes = attributes + first};
        load_attributes(forest, part, entry, description->attributes.items + first,
                        described.attribute_count);
        first += described.attribute_count;
        path.count = MIN(path.count, described.depth);
        if (path.count)
            adopt(path.items[path.count - 1], entry);
        VECTOR_PUSH(arena, &path, entry);
    }
    return part;
}
