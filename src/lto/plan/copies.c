/* Code that a kernel has to itself, or inlines, is compiled for it anyway. A copy of anything else
 * is compiled in vain, and that must stay a small part of the link. Where few kernels share a
 * function the waste is bounded, so they may copy more. */
#include "lto/plan/copies.h"

#include "support/id_map.h"

/* In instructions: what a kernel may copy is its own size and the allowance, over the price. */
enum { ALLOWANCE = 150, PRICE_AMONG_FEW = 1, PRICE_AMONG_MANY = 16, BUDGET_FACTOR = 4 };

struct estimate {
    struct arena *arena;
    const struct calls *calls;
    struct id_map seen;
    id_vector own;
    id_vector shared;
};

bool is_outside_openmp_runtime(const struct calls *calls, uint32_t function) {
    const char *name = source_name(&calls->program->entities[function]);
    return !(calls->program->module_flags & MODULE_USES_OPENMP) ||
           !(starts_with(name, OPENMP_RUNTIME_PREFIX) || starts_with(name, "omp_"));
}

static uint64_t visit(struct estimate *estimate, uint32_t function, bool is_own) {
    const struct calls *calls = estimate->calls;
    const id_vector *callees = &calls->of[function].callees;
    for (size_t i = 0; i < callees->count; i++) {
        uint32_t callee = callees->items[i];
        bool stays_own = is_own && (calls->of[callee].is_small || calls->of[callee].kernels <= 1);
        id_vector *list = stays_own ? &estimate->own : &estimate->shared;
        if (is_outside_openmp_runtime(calls, callee) &&
            id_map_add(estimate->arena, &estimate->seen, callee))
            VECTOR_PUSH(estimate->arena, list, callee);
    }
    return calls->program->entities[function].value->size;
}

bool copies_are_cheap(struct arena *scratch, const struct calls *calls, uint32_t kernel) {
    struct estimate estimate = {scratch, .calls = calls};
    uint64_t own = visit(&estimate, kernel, true);
    for (size_t i = 0; i < estimate.own.count; i++)
        own += visit(&estimate, estimate.own.items[i], true);
    uint64_t cost = 0;
    for (size_t i = 0; i < estimate.shared.count; i++) {
        uint32_t function = estimate.shared.items[i];
        bool is_among_few = calls->of[function].kernels <= FEW_KERNELS;
        cost +=
            visit(&estimate, function, false) * (is_among_few ? PRICE_AMONG_FEW : PRICE_AMONG_MANY);
        if (cost > BUDGET_FACTOR * (own + ALLOWANCE) || !can_be_copied(calls, function))
            return false;
    }
    return true;
}
