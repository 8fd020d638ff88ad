/* The modules of a link: what they are compiled for, their summaries and their listings. */
#ifndef LTO_MODULES_MODULES_H
#define LTO_MODULES_MODULES_H

#include "lto/modules/lto.h"
#include "lto/protocol/listing.h"
#include "lto/protocol/summary.h"
#include "lto/run/compiler.h"

struct lto_module {
    const struct object *object;
    const char *name;
    bool is_library; /* it names no processor, as AMD's device libraries do not */

    /* summarize_modules sets the rest. */
    struct fingerprint content; /* of its bitcode */
    struct fingerprint key;     /* of its summary */
    struct module_summary summary;
    struct bytes packed_listing; /* empty unless this link has made the summary */
};

struct lto_modules {
    struct lto_module *items;
    size_t count;
    const struct resolution *resolution;
    const struct lto_options *options;
    const char *processor;
    const struct family *family;
    const char *features;         /* that the link asks for */
    const char *library_features; /* the wave size and the like, for code that names no processor */
    uint64_t code_object_version; /* or 0, for LLVM's default */
    bool wants_remarks;           /* of LLVM's, which must show the names and lines of the source */
    const char **why_object_linking; /* that of the result, for ask_for_object_linking */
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

/* target.c: these two are for modules that have their summaries. The second gives up a link that
 * needs a later libLLVM: it returns false, and leaves the error to the driver. */
bool has_object_linking(const struct lto_modules *modules);
bool ask_for_object_linking(const struct lto_modules *modules, const char *cause);

/* summaries.c: gives each module its summary, from the cache or from a worker. */
bool summarize_modules(struct compiler *compiler, struct lto_modules *modules);

/* summaries.c: the listings of the modules `wanted`, in an array by module. They last until the
 * arenas of `scopes` are released. NULL after an error. */
typedef VECTOR(struct arena *) arena_vector;
const struct listing *load_listings(struct compiler *compiler, const struct lto_modules *modules,
                                    id_vector wanted, arena_vector *scopes);

/* summaries.c: adds to `request` a copy of the very bytes that the module's hash is of. False after
 * an error, if its file has changed. */
bool attach_module(struct job *job, const struct lto_module *module, struct request *request);

#endif
