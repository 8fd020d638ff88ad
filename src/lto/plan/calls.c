#include "lto/plan/calls.h"

#include "support/id_map.h"

/* In instructions. LLVM inlines about 500 whatever the arguments. */
enum { LARGEST_SMALL = 400 };

static void list_callees(struct arena *arena, struct calls *calls, uint32_t id) {
    const struct program *program = calls->program;
    const struct entity *caller = &program->entities[id];
    struct call_facts *facts = &calls->of[id];
    facts->calls_unseen = has_flag(caller, VALUE_CALLS_INDIRECTLY | VALUE_ONLY_A_COPY);
    for (uint32_t i = 0; i < caller->value->reference_count; i++) {
        struct entity_reference reference = reference_of(program, caller, i);
        facts->reaches_lds |= has_flag(&program->entities[referent(reference)], VALUE_LDS);
        if (!reference.calls)
            continue;
        if (reference.target == OUTSIDE || !is_function(&program->entities[reference.target])) {
            facts->calls_unseen = true;
            continue;
        }
        VECTOR_PUSH(arena, &facts->callees, reference.target);
        calls->of[reference.target].call_sites += reference.calls;
    }
}

static id_vector members_of(const struct components *components, uint32_t component) {
    uint32_t start = components->starts[component];
    return (id_vector){&components->members[start], components->starts[component + 1] - start, 0};
}

static void learn_from_callees(struct calls *calls, uint32_t component) {
    id_vector members = members_of(&calls->components, component);
    struct call_facts all = {0};
    for (size_t m = 0; m < members.count; m++) {
        const struct call_facts *own = &calls->of[members.items[m]];
        all.calls_unseen |= own->calls_unseen;
        all.reaches_lds |= own->reaches_lds;
        for (size_t i = 0; i < own->callees.count; i++) {
            uint32_t callee = own->callees.items[i];
            all.calls_unseen |= calls->of[callee].calls_unseen;
            all.reaches_lds |= calls->of[callee].reaches_lds;
            all.is_recursive |= calls->components.of_node[callee] == component;
        }
    }
    for (size_t m = 0; m < members.count; m++) {
        struct call_facts *own = &calls->of[members.items[m]];
        own->calls_unseen = all.calls_unseen;
        own->reaches_lds = all.reaches_lds;
        own->is_recursive = all.is_recursive;
    }
}

static void find_small_functions(struct arena *arena, struct calls *calls) {
    const struct program *program = calls->program;
    uint64_t *sizes = ARENA_ARRAY(arena, uint64_t, program->count);
    for (uint32_t i = 0; i < program->count; i++) {
        uint32_t id = calls->components.members[i];
        const struct entity *function = &program->entities[id];
        struct call_facts *facts = &calls->of[id];
        bool stays_apart =
            !is_live_function(function) || facts->is_recursive || facts->calls_unseen ||
            has_flag(function, VALUE_KERNEL | VALUE_NEVER_INLINED | VALUE_NAMES_AGPRS);
        sizes[id] = function->value->size;
        for (size_t c = 0; c < facts->callees.count; c++) {
            stays_apart |= !calls->of[facts->callees.items[c]].is_small;
            sizes[id] = MIN(sizes[id] + sizes[facts->callees.items[c]], UINT32_MAX);
        }
        facts->is_small = !stays_apart && program->modules->options->level > 0 &&
                          (sizes[id] <= LARGEST_SMALL || function->always_inlined);
    }
}

struct kernel_set {
    uint32_t items[FEW_KERNELS + 1];
    uint32_t count;
};

static void add_kernel(struct kernel_set *set, uint32_t kernel) {
    uint32_t at = 0;
    while (at < set->count && set->items[at] != kernel)
        at++;
    if (at == set->count && at < COUNT_OF(set->items))
        set->items[set->count++] = kernel;
}

static void count_kernels(struct arena *arena, struct calls *calls) {
    const struct components *components = &calls->components;
    struct arena *scratch = arena_child(arena);
    struct kernel_set *sets = ARENA_ARRAY(scratch, struct kernel_set, components->count);
    for (uint32_t i = calls->program->count; i-- > 0;) {
        uint32_t id = components->members[i];
        const struct entity *function = &calls->program->entities[id];
        struct kernel_set *own = &sets[components->of_node[id]];
        if (function->live && has_flag(function, VALUE_KERNEL))
            add_kernel(own, id);
        calls->of[id].kernels = own->count;
        for (size_t c = 0; c < calls->of[id].callees.count; c++)
            for (uint32_t k = 0; k < own->count; k++)
                add_kernel(&sets[components->of_node[calls->of[id].callees.items[c]]],
                           own->items[k]);
    }
    arena_release(scratch);
}

const struct calls *find_calls(struct arena *arena, const struct program *program) {
    struct calls *calls = ARENA_NEW(arena, struct calls);
    calls->program = program;
    calls->of = ARENA_ARRAY(arena, struct call_facts, program->count);
    struct vertex *vertices = ARENA_ARRAY(arena, struct vertex, program->count);
    for (uint32_t id = 0; id < program->count; id++) {
        if (is_live_function(&program->entities[id]))
            list_callees(arena, calls, id);
        vertices[id] = (struct vertex){calls->of[id].callees.items,
                                       .count = (uint32_t)calls->of[id].callees.count};
    }
    calls->components = find_components(arena, vertices, program->count, NULL);
    for (uint32_t component = 0; component < calls->components.count; component++)
        learn_from_callees(calls, component);
    find_small_functions(arena, calls);
    count_kernels(arena, calls);
    return calls;
}

id_vector reach_functions(struct arena *arena, const struct calls *calls, id_vector roots,
                          call_filter *follows) {
    struct id_map seen = {0};
    id_vector found = {0};
    for (size_t done = 0;; roots = calls->of[found.items[done++]].callees) {
        for (size_t i = 0; i < roots.count; i++)
            if (follows(calls, roots.items[i]) && id_map_add(arena, &seen, roots.items[i]))
                VECTOR_PUSH(arena, &found, roots.items[i]);
        if (done == found.count)
            return found;
    }
}
