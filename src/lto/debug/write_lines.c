/* Writes the line table of a unit (DWARF 5, section 6.2), with a sequence for each function. */
#include "lto/debug/writer.h"

enum { INSTRUCTION_SIZE = 4, LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13 };

uint32_t file_number(struct writer *writer, const struct source_file *file) {
    uint32_t *place =
        id_map_slot(writer->arena, &writer->unit.file_places, (uintptr_t)file->identity);
    if (!*place) {
        VECTOR_PUSH(writer->arena, &writer->unit.files, file);
        *place = (uint32_t)writer->unit.files.count;
    }
    return *place - is_version_5(writer);
}

struct path {
    struct text *name;
    uint32_t directory;
};

struct path_table {
    VECTOR(struct text *) directories; /* the unit's own comes first */
    struct id_map places;              /* by address, from 1 */
    struct path *paths;                /* by file */
    bool has_checksums;
};

static uint32_t directory_number(struct arena *arena, struct path_table *table,
                                 struct text *directory) {
    uint32_t *place = id_map_slot(arena, &table->places, (uintptr_t)directory);
    if (!*place) {
        VECTOR_PUSH(arena, &table->directories, directory);
        *place = (uint32_t)table->directories.count;
    }
    return *place - 1;
}

/* As LLVM does, this moves the folders of a name into the table of directories where it can. */
static struct path path_of(struct writer *writer, struct path_table *table,
                           const struct source_file *file) {
    const char *name = file->name->letters;
    const char *slash = strrchr(name, '/');
    bool is_own = file == writer->unit.file && is_version_5(writer);
    if (*file->directory->letters && file->directory != writer->unit.file->directory)
        return (struct path){file->name, directory_number(writer->arena, table, file->directory)};
    if (is_own || !slash || slash == name)
        return (struct path){file->name, 0};
    struct text *directory = text_for(writer->forest, bytes_of(name, (size_t)(slash - name)));
    return (struct path){text_for(writer->forest, bytes_of_string(slash + 1)),
                         directory_number(writer->arena, table, directory)};
}

static struct path_table list_paths(struct writer *writer) {
    size_t count = writer->unit.files.count;
    struct path_table table = {.paths = ARENA_ARRAY(writer->arena, struct path, count),
                               .has_checksums = true};
    directory_number(writer->arena, &table, writer->unit.file->directory);
    for (size_t i = 0; i < count; i++) {
        table.paths[i] = path_of(writer, &table, writer->unit.files.items[i]);
        table.has_checksums &=
            strlen(writer->unit.files.items[i]->checksum->letters) == 2 * MD5_SIZE;
    }
    return table;
}

static void put_old_paths(struct writer *writer, const struct path_table *table) {
    struct buffer *out = &writer->contents[OUT_LINE];
    for (size_t i = 1; i < table->directories.count; i++)
        buffer_append(out, table->directories.items[i]->letters,
                      strlen(table->directories.items[i]->letters) + 1);
    buffer_extend(out, 1);
    for (size_t i = 0; i < writer->unit.files.count; i++) {
        buffer_puts(out,
                    *table->paths[i].name->letters ? table->paths[i].name->letters : "<stdin>");
        buffer_extend(out, 1);
        put_uleb(out, table->paths[i].directory);
        buffer_extend(out, 2); /* no time and no size */
    }
    buffer_extend(out, 1);
}

