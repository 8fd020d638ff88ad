/* Settles which libLLVM compiles the bitcode of a link, or why none can, before any work is done.
 */
#ifndef DRIVER_CODE_GENERATOR_H
#define DRIVER_CODE_GENERATOR_H

#include "driver/refusal.h"
#include "lto/modules/lto.h"

struct code_generator {
    const char *libllvm;    /* NULL if the link must be refused */
    const char *notice;     /* for the user, if the release is not the compiler's; or NULL */
    struct refusal refusal; /* why there is no `libllvm` */
};

/* `resolution` has bitcode among its objects. `why_object_linking` is what only the optimizer could
 * see, or NULL. Reports nothing. */
struct code_generator choose_code_generator(struct job *job, const struct resolution *resolution,
                                            const struct lto_options *options,
                                            const char *why_object_linking);

#endif
