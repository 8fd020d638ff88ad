#include "lto/protocol/legend.h"

#include "lto/protocol/arrays.h"

#include <ctype.h>

struct bytes legend_write(struct arena *arena, const struct legend *legend) {
    struct buffer message = {.arena = arena};
    buffer_reserve(&message, legend->strings.size +
                                 legend->files.count * sizeof(struct legend_file) +
                                 legend->lines.count * sizeof(struct legend_line) +
                                 legend->columns.count * sizeof(uint32_t) +
                                 legend->names.count * sizeof(struct legend_name) + 128);
    put_bytes(&message, legend->strings);
    PUT_VECTOR(&message, &legend->files);
    PUT_VECTOR(&message, &legend->lines);
    PUT_VECTOR(&message, &legend->columns);
    PUT_VECTOR(&message, &legend->names);
    return buffer_bytes(&message);
}

struct legend legend_read(struct bytes message) {
    struct message_reader reader = {.rest = message};
    struct legend legend = {.strings = take_bytes(&reader)};
    TAKE_VECTOR(&reader, &legend.files);
    TAKE_VECTOR(&reader, &legend.lines);
    TAKE_VECTOR(&reader, &legend.columns);
    TAKE_VECTOR(&reader, &legend.names);
    return legend;
}

uint32_t token_in(const char *text, const char *prefix) {
    return starts_with(text, prefix) ? (uint32_t)strtoul(text + strlen(prefix), NULL, 10)
                                     : NO_TOKEN;
}

uint32_t legend_line(const struct legend *legend, uint64_t line) {
    return line && line <= legend->lines.count ? legend->lines.items[line - 1].number : 0;
}

uint32_t legend_column(const struct legend *legend, uint64_t line, uint64_t column) {
    if (!legend_line(legend, line) || !column ||
        column > legend->lines.items[line - 1].column_count)
        return 0;
    return legend->columns.items[legend->lines.items[line - 1].first_column + column - 1];
}

static bool take_coordinate(char **at, uint64_t *number) {
    if (**at != ':' || !isdigit((unsigned char)(*at)[1]))
        return false;
    *number = strtoull(*at + 1, at, 10);
    return true;
}

const char *fill_places(struct arena *arena, const char *text, const struct legend *legend) {
    struct buffer filled = {.arena = arena};
    for (char *at; (at = strstr(text, FILE_TOKEN)); text = at) {
        buffer_append(&filled, text, (size_t)(at - text));
        uint64_t file = strtoull(at + strlen(FILE_TOKEN), &at, 10);
        uint64_t line;
        uint64_t column;
        if (file < legend->files.count)
            buffer_puts(&filled, legend_string(legend, legend->files.items[file].name));
        if (!take_coordinate(&at, &line))
            continue;
        buffer_printf(&filled, ":%u", legend_line(legend, line));
        if (take_coordinate(&at, &column))
            buffer_printf(&filled, ":%u", legend_column(legend, line, column));
    }
    buffer_puts(&filled, text);
    return buffer_string(&filled);
}
