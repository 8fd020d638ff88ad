/* Names come from files that others wrote, and must not steer a terminal or forge a line. */
#ifndef SUPPORT_PRINTABLE_H
#define SUPPORT_PRINTABLE_H

#include "support/arena.h"

/* `name` with each byte of a control character as \xNN; `name` itself if it has none. */
const char *printable_name(struct arena *arena, const char *name);

/* The same for a whole message, whose line breaks and tabs stay. */
const char *printable_text(struct arena *arena, const char *text);

/* How many bytes the control character at `text` has, or 0. U+0080 to U+009F are controls too. */
static inline size_t control_size(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < ' ' || bytes[0] == 0x7f)
        return 1;
    return bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] <= 0x9f ? 2 : 0;
}

#endif
