/* How a program is cut. */
#ifndef LTO_PLAN_STRATEGY_H
#define LTO_PLAN_STRATEGY_H

#include "lto/plan/calls.h"

struct strategy {
    bool is_whole;         /* one piece has all */
    const char *why_whole; /* if that is not the user's wish; or NULL */

    /* No call leaves any piece, and LLVM compiles each as a whole program. Otherwise, object
     * linking joins the pieces. */
    bool is_closed;
};

/* `why_whole` may be given already. False after an error. */
bool choose_strategy(struct job *job, const struct calls *calls, const string_vector *llvm_options,
                     struct strategy *strategy);

/* LLVM replaces such a call by OpenCL's means of printing. */
static inline bool is_opencl_printf(const struct entity *entity) {
    return entity->target == OUTSIDE && entity->symbol &&
           entity->symbol->kind == SYMBOL_UNDEFINED && strcmp(source_name(entity), "printf") == 0;
}

#endif
