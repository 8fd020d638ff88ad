/* Says where the wrapper has seen a symbol that a device link finds undefined. */
#ifndef WRAPPER_DEVICE_UNUSED_DEFINITIONS_H
#define WRAPPER_DEVICE_UNUSED_DEFINITIONS_H

#include "support/map.h"
#include "wrapper/plan/targets.h"

/* Start one as `{files, link}`. The files are read at the first question. */
struct unused_definitions {
    const struct host_files *files;
    const struct device_link *link;
    struct map sightings;
    string_vector files_without_rdc;
    bool has_read_files;
};

/* An undefined_symbol_hint, whose `user` is a struct unused_definitions. */
const char *explain_unused_definition(void *user, struct arena *arena, const char *name);

#endif
