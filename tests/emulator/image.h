/* A code object, loaded as ROCr loads it. */
#ifndef EMULATOR_IMAGE_H
#define EMULATOR_IMAGE_H

#include "memory.h"

#include <gelf.h>
#include <msgpack.h>

struct processor {
    const char *name;
    unsigned machine; /* in the ELF header's flags */
    unsigned generation;
    bool has_agprs;
    bool has_architected_scratch; /* the hardware sets FLAT_SCRATCH, not the kernel */
};

struct image {
    struct memory *memory;
    const struct processor *processor;
    uint64_t base;
    uint64_t size;
    Elf *elf;
    msgpack_unpacked metadata;
    msgpack_object_array kernels;
};

struct symbol {
    const char *name;
    uint64_t address;
    uint64_t size;
    bool is_function;
};

void image_load(struct image *image, const char *path, struct memory *memory);
void image_close(struct image *image);

/* Only what the image exports can be found. */
bool image_next_export(const struct image *image, int *index, struct symbol *symbol);
bool image_find(const struct image *image, const char *name, struct symbol *symbol);
struct symbol image_require(const struct image *image, const char *name);
uint8_t *image_bytes_of(const struct image *image, struct symbol symbol);

/* For messages: the function at an address, or one named "?". */
struct symbol image_function_at(const struct image *image, uint64_t address);

/* These give an empty value where the map lacks the key. */
uint64_t metadata_number(const msgpack_object *map, const char *key);
msgpack_object_array metadata_array(const msgpack_object *map, const char *key);
/* The caller frees the text. */
char *metadata_text(const msgpack_object *map, const char *key);

#endif
