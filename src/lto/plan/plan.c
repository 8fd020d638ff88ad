#include "lto/plan/contents.h"
#include "lto/plan/copies.h"

/* In instructions: what a piece costs beyond its own, alone and in a batch. Past the last size, a
 * batch would save too little. */
enum { LONE_WEIGHT = 50, MEMBER_WEIGHT = 12, LARGEST_MEMBER = 2000 };

const struct plan *plan_program(struct job *job, const struct program *program,
                                const string_vector *llvm_options, const char *why_whole) {
    struct plan *plan = ARENA_NEW(job->arena, struct plan);
    struct strategy strategy = {.why_whole = why_whole};
    plan->program = program;
    plan->calls = find_calls(job->arena, program);
    plan->assumptions = infer_assumptions(job, plan->calls);
    if (!plan->assumptions || !choose_strategy(job, plan->calls, llvm_options, &strategy))
        return NULL;
    plan->partition = partition_program(job->arena, plan->calls, strategy);
    if (!strategy.is_whole && !strategy.is_closed)
        plan->lds = find_lds_sharing(job->arena, plan->partition);
    return plan;
}

/* What the flags of a piece depend on. */
struct traits {
    uint32_t value_flags; /* of all that it has a body of */
    bool has_lds;
    bool has_shared_lds;  /* or dynamic, which only the linker can place */
    bool has_private_lds; /* that is static */
    bool callees_name_lds;
    bool has_callees;       /* that may stay out of line, and that the optimizer may specialize */
    bool has_plain_callees; /* that are not optimized at all */
    bool calls_openmp;
    bool splits_registers;
};

static void note_lds(struct traits *traits, struct content_item item) {
    bool is_own = item.action == CUT_INTERNAL;
    traits->has_lds = true;
    traits->has_private_lds |= is_own;
    traits->has_shared_lds |= !is_own;
}

static void note_function(const struct plan *plan, struct traits *traits,
                          struct content_item item) {
    const struct entity *function = &plan->program->entities[item.entity];
    const struct call_facts *facts = &plan->calls->of[item.entity];
    bool is_callee = item.action == CUT_INTERNAL && !facts->is_small;
    traits->calls_openmp |= !is_outside_openmp_runtime(plan->calls, item.entity);
    if (item.action == CUT_DECLARE)
        return;
    traits->has_callees |= is_callee && !has_flag(function, VALUE_UNOPTIMIZED);
    traits->has_plain_callees |= is_callee && has_flag(function, VALUE_UNOPTIMIZED);
    traits->callees_name_lds |= facts->reaches_lds && !has_flag(function, VALUE_KERNEL);
    traits->splits_registers |= item.action != CUT_IMPORT && !facts->is_small &&
                                assumptions_of(plan->assumptions, item.entity)->splits_registers;
    traits->splits_registers |= item.action == CUT_DEFINE &&
                                assumptions_of(plan->assumptions, item.entity)->splits_registers;
}

static struct traits traits_of(const struct plan *plan, const struct contents *contents) {
    struct traits traits = {0};
    for (size_t i = 0; i < contents->items.count; i++) {
        struct content_item item = contents->items.items[i];
        const struct entity *entity = &plan->program->entities[item.entity];
        if (has_flag(entity, VALUE_LDS))
            note_lds(&traits, item);
        else if (is_function(entity))
            note_function(plan, &traits, item);
        if (item.action != CUT_DECLARE && (item.action != CUT_IMPORT || is_function(entity)))
            traits.value_flags |= entity->value->flags;
    }
    return traits;
}

