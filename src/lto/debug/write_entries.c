/* Writes the live entries as .debug_info (DWARF 5, section 7.5), and gives the object its sections.
 * All units share one table of abbreviations. */
#include "lto/debug/writer.h"

static uint8_t file_form(uint32_t number) {
    return number <= UINT8_MAX ? DW_FORM_data1 : DW_FORM_udata;
}

/* 0 for an attribute that is not written. */
static uint8_t form_of(struct writer *writer, const struct attribute *attribute) {
    static const uint8_t FORMS[AS_ROWS + 1] = {
        [AS_TEXT] = DW_FORM_strp,         [AS_ADDRESS] = DW_FORM_addr,
        [AS_BLOCK] = DW_FORM_block,       [AS_EXPRESSION] = DW_FORM_exprloc,
        [AS_RANGES] = DW_FORM_sec_offset, [AS_LOCATIONS] = DW_FORM_sec_offset};
    if (attribute->kind == AS_NUMBER)
        return attribute->form;
    if (attribute->kind == AS_FILE)
        return file_form(file_number(writer, attribute->file));
    if (attribute->kind != AS_ENTRY)
        return FORMS[attribute->kind];
    const struct entry *target = standing_for(attribute->entry);
    return !target->is_live                     ? 0
           : target->unit == writer->unit.entry ? DW_FORM_ref4
                                                : DW_FORM_ref_addr;
}

static void put_constant(struct buffer *out, uint8_t form, uint64_t number) {
    static const uint8_t SIZES[] = {[DW_FORM_data1] = 1,       [DW_FORM_data2] = 2,
                                    [DW_FORM_data4] = 4,       [DW_FORM_data8] = 8,
                                    [DW_FORM_flag] = 1,        [DW_FORM_addr] = ADDRESS_SIZE,
                                    [DW_FORM_flag_present] = 0};
    if (form == DW_FORM_sdata)
        put_sleb(out, (int64_t)number);
    else if (form == DW_FORM_udata)
        put_uleb(out, number);
    else
        put_fixed(out, number, SIZES[form]);
}

static void put_reference(struct writer *writer, uint8_t form, const struct entry *entry) {
    struct reference reference = {WITHIN_UNIT, OUT_INFO, writer->contents[OUT_INFO].size, entry};
    if (form == DW_FORM_ref_addr) {
        reference =
            (struct reference){ACROSS_UNITS, OUT_INFO, writer->relocations[OUT_INFO].count, entry};
        put_section_offset(writer, OUT_INFO, OUT_INFO, 0);
    } else {
        buffer_extend(&writer->contents[OUT_INFO], OFFSET_SIZE);
    }
    VECTOR_PUSH(writer->arena, &writer->references, reference);
}

static void put_block(struct writer *writer, const struct attribute *attribute) {
    struct bytes bytes =
        bytes_of(attribute->part->description.bytes.data + attribute->value, attribute->size);
    put_uleb(&writer->contents[OUT_INFO], bytes.size);
    if (attribute->kind == AS_EXPRESSION)
        put_expression(writer, OUT_INFO, attribute->part, bytes);
    else
        buffer_append(&writer->contents[OUT_INFO], bytes.data, bytes.size);
}

static void put_value(struct writer *writer, const struct attribute *attribute, uint8_t form) {
    enum output list = attribute->kind == AS_RANGES ? OUT_RANGES : OUT_LOCATIONS;
    switch (attribute->kind) {
    case AS_NUMBER:
        put_constant(&writer->contents[OUT_INFO], form, attribute->value);
        break;
    case AS_FILE:
        put_constant(&writer->contents[OUT_INFO], form, file_number(writer, attribute->file));
        break;
    case AS_TEXT:
        put_text(writer, OUT_INFO, OUT_STR, attribute->text);
        break;
    case AS_ENTRY:
        put_reference(writer, form, standing_for(attribute->entry));
        break;
    case AS_ADDRESS:
        put_address(writer, OUT_INFO, attribute->part, attribute->size, attribute->value);
        break;
    case AS_BLOCK:
    case AS_EXPRESSION:
        put_block(writer, attribute);
        break;
    default:
        put_section_offset(writer, OUT_INFO, list, writer->contents[list].size);
        put_list(writer, attribute);
    }
}

