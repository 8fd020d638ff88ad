#include "amdgpu/verify/check/fields.h"

enum { SGPR_BLOCK = 8, AGPR_ALIGNMENT = 4, BARRIER_BLOCK = 4, FIRST_WITH_DYNAMIC_STACK = 5 };

#define MAX_WORKGROUP_KEY ".max_flat_workgroup_size"

struct field_check {
    const struct module *module;
    const struct family *family;
    struct module_kernel *kernel;
    const struct kernel_needs *needs;
    struct decoded_descriptor compiled; /* all zeros for an image alone */
};

/* The need for one resource, which several fields must cover. */
struct demand {
    const char *check;
    const char *unit;
    uint64_t amount;
    bool complete;
    enum measure cause;
    const char *reason; /* printed instead of the call path; or NULL */
};

static uint64_t reached(const struct field_check *check, enum measure measure) {
    return reach_of(check->needs->graph, check->needs->node, measure);
}

static const char *path_to(const struct field_check *check, enum measure measure) {
    return reach_path(check->needs->graph, check->needs->node, measure);
}

static struct demand demand_of(const struct field_check *check, const char *name, const char *unit,
                               enum measure measure) {
    return (struct demand){name,    unit, reached(check, measure), check->needs->complete,
                           measure, NULL};
}

/* The compiler may give more than is needed on purpose, so a link must never lower a field. */
static void compare_field(struct field_check *check, struct demand demand, const char *field,
                          uint64_t given, uint64_t compiled, uint64_t block) {
    struct subject *subject = &check->kernel->subject;
    uint64_t enough = MAX(divide_up(demand.amount, block) * block, compiled);
    if (given < demand.amount)
        report_fault(subject, demand.check, "%s gives %" PRIu64 " %s, but it needs %" PRIu64 ": %s",
                     field, given, demand.unit, demand.amount,
                     demand.reason ? demand.reason : path_to(check, demand.cause));
    else if (given < compiled)
        report_fault(subject, demand.check,
                     "%s gives %" PRIu64 " %s, but the compiler gave it %" PRIu64, field, given,
                     demand.unit, compiled);
    else if (given > enough && demand.complete)
        report_excess(subject, demand.check,
                      "%s gives %" PRIu64 " %s, but %" PRIu64 " would be enough", field, given,
                      demand.unit, enough);
}

static void compare_descriptor(struct field_check *check, struct demand demand, uint64_t given,
                               uint64_t compiled, uint64_t block) {
    compare_field(check, demand, "the descriptor", given, compiled, block);
}

static uint64_t compiled_number(const struct field_check *check, const char *key) {
    uint64_t number = 0;
    if (check->needs->compiled)
        kernel_listed_number(check->needs->compiled, key, &number);
    return number;
}

static bool required_number(struct module_kernel *kernel, const char *key, uint64_t *number) {
    if (kernel_listed_number(kernel, key, number))
        return true;
    if (kernel->metadata)
        report_fault(&kernel->subject, "metadata", "the metadata gives no number for %s", key);
    return false;
}

/* Where the compiler's figure is above the need, a link may keep either. */
static void compare_metadata(struct field_check *check, struct demand demand, const char *key) {
    uint64_t given;
    uint64_t compiled = compiled_number(check, key);
    if (required_number(check->kernel, key, &given))
        compare_field(check, demand, key, given,
                      check->needs->by_link_rules ? MIN(compiled, given) : compiled, 1);
}

