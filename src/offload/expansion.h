/* Decompression, within a limit that keeps a small file from standing for any amount of memory. */
#ifndef OFFLOAD_EXPANSION_H
#define OFFLOAD_EXPANSION_H

#include "format/compression.h"
#include "support/job.h"

/* The compressed parts of one input may together grow to FREE_EXPANSION plus MAX_EXPANSION_RATIO
 * times the input's size, and at most to MAX_EXPANSION. */
enum { FREE_EXPANSION = 256 << 20, MAX_EXPANSION_RATIO = 1000 };
#define MAX_EXPANSION (UINT64_C(16) << 30)

struct expansion {
    uint64_t limit;
    uint64_t used;
};

struct expansion expansion_for_input(uint64_t size);

/* Counts `size` more bytes against the limit. `name` and `what` are for the error. */
bool expansion_take(struct job *job, const char *name, const char *what, uint64_t size,
                    struct expansion *expansion);

#endif
