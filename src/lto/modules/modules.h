/* The modules of a link: what they are compiled for, and their summaries. */
#ifndef LTO_MODULES_MODULES_H
#define LTO_MODULES_MODULES_H

#include "lto/modules/lto.h"
#include "lto/protocol/summary.h"
#include "lto/run/pieces.h"

struct module_summary {
    uint64_t flags;
    uint64_t code_object_version; /* or 0 */
    string_vector inputs;
    const char *strings;
    VECTOR(const struct summary_value) values;
    const struct summary_reference *references;
    const struct summary_promise *promises;
    VECTOR(const struct summary_structor) structors;
};

struct lto_module {
    const struct object *object;
    struct piece_source source;
    bool is_library; /* it names no processor, as AMD's device libraries do not */
    struct module_summary summary;
};

struct lto_modules {
    struct lto_module *items;
    size_t count;
    const struct resolution *resolution;
    const struct lto_options *options;
    const char *processor;
    const struct family *family;  /* NULL for the host */
    const char *features;         /* that the link asks for */
    const char *library_features; /* the wave size and the like, for code that names no processor */
    uint64_t code_object_version; /* or 0, for LLVM's default */
};

/* target.c: lists the modules, and settles their target. NULL after an error. */
struct lto_modules *list_modules(struct job *job, const struct resolution *resolution,
                                 const struct lto_options *options);

/* target.c: the machine for code that has the features `shared` with its callers, or for a module.
 */
struct machine_spec machine_for(struct arena *arena, const struct lto_modules *modules,
                                const char *shared);
struct machine_spec machine_for_module(struct arena *arena, const struct lto_modules *modules,
                                       const struct lto_module *module);

/* summaries.c: gives each module its summary, from the cache or from a worker. */
bool summarize_modules(struct compiler *compiler, struct lto_modules *modules);

/* units.c: the piece for each module under LTO_UNITS. */
piece_vector pieces_for_units(struct arena *arena, const struct lto_modules *modules);

#endif