static uint64_t check_vector_registers(struct field_check *check) {
    const struct decoded_descriptor *given = &check->kernel->descriptor;
    struct demand vgprs = demand_of(check, "vgprs", "VGPRs", REACH_VGPRS);
    struct demand agprs = demand_of(check, "agprs", "AGPRs", REACH_AGPRS);
    struct demand total = vgprs;
    bool shared = check->family->unified_agprs && agprs.amount;
    if (shared) {
        total.amount = align_up(MAX(vgprs.amount, 1), AGPR_ALIGNMENT) + agprs.amount;
        total.unit = "VGPRs and AGPRs";
    } else if (agprs.amount > vgprs.amount) {
        total = agprs;
        total.check = vgprs.check;
    }
    struct demand allocation = total;
    if (shared && given->first_agpr + agprs.amount > total.amount) {
        allocation.amount = given->first_agpr + agprs.amount;
        allocation.reason = "the AGPRs start at the accumulator offset";
    }
    compare_descriptor(check, allocation, given->vgprs, check->compiled.vgprs, given->vgpr_block);
    if (check->family->unified_agprs)
        compare_field(check, vgprs, "the accumulator offset", given->first_agpr,
                      check->compiled.first_agpr, AGPR_ALIGNMENT);
    if (shared && vgprs.amount == 0)
        total.amount = agprs.amount;
    compare_metadata(check, total, ".vgpr_count");
    if (agprs.amount || metadata_member(check->kernel->metadata, ".agpr_count"))
        compare_metadata(check, agprs, ".agpr_count");
    return total.amount;
}

/* Before gfx10, VCC, the XNACK mask and the flat scratch base are the last SGPRs of a wave. Each
 * has its fixed distance from the end, so the farthest that is used decides. */
static uint64_t reserved_sgprs(const struct field_check *check) {
    const struct family *family = check->family;
    enum feature_setting xnack = check->module->target.features[FEATURE_XNACK];
    uint64_t reserved = MAX(family->always_reserved_sgprs, 2 * reached(check, REACH_VCC));
    if (xnack == FEATURE_ON || xnack == FEATURE_ANY)
        reserved = MAX(reserved, family->xnack_sgprs);
    if (reached(check, REACH_FLAT_SCRATCH))
        reserved = MAX(reserved, family->flat_scratch_sgprs);
    return reserved;
}

static uint64_t check_scalar_registers(struct field_check *check) {
    struct demand sgprs = demand_of(check, "sgprs", "SGPRs", REACH_SGPRS);
    sgprs.amount = MAX(sgprs.amount + reserved_sgprs(check), check->family->fixed_sgprs);
    if (check->kernel->descriptor.sgprs)
        compare_descriptor(check, sgprs, check->kernel->descriptor.sgprs, check->compiled.sgprs,
                           SGPR_BLOCK);
    compare_metadata(check, sgprs, ".sgpr_count");
    return sgprs.amount;
}

static void compare_switch(struct field_check *check, struct demand demand, const char *field,
                           bool given, bool compiled) {
    struct subject *subject = &check->kernel->subject;
    if (!given && demand.amount)
        report_fault(subject, demand.check, "%s is off, but it reaches %s: %s", field, demand.unit,
                     path_to(check, demand.cause));
    else if (!given && compiled)
        report_fault(subject, demand.check, "%s is off, but the compiler set it", field);
    else if (given && !demand.amount && !compiled && demand.complete)
        report_excess(subject, demand.check, "%s is on, but is not needed", field);
}

static bool check_dynamic_stack(struct field_check *check) {
    static const char KEY[] = ".uses_dynamic_stack";
    struct module_kernel *kernel = check->kernel;
    bool by_link_rules = check->needs->by_link_rules;
    struct demand dynamic =
        demand_of(check, "dynamic-stack", "a frame that grows", REACH_DYNAMIC_FRAME);
    if (!dynamic.amount)
        dynamic = demand_of(check, "dynamic-stack", "a cycle of calls",
                            by_link_rules ? REACH_CYCLE : REACH_RECURSION);
    /* Before there was a flag, the compiler added a guess to the fixed size. */
    bool has_flag = check->module->target.code_object_version >= FIRST_WITH_DYNAMIC_STACK;
    if (has_flag || by_link_rules) {
        uint64_t listed = 0;
        kernel_listed_number(kernel, KEY, &listed);
        compare_switch(check, dynamic, "the descriptor's dynamic stack",
                       kernel->descriptor.dynamic_stack, check->compiled.dynamic_stack);
        if (kernel->metadata)
            compare_switch(check, dynamic, KEY, listed, compiled_number(check, KEY));
    }
    if (dynamic.amount && !by_link_rules && !check->needs->awaits_link &&
        !check->needs->is_closed && (kernel->descriptor.dynamic_stack || !has_flag))
        report_undecided(&kernel->subject, "dynamic-stack",
                         "the depth of the stack is unknown, since it reaches %s: %s", dynamic.unit,
                         path_to(check, dynamic.cause));
    return dynamic.amount;
}

