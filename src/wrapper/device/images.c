#include "wrapper/device/images.h"

#include "wrapper/command/triple.h"

unsigned offload_kinds_of(const device_image_vector *images) {
    unsigned kinds = OFFLOAD_NONE;
    for (size_t i = 0; i < images->count; i++)
        kinds |= images->items[i].offload_kinds;
    return kinds;
}

const char *image_name(struct arena *arena, const struct wrapper *wrapper, const char *triple,
                       const char *arch) {
    /* Two triples for one CPU may both be targets. */
    const char *target =
        triple_family(triple) == TRIPLE_CPU ? triple : triple_machine(arena, triple);
    return intermediate_name(arena, wrapper,
                             arena_format(arena, "%s.%s.img", target, *arch ? arch : "generic"));
}
