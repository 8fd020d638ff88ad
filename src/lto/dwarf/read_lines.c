/* Reads a line table (DWARF 5, section 6.2). */
#include "lto/dwarf/reader.h"
#include "lto/protocol/legend.h"

#include <dwarf.h>

struct line_machine {
    struct reader *reader;
    struct cursor cursor;
    uint64_t instruction_size;
    bool starts_as_statement;
    int8_t line_base;
    uint64_t line_range;
    uint64_t opcode_base;
    struct described_row row; /* its file is still an index */
    uint32_t symbol;
};

static void add_file(struct reader *reader, const char *name) {
    VECTOR_PUSH(reader->arena, &reader->unit.files, token_in(name, FILE_TOKEN));
}

static void read_old_files(struct reader *reader, struct cursor *cursor) {
    while (*take_terminated(cursor))
        continue;
    add_file(reader, "");
    for (const char *name; *(name = take_terminated(cursor));) {
        add_file(reader, name);
        for (int i = 0; i < 3; i++) /* its directory, its time and its size */
            take_uleb(cursor);
    }
}

/* NULL for a field that is no string. */
static const char *read_field(struct reader *reader, struct cursor *cursor, uint64_t form) {
    if (form == DW_FORM_string)
        return take_terminated(cursor);
    if (form == DW_FORM_line_strp)
        return string_at(reader, DWARF_LINE_STR, take_offset(reader, DWARF_LINE, cursor));
    reader->failed |= form != DW_FORM_udata;
    take_uleb(cursor);
    return NULL;
}

static void read_paths(struct reader *reader, struct cursor *cursor, bool are_files) {
    uint64_t field_count = take_fixed(cursor, 1);
    const struct cursor formats = *cursor;
    for (uint64_t i = 0; i < 2 * field_count; i++)
        take_uleb(cursor);
    for (uint64_t count = take_uleb(cursor); count && !reader->failed; count--) {
        struct cursor format = formats;
        for (uint64_t i = 0; i < field_count; i++) {
            bool is_path = take_uleb(&format) == DW_LNCT_path;
            const char *text = read_field(reader, cursor, take_uleb(&format));
            if (are_files && is_path && text)
                add_file(reader, text);
        }
    }
}

static void read_header(struct line_machine *machine) {
    struct reader *reader = machine->reader;
    struct cursor *cursor = &machine->cursor;
    uint64_t size = take_fixed(cursor, OFFSET_SIZE);
    cursor->whole.size = MIN(cursor->whole.size, cursor->at + size);
    uint64_t version = take_fixed(cursor, 2);
    take_block(cursor, version >= 5 ? 2 : 0);
    uint64_t program = take_fixed(cursor, OFFSET_SIZE);
    program += cursor->at;
    machine->instruction_size = take_fixed(cursor, 1);
    reader->failed |= version < 4 || take_fixed(cursor, 1) != 1;
    machine->starts_as_statement = take_fixed(cursor, 1);
    machine->line_base = (int8_t)take_fixed(cursor, 1);
    machine->line_range = take_fixed(cursor, 1);
    machine->opcode_base = take_fixed(cursor, 1);
    reader->failed |= machine->line_range == 0;
    take_block(cursor, machine->opcode_base - 1);
    if (version >= 5) {
        read_paths(reader, cursor, false);
        read_paths(reader, cursor, true);
    } else {
        read_old_files(reader, cursor);
    }
    cursor->at = program;
}

static void reset(struct line_machine *machine) {
    machine->row = (struct described_row){
        .file = 1, .line = 1, .flags = machine->starts_as_statement ? ROW_STATEMENT : 0};
}

/* A file without a token is from a directive in assembly, whose lines are no tokens either. */
static void add_row(struct line_machine *machine) {
    struct reader *reader = machine->reader;
    struct unit_state *unit = &reader->unit;
    uint32_t *place = id_map_slot(reader->arena, &unit->sequence_places, machine->symbol);
    if (!*place) {
        VECTOR_PUSH(reader->arena, &unit->sequences, (struct sequence){0});
        *place = (uint32_t)unit->sequences.count;
    }
    struct described_row row = machine->row;
    row.file = row.file < unit->files.count ? unit->files.items[row.file] : NO_TOKEN;
    reader->failed |= row.file == NO_TOKEN && row.line;
    VECTOR_PUSH(reader->arena, &unit->sequences.items[*place - 1].rows, row);
    machine->row.flags &= ROW_STATEMENT;
    machine->row.discriminator = 0;
}

