/* Hands out the tokens of a piece, and writes its legend. */
#include "lto/cut/nodes.h"

/* LLVM writes a backslash twice, and any other byte that is special as \XX. */
static uint32_t add_string(struct cutter *cutter, struct bytes quoted) {
    struct buffer *strings = &cutter->debug->strings;
    if (quoted.size <= strlen("\"\""))
        return 0;
    uint32_t offset = (uint32_t)strings->size;
    const uint8_t *at = quoted.data + 1;
    const uint8_t *end = quoted.data + quoted.size - 1;
    for (const uint8_t *escape; (escape = memchr(at, '\\', (size_t)(end - at)));) {
        bool is_backslash = escape[1] == '\\';
        const char digits[] = {(char)escape[1], (char)escape[2], '\0'};
        buffer_append(strings, at, (size_t)(escape - at));
        *buffer_extend(strings, 1) = is_backslash ? '\\' : (uint8_t)strtoul(digits, NULL, 16);
        at = escape + (is_backslash ? 2 : 3);
    }
    buffer_append(strings, at, (size_t)(end - at));
    buffer_extend(strings, 1);
    return offset;
}

uint32_t name_token(struct cutter *cutter, struct bytes quoted, struct legend_name name) {
    name.text = add_string(cutter, quoted);
    VECTOR_PUSH(cutter->arena, &cutter->debug->legend.names, name);
    return (uint32_t)cutter->debug->legend.names.count - 1;
}

uint32_t new_line_token(struct cutter *cutter, uint64_t line) {
    if (line == 0)
        return 0;
    VECTOR_PUSH(cutter->arena, &cutter->debug->legend.lines,
                (struct legend_line){.number = (uint32_t)line});
    return (uint32_t)cutter->debug->legend.lines.count;
}

/* LLVM asks whether two lines or two columns are equal, as it merges instructions and as it marks
 * statements, but not which comes first. So equal places, and only those, get equal tokens. */
uint32_t line_token(struct cutter *cutter, const struct node *file, uint64_t line) {
    uint32_t number = node_exists(file) ? use_node(cutter, file) : NO_FRAGMENT;
    uint32_t *token =
        id_map_slot(cutter->arena, &cutter->debug->lines, id_pair(number, (uint32_t)line));
    if (!*token)
        *token = new_line_token(cutter, line);
    return *token;
}

/* A column has 16 bits, so the columns of each line are counted on their own. */
uint32_t column_token(struct cutter *cutter, uint32_t line, uint64_t column) {
    struct debug_cutter *debug = cutter->debug;
    if (line == 0 || column == 0)
        return 0;
    uint32_t *token = id_map_slot(cutter->arena, &debug->columns, id_pair(line, (uint32_t)column));
    if (!*token) {
        *token = ++debug->legend.lines.items[line - 1].column_count;
        VECTOR_PUSH(cutter->arena, &debug->ranked_columns,
                    (struct ranked_column){line, *token - 1, (uint32_t)column});
    }
    return *token;
}

/* DWARF has room for no other kind of checksum. */
void put_file_token(struct cutter *cutter, const struct node *file) {
    struct legend *legend = &cutter->debug->legend;
    struct legend_file meaning = {.name = add_string(cutter, field_of(file, "filename"))};
    meaning.directory = add_string(cutter, field_of(file, "directory"));
    if (is_word(field_of(file, "checksumkind"), "CSK_MD5"))
        meaning.checksum = add_string(cutter, field_of(file, "checksum"));
    put_decimal(&cutter->text, "!DIFile(filename: \"" FILE_TOKEN, (uint32_t)legend->files.count);
    buffer_puts(&cutter->text, "\", directory: \"\")");
    VECTOR_PUSH(cutter->arena, &legend->files, meaning);
}

struct bytes finish_legend(struct cutter *cutter, struct arena *arena) {
    struct debug_cutter *debug = cutter->debug;
    struct legend *legend = &debug->legend;
    for (size_t i = 0; i < legend->lines.count; i++) {
        legend->lines.items[i].first_column = (uint32_t)legend->columns.count;
        legend->columns.count += legend->lines.items[i].column_count;
    }
    legend->columns.items = ARENA_ARRAY(cutter->arena, uint32_t, legend->columns.count);
    for (size_t i = 0; i < debug->ranked_columns.count; i++) {
        struct ranked_column column = debug->ranked_columns.items[i];
        legend->columns.items[legend->lines.items[column.line - 1].first_column + column.rank] =
            column.number;
    }
    legend->strings = buffer_bytes(&debug->strings);
    return legend_write(arena, legend);
}
