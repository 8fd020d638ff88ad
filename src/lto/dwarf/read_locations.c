/* Reads expressions, and lists of ranges and of locations (DWARF 5, sections 2.6.2 and 2.17.3). */
#include "lto/dwarf/expression.h"
#include "lto/dwarf/reader.h"

#include <dwarf.h>

static void add_address(struct reader *reader, struct address address) {
    struct buffer *out = &reader->piece->bytes;
    put_fixed(out, DW_OP_addr, 1);
    put_fixed(out, base_for(reader, &address), sizeof(uint32_t));
    put_fixed(out, address.offset, sizeof(uint32_t));
}

/* LLVM puts the types of conversions first in their unit, and pads their offsets. */
static void add_conversion(struct reader *reader, struct cursor *cursor) {
    uint64_t start = cursor->at;
    uint32_t place = id_map_find(&reader->piece->entries, reader->unit.start + take_uleb(cursor));
    reader->failed |= !place || cursor->at - start != PADDED_ULEB_SIZE;
    put_fixed(&reader->piece->bytes, DW_OP_convert, 1);
    store_padded_uleb(buffer_extend(&reader->piece->bytes, PADDED_ULEB_SIZE), place - 1);
}

void read_expression(struct reader *reader, enum dwarf_section section, struct bytes expression,
                     struct described_attribute *attribute) {
    struct buffer *out = &reader->piece->bytes;
    struct cursor cursor = cursor_in(reader, section, 0);
    cursor.at = expression.size ? (uint64_t)(expression.data - cursor.whole.data) : 0;
    cursor.whole.size = cursor.at + expression.size;
    attribute->kind = AS_EXPRESSION;
    attribute->value = out->size;
    bool has_branch = false;
    while (cursor_has_more(&cursor)) {
        uint64_t start = cursor.at;
        uint8_t operation = (uint8_t)take_fixed(&cursor, 1);
        has_branch |= operation == DW_OP_skip || operation == DW_OP_bra;
        if (operation == DW_OP_addr) {
            add_address(reader, take_address(reader, section, &cursor, ADDRESS_SIZE));
        } else if (operation == DW_OP_addrx) {
            add_address(reader, indexed_address(reader, take_uleb(&cursor)));
        } else if (operation == DW_OP_convert) {
            add_conversion(reader, &cursor);
        } else {
            skip_operands(&cursor, operation);
            buffer_append(out, cursor.whole.data + start, cursor.at - start);
        }
    }
    attribute->size = (uint32_t)(out->size - attribute->value);
    reader->failed |= has_branch && attribute->size != expression.size;
}

struct list_reader {
    struct reader *reader;
    enum dwarf_section section;
    struct cursor cursor;
    bool has_locations;
    struct address base;
};

static void add_range(struct list_reader *list, struct address start, uint64_t size) {
    struct reader *reader = list->reader;
    struct described_attribute expression = {0};
    uint32_t base = base_for(reader, &start);
    if (list->has_locations) {
        uint64_t length =
            reader->unit.version == 4 ? take_fixed(&list->cursor, 2) : take_uleb(&list->cursor);
        read_expression(reader, list->section, take_block(&list->cursor, length), &expression);
    }
    VECTOR_PUSH(reader->arena, &reader->piece->description.ranges,
                (struct described_range){base, (uint32_t)start.offset,
                                         (uint32_t)(start.offset + size),
                                         (uint32_t)expression.value, expression.size});
}

static void add_offset_pair(struct list_reader *list, uint64_t start, uint64_t end) {
    add_range(list, (struct address){list->base.symbol, list->base.offset + start}, end - start);
}

/* These two are false at the end of the list. */
static bool read_old_item(struct list_reader *list) {
    struct address start = take_address(list->reader, list->section, &list->cursor, ADDRESS_SIZE);
    struct address end = take_address(list->reader, list->section, &list->cursor, ADDRESS_SIZE);
    if (start.symbol)
        add_range(list, start, end.offset - start.offset);
    else if (start.offset == UINT64_MAX)
        list->base = end;
    else if (start.offset || end.offset)
        add_offset_pair(list, start.offset, end.offset);
    else
        return false;
    return true;
}

/* The kinds that LLVM uses have the same numbers in both sorts of list. */
static bool read_item(struct list_reader *list) {
    uint64_t kind = take_fixed(&list->cursor, 1);
    if (kind == DW_RLE_end_of_list)
        return false;
    uint64_t first = take_uleb(&list->cursor);
    if (kind == DW_RLE_base_addressx)
        list->base = indexed_address(list->reader, first);
    else if (kind == DW_RLE_startx_length)
        add_range(list, indexed_address(list->reader, first), take_uleb(&list->cursor));
    else if (kind == DW_RLE_offset_pair)
        add_offset_pair(list, first, take_uleb(&list->cursor));
    else
        list->reader->failed = true;
    return true;
}

void read_list(struct reader *reader, bool has_locations, uint64_t offset,
               struct described_attribute *attribute) {
    bool is_old = reader->unit.version == 4;
    enum dwarf_section section = has_locations ? (is_old ? DWARF_LOC : DWARF_LOCLISTS)
                                               : (is_old ? DWARF_RANGES : DWARF_RNGLISTS);
    struct list_reader list = {reader, section, cursor_in(reader, section, offset), has_locations,
                               reader->unit.low_pc};
    attribute->kind = has_locations ? AS_LOCATIONS : AS_RANGES;
    attribute->value = reader->piece->description.ranges.count;
    while (!reader->failed && (is_old ? read_old_item(&list) : read_item(&list)))
        continue;
    attribute->size = (uint32_t)(reader->piece->description.ranges.count - attribute->value);
}