/* Where LLVM lays out the LDS, addresses are constants, and it knows the size as it schedules. */
static uint64_t lds_flags(const struct group *group, const struct contents *contents,
                          const struct traits *traits) {
    if (group->kind == GROUP_PROGRAM)
        return COMPILE_MAY_HIDE_LDS;
    if (group->kind != GROUP_KERNEL)
        return traits->value_flags & VALUE_KERNEL ? COMPILE_HIDES_LDS : 0;
    if (traits->has_lds && !traits->has_shared_lds && !contents->meets_other_lds &&
        (contents->is_closed || !(traits->has_callees || traits->has_plain_callees)) &&
        !(traits->value_flags & VALUE_ASKS_LDS_SIZE))
        return COMPILE_OWNS_LDS;
    return contents->meets_other_lds || traits->callees_name_lds ? COMPILE_HIDES_LDS : 0;
}

static bool follows_all(const struct calls *calls, uint32_t function) {
    (void)calls, (void)function;
    return true;
}

/* OpenMPOpt takes a call through a pointer for one that starts no parallel region. */
static bool pointers_lead_to_parallel_region(struct arena *arena, const struct plan *plan) {
    const struct program *program = plan->program;
    id_vector addressed = {0};
    for (uint32_t id = 0; id < program->count; id++)
        if (is_live_function(&program->entities[id]) && program->entities[id].address_taken &&
            !has_flag(&program->entities[id], VALUE_KERNEL))
            VECTOR_PUSH(arena, &addressed, id);
    id_vector reached = reach_functions(arena, plan->calls, addressed, follows_all);
    for (size_t i = 0; i < reached.count; i++)
        if (starts_with(source_name(&program->entities[reached.items[i]]),
                        OPENMP_RUNTIME_PREFIX "parallel_"))
            return true;
    return false;
}

static uint64_t compile_flags(struct arena *scratch, const struct plan *plan,
                              const struct group *group, const struct contents *contents,
                              const struct traits *traits) {
    bool is_sealed = plan->partition->strategy.is_closed;
    uint64_t flags = is_sealed ? COMPILE_CLOSED : 0;
    if (!holds_code(group))
        return flags;
    flags |= COMPILE_OPTIMIZED | (traits->calls_openmp ? COMPILE_FOR_OPENMP : 0);
    if (traits->calls_openmp && (group->kind == GROUP_POOL || group->kind == GROUP_PROGRAM) &&
        pointers_lead_to_parallel_region(scratch, plan))
        flags |= COMPILE_WITHOUT_OPENMP_OPT;
    if (is_sealed)
        return flags;
    return flags | lds_flags(group, contents, traits) |
           (contents->calls_indirectly && !traits->calls_openmp ? COMPILE_DEVIRTUALIZED : 0) |
           (traits->splits_registers && !contents->is_closed ? COMPILE_SPLIT_AGPRS : 0);
}

/* These are the ways in which LLVM is known to decide for a module as a whole: it shares a budget
 * for specializing among all callees, packs LDS that it does not lay out, adds up the resources of
 * closed code, and lets assembly see all. */
static bool is_separable(const struct piece_plan *piece, const struct traits *traits) {
    const struct recipe *recipe = &piece->recipe;
    for (uint32_t step = 0; step < recipe->steps.count; step++)
        if (recipe->steps.items[step].flags & (STEP_NAMED | STEP_HELD))
            return false;
    bool lays_out = piece->flags & (COMPILE_CLOSED | COMPILE_OWNS_LDS);
    bool calls_in_closed =
        (piece->flags & COMPILE_CLOSED) && (traits->value_flags & VALUE_CALLS_INDIRECTLY);
    return piece->weight <= LARGEST_MEMBER && !recipe->is_verbatim && !recipe->structors.count &&
           !traits->has_callees &&
           !(lays_out ? traits->has_plain_callees : traits->has_private_lds) && !calls_in_closed &&
           !(traits->value_flags &
             (VALUE_IN_SECTION | VALUE_HAS_DIRECTIVES | VALUE_BARRIER | VALUE_ASKS_LDS_SIZE));
}

