/* Passes on what LLVM printed for a piece. It is kept with the object, so a link from the cache
 * says the same. */
#ifndef LTO_DRIVER_DIAGNOSTICS_H
#define LTO_DRIVER_DIAGNOSTICS_H

#include "support/job.h"
#include "support/map.h"
#include "support/vector.h"

/* Start one with the arena of `records`. */
struct diagnostics {
    string_vector remarks;
    struct buffer records; /* of optimization remarks, as YAML */
    struct map said;       /* code that several pieces inline makes the same warning in each */
};

/* A copy of `log` without what the linker itself checks. */
const char *without_needless_lines(struct arena *arena, const char *log);

/* Gives the warnings in `log`, which is about the input `home`, and keeps the rest. */
void pass_diagnostics_on(struct job *job, struct diagnostics *diagnostics, const char *home,
                         const char *log);

#endif
