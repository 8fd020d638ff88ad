/* The device's global memory: separate regions, with nothing between them. */
#ifndef EMULATOR_MEMORY_H
#define EMULATOR_MEMORY_H

#include "base.h"

/* The host may touch any region. */
enum permission { HOST = 0, READ = 1, WRITE = 2, EXECUTE = 4 };

struct region {
    struct region *next;
    uint64_t address;
    uint64_t size;
    unsigned permissions;
    uint8_t *bytes;
};

struct memory {
    struct region *regions;
    uint64_t allocations;
};

/* Both give zeroed memory. */
struct region *memory_map(struct memory *memory, uint64_t address, uint64_t size,
                          unsigned permissions);
struct region *memory_allocate(struct memory *memory, uint64_t size, unsigned permissions);

/* NULL unless one region holds all the bytes, and permits the access. */
uint8_t *memory_find(const struct memory *memory, uint64_t address, uint64_t size,
                     enum permission access);

void memory_release(struct memory *memory, struct region *region);

#endif
