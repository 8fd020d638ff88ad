/* Checks on kernels. They only report. */
#ifndef AMDGPU_KERNEL_CHECKS_H
#define AMDGPU_KERNEL_CHECKS_H

#include "amdgpu/kernel/resources.h"

/* A kernel must not depend on code whose cost is unknown, or that was built for another mode. */
void check_callees(struct job *job, const struct totals *totals);

/* The part of check_callees that -r must do, since it joins objects for good. */
void check_kernels_without_records(struct job *job, const struct totals *totals,
                                   enum indirect_calls indirect_calls);

/* The part of check_callees that refuses named barriers whose encoding we have not checked. */
void check_barrier_producers(struct job *job, const struct totals *totals);

/* --max-vgprs, --max-stack, --max-lds and --min-occupancy. */
struct budgets {
    uint64_t max_vgprs;
    uint64_t max_stack;
    uint64_t max_lds;
    uint64_t min_occupancy;
};

void check_budgets(struct job *job, const struct resources *resources,
                   const struct budgets *budgets);

/* Warns of each kernel that has fewer waves than it asks for. `wanted_waves` leads from a kernel's
 * name to a uint64_t. */
void check_occupancy_targets(struct job *job, const struct resources *resources,
                             const struct map *wanted_waves);

/* A step of check_callees: wave sizes, and WGP or CU mode. */
void check_modes(struct path_finder *paths);

#endif
