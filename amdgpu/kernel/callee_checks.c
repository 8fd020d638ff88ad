#include "amdgpu/kernel/checks.h"

static void refuse_unknown_callee(struct path_finder *paths, const struct kernel *kernel) {
    struct job *job = paths->job;
    const struct facts *facts = paths->totals->facts;
    struct path path =
        deciding_path(paths, job->arena, kernel->node, resource_of_flag(USES_UNKNOWN));
    const struct node *callee = path_end(&path);
    const char *cause =
        callee->object ? arena_format(job->arena, "it has no resource records; compile %s with %s",
                                      callee->object->name, AMDGPU_OBJECT_LINKING_FLAG)
                       : "it is undefined, and only a variable can be left to the loader";
    job_error(job, "%s calls '%s', whose needs are unknown: %s\n  call path: %s",
              kernel_label(job, kernel), node_label(job, facts, callee), cause,
              path_text(job, facts, &path));
}

static void warn_of_left_out_targets(struct job *job, const struct totals *totals) {
    const struct object *left_out = totals->graph->left_out;
    for (uint32_t i = 0; left_out && i < totals->facts->type_ids.count; i++) {
        if (totals->ranks[totals->facts->type_ids.first + i]) {
            job_warning(job,
                        "%s has no resource records, so indirect calls in other objects are taken "
                        "not to reach its functions; if they do, compile it with %s",
                        left_out->name, AMDGPU_OBJECT_LINKING_FLAG);
            return;
        }
    }
}

static void check_abi_occupancy(struct path_finder *paths, const struct node *node) {
    uint16_t lowest = total_of(paths->totals, node->id)->min_abi_occupancy;
    if (lowest < node->own.min_abi_occupancy)
        job_error(paths->job,
                  "'%s' in %s is built for an occupancy of %u, but reaches code that is built for "
                  "only %u\n  call path: %s",
                  node_label(paths->job, paths->totals->facts, node), node->object->name,
                  node->own.min_abi_occupancy, lowest,
                  deciding_path_text(paths, node->id, RESOURCE_ABI_OCCUPANCY));
}

void check_callees(struct job *job, const struct totals *totals) {
    const kernel_vector *kernels = &totals->graph->selection->kernels;
    struct path_finder paths = {.job = job, .totals = totals};
    check_kernels_without_records(job, totals, totals->facts->indirect_calls);
    warn_of_left_out_targets(job, totals);
    bool has_abi_occupancy = false;
    bool has_barriers = false;
    for (size_t i = 0; i < kernels->count; i++) {
        const struct kernel *kernel = kernels->items[i];
        has_barriers |= total_of(totals, kernel->node)->flags & USES_BARRIER;
        if (!node_has_records(node_at(totals->facts, kernel->node)))
            continue;
        if (total_of(totals, kernel->node)->flags & USES_UNKNOWN)
            refuse_unknown_callee(&paths, kernel);
        has_abi_occupancy |= total_of(totals, kernel->node)->min_abi_occupancy != 0;
    }
    check_modes(&paths);
    if (has_barriers)
        check_barrier_producers(job, totals);
    for (size_t i = 0; has_abi_occupancy && i < totals->reached.count; i++)
        check_abi_occupancy(&paths, node_at(totals->facts, totals->reached.items[i]));
}