static void check_limit(struct field_check *check, struct demand demand, uint64_t given,
                        uint64_t limit) {
    if (given > limit)
        report_fault(&check->kernel->subject, demand.check,
                     "the descriptor gives %" PRIu64 " %s, but %s has %" PRIu64, given, demand.unit,
                     check->module->target.processor->name, limit);
}

static uint64_t check_stack(struct field_check *check, bool dynamic) {
    const struct decoded_descriptor *given = &check->kernel->descriptor;
    uint64_t limit = check->family->scratch_limit / given->wave_size;
    struct demand stack = demand_of(check, "stack", "bytes of stack",
                                    check->needs->by_link_rules ? REACH_STACK : REACH_SURE_STACK);
    if (reached(check, REACH_CYCLE))
        stack.amount = MIN(stack.amount, limit);
    compare_descriptor(check, stack, given->stack_bytes, check->compiled.stack_bytes, 1);
    compare_metadata(check, stack, ".private_segment_fixed_size");
    check_limit(check, stack, given->stack_bytes, limit);
    struct demand scratch = stack;
    scratch.unit = "a frame";
    scratch.amount = stack.amount || dynamic || given->stack_bytes || given->dynamic_stack;
    compare_switch(check, scratch, "the descriptor's scratch enable", given->scratch_enabled,
                   check->compiled.scratch_enabled);
    return stack.amount;
}

static void check_lds(struct field_check *check) {
    const struct kernel_needs *needs = check->needs;
    const struct decoded_descriptor *given = &check->kernel->descriptor;
    struct demand lds = {"lds",     "bytes of LDS",    needs->lds_bytes, needs->lds_complete,
                         REACH_LDS, needs->last_in_lds};
    compare_descriptor(check, lds, given->lds_bytes, check->compiled.lds_bytes, 1);
    compare_metadata(check, lds, ".group_segment_fixed_size");
    check_limit(check, lds, given->lds_bytes, check->family->lds_limit);
    struct demand barriers = {"barriers",          "named barriers", needs->named_barriers,
                              needs->lds_complete, REACH_LDS,        "that is its highest id"};
    compare_descriptor(check, barriers, given->named_barriers, check->compiled.named_barriers,
                       BARRIER_BLOCK);
}

/* All waves of a workgroup must find registers at once, on the SIMDs that it may use. */
static uint64_t work_items_that_fit(const struct family *family,
                                    const struct decoded_descriptor *given) {
    unsigned simds = family->has_wgp_mode && !given->spans_two_units ? 2 : 4;
    unsigned narrowing = given->wave_size / family->wave_size;
    unsigned granule = family->vgpr_allocation_granule / narrowing;
    uint64_t waves = family->vgpr_file / narrowing / granule / divide_up(given->vgprs, granule);
    return waves * simds * given->wave_size;
}

static uint64_t required_work_items(const struct module_kernel *kernel) {
    const msgpack_object *sizes = metadata_member(kernel->metadata, ".reqd_workgroup_size");
    uint64_t product = 1;
    for (uint32_t i = 0; sizes && sizes->type == MSGPACK_OBJECT_ARRAY && i < sizes->via.array.size;
         i++)
        if (sizes->via.array.ptr[i].type == MSGPACK_OBJECT_POSITIVE_INTEGER)
            product *= sizes->via.array.ptr[i].via.u64;
    return product;
}

