#include "lto/plan/assumptions.h"

#include "amdgpu/abi/backend.h"
#include "input/records.h"
#include "support/disjoint_sets.h"

struct inference {
    struct job *job;
    const struct program *program;
    const struct calls *calls;
    struct program_assumptions *result;
    bool *inputs_agree; /* by module: its masks mean what the program's do */

    /* Of the kernels that may call through a pointer. */
    const struct entity *indirect_callers[2]; /* one for wave32, and one for wave64 */
};

static struct assumptions *known_of(const struct inference *inference, uint32_t id) {
    return &inference->result->of_component[inference->calls->components.of_node[id]];
}

/* A module without functions has no names of inputs. */
static void compare_input_names(struct inference *inference) {
    const struct lto_modules *modules = inference->program->modules;
    const string_vector *names = &modules->items[0].summary.inputs;
    for (size_t m = 0; m < modules->count; m++) {
        const struct module_summary *summary = &modules->items[m].summary;
        names = names->count ? names : &summary->inputs;
        bool agree = summary->inputs.count == names->count &&
                     summary->code_object_version == modules->code_object_version;
        for (size_t i = 0; agree && i < names->count; i++)
            agree = strcmp(summary->inputs.items[i], names->items[i]) == 0;
        inference->inputs_agree[m] = agree;
    }
    inference->result->input_names = names;
}

/* An unseen callee may use any input. */
static void learn_from_callees(const struct inference *inference, uint32_t id) {
    const struct entity *function = &inference->program->entities[id];
    const struct call_facts *facts = &inference->calls->of[id];
    struct assumptions *known = known_of(inference, id);
    bool is_known =
        inference->inputs_agree[module_index(inference->program, function)] && !facts->calls_unseen;
    known->unused_inputs &= is_known ? function->value->unused_inputs : 0;
    for (size_t i = 0; i < facts->callees.count; i++)
        known->unused_inputs &= known_of(inference, facts->callees.items[i])->unused_inputs;
}

static void widen(struct assumptions *known, uint32_t smallest, uint32_t largest, uint64_t waves) {
    known->smallest_workgroup =
        known->largest_workgroup ? MIN(known->smallest_workgroup, smallest) : smallest;
    known->largest_workgroup = MAX(known->largest_workgroup, largest);
    known->least_waves = MAX(known->least_waves, waves);
}

static const char *own_features(const struct entity *function) {
    const char *features = summary_string(&function->module->summary, function->value->features);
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
    if (inference->calls->of[id].calls_unseen)
        inference->indirect_callers[wave_size_of(inference, known->features ? known->features
                                                                            : "") == 64] = function;
}

