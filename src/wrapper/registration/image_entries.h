/* The kernels and variables of finished images, for a program that no compiler made entries for. */
#ifndef WRAPPER_REGISTRATION_IMAGE_ENTRIES_H
#define WRAPPER_REGISTRATION_IMAGE_ENTRIES_H

#include "wrapper/device/images.h"

/* A managed variable is a pointer of its own name, and the value under this suffix. */
#define MANAGED_SUFFIX ".managed"

struct image_entry {
    const char *name;
    uint64_t size; /* 0 for a kernel */
    uint64_t alignment;
    struct bytes value; /* empty if it starts as zeros */
    bool constant;
    bool managed;
};

typedef VECTOR(struct image_entry) image_entry_vector;

/* Reads the symbol table that a finished image has. */
bool read_image_symbols(struct job *job, const struct elf_file *image, struct elf_symbols *symbols);

/* The entries are sorted by name. One that several images have is listed once. */
bool list_image_entries(struct job *job, const device_image_vector *images,
                        image_entry_vector *entries);

#endif
