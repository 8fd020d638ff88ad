/* Finds the source lines of places in objects, for errors. libdw reads the DWARF. It is loaded only
 * then, so that a link which succeeds does not pay for it. It runs in a child process, since it
 * exits when it runs out of memory, which our library must not. */
#ifndef DIAGNOSE_SOURCE_LINES_H
#define DIAGNOSE_SOURCE_LINES_H

#include "resolve/resolution.h"

struct source_place {
    const struct section *section;
    uint64_t offset;
    /* "/src/a.c:12": the statement that holds a place in code, or the definition of the variable
     * that holds a place in data. It stays NULL if the debug information does not tell. */
    const char *line;
};

typedef VECTOR(struct source_place *) source_place_vector;

void find_source_lines(struct arena *arena, const struct resolution *resolution,
                       source_place_vector places);

#endif
