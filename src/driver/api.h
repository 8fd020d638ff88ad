/* What the commands need of a linker beyond the public interface. */
#ifndef DRIVER_API_H
#define DRIVER_API_H

#include "diagnose/undefined_symbols.h"
#include "driver/options.h"
#include "driver/refusal.h"

/* The first call on a new linker. `options` has no inputs, and sets only what option_words spells,
 * so that --reproduce can. What it points to must outlive the linker. Arguments may follow. */
bool linker_set_options(struct objlink_linker *linker, const struct link_options *options,
                        unsigned threads, struct jobserver *jobserver);

/* The options so far, for a caller that must adjust what the arguments have set. */
struct link_options *linker_options(struct objlink_linker *linker);

/* As objlink_linker_add_memory. A `lazy` unit is linked only if it is needed. */
bool linker_add_unit(struct objlink_linker *linker, const char *name, struct bytes content,
                     bool lazy);

void linker_set_undefined_hint(struct objlink_linker *linker, undefined_symbol_hint *hint,
                               void *user);

/* The files that a link has read. They last until the linker is destroyed. */
input_file_vector linker_files(const struct objlink_linker *linker);

/* Call it before adding arguments. A link that ld.lld could do, and that this linker cannot, then
 * fails without a message and before any work, and linker_declined says why. Else that is NULL. */
void linker_allow_declining(struct objlink_linker *linker);
const struct refusal *linker_declined(const struct objlink_linker *linker);

/* The notice that another release than the compiler's has generated the code, or NULL. */
const char *linker_generator_notice(const struct objlink_linker *linker);

/* Whether -w was given. */
bool linker_is_quiet(const struct objlink_linker *linker);

#endif
