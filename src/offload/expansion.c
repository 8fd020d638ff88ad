#include "offload/expansion.h"

#include <inttypes.h>

struct expansion expansion_for_input(uint64_t size) {
    return (struct expansion){.limit =
                                  MIN(FREE_EXPANSION + MAX_EXPANSION_RATIO * size, MAX_EXPANSION)};
}

bool expansion_take(struct job *job, const char *name, const char *what, uint64_t size,
                    struct expansion *expansion) {
    if (!range_fits(expansion->used, size, expansion->limit))
        return job_error(job,
                         "%s: %s expands to %" PRIu64 " bytes, past the limit of %" PRIu64
                         " for an input of this size",
                         name, what, size, expansion->limit);
    expansion->used += size;
    return true;
}
