/* All that a kernel runs must be compiled for its wave size, and for its WGP or CU mode. */
#include "amdgpu/graph/callers.h"
#include "amdgpu/kernel/checks.h"

struct checker {
    struct path_finder *paths;
    unsigned kernel_sizes;   /* the OR of all kernels' wave sizes */
    const uint32_t *by_name; /* by node: the flags that it reaches with no call through a pointer */
};

/* A node is taken up again only when it gains a flag, so at most once for each. */
static const uint32_t *flags_reached_by_name(struct path_finder *paths) {
    const struct totals *totals = paths->totals;
    struct arena *arena = paths->job->arena;
    uint32_t *flags = ARENA_ARRAY(arena, uint32_t, totals->facts->nodes.count);
    id_vector pending = {0};
    for (size_t i = 0; i < totals->reached.count; i++) {
        node_id id = totals->reached.items[i];
        flags[id] = node_at(totals->facts, id)->own.flags & (USES_WAVE32 | USES_WAVE64);
        VECTOR_PUSH(arena, &pending, id);
    }
    while (pending.count) {
        node_id callee = pending.items[--pending.count];
        id_vector callers = callers_of(path_callers(paths), callee);
        for (size_t i = 0; i < callers.count; i++) {
            node_id caller = callers.items[i];
            if (range_has(totals->facts->type_ids, caller) || !(flags[callee] & ~flags[caller]))
                continue;
            flags[caller] |= flags[callee];
            VECTOR_PUSH(arena, &pending, caller);
        }
    }
    return flags;
}

/* In a program with kernels of both sizes, each may well keep to its own function pointers. */
static bool may_be_for_other_kernels(struct checker *checker, const struct kernel *kernel,
                                     enum usage_flag wrong) {
    if (is_power_of_two(checker->kernel_sizes))
        return false;
    if (!checker->by_name)
        checker->by_name = flags_reached_by_name(checker->paths);
    return !(checker->by_name[kernel->node] & wrong);
}

static void check_wave_size(struct checker *checker, const struct kernel *kernel) {
    struct path_finder *paths = checker->paths;
    unsigned size = kernel->mode.wave_size;
    enum usage_flag wrong = size == 32 ? USES_WAVE64 : USES_WAVE32;
    enum usage_flag unlikely = size == 32 ? USES_LIKELY_WAVE64 : USES_LIKELY_WAVE32;
    uint32_t flags = total_of(paths->totals, kernel->node)->flags;
    if (!(flags & (wrong | unlikely)))
        return;
    bool is_certain = flags & wrong && !may_be_for_other_kernels(checker, kernel, wrong);
    job_report(paths->job, is_certain ? OBJLINK_ERROR : OBJLINK_WARNING,
               "%s runs in wave%u mode, but %s code for wave%u mode; compile both with "
               "-mwavefrontsize64, or neither\n  call path: %s",
               kernel_label(paths->job, kernel), size, is_certain ? "reaches" : "may reach",
               size == 32 ? 64 : 32,
               deciding_path_text(paths, kernel->node,
                                  resource_of_flag(flags & wrong ? wrong : unlikely)));
}

static void check_wgp_mode(struct path_finder *paths, const struct kernel *kernel) {
    bool wgp = kernel->mode.wgp_mode;
    enum usage_flag wrong = wgp ? USES_CU_MODE : USES_WGP_MODE;
    if (kernel->mode.family->has_wgp_mode && total_of(paths->totals, kernel->node)->flags & wrong)
        job_error(paths->job, "%s runs in %s mode, but reaches code for %s mode\n  call path: %s",
                  kernel_label(paths->job, kernel), wgp ? "WGP" : "CU", wgp ? "CU" : "WGP",
                  deciding_path_text(paths, kernel->node, resource_of_flag(wrong)));
}

void check_modes(struct path_finder *paths) {
    const kernel_vector *kernels = &paths->totals->graph->selection->kernels;
    struct checker checker = {.paths = paths};
    for (size_t i = 0; i < kernels->count; i++)
        checker.kernel_sizes |= kernels->items[i]->mode.wave_size;
    for (size_t i = 0; i < kernels->count; i++) {
        if (!node_has_records(node_at(paths->totals->facts, kernels->items[i]->node)))
            continue;
        check_wave_size(&checker, kernels->items[i]);
        check_wgp_mode(paths, kernels->items[i]);
    }
}
