/* Reads a unit of .debug_info (DWARF 5, section 7.5). */
#include "lto/dwarf/reader.h"
#include "lto/protocol/legend.h"

#include <dwarf.h>

struct raw_attribute {
    uint64_t name;
    uint64_t form;
    struct address value; /* a number is only an offset */
    struct bytes block;
};

typedef VECTOR(struct raw_attribute) raw_vector;

struct abbreviation {
    uint64_t tag;
    bool has_children;
    raw_vector attributes; /* their values are those of the last entry that was read */
};

typedef VECTOR(struct abbreviation) abbreviation_vector;

/* LLVM numbers them from 1. */
static abbreviation_vector read_abbreviations(struct reader *reader, uint64_t offset) {
    struct cursor cursor = cursor_in(reader, DWARF_ABBREV, offset);
    abbreviation_vector all = {0};
    for (uint64_t code; (code = take_uleb(&cursor));) {
        struct abbreviation one = {.tag = take_uleb(&cursor)};
        one.has_children = take_fixed(&cursor, 1);
        for (;;) {
            struct raw_attribute attribute = {.name = take_uleb(&cursor)};
            if (!(attribute.form = take_uleb(&cursor)))
                break;
            if (attribute.form == DW_FORM_implicit_const)
                attribute.value.offset = take_leb(&cursor, true);
            VECTOR_PUSH(reader->arena, &one.attributes, attribute);
        }
        VECTOR_PUSH(reader->arena, &all, one);
        reader->failed |= code != all.count;
    }
    return all;
}

/* Of the number itself, or of a block's length. */
static size_t fixed_size(uint64_t form) {
    static const uint8_t SIZES[] = {
        [DW_FORM_data1] = 1,  [DW_FORM_data2] = 2, [DW_FORM_data4] = 4,  [DW_FORM_data8] = 8,
        [DW_FORM_flag] = 1,   [DW_FORM_ref4] = 4,  [DW_FORM_block1] = 1, [DW_FORM_block2] = 2,
        [DW_FORM_block4] = 4, [DW_FORM_strx1] = 1, [DW_FORM_strx2] = 2,  [DW_FORM_strx3] = 3,
        [DW_FORM_strx4] = 4};
    return form < COUNT_OF(SIZES) ? SIZES[form] : 0;
}

static bool is_block(uint64_t form) {
    return form == DW_FORM_block1 || form == DW_FORM_block2 || form == DW_FORM_block4 ||
           form == DW_FORM_block || form == DW_FORM_exprloc;
}

static void read_value(struct reader *reader, struct cursor *cursor, struct raw_attribute *raw) {
    switch (raw->form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        break;
    case DW_FORM_addr:
        raw->value = take_address(reader, DWARF_INFO, cursor, ADDRESS_SIZE);
        break;
    case DW_FORM_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_ref_addr:
        raw->value.offset = take_offset(reader, DWARF_INFO, cursor);
        break;
    case DW_FORM_sdata:
    case DW_FORM_udata:
    case DW_FORM_addrx:
    case DW_FORM_rnglistx:
    case DW_FORM_loclistx:
    case DW_FORM_block:
    case DW_FORM_exprloc:
        raw->value.offset = take_leb(cursor, raw->form == DW_FORM_sdata);
        break;
    default:
        reader->failed |= !fixed_size(raw->form);
        raw->value.offset = take_fixed(cursor, fixed_size(raw->form));
    }
    if (is_block(raw->form))
        raw->block = take_block(cursor, raw->value.offset);
}

/* NULL if it is no string. */
static const char *text_of(struct reader *reader, const struct raw_attribute *raw) {
    if (raw->form == DW_FORM_strp)
        return string_at(reader, DWARF_STR, raw->value.offset);
    if (raw->form < DW_FORM_strx1 || raw->form > DW_FORM_strx4)
        return NULL;
    struct cursor cursor =
        cursor_in(reader, DWARF_STR_OFFSETS,
                  reader->unit.tables[DWARF_STR_OFFSETS] + raw->value.offset * OFFSET_SIZE);
    return string_at(reader, DWARF_STR, take_offset(reader, DWARF_STR_OFFSETS, &cursor));
}

