#include "support/printable.h"

#include "support/buffer.h"

static const char *escape(struct arena *arena, const char *name, const char *kept) {
    struct buffer text = {.arena = arena};
    const char *copied = name;
    for (const char *at = name; *at;) {
        size_t size = control_size(at);
        if (size == 0 || strchr(kept, *at)) {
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

const char *printable_name(struct arena *arena, const char *name) {
    return escape(arena, name, "");
}

const char *printable_text(struct arena *arena, const char *text) {
    return escape(arena, text, "\n\t");
}