static void check_workgroup_size(struct field_check *check) {
    struct module_kernel *kernel = check->kernel;
    uint64_t listed;
    if (!required_number(kernel, MAX_WORKGROUP_KEY, &listed))
        return;
    uint64_t fitting = work_items_that_fit(check->family, &kernel->descriptor);
    uint64_t compiled = compiled_number(check, MAX_WORKGROUP_KEY);
    uint64_t least = MAX(MIN(compiled, fitting), required_work_items(kernel));
    /* The compiler leaves such a size as it is, and the runtime refuses too wide a launch. */
    if (listed > fitting)
        report_finding(&kernel->subject, check->needs->by_link_rules ? OBJLINK_FAULT : OBJLINK_PASS,
                       "workgroup-size",
                       MAX_WORKGROUP_KEY " is %" PRIu64 ", but %u VGPRs leave room for %" PRIu64
                                         " work-items",
                       listed, kernel->descriptor.vgprs, fitting);
    else if (compiled && listed > compiled)
        report_fault(&kernel->subject, "workgroup-size",
                     MAX_WORKGROUP_KEY " is %" PRIu64 ", but the code was compiled for %" PRIu64,
                     listed, compiled);
    else if (listed < least)
        report_fault(&kernel->subject, "workgroup-size",
                     MAX_WORKGROUP_KEY " is %" PRIu64 ", but must allow %" PRIu64 " work-items",
                     listed, least);
}

/* Even if the largest workgroups are launched, no more waves than this find their LDS. */
static uint64_t waves_that_lds_allows(const struct field_check *check) {
    const struct family *family = check->family;
    const struct decoded_descriptor *given = &check->kernel->descriptor;
    bool has_two_units = given->spans_two_units || family->hides_wgp_mode;
    uint64_t work_items = 0;
    if (!given->lds_bytes || !kernel_listed_number(check->kernel, MAX_WORKGROUP_KEY, &work_items))
        return UINT64_MAX;
    uint64_t workgroups = (uint64_t)family->lds_per_cu * (has_two_units ? 2 : 1) /
                          (divide_up(given->lds_bytes, family->lds_granule) * family->lds_granule);
    return divide_up(workgroups * divide_up(MIN(work_items, UINT32_MAX), given->wave_size),
                     family->has_wgp_mode && !has_two_units ? 2 : 4);
}

/* A function that is compiled for an ABI occupancy keeps to the registers that it allows. */
static void check_abi_occupancy(struct field_check *check) {
    uint32_t promised = check->needs->occupancy;
    if (!promised)
        return;
    uint64_t lowest = UINT32_MAX - reached(check, REACH_LOW_OCCUPANCY);
    if (lowest < promised)
        report_fault(&check->kernel->subject, "occupancy",
                     "the kernel's ABI occupancy is %u, but it reaches code for %" PRIu64 ": %s",
                     promised, lowest, path_to(check, REACH_LOW_OCCUPANCY));
    uint64_t allowed = waves_that_lds_allows(check);
    if (allowed < promised)
        report_fault(&check->kernel->subject, "occupancy",
                     "the kernel's ABI occupancy is %u, but %u bytes of LDS allow at most %" PRIu64,
                     promised, check->kernel->descriptor.lds_bytes, allowed);
}

static void check_wave_size(struct field_check *check) {
    unsigned size = check->kernel->descriptor.wave_size;
    enum measure other = size == 32 ? REACH_WAVE64 : REACH_WAVE32;
    if (reached(check, other))
        report_fault(&check->kernel->subject, "wave-size",
                     "the kernel runs in wave%u, but reaches code for wave%u: %s", size,
                     size == 32 ? 64 : 32, path_to(check, other));
}

