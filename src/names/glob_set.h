/* Many globs, of which only a few are tried on each name. */
#ifndef NAMES_GLOB_SET_H
#define NAMES_GLOB_SET_H

#include "support/map.h"
#include "support/vector.h"

/* Each glob is filed under a run of plain characters, which a name must have to match it. */
struct glob_set {
    struct map by_run;
    uint32_t run_sizes;    /* a bit for each that occurs */
    id_vector without_run; /* such as "*" */
};

/* The set borrows the globs, and numbers them from 0. */
struct glob_set glob_set_of(struct arena *arena, const string_vector *globs);

/* Appends the numbers of the globs that may match `name`, some of them more than once. */
void glob_set_candidates(struct arena *arena, const struct glob_set *set, const char *name,
                         id_vector *candidates);

#endif
