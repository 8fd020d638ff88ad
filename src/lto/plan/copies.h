/* Whether a kernel can afford private copies of all that it calls. */
#ifndef LTO_PLAN_COPIES_H
#define LTO_PLAN_COPIES_H

#include "lto/plan/calls.h"

/* Whether two copies of a function would do what one does. Assembly may define a symbol; where that
 * is inlined, it is repeated after full LTO too. */
static inline bool can_be_copied(const struct calls *calls, uint32_t function) {
    const struct entity *entity = &calls->program->entities[function];
    return calls->of[function].is_small ||
           !has_flag(entity, VALUE_HAS_DIRECTIVES | VALUE_ONLY_A_COPY | VALUE_KERNEL);
}

/* The OpenMP runtime is copied at any price: most of it folds away once it serves one kernel. */
bool is_outside_openmp_runtime(const struct calls *calls, uint32_t function);

/* Any thread may call it. */
bool copies_are_cheap(struct arena *scratch, const struct calls *calls, uint32_t kernel);

#endif
