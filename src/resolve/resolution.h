/* The second phase, symbol resolution: which objects are linked, and which definition of each name
 * prevails. */
#ifndef RESOLVE_RESOLUTION_H
#define RESOLVE_RESOLUTION_H

#include "input/member.h"
#include "resolve/assignments.h"
#include "resolve/symbol_table.h"
#include "support/map.h"

struct resolve_options {
    string_vector undefined;
    string_vector traced_symbols;
    string_vector wrapped;
    assignment_vector assignments; /* their targets are also in `undefined` */
    const char *processor;         /* the target id that the link is for; or NULL */
    bool allow_duplicates;
    bool allow_undefined_version;
    bool selects_only; /* the caller only asks which members are needed, so no clash is an error */
    bool strip_debug;
    bool relocatable;
};

struct extraction {
    const char *referrer;
    const char *member;
    const struct symbol *symbol;
};

/* An archive member that defines a symbol of --trace-symbol. */
struct traced_offer {
    const char *member;
    size_t position;
    const struct symbol *symbol;
};

struct resolution {
    object_vector objects;                 /* in link order; the linker's own comes last */
    VECTOR(const struct member *) members; /* of each object but that one */
    size_t module_count;                   /* how many of the objects are bitcode */
    struct symbol_table symbols;
    struct map comdats; /* from a signature to the object whose group is kept */
    uint32_t section_count;
    symbol_vector lds_variables;
    struct map bounded_sections; /* the names NAME for which __start_NAME or __stop_NAME is used */
    struct map
        aliases; /* from each name of --defsym to its target's, or to itself if it equals none */
    bool has_redirections; /* by --wrap or --defsym */
    struct target target;

    input_file_vector files; /* the inputs, and the members of thin archives */
    input_vector dependent_libraries;
    VECTOR(struct extraction) extractions;
    bool traces_symbols;
    VECTOR(struct traced_offer) traced_offers;
};

/* While any linked object is bitcode, the result serves only to compile it: it has no symbols of
 * the linker's own. After an error it holds what was resolved so far. */
const struct resolution *resolve_symbols(struct job *job, const struct inputs *inputs,
                                         const struct resolve_options *options);

/* Resolves exactly `members`, which have objects in the place of the bitcode of `earlier`. */
const struct resolution *resolve_compiled(struct job *job, const struct inputs *inputs,
                                          const struct resolve_options *options,
                                          const struct resolution *earlier, member_vector members);

/* By entry of the object: the name that --wrap or --defsym sends it to, or NULL. The array is NULL
 * if the link has neither option. */
const char *const *redirected_names(struct arena *arena, const struct resolution *resolution,
                                    const struct object *object);

/* Calls `task` for each object, in parallel, as job_for_each does. */
typedef void object_task(struct job *job, void *shared, const struct object *object);
bool for_each_object(struct job *job, const struct resolution *resolution, object_task *task,
                     void *shared);

#endif