static void advance(struct line_machine *machine, uint64_t instructions) {
    machine->row.offset += (uint32_t)(instructions * machine->instruction_size);
}

static void run_extended(struct line_machine *machine) {
    struct cursor *cursor = &machine->cursor;
    take_uleb(cursor);
    uint64_t opcode = take_fixed(cursor, 1);
    if (opcode == DW_LNE_end_sequence) {
        reset(machine);
    } else if (opcode == DW_LNE_set_address) {
        struct address address = take_address(machine->reader, DWARF_LINE, cursor, ADDRESS_SIZE);
        machine->symbol = address.symbol;
        machine->row.offset = (uint32_t)address.offset;
    } else {
        machine->reader->failed |= opcode != DW_LNE_set_discriminator;
        machine->row.discriminator = (uint32_t)take_uleb(cursor);
    }
}

static void run_standard(struct line_machine *machine, uint64_t opcode) {
    struct cursor *cursor = &machine->cursor;
    struct described_row *row = &machine->row;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, take_uleb(cursor));
        break;
    case DW_LNS_advance_line:
        row->line += (uint32_t)take_leb(cursor, true);
        break;
    case DW_LNS_set_file:
        row->file = (uint32_t)take_uleb(cursor);
        break;
    case DW_LNS_set_column:
        row->column = (uint16_t)take_uleb(cursor);
        break;
    case DW_LNS_negate_stmt:
        row->flags ^= ROW_STATEMENT;
        break;
    case DW_LNS_set_basic_block:
        row->flags |= ROW_BLOCK;
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (UINT8_MAX - machine->opcode_base) / machine->line_range);
        break;
    case DW_LNS_set_prologue_end:
        row->flags |= ROW_ENDS_PROLOGUE;
        break;
    case DW_LNS_set_epilogue_begin:
        row->flags |= ROW_BEGINS_EPILOGUE;
        break;
    default:
        machine->reader->failed = true;
    }
}

void read_line_table(struct reader *reader, uint64_t offset) {
    struct line_machine machine = {reader, .cursor = cursor_in(reader, DWARF_LINE, offset)};
    read_header(&machine);
    reset(&machine);
    while (machine.line_range && cursor_has_more(&machine.cursor)) {
        uint64_t opcode = take_fixed(&machine.cursor, 1);
        if (opcode >= machine.opcode_base) {
            uint64_t special = opcode - machine.opcode_base;
            advance(&machine, special / machine.line_range);
            machine.row.line += (uint32_t)(machine.line_base + (int)(special % machine.line_range));
            add_row(&machine);
        } else if (opcode) {
            run_standard(&machine, opcode);
        } else {
            run_extended(&machine);
        }
    }
}

static size_t first_row_from(const struct sequence *sequence, uint64_t offset) {
    size_t low = 0;
    for (size_t high = sequence->rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sequence->rows.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct described_attribute rows_of_function(struct reader *reader, struct address start,
                                            uint64_t size) {
    struct description *description = &reader->piece->description;
    struct described_attribute rows = {DW_AT_stmt_list, AS_ROWS, .value = description->rows.count};
    uint32_t place = id_map_find(&reader->unit.sequence_places, start.symbol);
    if (!place)
        return rows;
    const struct sequence *sequence = &reader->unit.sequences.items[place - 1];
    size_t end = first_row_from(sequence, start.offset + size);
    for (size_t i = first_row_from(sequence, start.offset); i < end; i++, rows.size++) {
        struct described_row row = sequence->rows.items[i];
        row.offset -= (uint32_t)start.offset;
        VECTOR_PUSH(reader->arena, &description->rows, row);
    }
    return rows;
}