void check_kernel_fields(const struct module *module, struct module_kernel *kernel,
                         const struct kernel_needs *needs) {
    struct field_check check = {module, module_family(module), kernel, .needs = needs};
    if (needs->compiled)
        check.compiled = needs->compiled->descriptor;
    struct objlink_resources *needed = &kernel->needed;
    needed->vgprs = check_vector_registers(&check);
    needed->sgprs = check_scalar_registers(&check);
    needed->dynamic_stack = check_dynamic_stack(&check);
    needed->stack_bytes = check_stack(&check, needed->dynamic_stack);
    needed->lds_bytes = MAX(needs->lds_bytes, check.compiled.lds_bytes);
    check_lds(&check);
    check_workgroup_size(&check);
    check_wave_size(&check);
    check_abi_occupancy(&check);
}

static void check_equal(struct module_kernel *kernel, const char *check, const char *key,
                        uint64_t given, bool may_be_less) {
    uint64_t listed;
    if (kernel_listed_number(kernel, key, &listed) &&
        (may_be_less ? listed > given : listed != given))
        report_fault(&kernel->subject, check, "%s is %" PRIu64 ", but the descriptor says %" PRIu64,
                     key, listed, given);
}

void check_agreement(const struct module *module, struct module_kernel *kernel) {
    const struct decoded_descriptor *given = &kernel->descriptor;
    check_equal(kernel, "vgprs", ".vgpr_count", given->vgprs, true);
    uint64_t agprs = 0;
    if (kernel_listed_number(kernel, ".agpr_count", &agprs) && agprs)
        check_equal(kernel, "agprs", ".agpr_count",
                    given->vgprs - MIN(given->first_agpr, given->vgprs), true);
    if (given->sgprs)
        check_equal(kernel, "sgprs", ".sgpr_count", given->sgprs, true);
    check_equal(kernel, "stack", ".private_segment_fixed_size", given->stack_bytes, false);
    if (module->target.code_object_version >= FIRST_WITH_DYNAMIC_STACK)
        check_equal(kernel, "dynamic-stack", ".uses_dynamic_stack", given->dynamic_stack, false);
    check_equal(kernel, "lds", ".group_segment_fixed_size", given->lds_bytes, false);
    check_equal(kernel, "wave-size", ".wavefront_size", given->wave_size, false);
    if (given->kernarg_bytes) /* 0 leaves the size unspecified */
        check_equal(kernel, "descriptor", ".kernarg_segment_size", given->kernarg_bytes, false);
}

bool report_if_empty(struct module_kernel *kernel, const struct module_kernel *compiled) {
    if (compiled->is_empty)
        report_note(&kernel->subject, "entry",
                    "the kernel has no instructions, so it must not be launched");
    return compiled->is_empty;
}

void report_stray_access(const struct module *module, const struct module_function *function) {
    struct subject subject = subject_in(&module->subject, function->name);
    uint64_t site = function->summary.stray_access_site;
    if (site)
        report_undecided(
            &subject, "stack",
            "the access to private memory at %s is outside the frame; either the source "
            "asks for that, or the frame is too small",
            module_name_of(subject_arena(&subject), module, (struct module_reference){0, site}));
}

void report_unknown_code(struct module_kernel *kernel, const struct kernel_needs *needs) {
    static const struct {
        enum measure measure;
        const char *check;
        const char *what;
    } UNKNOWNS[] = {
        {REACH_INDIRECT_CALL, "indirect-call", "an indirect call, whose callees are unknown"},
        {REACH_MISSING_CODE, "call", "a call to code that is not here"},
        {REACH_UNDECODABLE, "code", "code that cannot be decoded"},
        {REACH_NO_RECORDS, "records", "a function without records"},
    };
    for (size_t i = 0; i < COUNT_OF(UNKNOWNS); i++) {
        enum measure measure = UNKNOWNS[i].measure;
        bool decided =
            (measure == REACH_INDIRECT_CALL && (needs->by_link_rules || needs->is_closed)) ||
            (measure == REACH_NO_RECORDS && !needs->by_link_rules);
        if (!decided && reach_of(needs->graph, needs->node, measure))
            report_undecided(&kernel->subject, UNKNOWNS[i].check, "it reaches %s: %s",
                             UNKNOWNS[i].what, reach_path(needs->graph, needs->node, measure));
    }
}