static const char *describe(const struct inference *inference, const struct entity *function) {
    return arena_format(inference->job->arena, "'%s' in %s",
                        display_name(inference->job, source_name(function)),
                        function->module->name);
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

/* The fences of WGP mode are right in CU mode too, but not the other way round. So a function of a
 * device library is built for CU mode only if all its callers are. */
static void teach_features(const struct inference *inference, uint32_t callee,
                           const char *callers) {
    struct assumptions *theirs = known_of(inference, callee);
    if (!theirs->features)
        theirs->features = callers;
    else if (!own_features(&inference->program->entities[callee]) && !backend_is_cu_mode(callers))
        theirs->features = backend_without_cu_mode(inference->job->arena, theirs->features);
}

/* A small function of a library is inlined into each caller, so that suits any wave size. */
static void check_call(const struct inference *inference, uint32_t id, uint32_t callee_id) {
    const struct entity *caller = &inference->program->entities[id];
    const struct entity *callee = &inference->program->entities[callee_id];
    const char *own = own_features(callee);
    unsigned wave_size = wave_size_of(inference, known_of(inference, id)->features);
    unsigned their_size =
        wave_size_of(inference, own ? own : known_of(inference, callee_id)->features);
    known_of(inference, callee_id)->runs_in_both_waves |=
        !own && (their_size != wave_size || known_of(inference, id)->runs_in_both_waves);
    if (their_size != wave_size &&
        (own || !inference->calls->of[callee_id].is_small || callee->address_taken))
        job_error(inference->job,
                  "%s runs in wave%u mode, but calls %s, which runs in wave%u mode; compile "
                  "both with -mwavefrontsize64, or neither",
                  describe(inference, caller), wave_size, describe(inference, callee), their_size);
}

static void teach_callees(const struct inference *inference, uint32_t id) {
    const struct entity *function = &inference->program->entities[id];
    struct assumptions *known = known_of(inference, id);
    known->features =
        known->features ? known->features : inference->program->modules->library_features;
    if (function->root || function->address_taken)
        teach_features(inference, id, "");
    if (function->address_taken)
        check_address_taken(inference, function, wave_size_of(inference, known->features));
    const id_vector *callees = &inference->calls->of[id].callees;
    for (size_t i = 0; i < callees->count; i++) {
        widen(known_of(inference, callees->items[i]), known->smallest_workgroup,
              known->largest_workgroup, known->least_waves);
        teach_features(inference, callees->items[i], known->features);
        check_call(inference, id, callees->items[i]);
    }
}

static bool uses_agprs(const struct object *object) {
    for (size_t i = 0; !object->module && i < object->records.count; i++) {
        struct record_cursor cursor = {.section = object->records.items[i]};
        for (struct record record; record_next(&cursor, &record);)
            if (record.kind == RECORD_AGPRS && record_number(&record) > 0)
                return true;
    }
    return false;
}

/* A kernel gets the most VGPRs of its callees and, after those, the most AGPRs. That fits its
 * workgroup only if all of them divide their registers in the same way. So functions that can meet
 * in a kernel all keep half for AGPRs, if one needs to; or else none does. */
static void choose_register_split(const struct inference *inference) {
    const struct program *program = inference->program;
    const object_vector *objects = &program->modules->resolution->objects;
    const uint32_t unseen = program->count; /* stands for objects, and calls through pointers */
    struct disjoint_sets sets = disjoint_sets_create(inference->job->arena, program->count + 1);
    bool *splits = ARENA_ARRAY(inference->job->arena, bool, program->count + 1);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *entity = &program->entities[id];
        const struct call_facts *facts = &inference->calls->of[id];
        for (size_t i = 0; i < facts->callees.count; i++)
            if (!inference->calls->of[facts->callees.items[i]].is_small)
                disjoint_sets_join(sets, id, facts->callees.items[i]);
        if (is_live_function(entity) &&
            (entity->address_taken || entity->seen_by_object || facts->calls_unseen))
            disjoint_sets_join(sets, unseen, id);
    }
    for (size_t i = 0; i < objects->count; i++)
        splits[disjoint_sets_find(sets, unseen)] |= uses_agprs(objects->items[i]);
    for (uint32_t id = 0; id < program->count; id++)
        splits[disjoint_sets_find(sets, id)] |=
            program->entities[id].live && has_flag(&program->entities[id], VALUE_NAMES_AGPRS);
    for (uint32_t id = 0; id < program->count; id++)
        known_of(inference, id)->splits_registers = splits[disjoint_sets_find(sets, id)];
}

const struct program_assumptions *infer_assumptions(struct job *job, const struct calls *calls) {
    const struct program *program = calls->program;
    const uint32_t *order = calls->components.members;
    struct program_assumptions *result = ARENA_NEW(job->arena, struct program_assumptions);
    *result = (struct program_assumptions){
        calls,
        .of_component = ARENA_ARRAY(job->arena, struct assumptions, calls->components.count)};
    for (size_t i = 0; i < calls->components.count; i++)
        result->of_component[i].unused_inputs = UINT64_MAX;
    struct inference inference = {job, program, calls, result,
                                  .inputs_agree =
                                      ARENA_ARRAY(job->arena, bool, program->modules->count)};
    compare_input_names(&inference);
    for (uint32_t i = 0; i < program->count; i++)
        if (is_live_function(&program->entities[order[i]]))
            learn_from_callees(&inference, order[i]);
    for (uint32_t id = 0; id < program->count; id++)
        if (is_live_function(&program->entities[id]))
            start_from_own(&inference, id);
    for (uint32_t i = program->count; i-- > 0;)
        if (is_live_function(&program->entities[order[i]]))
            teach_callees(&inference, order[i]);
    if (program->modules->family->unified_agprs)
        choose_register_split(&inference);
    return job_ok(job) ? result : NULL;
}
