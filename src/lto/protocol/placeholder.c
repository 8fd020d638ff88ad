#include "lto/protocol/placeholder.h"

#include <ctype.h>

enum { PREFIX_SIZE = sizeof PLACEHOLDER_PREFIX - 1 };

const char *fill_placeholders(struct arena *arena, const char *text, const string_vector *names) {
    struct buffer filled = {.arena = arena};
    const char *rest = text;
    for (const char *found; (found = strstr(rest, PLACEHOLDER_PREFIX "_"));) {
        const char *digits = found + PREFIX_SIZE + 1;
        char *end;
        unsigned long step = strtoul(digits, &end, 10);
        bool is_whole = isdigit((unsigned char)*digits) && *end == '_' && step < names->count;
        buffer_append(&filled, rest, (size_t)((is_whole ? found : digits) - rest));
        buffer_puts(&filled, is_whole ? names->items[step] : "");
        rest = is_whole ? end + 1 : digits;
    }
    if (rest == text)
        return text;
    buffer_puts(&filled, rest);
    return buffer_string(&filled);
}

const char *tag_placeholder(struct arena *arena, const char *name, uint32_t member) {
    return arena_format(arena, PLACEHOLDER_PREFIX "%u%s", member, name + PREFIX_SIZE);
}

uint32_t member_of_name(const char *name) {
    const char *found = strstr(name, PLACEHOLDER_PREFIX);
    return found && isdigit((unsigned char)found[PREFIX_SIZE])
               ? (uint32_t)strtoul(found + PREFIX_SIZE, NULL, 10)
               : NO_MEMBER;
}

const char *untag_placeholders(struct arena *arena, const char *text) {
    struct buffer plain = {.arena = arena};
    const char *rest = text;
    for (const char *found; (found = strstr(rest, PLACEHOLDER_PREFIX));) {
        found += PREFIX_SIZE;
        buffer_append(&plain, rest, (size_t)(found - rest));
        rest = found + strspn(found, "0123456789");
    }
    if (rest == text)
        return text;
    buffer_puts(&plain, rest);
    return buffer_string(&plain);
}
