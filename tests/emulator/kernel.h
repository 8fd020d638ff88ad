/* A kernel as a runtime sees it: its metadata, and its descriptor. */
#ifndef EMULATOR_KERNEL_H
#define EMULATOR_KERNEL_H

#include "dispatch.h"
#include "wave.h"

/* AMDGPUUsage, "Code Object V3 Kernel Descriptor". */
struct descriptor {
    uint32_t lds_bytes, stack_bytes, argument_bytes, reserved;
    int64_t entry;
    uint32_t more_reserved[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t last_reserved;
};

struct kernel {
    const struct image *image;
    const msgpack_object *metadata;
    char *name;
    uint64_t address; /* of the descriptor */
    struct descriptor descriptor;
};

void kernel_open(struct kernel *kernel, const struct image *image, const msgpack_object *metadata);
void kernel_close(struct kernel *kernel);

struct grant kernel_grant(const struct kernel *kernel, const struct dispatch *dispatch);

/* The segment of arguments, in which only those that the metadata lists are not garbage. */
struct region *write_arguments(const struct kernel *kernel, const struct dispatch *dispatch);

/* A decoder for each wave size, opened when it is needed. */
struct decoders {
    struct decoder wave32, wave64;
};

void launch(const struct kernel *kernel, const struct dispatch *dispatch,
            struct decoders *decoders);

#endif
