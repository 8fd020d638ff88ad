/* A link that is beyond this linker, though the toolchain's own ld.lld could do it. */
#ifndef DRIVER_REFUSAL_H
#define DRIVER_REFUSAL_H

#include "input/inputs.h"

struct refusal {
    const char *reason; /* a clause, as after "since"; NULL if nothing is refused */
    const char *remedy; /* an instruction, as after "to link incrementally," */
    unsigned producer;  /* the newest release of LLVM that wrote any of the bitcode; or 0 */
};

struct link_options;

/* Fails the job. Returns true, and says nothing, if the caller may give the link to ld.lld: it has
 * set `may_decline`, no input has records, and no option asks for what only this linker does.
 * Otherwise the refusal is an error. */
bool refuse_link(struct job *job, const struct link_options *options, const struct inputs *inputs,
                 const struct refusal *refusal);

#endif
