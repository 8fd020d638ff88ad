/* What LLVM would work out over the whole program, and a piece that calls another must be told. */
#ifndef LTO_PLAN_ASSUMPTIONS_H
#define LTO_PLAN_ASSUMPTIONS_H

#include "lto/plan/calls.h"

struct assumptions {
    uint64_t unused_inputs; /* by it and all that it calls: a bit for each of `input_names` */

    /* From the kernels that reach it. */
    uint32_t smallest_workgroup;
    uint32_t largest_workgroup; /* 0 until a caller is seen */
    uint64_t least_waves;
    const char *features;    /* the wave size and the like */
    bool runs_in_both_waves; /* only a small function of a library may */

    bool splits_registers; /* between VGPRs and AGPRs, since some function near it names an AGPR */
};

struct program_assumptions {
    const struct calls *calls;
    const string_vector *input_names;
    struct assumptions *of_component;
};

/* Refuses a call between two wave sizes. NULL after an error. */
const struct program_assumptions *infer_assumptions(struct job *job, const struct calls *calls);

static inline const struct assumptions *assumptions_of(const struct program_assumptions *all,
                                                       uint32_t entity) {
    return &all->of_component[all->calls->components.of_node[entity]];
}

#endif
