#include "../openmp.h"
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
    openmp_prepare(&target->image);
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

static struct region *copy_in(struct target *target, struct span buffer) {
    struct region *copy = memory_allocate(&target->memory, buffer.size, READ | WRITE);
    memcpy(copy->bytes, buffer.bytes, buffer.size);
    return copy;
}

static void copy_out(struct target *target, struct region *copy, struct span buffer) {
    memcpy(buffer.bytes, copy->bytes, buffer.size);
    memory_release(&target->memory, copy);
}

void target_launch(struct target *target, const char *kernel, struct dispatch dispatch,
                   struct span buffer) {
    struct region *copy = copy_in(target, buffer);
    dispatch.buffer = copy->address;
    unsigned count = launch_matching(target, &dispatch, ".name", kernel);
    if (count != 1)
        fail(FAULT, "the metadata has %u kernels named %s", count, kernel);
    copy_out(target, copy, buffer);
}

/* A number, @N for the address of an int of the buffer, or a function of the host. */
static uint64_t value_of_capture(const struct target *target, const char *word, uint64_t buffer) {
    char *end;
    uint64_t number = strtoull(word + (word[0] == '@'), &end, 0);
    if (*end)
        return openmp_host_address(&target->image, word);
    return word[0] == '@' ? buffer + 4 * number : number;
}

void target_run_region(struct target *target, const char *function, const char *captures,
                       struct dispatch dispatch, struct span buffer) {
    struct region *copy = copy_in(target, buffer);
    char *words = copy_text(captures, strlen(captures)), *rest = NULL;
    uint64_t *values = allocate(strlen(captures), sizeof *values);
    dispatch.values = values;
    dispatch.value_count = 0;
    for (char *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
        values[dispatch.value_count++] = value_of_capture(target, word, copy->address);
    openmp_launch(&target->image, function, dispatch, &target->decoders);
    free(values);
    free(words);
    copy_out(target, copy, buffer);
}

const char *target_mode_of_region(struct target *target, const char *function) {
    return openmp_mode(&target->image, function);
}