static void put_checksum(struct buffer *out, const char *digits) {
    for (size_t i = 0; i < MD5_SIZE; i++)
        put_fixed(out, strtoul((const char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16),
                  1);
}

static void put_paths(struct writer *writer, const struct path_table *table) {
    static const uint8_t FORMATS[] = {DW_LNCT_path,  DW_FORM_line_strp, DW_LNCT_directory_index,
                                      DW_FORM_udata, DW_LNCT_MD5,       DW_FORM_data16};
    struct buffer *out = &writer->contents[OUT_LINE];
    put_fixed(out, 1, 1);
    buffer_append(out, FORMATS, 2);
    put_uleb(out, table->directories.count);
    for (size_t i = 0; i < table->directories.count; i++)
        put_text(writer, OUT_LINE, OUT_LINE_STR, table->directories.items[i]);
    size_t field_count = table->has_checksums ? 3 : 2;
    put_fixed(out, field_count, 1);
    buffer_append(out, FORMATS, 2 * field_count);
    put_uleb(out, writer->unit.files.count);
    for (size_t i = 0; i < writer->unit.files.count; i++) {
        put_text(writer, OUT_LINE, OUT_LINE_STR, table->paths[i].name);
        put_uleb(out, table->paths[i].directory);
        if (table->has_checksums)
            put_checksum(out, writer->unit.files.items[i]->checksum->letters);
    }
}

static void put_header(struct writer *writer) {
    static const uint8_t SETTINGS[] = {INSTRUCTION_SIZE,   1,          true,
                                       (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE};
    static const uint8_t OPERAND_COUNTS[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    struct buffer *out = &writer->contents[OUT_LINE];
    struct path_table table = list_paths(writer);
    put_fixed(out, writer->forest->version, 2);
    if (is_version_5(writer))
        put_fixed(out, ADDRESS_SIZE, 2);
    size_t start = out->size;
    buffer_extend(out, OFFSET_SIZE);
    buffer_append(out, SETTINGS, sizeof SETTINGS);
    buffer_append(out, OPERAND_COUNTS, sizeof OPERAND_COUNTS);
    if (is_version_5(writer))
        put_paths(writer, &table);
    else
        put_old_paths(writer, &table);
    close_length(out, start);
}

static void put_standard(struct buffer *out, uint8_t opcode, uint64_t operand) {
    put_fixed(out, opcode, 1);
    put_uleb(out, operand);
}

static void open_extended(struct buffer *out, uint8_t opcode, size_t operand_size) {
    put_standard(out, 0, 1 + operand_size);
    put_fixed(out, opcode, 1);
}

/* Leaves at most `most` whole instructions of `distance`, and returns how many. */
static uint32_t advance(struct buffer *out, uint32_t distance, uint32_t most) {
    if (distance % INSTRUCTION_SIZE) {
        put_fixed(out, DW_LNS_fixed_advance_pc, 1);
        put_fixed(out, distance % INSTRUCTION_SIZE, 2);
    }
    if (distance / INSTRUCTION_SIZE <= most)
        return distance / INSTRUCTION_SIZE;
    put_standard(out, DW_LNS_advance_pc, distance / INSTRUCTION_SIZE);
    return 0;
}

static void put_flags(struct buffer *out, const struct described_row *last,
                      const struct described_row *row) {
    if ((row->flags ^ last->flags) & ROW_STATEMENT)
        put_fixed(out, DW_LNS_negate_stmt, 1);
    if (row->flags & ROW_BLOCK)
        put_fixed(out, DW_LNS_set_basic_block, 1);
    if (row->flags & ROW_ENDS_PROLOGUE)
        put_fixed(out, DW_LNS_set_prologue_end, 1);
    if (row->flags & ROW_BEGINS_EPILOGUE)
        put_fixed(out, DW_LNS_set_epilogue_begin, 1);
    if (row->discriminator) {
        open_extended(out, DW_LNE_set_discriminator,
                      divide_up(32 - (unsigned)__builtin_clz(row->discriminator), 7));
        put_uleb(out, row->discriminator);
    }
}

static void put_row(struct buffer *out, const struct described_row *last,
                    const struct described_row *row) {
    int64_t lines = (int64_t)row->line - last->line;
    if (row->file != last->file)
        put_standard(out, DW_LNS_set_file, row->file);
    if (row->column != last->column)
        put_standard(out, DW_LNS_set_column, row->column);
    put_flags(out, last, row);
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        put_fixed(out, DW_LNS_advance_line, 1);
        put_sleb(out, lines);
        lines = 0;
    }
    uint32_t opcode = (uint32_t)(lines - LINE_BASE + OPCODE_BASE);
    uint32_t instructions =
        advance(out, row->offset - last->offset, (UINT8_MAX - opcode) / LINE_RANGE);
    put_fixed(out, opcode + instructions * LINE_RANGE, 1);
}

static const struct source_file *file_of_row(const struct writer *writer, const struct part *part,
                                             const struct described_row *row) {
    return row->file < part->legend.files.count ? part->files[row->file] : writer->unit.file;
}

static void put_sequence(struct writer *writer, const struct entry *function) {
    struct buffer *out = &writer->contents[OUT_LINE];
    const struct attribute *rows = find_attribute(function, DW_AT_stmt_list);
    const struct attribute *start = find_attribute(function, DW_AT_low_pc);
    const struct part *part = rows->part;
    struct described_row last = {.file = 1, .line = 1, .flags = ROW_STATEMENT};
    if (rows->size == 0)
        return;
    open_extended(out, DW_LNE_set_address, ADDRESS_SIZE);
    put_address(writer, OUT_LINE, part, start->size, start->value);
    for (size_t i = 0; i < rows->size; i++) {
        struct described_row row = part->description.rows.items[rows->value + i];
        row.file = file_number(writer, file_of_row(writer, part, &row));
        row.column = (uint16_t)legend_column(&part->legend, row.line, row.column);
        row.line = legend_line(&part->legend, row.line);
        put_row(out, &last, &row);
        last = row;
    }
    advance(out, (uint32_t)find_attribute(function, DW_AT_high_pc)->value - last.offset, 0);
    open_extended(out, DW_LNE_end_sequence, 0);
}

void put_line_table(struct writer *writer) {
    struct buffer *out = &writer->contents[OUT_LINE];
    const entry_vector *functions = &writer->unit.functions;
    for (size_t f = 0; f < functions->count; f++) {
        const struct attribute *rows = find_attribute(functions->items[f], DW_AT_stmt_list);
        for (size_t i = 0; i < rows->size; i++)
            file_number(writer, file_of_row(writer, rows->part,
                                            &rows->part->description.rows.items[rows->value + i]));
    }
    size_t start = out->size;
    buffer_extend(out, OFFSET_SIZE);
    put_header(writer);
    for (size_t i = 0; i < functions->count; i++)
        put_sequence(writer, functions->items[i]);
    close_length(out, start);
}