static struct address address_of(struct reader *reader, const struct raw_attribute *raw) {
    return raw->form == DW_FORM_addrx ? indexed_address(reader, raw->value.offset) : raw->value;
}

static uint64_t list_offset(struct reader *reader, const struct raw_attribute *raw) {
    if (raw->form == DW_FORM_sec_offset)
        return raw->value.offset;
    enum dwarf_section section = raw->form == DW_FORM_rnglistx ? DWARF_RNGLISTS : DWARF_LOCLISTS;
    uint64_t table = reader->unit.tables[section];
    struct cursor cursor = cursor_in(reader, section, table + raw->value.offset * OFFSET_SIZE);
    return table + take_fixed(&cursor, OFFSET_SIZE);
}

static void add_bytes(struct reader *reader, struct described_attribute *attribute,
                      struct bytes bytes) {
    attribute->size = (uint32_t)bytes.size;
    attribute->value = reader->piece->bytes.size;
    buffer_append(&reader->piece->bytes, bytes.data, bytes.size);
}

static void convert_number(struct reader *reader, const struct raw_attribute *raw,
                           struct described_attribute *attribute) {
    const id_vector *files = &reader->unit.files;
    attribute->value = raw->value.offset;
    if (raw->name == DW_AT_decl_file || raw->name == DW_AT_call_file) {
        attribute->kind = AS_FILE;
        attribute->value =
            raw->value.offset < files->count ? files->items[raw->value.offset] : NO_TOKEN;
    } else {
        attribute->kind = AS_NUMBER;
        attribute->form = raw->form == DW_FORM_implicit_const ? DW_FORM_sdata : (uint8_t)raw->form;
    }
}

static struct described_attribute convert(struct reader *reader, const struct raw_attribute *raw) {
    struct described_attribute attribute = {.name = (uint16_t)raw->name};
    const char *text = text_of(reader, raw);
    if (text) {
        attribute.kind = AS_TEXT;
        add_bytes(reader, &attribute, bytes_of(text, strlen(text) + 1));
    } else if (raw->form == DW_FORM_ref4 || raw->form == DW_FORM_ref_addr) {
        attribute.kind = AS_ENTRY;
        attribute.value = raw->value.offset + (raw->form == DW_FORM_ref4 ? reader->unit.start : 0);
    } else if (raw->form == DW_FORM_addr || raw->form == DW_FORM_addrx) {
        struct address address = address_of(reader, raw);
        attribute.kind = AS_ADDRESS;
        attribute.size = base_for(reader, &address);
        attribute.value = address.offset;
    } else if (raw->form == DW_FORM_exprloc) {
        read_expression(reader, DWARF_INFO, raw->block, &attribute);
    } else if (is_block(raw->form)) {
        attribute.kind = AS_BLOCK;
        add_bytes(reader, &attribute, raw->block);
    } else if (raw->form == DW_FORM_sec_offset || raw->form == DW_FORM_rnglistx ||
               raw->form == DW_FORM_loclistx) {
        reader->failed |= raw->name != DW_AT_ranges && raw->name != DW_AT_location;
        read_list(reader, raw->name == DW_AT_location, list_offset(reader, raw), &attribute);
    } else {
        convert_number(reader, raw, &attribute);
    }
    return attribute;
}

static const struct raw_attribute *find(const raw_vector *attributes, uint64_t name) {
    for (size_t i = 0; i < attributes->count; i++)
        if (attributes->items[i].name == name)
            return &attributes->items[i];
    return NULL;
}

static void enter_unit(struct reader *reader, const raw_vector *attributes) {
    static const uint16_t BASES[DWARF_SECTION_COUNT] = {[DWARF_STR_OFFSETS] =
                                                            DW_AT_str_offsets_base,
                                                        [DWARF_ADDR] = DW_AT_addr_base,
                                                        [DWARF_RNGLISTS] = DW_AT_rnglists_base,
                                                        [DWARF_LOCLISTS] = DW_AT_loclists_base};
    const struct raw_attribute *found;
    for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
        if ((found = find(attributes, BASES[i])))
            reader->unit.tables[i] = found->value.offset;
    if ((found = find(attributes, DW_AT_low_pc)))
        reader->unit.low_pc = address_of(reader, found);
    if ((found = find(attributes, DW_AT_stmt_list)))
        read_line_table(reader, found->value.offset);
}