static void add_to_abbreviation(struct writer *writer, uint16_t name, uint8_t form) {
    put_uleb(&writer->abbreviation, name);
    put_uleb(&writer->abbreviation, form);
}

static void open_abbreviation(struct writer *writer, const struct entry *entry, bool has_children) {
    writer->abbreviation.size = 0;
    add_to_abbreviation(writer, entry->tag, has_children);
    for (size_t i = 0; i < entry->attribute_count; i++) {
        uint8_t form = form_of(writer, &entry->attributes[i]);
        if (form)
            add_to_abbreviation(writer, entry->attributes[i].name, form);
    }
}

static uint32_t close_abbreviation(struct writer *writer) {
    struct bytes key = buffer_bytes(&writer->abbreviation);
    uint32_t *code = map_find(&writer->abbreviations, key);
    if (code)
        return *code;
    key.data = (const uint8_t *)arena_copy(writer->arena, key.data, key.size);
    code = *map_slot(writer->arena, &writer->abbreviations, key) =
        ARENA_NEW(writer->arena, uint32_t);
    *code = (uint32_t)writer->abbreviations.count;
    put_uleb(&writer->contents[OUT_ABBREV], *code);
    buffer_append(&writer->contents[OUT_ABBREV], key.data, key.size);
    buffer_extend(&writer->contents[OUT_ABBREV], 2);
    return *code;
}

static void put_attributes(struct writer *writer, struct entry *entry) {
    entry->offset = (uint32_t)writer->contents[OUT_INFO].size;
    put_uleb(&writer->contents[OUT_INFO], close_abbreviation(writer));
    for (size_t i = 0; i < entry->attribute_count; i++) {
        uint8_t form = form_of(writer, &entry->attributes[i]);
        if (form)
            put_value(writer, &entry->attributes[i], form);
    }
}

static struct entry *first_live(struct entry *entry) {
    while (entry && !entry->is_live)
        entry = entry->next;
    return entry;
}

static void put_children(struct writer *writer, const struct entry *parent) {
    for (struct entry *entry = first_live(parent->first_child); entry;
         entry = first_live(entry->next)) {
        bool has_children = first_live(entry->first_child);
        open_abbreviation(writer, entry, has_children);
        put_attributes(writer, entry);
        if (has_children)
            put_children(writer, entry);
    }
    buffer_extend(&writer->contents[OUT_INFO], 1);
}

static void list_functions(struct writer *writer, const struct entry *scope) {
    for (struct entry *entry = first_live(scope->first_child); entry;
         entry = first_live(entry->next)) {
        if (entry->tag == DW_TAG_namespace)
            list_functions(writer, entry);
        else if (find_attribute(entry, DW_AT_stmt_list))
            VECTOR_PUSH(writer->arena, &writer->unit.functions, entry);
    }
}

/* Its name is still its file. */
static void name_unit(struct writer *writer, struct entry *unit) {
    struct attribute *name = find_attribute(unit, DW_AT_name);
    const struct source_file *file = writer->unit.file = name->file;
    file_number(writer, file);
    *name = (struct attribute){DW_AT_name, AS_TEXT, .text = file->name};
    if (*file->directory->letters)
        add_attribute(writer->forest, unit,
                      (struct attribute){DW_AT_comp_dir, AS_TEXT, .text = file->directory});
}

static void put_unit_entry(struct writer *writer, struct entry *unit) {
    bool has_code = writer->unit.functions.count;
    name_unit(writer, unit);
    if (has_code)
        add_attribute(writer->forest, unit,
                      (struct attribute){DW_AT_low_pc, AS_NUMBER, .form = DW_FORM_addr});
    open_abbreviation(writer, unit, true);
    add_to_abbreviation(writer, DW_AT_stmt_list, DW_FORM_sec_offset);
    if (has_code)
        add_to_abbreviation(writer, DW_AT_ranges, DW_FORM_sec_offset);
    put_attributes(writer, unit);
    put_section_offset(writer, OUT_INFO, OUT_LINE, writer->contents[OUT_LINE].size);
    if (!has_code)
        return;
    put_section_offset(writer, OUT_INFO, OUT_RANGES, writer->contents[OUT_RANGES].size);
    put_unit_ranges(writer);
}

