#include "amdgpu/kernel/resources.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/facts/kernel_names.h"
#include "amdgpu/kernel/arguments.h"
#include "amdgpu/kernel/causes.h"
#include "amdgpu/lds/sanitizer.h"

#include <inttypes.h>

enum { VCC_SGPRS = 2, MAX_AGPRS = 256 };

struct assigner {
    struct job *job;
    const struct target *target;
    const struct lds_layout *lds;
    struct path_finder paths;
};

static uint32_t total_vgprs(const struct family *family, const struct usage *usage) {
    if (family->unified_agprs && usage->agprs)
        return (uint32_t)align_up(usage->vgprs, ACCUMULATOR_GRANULE) + usage->agprs;
    return MAX(usage->vgprs, usage->agprs);
}

/* The reserved registers lie one above the other, so the highest in use decides. */
static uint32_t reserved_sgprs(const struct target *target, const struct usage *usage) {
    const struct family *family = target->processor->family;
    enum feature_setting xnack = target->features[FEATURE_XNACK];
    uint32_t reserved = family->always_reserved_sgprs;
    if (usage->flags & USES_VCC)
        reserved = MAX(reserved, VCC_SGPRS);
    if (usage->flags & USES_FLAT_SCRATCH)
        reserved = MAX(reserved, family->flat_scratch_sgprs);
    if (xnack == FEATURE_ON || xnack == FEATURE_ANY)
        reserved = MAX(reserved, family->xnack_sgprs);
    return reserved;
}

static bool check_count(struct assigner *assigner, const struct kernel_resources *kernel,
                        const char *what, uint32_t count, uint32_t limit, enum resource resource) {
    return count <= limit ||
           job_error(assigner->job, "%s needs %u %s, but %s has %u\n  call path: %s",
                     kernel_label(assigner->job, kernel->kernel), count, what,
                     assigner->target->processor->name, limit,
                     deciding_path_text(&assigner->paths, kernel->kernel->node, resource));
}

static bool assign_registers(struct assigner *assigner, struct kernel_resources *kernel) {
    const struct family *family = kernel->kernel->mode.family;
    const struct usage *usage = kernel->total;
    struct objlink_kernel *given = &kernel->given;
    uint32_t reserved = reserved_sgprs(assigner->target, usage);
    uint32_t sgpr_limit =
        family->fixed_sgprs ? family->fixed_sgprs - reserved : family->addressable_sgprs;
    bool fits = check_count(assigner, kernel, "VGPRs", usage->vgprs, family->addressable_vgprs,
                            RESOURCE_VGPRS);
    fits &= check_count(assigner, kernel, "AGPRs", usage->agprs, family->has_agprs ? MAX_AGPRS : 0,
                        RESOURCE_AGPRS);
    fits &= check_count(assigner, kernel, "SGPRs", usage->sgprs, sgpr_limit, RESOURCE_SGPRS);
    given->vgprs = total_vgprs(family, usage);
    given->agprs = usage->agprs;
    given->sgprs = MAX(family->fixed_sgprs, usage->sgprs + reserved);
    if (!fits)
        return false;
    descriptor_raise(&kernel->descriptor, KD_VGPR_BLOCKS,
                     register_blocks(given->vgprs, vgpr_encoding_granule(kernel->kernel->mode)));
    if (family->sgpr_file)
        descriptor_raise(&kernel->descriptor, KD_SGPR_BLOCKS,
                         register_blocks(given->sgprs, SGPR_ENCODING_GRANULE));
    if (family->unified_agprs)
        descriptor_set(&kernel->descriptor, KD_ACCUMULATOR_OFFSET,
                       register_blocks(usage->vgprs, ACCUMULATOR_GRANULE));
    return true;
}

static void fit_workgroup(struct assigner *assigner, struct kernel_resources *kernel) {
    struct objlink_kernel *given = &kernel->given;
    uint32_t fitting = largest_workgroup(kernel->kernel->mode, given->vgprs);
    uint32_t required = kernel->kernel->entry ? kernel->kernel->entry->required_workgroup_size : 0;
    if (required > fitting) {
        job_error(assigner->job,
                  "%s requires workgroups of %u work-items, but its %u VGPRs leave room for %u\n%s",
                  kernel_label(assigner->job, kernel->kernel), required, given->vgprs, fitting,
                  vgpr_causes(&assigner->paths, kernel));
    } else if (given->max_workgroup_size > fitting) {
        job_warning(
            assigner->job,
            "%s needs %u VGPRs, so its largest workgroup shrinks from %u to %u work-items\n%s",
            kernel_label(assigner->job, kernel->kernel), given->vgprs, given->max_workgroup_size,
            fitting, vgpr_causes(&assigner->paths, kernel));
        given->max_workgroup_size = fitting;
    }
}

