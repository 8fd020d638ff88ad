#include "lto/plan/assumptions.h"

#include "amdgpu/abi/backend.h"
#include "support/disjoint_sets.h"

struct inference {
    struct job *job;
    const struct program *program;
    const struct partition *partition;
    struct program_assumptions *result;
    bool *inputs_agree; /* by module: its masks mean what the program's do */

    /* Of the kernels that may call through a pointer. */
    const struct entity *indirect_callers[2]; /* one for wave32, and one for wave64 */
};

static struct assumptions *known_of(const struct inference *inference, uint32_t id) {
    return &inference->result->of_component[inference->partition->components.of_node[id]];
}

static void compare_input_names(struct inference *inference) {
    const struct lto_modules *modules = inference->program->modules;
    const string_vector *names = inference->result->input_names = &modules->items[0].summary.inputs;
    for (size_t m = 0; m < modules->count; m++) {
        const struct module_summary *summary = &modules->items[m].summary;
        bool agree = summary->inputs.count == names->count &&
                     summary->code_object_version == modules->code_object_version;
        for (size_t i = 0; agree && i < names->count; i++)
            agree = strcmp(summary->inputs.items[i], names->items[i]) == 0;
        inference->inputs_agree[m] = agree;
    }
}

/* A callee that no module defines may use any input. */
static void learn_from_callees(const struct inference *inference, uint32_t id) {
    const struct program *program = inference->program;
    const struct entity *function = &program->entities[id];
    struct assumptions *known = known_of(inference, id);
    bool is_known = inference->inputs_agree[module_index(program, function)] &&
                    !has_flag(function, VALUE_ONLY_A_COPY | VALUE_CALLS_INDIRECTLY);
    known->unused_inputs &= is_known ? function->value->unused_inputs : 0;
    known->calls_indirectly |= has_flag(function, VALUE_CALLS_INDIRECTLY);
    for (uint32_t i = 0; i < function->value->reference_count; i++) {
        struct entity_reference reference = reference_of(program, function, i);
        bool is_seen =
            reference.target != OUTSIDE && is_function(&program->entities[reference.target]);
        known->names_lds |= has_flag(&program->entities[reference.named], VALUE_LDS);
        if (!reference.calls)
            continue;
        known->names_lds |= is_seen && known_of(inference, reference.target)->names_lds;
        known->unused_inputs &= is_seen ? known_of(inference, reference.target)->unused_inputs : 0;
        known->calls_indirectly |=
            !is_seen || known_of(inference, reference.target)->calls_indirectly;
    }
}

static void widen(struct assumptions *known, uint32_t smallest, uint32_t largest, uint64_t waves) {
    known->smallest_workgroup =
        known->largest_workgroup ? MIN(known->smallest_workgroup, smallest) : smallest;
    known->largest_workgroup = MAX(known->largest_workgroup, largest);
    known->least_waves = MAX(known->least_waves, waves);
}

static const char *own_features(const struct entity *function) {
    const char *features = function->module->summary.strings + function->value->features;
    return *features || has_flag(function, VALUE_NAMES_PROCESSOR) ? features : NULL;
}

static unsigned wave_size_of(const struct inference *inference, const char *features) {
    const struct lto_modules *modules = inference->program->modules;
    return backend_wave_size(modules->family,
                             strstr(features, "wavefrontsize") ? features : modules->features);
}

/* What holds of a function whoever calls it. */
static void start_from_own(struct inference *inference, uint32_t id) {
    const struct entity *function = &inference->program->entities[id];
    struct assumptions *known = known_of(inference, id);
    known->features = known->features ? known->features : own_features(function);
    if (!has_flag(function, VALUE_KERNEL)) {
        if (function->root || function->address_taken)
            widen(known, 1, DEFAULT_MAX_WORKGROUP_SIZE, 0);
        return;
    }
    widen(known, function->value->smallest_workgroup, function->value->largest_workgroup,
          function->value->least_waves);
    if (known->calls_indirectly)
        inference->indirect_callers[wave_size_of(inference, known->features ? known->features
                                                                            : "") == 64] = function;
}

static const char *describe(const struct inference *inference, const struct entity *function) {
    return arena_format(inference->job->arena, "'%s' in %s",
                        display_name(inference->job, source_name(function)),
                        function->module->source.name);
}

static void check_address_taken(const struct inference *inference, const struct entity *function,
                                unsigned wave_size) {
    const struct entity *kernel = inference->indirect_callers[wave_size != 64];
    if (kernel && !inference->indirect_callers[wave_size == 64] &&
        !has_flag(function, VALUE_KERNEL))
        job_warning(inference->job,
                    "%s is built for wave%u and has its address taken, but only kernels of the "
                    "other wave size, such as %s, call through pointers",
                    describe(inference, function), wave_size, describe(inference, kernel));
}