static void put_unit(struct writer *writer, struct entry *unit) {
    struct buffer *out = &writer->contents[OUT_INFO];
    size_t start = out->size;
    writer->unit = (struct unit_output){.entry = unit};
    list_functions(writer, unit);
    buffer_extend(out, OFFSET_SIZE);
    put_fixed(out, writer->forest->version, 2);
    if (is_version_5(writer))
        put_fixed(out, DW_UT_compile | ADDRESS_SIZE << 8, 2);
    put_section_offset(writer, OUT_INFO, OUT_ABBREV, 0);
    if (!is_version_5(writer))
        put_fixed(out, ADDRESS_SIZE, 1);
    put_unit_entry(writer, unit);
    put_children(writer, unit);
    close_length(out, start);
    put_line_table(writer);
}

static void fill_references(const struct writer *writer) {
    size_t header_size = is_version_5(writer) ? 12 : 11;
    for (size_t i = 0; i < writer->references.count; i++) {
        struct reference reference = writer->references.items[i];
        uint32_t offset =
            reference.entry->offset - reference.entry->unit->offset + (uint32_t)header_size;
        if (reference.kind == ACROSS_UNITS)
            writer->relocations[OUT_INFO].items[reference.at].r_addend = reference.entry->offset;
        else if (reference.kind == WITHIN_UNIT)
            store32(writer->contents[OUT_INFO].data + reference.at, offset);
        else
            store_padded_uleb(writer->contents[reference.output].data + reference.at, offset);
    }
}

/* The lists of all units are in one table, which has no offsets. */
static void open_lists(struct buffer *out) {
    buffer_extend(out, OFFSET_SIZE);
    put_fixed(out, 5, 2);
    put_fixed(out, ADDRESS_SIZE, 2);
    buffer_extend(out, OFFSET_SIZE);
}

static void add_sections(struct writer *writer) {
    const char *const names[] = {
        [OUT_STR] = ".debug_str",
        [OUT_LINE_STR] = ".debug_line_str",
        [OUT_INFO] = ".debug_info",
        [OUT_ABBREV] = ".debug_abbrev",
        [OUT_LINE] = ".debug_line",
        [OUT_RANGES] = is_version_5(writer) ? ".debug_rnglists" : ".debug_ranges",
        [OUT_LOCATIONS] = is_version_5(writer) ? ".debug_loclists" : ".debug_loc"};
    struct draft *object = writer->object;
    for (enum output i = 0; i < OUTPUT_COUNT; i++) {
        struct elf_section header = {names[i], buffer_bytes(&writer->contents[i]), .alignment = 1,
                                     .type = SHT_PROGBITS};
        if (header.content.size > UINT32_MAX)
            job_error(writer->forest->job,
                      "%s would be larger than 4 GiB, the limit of 32-bit DWARF", names[i]);
        header.flags = i <= OUT_LINE_STR ? SHF_MERGE | SHF_STRINGS : 0;
        header.entry_size = i <= OUT_LINE_STR;
        object->symbols.items[writer->first_symbol + i].section = (uint32_t)object->sections.count;
        VECTOR_PUSH(writer->arena, &object->sections,
                    (struct draft_section){header, writer->relocations[i]});
    }
}

static bool is_empty(const struct draft_section *section) {
    return starts_with(section->header.name, ".debug_") && section->header.content.size == 0;
}

void write_dwarf(struct forest *forest, struct draft *object) {
    struct writer writer = {forest, forest->arena, object,
                            .first_symbol = (uint32_t)object->symbols.count,
                            .abbreviation.arena = forest->arena};
    for (enum output i = 0; i < OUTPUT_COUNT; i++) {
        writer.contents[i].arena = forest->arena;
        VECTOR_PUSH(
            forest->arena, &object->symbols,
            (struct draft_symbol){"", .entry.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION)});
    }
    for (enum output i = OUT_RANGES; is_version_5(&writer) && i <= OUT_LOCATIONS; i++)
        open_lists(&writer.contents[i]);
    for (size_t i = 0; i < forest->units.count; i++)
        if (forest->units.items[i]->is_live)
            put_unit(&writer, forest->units.items[i]);
    for (enum output i = OUT_RANGES; is_version_5(&writer) && i <= OUT_LOCATIONS; i++)
        close_length(&writer.contents[i], 0);
    buffer_extend(&writer.contents[OUT_ABBREV], 1);
    fill_references(&writer);
    add_sections(&writer);
    draft_remove_sections(forest->arena, object, is_empty);
}