/* The stack that the call graph asks for, within the processor's limit. */
static uint32_t needed_stack(struct assigner *assigner, const struct kernel_resources *kernel) {
    node_id node = kernel->kernel->node;
    uint32_t limit = stack_limit(kernel->kernel->mode);
    if (kernel->total->stack <= limit)
        return kernel->total->stack;
    const char *path = deciding_path_text(&assigner->paths, node, RESOURCE_STACK);
    if (component_of(assigner->paths.totals, node)->least_stack > limit)
        job_error(assigner->job, "%s needs %u bytes of stack, but the limit is %u\n  call path: %s",
                  kernel_label(assigner->job, kernel->kernel), kernel->total->stack, limit, path);
    else
        job_warning(assigner->job,
                    "%s reaches a cycle of calls whose frames add up to %u bytes; its stack is "
                    "capped at the limit of %u\n  call path: %s",
                    kernel_label(assigner->job, kernel->kernel), kernel->total->stack, limit, path);
    return limit;
}

/* Without records, a kernel that has no stack lacks the code to set one up. A closed piece has all
 * its callees, so it needs none either. */
static void request_stack(struct assigner *assigner, struct kernel_resources *kernel,
                          const struct stack_request *request) {
    if (request->bytes > stack_limit(kernel->kernel->mode))
        job_error(assigner->job, "--stack-size: %s cannot have %" PRIu64 " bytes; the limit is %u",
                  kernel_label(assigner->job, kernel->kernel), request->bytes,
                  stack_limit(kernel->kernel->mode));
    else if (kernel->has_records || kernel->given.dynamic_stack || kernel->given.stack_bytes)
        kernel->requested_stack = (uint32_t)request->bytes;
    else if (!kernel->kernel->object->is_closed)
        job_error(assigner->job, "--stack-size: %s is not set up for a stack; compile it with %s",
                  kernel_label(assigner->job, kernel->kernel), AMDGPU_OBJECT_LINKING_FLAG);
}

/* A size for one kernel overrides the size for all, in whichever order they come. */
static void apply_stack_requests(struct assigner *assigner, struct resources *resources,
                                 const stack_request_vector *requests) {
    for (size_t r = 0; r < requests->count; r++)
        for (size_t i = 0; !requests->items[r].kernel && i < resources->count; i++)
            if (resources->kernels[i].given.dynamic_stack)
                request_stack(assigner, &resources->kernels[i], &requests->items[r]);
    struct kernel_names names = {.kernels = &resources->totals->graph->selection->kernels};
    for (size_t r = 0; r < requests->count; r++) {
        const struct stack_request *request = &requests->items[r];
        id_vector named = {0};
        if (request->kernel)
            named = kernels_matching(assigner->job, &names, "--stack-size", request->kernel);
        for (size_t i = 0; i < named.count; i++)
            request_stack(assigner, &resources->kernels[named.items[i]], request);
    }
}

/* A runtime for code object version 4 does not grow a stack, so the compiler adds a guess for calls
 * of unknown depth. Its guess for an alloca is in the frame already. */
static uint32_t with_assumed_stack(const struct assigner *assigner,
                                   const struct kernel_resources *kernel, uint32_t needed) {
    if (assigner->target->code_object_version >= 5 ||
        !(kernel->total->flags & USES_UNBOUNDED_CALLS))
        return needed;
    return MAX(needed, MIN(add_stacks(needed, BACKEND_ASSUMED_CALL_STACK),
                           stack_limit(kernel->kernel->mode)));
}