static const char *first_features(const struct plan *plan, const struct group *group,
                                  const struct contents *contents) {
    for (size_t i = 0; holds_code(group) && i < contents->items.count; i++)
        if (is_live_function(&plan->program->entities[contents->items.items[i].entity]))
            return assumptions_of(plan->assumptions, contents->items.items[i].entity)->features;
    return NULL;
}

/* In a piece with one head, all that the head calls runs as it does. */
bool has_mixed_features(const struct plan *plan, const struct group *group,
                        const struct contents *contents) {
    const char *first = first_features(plan, group, contents);
    if (!first || group->kind == GROUP_KERNEL || group->kind == GROUP_FUNCTION)
        return false;
    for (size_t i = 0; i < contents->items.count; i++) {
        uint32_t id = contents->items.items[i].entity;
        if (is_live_function(&plan->program->entities[id]) &&
            strcmp(assumptions_of(plan->assumptions, id)->features, first) != 0)
            return true;
    }
    return false;
}

static struct machine_spec choose_machine(struct arena *arena, const struct plan *plan,
                                          const struct group *group,
                                          const struct contents *contents) {
    const struct lto_modules *modules = plan->program->modules;
    const char *features = first_features(plan, group, contents);
    if (!features)
        return machine_for_module(arena, modules, &modules->items[group->module]);
    return machine_for(arena, modules, has_mixed_features(plan, group, contents) ? "" : features);
}

/* Data is not optimized, and a function that cannot be inlined is nearly always called. Starting
 * those at once keeps a long chain from being compiled one link at a time. */
static id_vector likely_needs(struct arena *arena, const struct plan *plan,
                              const struct group *group, const struct contents *contents) {
    id_vector groups = {0};
    for (size_t i = 0; i < contents->items.count; i++) {
        struct content_item item = contents->items.items[i];
        const struct entity *entity = &plan->program->entities[item.entity];
        const struct group *home = group_of(plan->partition, item.entity);
        if (item.action == CUT_DECLARE && home && !has_flag(entity, VALUE_ONLY_A_COPY) &&
            (!holds_code(group) || (home->kind == GROUP_FUNCTION && !home->is_importable)))
            VECTOR_PUSH(arena, &groups, plan->partition->home[item.entity]);
    }
    return groups;
}

struct piece_plan plan_piece(struct arena *arena, const struct plan *plan, uint32_t group) {
    static const char *const KINDS[] = {[GROUP_DATA] = "data",
                                        [GROUP_TABLE] = "variable",
                                        [GROUP_KERNEL] = "kernel",
                                        [GROUP_FUNCTION] = "function",
                                        [GROUP_KERNELS] = "kernels that share callees with",
                                        [GROUP_POOL] = "the pool of what pointers lead to",
                                        [GROUP_PROGRAM] = "the whole program"};
    const struct program *program = plan->program;
    const struct group *own = &plan->partition->groups.items[group];
    struct arena *scratch = arena_child(arena);
    struct contents contents = choose_contents(scratch, plan, group);
    struct traits traits = traits_of(plan, &contents);
    struct piece_plan piece = {
        program->modules->items[own->module].name,
        KINDS[own->kind],
        own->head == OUTSIDE ? NULL : program->entities[own->head].name,
        .machine = choose_machine(arena, plan, own, &contents),
        .flags = compile_flags(scratch, plan, own, &contents, &traits),
        .weight = contents.weight,
        .reads_files = (traits.value_flags & VALUE_READS_FILES) ||
                       (own->kind == GROUP_PROGRAM && (program->module_flags & MODULE_READS_FILES)),
        .likely_needs = likely_needs(arena, plan, own, &contents)};
    write_recipe(arena, scratch, plan, group, &contents, &piece);
    piece.flags |= is_separable(&piece, &traits) ? COMPILE_SEPARABLE : 0;
    piece.weight += piece.flags & COMPILE_SEPARABLE ? MEMBER_WEIGHT : LONE_WEIGHT;
    arena_release(scratch);
    return piece;
}
