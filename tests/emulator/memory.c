#include "memory.h"

/* Below the image, where the allocator of OpenMP's runtime counts on finding its pool. */
#define FIRST_ALLOCATION UINT64_C(0x100000000000)
#define ALLOCATION_SPACING (UINT64_C(1) << 33)

struct region *memory_map(struct memory *memory, uint64_t address, uint64_t size,
                          unsigned permissions) {
    struct region *region = allocate(1, sizeof *region);
    *region = (struct region){memory->regions, address, size, permissions, allocate(size, 1)};
    return memory->regions = region;
}

/* Each starts just below a multiple of 4 GiB, so that a lost carry shows. */
struct region *memory_allocate(struct memory *memory, uint64_t size, unsigned permissions) {
    uint64_t address = FIRST_ALLOCATION + memory->allocations++ * ALLOCATION_SPACING - 256;
    return memory_map(memory, address, size, permissions);
}

uint8_t *memory_find(const struct memory *memory, uint64_t address, uint64_t size,
                     enum permission access) {
    for (const struct region *region = memory->regions; region; region = region->next) {
        uint64_t offset = address - region->address;
        if (offset < region->size && size <= region->size - offset)
            return (region->permissions & access) == access ? region->bytes + offset : NULL;
    }
    return NULL;
}

void memory_release(struct memory *memory, struct region *region) {
    struct region **link = &memory->regions;
    while (*link != region)
        link = &(*link)->next;
    *link = region->next;
    free(region->bytes);
    free(region);
}