/* The image has other units than a piece, and so other tables and ranges. */
static bool is_of_layout(const struct raw_attribute *raw) {
    return raw->form == DW_FORM_sec_offset || raw->name == DW_AT_ranges ||
           raw->name == DW_AT_low_pc || raw->name == DW_AT_high_pc;
}

static void add_entry(struct reader *reader, const struct abbreviation *read, uint64_t offset,
                      uint32_t depth) {
    struct description *description = &reader->piece->description;
    const raw_vector *raw = &read->attributes;
    size_t first = description->attributes.count;
    for (size_t i = 0; i < raw->count; i++) {
        if (depth == 0 && is_of_layout(&raw->items[i]))
            continue;
        struct described_attribute attribute = convert(reader, &raw->items[i]);
        VECTOR_PUSH(reader->arena, &description->attributes, attribute);
    }
    const struct raw_attribute *start = find(raw, DW_AT_low_pc);
    const struct raw_attribute *size = find(raw, DW_AT_high_pc);
    if (read->tag == DW_TAG_subprogram && start && size)
        VECTOR_PUSH(reader->arena, &description->attributes,
                    rows_of_function(reader, address_of(reader, start), size->value.offset));
    reader->failed |= read->tag == DW_TAG_subprogram && find(raw, DW_AT_ranges);
    VECTOR_PUSH(reader->arena, &description->entries,
                (struct described_entry){(uint16_t)read->tag,
                                         (uint16_t)(description->attributes.count - first), depth});
    *id_map_slot(reader->arena, &reader->piece->entries, offset) =
        (uint32_t)description->entries.count;
}

static bool is_shape(struct reader *reader, const struct abbreviation *read) {
    const struct raw_attribute *name =
        read->has_children ? NULL : find(&read->attributes, DW_AT_name);
    const char *text = name ? text_of(reader, name) : NULL;
    return text && strcmp(text, SHAPE_NAME) == 0;
}

/* Returns the offset of the abbreviations. */
static uint64_t read_header(struct reader *reader, struct cursor *cursor) {
    uint64_t version = reader->unit.version = take_fixed(cursor, 2);
    reader->piece->description.version = version;
    reader->failed |=
        version == 5 ? take_fixed(cursor, 2) != (DW_UT_compile | ADDRESS_SIZE << 8) : version != 4;
    uint64_t abbreviations = take_offset(reader, DWARF_INFO, cursor);
    reader->failed |= version == 4 && take_fixed(cursor, 1) != ADDRESS_SIZE;
    return abbreviations;
}

void read_unit(struct reader *reader, struct cursor *cursor) {
    reader->unit = (struct unit_state){.start = cursor->at};
    uint64_t end = take_fixed(cursor, OFFSET_SIZE);
    end += cursor->at;
    abbreviation_vector abbreviations = read_abbreviations(reader, read_header(reader, cursor));
    for (uint32_t depth = 0; cursor->at < end && !reader->failed;) {
        uint64_t offset = cursor->at;
        uint64_t code = take_uleb(cursor);
        if (code == 0 || code > abbreviations.count) {
            reader->failed |= code || depth-- == 0;
            continue;
        }
        const struct abbreviation *read = &abbreviations.items[code - 1];
        for (size_t i = 0; i < read->attributes.count; i++)
            read_value(reader, cursor, &read->attributes.items[i]);
        if (depth == 0)
            enter_unit(reader, &read->attributes);
        if (depth == 0 || !is_shape(reader, read))
            add_entry(reader, read, offset, depth);
        depth += read->has_children;
    }
}

/* What is not there was a shape. */
void link_entries(struct described_piece *piece) {
    for (size_t i = 0; i < piece->description.attributes.count; i++) {
        struct described_attribute *attribute = &piece->description.attributes.items[i];
        if (attribute->kind != AS_ENTRY)
            continue;
        uint32_t place = id_map_find(&piece->entries, attribute->value);
        attribute->kind = place ? AS_ENTRY : AS_NOTHING;
        attribute->value = place ? place - 1 : 0;
    }
}
