/* Writes what needs a relocation: offsets, strings, addresses, and expressions and lists. */
#include "amdgpu/abi/elf_abi.h"
#include "lto/debug/writer.h"
#include "lto/dwarf/expression.h"

static void put_relocated(struct writer *writer, enum output output, uint32_t symbol, size_t size,
                          uint64_t addend) {
    uint32_t type = size == ADDRESS_SIZE ? RELOC_ABS64 : RELOC_ABS32;
    VECTOR_PUSH(
        writer->arena, &writer->relocations[output],
        (Elf64_Rela){writer->contents[output].size, ELF64_R_INFO(symbol, type), (int64_t)addend});
    buffer_extend(&writer->contents[output], size);
}

void put_section_offset(struct writer *writer, enum output output, enum output target,
                        size_t offset) {
    put_relocated(writer, output, writer->first_symbol + target, OFFSET_SIZE, offset);
}

void put_text(struct writer *writer, enum output output, enum output strings, struct text *text) {
    if (!text->offsets[strings]) {
        text->offsets[strings] = (uint32_t)writer->contents[strings].size + 1;
        buffer_append(&writer->contents[strings], text->letters, strlen(text->letters) + 1);
    }
    put_section_offset(writer, output, strings, text->offsets[strings] - 1);
}

/* All ones is the address of what has none. */
void put_address(struct writer *writer, enum output output, const struct part *part, uint32_t base,
                 uint64_t offset) {
    const char *name = part->given->bases.items[base];
    if (!name) {
        put_fixed(&writer->contents[output], UINT64_MAX, ADDRESS_SIZE);
        return;
    }
    if (!part->symbols[base]) {
        part->symbols[base] = (uint32_t)writer->object->symbols.count;
        VECTOR_PUSH(
            writer->arena, &writer->object->symbols,
            (struct draft_symbol){name, .entry.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE)});
    }
    put_relocated(writer, output, part->symbols[base], ADDRESS_SIZE, offset);
}

/* The type must be in the expression's own unit. */
static void put_conversion(struct writer *writer, enum output output, const struct entry *type) {
    entry_vector *known = &writer->unit.conversions;
    size_t i = 0;
    while (i < known->count && known->items[i]->attributes[0].text != type->attributes[0].text)
        i++;
    if (i == known->count) {
        struct entry *copy = copy_of(writer->forest, type);
        copy->is_live = true;
        copy->unit = writer->unit.entry;
        adopt(writer->unit.entry, copy);
        VECTOR_PUSH(writer->arena, known, copy);
    }
    VECTOR_PUSH(
        writer->arena, &writer->references,
        (struct reference){IN_EXPRESSION, output, writer->contents[output].size, known->items[i]});
    buffer_extend(&writer->contents[output], PADDED_ULEB_SIZE);
}

void put_expression(struct writer *writer, enum output output, const struct part *part,
                    struct bytes expression) {
    struct buffer *out = &writer->contents[output];
    for (struct cursor cursor = {expression, .failed = &(bool){false}}; cursor_has_more(&cursor);) {
        uint8_t operation = (uint8_t)take_fixed(&cursor, 1);
        uint64_t start = cursor.at;
        put_fixed(out, operation, 1);
        if (operation == DW_OP_addr) {
            uint64_t address = take_fixed(&cursor, ADDRESS_SIZE);
            put_address(writer, output, part, (uint32_t)address, address >> 32);
        } else if (operation == DW_OP_convert) {
            put_conversion(writer, output, &part->entries[take_uleb(&cursor)]);
        } else {
            skip_operands(&cursor, operation);
            buffer_append(out, expression.data + start, cursor.at - start);
        }
    }
}

static void put_range(struct writer *writer, enum output output, const struct part *part,
                      const struct described_range *range, bool is_new_base) {
    struct buffer *out = &writer->contents[output];
    if (!is_version_5(writer)) {
        put_address(writer, output, part, range->base, range->start);
        put_address(writer, output, part, range->base, range->end);
        return;
    }
    if (is_new_base) {
        put_fixed(out, output == OUT_RANGES ? DW_RLE_base_address : DW_LLE_base_address, 1);
        put_address(writer, output, part, range->base, 0);
    }
    put_fixed(out, output == OUT_RANGES ? DW_RLE_offset_pair : DW_LLE_offset_pair, 1);
    put_uleb(out, range->start);
    put_uleb(out, range->end);
}

static void end_list(struct writer *writer, enum output output) {
    buffer_extend(&writer->contents[output], is_version_5(writer) ? 1 : 2 * ADDRESS_SIZE);
}

void put_list(struct writer *writer, const struct attribute *list) {
    enum output output = list->kind == AS_RANGES ? OUT_RANGES : OUT_LOCATIONS;
    const struct description *description = &list->part->description;
    for (size_t i = 0; i < list->size; i++) {
        const struct described_range *range = &description->ranges.items[list->value + i];
        put_range(writer, output, list->part, range, i == 0 || range[-1].base != range->base);
        if (output == OUT_RANGES)
            continue;
        if (is_version_5(writer))
            put_uleb(&writer->contents[output], range->expression_size);
        else
            put_fixed(&writer->contents[output], range->expression_size, 2);
        put_expression(
            writer, output, list->part,
            bytes_of(description->bytes.data + range->expression, range->expression_size));
    }
    end_list(writer, output);
}

void put_unit_ranges(struct writer *writer) {
    for (size_t i = 0; i < writer->unit.functions.count; i++) {
        const struct attribute *start =
            find_attribute(writer->unit.functions.items[i], DW_AT_low_pc);
        uint64_t end =
            start->value + find_attribute(writer->unit.functions.items[i], DW_AT_high_pc)->value;
        put_range(
            writer, OUT_RANGES, start->part,
            &(struct described_range){start->size, (uint32_t)start->value, .end = (uint32_t)end},
            true);
    }
    end_list(writer, OUT_RANGES);
}
