#include "format/subarch.h"

#define ARCHITECTURE "amdgpu"

struct bytes triple_subarch(const char *triple) {
    const char *version = starts_with(triple, ARCHITECTURE) ? triple + strlen(ARCHITECTURE) : "";
    return bytes_of(version, strcspn(version, "-"));
}

const char *subarch_processor(struct arena *arena, const char *triple) {
    struct bytes subarch = triple_subarch(triple);
    const char *major = (const char *)subarch.data;
    const char *dot = memchr(major, '.', subarch.size);
    size_t rest = dot ? subarch.size - (size_t)(dot + 1 - major) : 0;
    bool is_strict = rest == 3 && dot[3] == 's';
    if (rest != 2 && !is_strict)
        return "";
    return arena_format(arena, "gfx%.*s%.2s%s", (int)(dot - major), major, dot + 1,
                        is_strict ? "-strict" : "");
}