static void teach_callees(const struct inference *inference, uint32_t id) {
    const struct entity *entities = inference->program->entities;
    struct assumptions *known = known_of(inference, id);
    known->features =
        known->features ? known->features : inference->program->modules->library_features;
    unsigned wave_size = wave_size_of(inference, known->features);
    if (entities[id].address_taken)
        check_address_taken(inference, &entities[id], wave_size);
    const id_vector *callees = &inference->partition->callees[id];
    for (size_t i = 0; i < callees->count; i++) {
        const struct entity *callee = &entities[callees->items[i]];
        struct assumptions *theirs = known_of(inference, callees->items[i]);
        widen(theirs, known->smallest_workgroup, known->largest_workgroup, known->least_waves);
        theirs->features = theirs->features ? theirs->features : known->features;
        unsigned their_size =
            wave_size_of(inference, own_features(callee) ? own_features(callee) : theirs->features);
        if (their_size != wave_size)
            job_error(inference->job,
                      "%s runs in wave%u mode, but calls %s, which runs in wave%u mode; compile "
                      "both with -mwavefrontsize64, or neither",
                      describe(inference, &entities[id]), wave_size, describe(inference, callee),
                      their_size);
    }
}

/* By entity: whether a function, with all that it calls, is small enough that each caller inlines
 * it. */
static const bool *find_small_functions(const struct inference *inference) {
    enum { LARGEST_SMALL = 400 }; /* instructions; LLVM inlines about 500 whatever the arguments */
    const struct program *program = inference->program;
    uint64_t *sizes = ARENA_ARRAY(inference->job->arena, uint64_t, program->count);
    bool *is_small = ARENA_ARRAY(inference->job->arena, bool, program->count);
    for (uint32_t i = 0; i < program->count; i++) {
        uint32_t id = inference->partition->components.members[i];
        const struct entity *function = &program->entities[id];
        const id_vector *callees = &inference->partition->callees[id];
        bool stays_apart =
            has_flag(function, VALUE_NEVER_INLINED | VALUE_CALLS_INDIRECTLY | VALUE_NAMES_AGPRS);
        sizes[id] = function->value->size;
        for (size_t c = 0; c < callees->count; c++) {
            stays_apart |= !is_small[callees->items[c]];
            sizes[id] = MIN(sizes[id] + sizes[callees->items[c]], UINT32_MAX);
        }
        is_small[id] = !stays_apart && (sizes[id] <= LARGEST_SMALL || function->always_inlined) &&
                       program->modules->options->level > 0;
    }
    return is_small;
}

/* A kernel gets the most VGPRs of its callees and, after those, the most AGPRs. That fits its
 * workgroup only if all of them divide their registers in the same way. So functions that can meet
 * in a kernel all keep half for AGPRs, if one needs to; or else none does. */
static void choose_register_split(const struct inference *inference) {
    const struct program *program = inference->program;
    const uint32_t through_pointers = program->count;
    const bool *is_small = find_small_functions(inference);
    struct disjoint_sets sets = disjoint_sets_create(inference->job->arena, program->count + 1);
    bool *splits = ARENA_ARRAY(inference->job->arena, bool, program->count + 1);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *entity = &program->entities[id];
        for (size_t i = 0; i < inference->partition->callees[id].count; i++)
            if (!is_small[inference->partition->callees[id].items[i]])
                disjoint_sets_join(sets, id, inference->partition->callees[id].items[i]);
        if (entity->live && is_function(entity) &&
            (entity->address_taken || has_flag(entity, VALUE_CALLS_INDIRECTLY)))
            disjoint_sets_join(sets, through_pointers, id);
    }
    for (uint32_t id = 0; id < program->count; id++)
        splits[disjoint_sets_find(sets, id)] |=
            program->entities[id].live && has_flag(&program->entities[id], VALUE_NAMES_AGPRS);
    for (uint32_t id = 0; id < program->count; id++)
        known_of(inference, id)->splits_registers = splits[disjoint_sets_find(sets, id)];
}

static bool is_live_function(const struct program *program, uint32_t id) {
    return program->entities[id].live && is_function(&program->entities[id]);
}

/* The components list callees before their callers. */
const struct program_assumptions *infer_assumptions(struct job *job,
                                                    const struct partition *partition) {
    const struct program *program = partition->program;
    const uint32_t *order = partition->components.members;
    struct program_assumptions *result = ARENA_NEW(job->arena, struct program_assumptions);
    *result = (struct program_assumptions){
        partition,
        .of_component = ARENA_ARRAY(job->arena, struct assumptions, partition->components.count)};
    for (size_t i = 0; i < partition->components.count; i++)
        result->of_component[i].unused_inputs = UINT64_MAX;
    struct inference inference = {job, program, partition, result,
                                  .inputs_agree =
                                      ARENA_ARRAY(job->arena, bool, program->modules->count)};
    compare_input_names(&inference);
    if (!program->modules->family)
        return result;
    for (uint32_t i = 0; i < program->count; i++)
        if (is_live_function(program, order[i]))
            learn_from_callees(&inference, order[i]);
    for (uint32_t id = 0; id < program->count; id++)
        if (is_live_function(program, id))
            start_from_own(&inference, id);
    for (uint32_t i = program->count; i-- > 0;)
        if (is_live_function(program, order[i]))
            teach_callees(&inference, order[i]);
    if (program->modules->family->unified_agprs)
        choose_register_split(&inference);
    return job_ok(job) ? result : NULL;
}
