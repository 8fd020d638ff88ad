/* Finds the definition that an undefined symbol may have been meant for. */
#ifndef DIAGNOSE_NEAR_MATCH_H
#define DIAGNOSE_NEAR_MATCH_H

#include "resolve/resolution.h"

/* Start one as `{job}`. */
struct near_matches {
    struct job *job;
    VECTOR(struct candidate *) all;
    struct map by_stem;
    struct map by_last_part; /* for a name in another namespace */
    size_t searches;
};

/* Adds what the objects of `resolution` define, and what its archives offer. */
void near_matches_add(struct near_matches *matches, const struct resolution *resolution);

/* A sentence that names the nearest definition, or NULL if none is near. */
const char *near_match_for(struct near_matches *matches, const char *name);

#endif
