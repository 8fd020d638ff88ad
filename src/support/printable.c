#include "support/printable.h"

#include "support/buffer.h"

/* How many bytes the control character at `text` has, or 0. U+0080 to U+009F are controls too. */
static size_t control_size(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < ' ' || bytes[0] == 0x7f)
        return 1;
    return bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] <= 0x9f ? 2 : 0;
}

const char *printable_name(struct arena *arena, const char *name) {
    struct buffer text = {.arena = arena};
    const char *copied = name;
    for (const char *at = name; *at;) {
        size_t size = control_size(at);
        if (size == 0) {
            at++;
            continue;
        }
        buffer_append(&text, copied, (size_t)(at - copied));
        for (copied = at + size; at < copied; at++)
            buffer_printf(&text, "\\x%02x", (unsigned)(uint8_t)*at);
    }
    if (copied == name)
        return name;
    buffer_puts(&text, copied);
    return buffer_string(&text);
}
