/* What LLVM would work out over the whole program, and a piece must be told. */
#ifndef LTO_PLAN_ASSUMPTIONS_H
#define LTO_PLAN_ASSUMPTIONS_H

#include "lto/plan/partition.h"

struct assumptions {
    /* From its callees. */
    uint64_t unused_inputs; /* by it and all that it calls: a bit for each of `input_names` */
    bool calls_indirectly;
    bool names_lds; /* it does, or a function that it calls directly */

    /* From the kernels that reach it. */
    uint32_t smallest_workgroup;
    uint32_t largest_workgroup; /* 0 until a caller is seen */
    uint64_t least_waves;
    const char *features; /* the wave size and the like */

    bool splits_registers; /* between VGPRs and AGPRs, since some function near it names an AGPR */
};

struct program_assumptions {
    const struct partition *partition;
    const string_vector *input_names;
    struct assumptions *of_component;
};

/* Refuses a call between two wave sizes. NULL after an error. */
const struct program_assumptions *infer_assumptions(struct job *job,
                                                    const struct partition *partition);

static inline const struct assumptions *assumptions_of(const struct program_assumptions *all,
                                                       uint32_t entity) {
    return &all->of_component[all->partition->components.of_node[entity]];
}

#endif