static void assign_stack(struct assigner *assigner, struct kernel_resources *kernel) {
    struct objlink_kernel *given = &kernel->given;
    uint32_t needed = MAX(given->stack_bytes, needed_stack(assigner, kernel));
    if (kernel->requested_stack && kernel->requested_stack < needed)
        job_warning(assigner->job,
                    "--stack-size: %s keeps the %u bytes that it needs, not %u\n  call path: %s",
                    kernel_label(assigner->job, kernel->kernel), needed, kernel->requested_stack,
                    deciding_path_text(&assigner->paths, kernel->kernel->node, RESOURCE_STACK));
    given->stack_bytes = kernel->requested_stack ? MAX(needed, kernel->requested_stack)
                                                 : with_assumed_stack(assigner, kernel, needed);
    descriptor_set(&kernel->descriptor, KD_STACK_SIZE, given->stack_bytes);
    descriptor_raise(&kernel->descriptor, KD_DYNAMIC_STACK, given->dynamic_stack);
    descriptor_raise(&kernel->descriptor, KD_SCRATCH_ENABLED,
                     given->dynamic_stack || given->stack_bytes);
}

static bool check_lds(struct assigner *assigner, const struct kernel_resources *kernel,
                      const struct lds_spaces *spaces) {
    const struct family *family = kernel->kernel->mode.family;
    const char *processor = assigner->target->processor->name;
    uint64_t bytes = spaces->of[SPACE_LDS].top;
    uint32_t barrier_limit = family->has_named_barriers ? HIGHEST_BARRIER : 0;
    if (bytes > family->lds_limit)
        return job_error(assigner->job, "%s needs %" PRIu64 " bytes of LDS, but %s has %u\n%s",
                         kernel_label(assigner->job, kernel->kernel), bytes, processor,
                         family->lds_limit,
                         lds_causes(&assigner->paths, assigner->lds, kernel, SPACE_LDS));
    if (highest_barrier(spaces) > barrier_limit)
        return job_error(assigner->job, "%s needs %u named barriers, but %s has %u\n%s",
                         kernel_label(assigner->job, kernel->kernel), highest_barrier(spaces),
                         processor, barrier_limit,
                         lds_causes(&assigner->paths, assigner->lds, kernel, SPACE_BARRIERS));
    return true;
}

static void assign_lds(struct assigner *assigner, struct kernel_resources *kernel) {
    const struct lds_spaces *spaces = &assigner->lds->groups[kernel->lds_group];
    kernel->given.lds_bytes = (uint32_t)MIN(spaces->of[SPACE_LDS].top, INT32_MAX);
    kernel->given.named_barriers = highest_barrier(spaces);
    if (!check_lds(assigner, kernel, spaces))
        return;
    descriptor_set(&kernel->descriptor, KD_LDS_SIZE, kernel->given.lds_bytes);
    if (kernel->kernel->mode.family->has_named_barriers)
        descriptor_raise(&kernel->descriptor, KD_NAMED_BARRIERS,
                         (uint32_t)divide_up(kernel->given.named_barriers, BARRIER_GRANULE));
}

static uint32_t allocated_vgprs(const struct kernel_resources *kernel) {
    return (descriptor_get(&kernel->descriptor, KD_VGPR_BLOCKS) + 1) *
           vgpr_encoding_granule(kernel->kernel->mode);
}

static uint32_t allocated_sgprs(const struct kernel_resources *kernel) {
    return (descriptor_get(&kernel->descriptor, KD_SGPR_BLOCKS) + 1) * SGPR_ENCODING_GRANULE;
}

static void start_as_compiled(struct kernel_resources *kernel) {
    struct objlink_kernel *given = &kernel->given;
    const struct kernel_entry *entry = kernel->kernel->entry;
    given->name = kernel->kernel->name;
    given->object = kernel->kernel->object->given_name;
    given->wavefront_size = kernel->kernel->mode.wave_size;
    given->vgprs = entry ? entry->vgprs : allocated_vgprs(kernel);
    given->agprs = entry ? entry->agprs : 0;
    given->sgprs = entry ? entry->sgprs : allocated_sgprs(kernel);
    given->max_workgroup_size = entry ? entry->max_workgroup_size : DEFAULT_MAX_WORKGROUP_SIZE;
    given->stack_bytes = descriptor_get(&kernel->descriptor, KD_STACK_SIZE);
    given->lds_bytes = descriptor_get(&kernel->descriptor, KD_LDS_SIZE);
    given->dynamic_stack =
        descriptor_get(&kernel->descriptor, KD_DYNAMIC_STACK) ||
        (kernel->has_records && (kernel->total->flags & (USES_ALLOCA | USES_UNBOUNDED_CALLS)));
}

