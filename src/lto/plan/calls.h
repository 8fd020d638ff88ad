/* The direct calls between the live functions of a program, and what follows from them. */
#ifndef LTO_PLAN_CALLS_H
#define LTO_PLAN_CALLS_H

#include "lto/plan/program.h"
#include "support/components.h"

/* More kernels than this are many. The stock link, too, copies a callee into eight partitions. */
enum { FEW_KERNELS = 8 };

struct call_facts {
    id_vector callees; /* functions of the modules */
    uint32_t call_sites;
    uint32_t kernels; /* that reach it; at most FEW_KERNELS + 1 */
    bool is_recursive;

    /* With all that it calls, it is so small that each caller inlines it. */
    bool is_small;

    /* These hold if they do of any function that it reaches. */
    bool calls_unseen; /* through a pointer, or a function of no module */
    bool reaches_lds;
};

struct calls {
    const struct program *program;
    struct call_facts *of;        /* by entity */
    struct components components; /* their members list callees before their callers */
};

const struct calls *find_calls(struct arena *arena, const struct program *program);

/* Of the functions that `roots` reach, and of those themselves, the ones that `follows` accepts
 * along with all on the way to them. */
typedef bool call_filter(const struct calls *calls, uint32_t function);
id_vector reach_functions(struct arena *arena, const struct calls *calls, id_vector roots,
                          call_filter *follows);

#endif
