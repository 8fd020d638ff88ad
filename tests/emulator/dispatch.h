#ifndef EMULATOR_DISPATCH_H
#define EMULATOR_DISPATCH_H

#include "base.h"

/* How a kernel is launched. */
struct dispatch {
    uint32_t groups[3], group_size[3];
    uint32_t dynamic_lds;
    uint32_t dynamic_stack; /* what a kernel gets that says it needs more than its fixed size */
    uint64_t most_steps;
    uint64_t buffer;        /* for each argument that points to global memory */
    const uint64_t *values; /* for the others, in order */
    size_t value_count;
    bool has_only_values; /* the pointers are among them too */
};

#define ONE_WORK_ITEM {{1, 1, 1}, {1, 1, 1}, .dynamic_stack = 16384, .most_steps = 20000000}

#endif