/* The descriptor decides, since the compiler may have padded it to honour amdgpu_waves_per_eu. */
static void measure_occupancy(struct kernel_resources *kernel) {
    uint32_t required = kernel->kernel->entry ? kernel->kernel->entry->required_workgroup_size : 0;
    kernel->demand = descriptor_demand(&kernel->descriptor, kernel->kernel->mode, required,
                                       kernel->given.max_workgroup_size);
    kernel->demand.lds_bytes = kernel->given.lds_bytes; /* a size past the limit is not written */
    kernel->occupancy = occupancy_of(kernel->kernel->mode, kernel->demand);
    kernel->given.occupancy = kernel->occupancy.waves;
}

static void warn_of_costly_tie(struct assigner *assigner, const struct kernel_resources *kernel) {
    const struct lds_spaces *spaces = &assigner->lds->groups[kernel->lds_group];
    if (!spaces->tie.variable || kernel->given.lds_bytes > kernel->kernel->mode.family->lds_limit)
        return;
    struct occupancy_demand untied = kernel->demand;
    untied.lds_bytes = (uint32_t)lds_untied_size(spaces);
    uint32_t waves = occupancy_of(kernel->kernel->mode, untied).waves;
    if (waves > kernel->occupancy.waves)
        job_warning(assigner->job,
                    "%s gets %u bytes of LDS where %u would do, which lowers its occupancy from %u "
                    "to %u\n  %s\n  " LDS_TIE_ADVICE,
                    kernel_label(assigner->job, kernel->kernel), kernel->given.lds_bytes,
                    untied.lds_bytes, waves, kernel->occupancy.waves,
                    lds_tie_text(assigner->job, &spaces->tie));
}

static void check_abi_occupancy(struct assigner *assigner, const struct kernel_resources *kernel) {
    const struct facts *facts = assigner->paths.totals->facts;
    uint32_t promised = node_at(facts, kernel->kernel->node)->own.min_abi_occupancy;
    uint32_t allowed = kernel->occupancy.allowed[LIMITED_BY_LDS];
    if (allowed < promised && allowed < kernel->occupancy.allowed[LIMITED_BY_HARDWARE])
        job_error(assigner->job,
                  "%s is built for an occupancy of %u, but its %u bytes of LDS allow only %u\n%s",
                  kernel_label(assigner->job, kernel->kernel), promised, kernel->given.lds_bytes,
                  allowed, lds_causes(&assigner->paths, assigner->lds, kernel, SPACE_LDS));
}

/* A kernel without records keeps what the compiler gave it, unless the link has to add to that. */
static void assign(struct assigner *assigner, struct kernel_resources *kernel) {
    bool has_lds = kernel->lds_group != NO_LDS_GROUP;
    if (kernel->has_records && assign_registers(assigner, kernel))
        fit_workgroup(assigner, kernel);
    if (kernel->has_records || kernel->requested_stack)
        assign_stack(assigner, kernel);
    if (has_lds)
        assign_lds(assigner, kernel);
    measure_occupancy(kernel);
    check_abi_occupancy(assigner, kernel);
    if (has_lds)
        warn_of_costly_tie(assigner, kernel);
    kernel->patched = kernel->has_records || kernel->requested_stack || has_lds;
}

const struct resources *assign_resources(struct job *job, const struct lds_layout *lds,
                                         const stack_request_vector *stack_sizes) {
    const struct totals *totals = lds->reach->totals;
    const kernel_vector *kernels = &totals->graph->selection->kernels;
    struct resources *resources = ARENA_NEW(job->arena, struct resources);
    *resources = (struct resources){
        totals->facts, totals, lds,
        ARENA_ARRAY(job->arena, struct kernel_resources, kernels->count), kernels->count};
    for (size_t i = 0; i < kernels->count; i++) {
        struct kernel_resources *kernel = &resources->kernels[i];
        kernel->kernel = kernels->items[i];
        kernel->total = total_of(totals, kernel->kernel->node);
        kernel->has_records = node_has_records(node_at(totals->facts, kernel->kernel->node));
        kernel->descriptor = kernel->kernel->descriptor;
        kernel->lds_group = lds->reach->group_of_kernel[i];
        start_as_compiled(kernel);
    }
    struct assigner assigner = {
        job, &totals->facts->resolution->target, lds, {.job = job, .totals = totals}};
    apply_stack_requests(&assigner, resources, stack_sizes);
    for (size_t i = 0; i < kernels->count; i++)
        assign(&assigner, &resources->kernels[i]);
    add_hidden_arguments(&assigner.paths, resources);
    check_sanitized_lds(job, lds);
    return resources;
}
