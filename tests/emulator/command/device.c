#include "../kernel.h"
#include "target.h"

struct target {
    struct memory memory;
    struct image image;
    struct decoders decoders;
};

static const struct dispatch FOR_CONSTRUCTORS = ONE_WORK_ITEM;

/* Returns how many kernels have that value under the key. */
static unsigned launch_matching(struct target *target, const struct dispatch *dispatch,
                                const char *key, const char *value) {
    unsigned count = 0;
    for (size_t i = 0; i < target->image.kernels.size; i++) {
        const msgpack_object *metadata = &target->image.kernels.ptr[i];
        char *text = metadata_text(metadata, key);
        if (equal(text, value)) {
            struct kernel kernel;
            kernel_open(&kernel, &target->image, metadata);
            launch(&kernel, dispatch, &target->decoders);
            kernel_close(&kernel);
            count++;
        }
        free(text);
    }
    return count;
}

struct target *target_open(const char *path) {
    struct target *target = allocate(1, sizeof *target);
    image_load(&target->image, path, &target->memory);
    launch_matching(target, &FOR_CONSTRUCTORS, ".kind", "init");
    return target;
}

void target_close(struct target *target) {
    launch_matching(target, &FOR_CONSTRUCTORS, ".kind", "fini");
    decoder_close(&target->decoders.wave32);
    decoder_close(&target->decoders.wave64);
    image_close(&target->image);
    while (target->memory.regions)
        memory_release(&target->memory, target->memory.regions);
    free(target);
}

struct span target_variable(struct target *target, const char *name) {
    struct symbol variable = image_require(&target->image, name);
    return (struct span){image_bytes_of(&target->image, variable), variable.size};
}

void target_launch(struct target *target, const char *kernel, struct dispatch dispatch,
                   struct span buffer) {
    struct region *copy = memory_allocate(&target->memory, buffer.size, READ | WRITE);
    memcpy(copy->bytes, buffer.bytes, buffer.size);
    dispatch.buffer = copy->address;
    unsigned count = launch_matching(target, &dispatch, ".name", kernel);
    if (count != 1)
        fail(FAULT, "the metadata has %u kernels named %s", count, kernel);
    memcpy(buffer.bytes, copy->bytes, buffer.size);
    memory_release(&target->memory, copy);
}
