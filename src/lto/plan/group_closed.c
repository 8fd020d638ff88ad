/* Groups the functions of a program in which no call may leave a piece. Only kernels, and functions
 * that are seen from elsewhere, get a home; each piece has private copies of all that they call. */
#include "lto/plan/copies.h"
#include "lto/plan/partitioner.h"
#include "names/names.h"
#include "support/disjoint_sets.h"

#define OPENMP_KERNEL_PREFIX "__omp_offloading_"

static bool is_kernel(const struct entity *entity) {
    return entity->live && has_flag(entity, VALUE_KERNEL);
}

/* The OpenMP runtime calls what it is handed. So there, to take an address may be to call it. */
static bool uses_pointers(const struct program *program, const struct entity *function) {
    bool may_hand_over = program->module_flags & MODULE_USES_OPENMP;
    for (uint32_t i = 0; i < function->value->reference_count; i++) {
        struct entity_reference reference = reference_of(program, function, i);
        bool is_code = is_function(&program->entities[referent(reference)]);
        if (is_code ? may_hand_over && reference.takes_address : reference.calls > 0)
            return true;
    }
    return has_flag(function, VALUE_CALLS_INDIRECTLY);
}

static bool opens_by_itself(const struct calls *calls, uint32_t id) {
    const struct entity *function = &calls->program->entities[id];
    return uses_pointers(calls->program, function) ||
           (has_flag(function, VALUE_KERNEL)
                ? calls->of[id].call_sites > 0
                : has_flag(function, VALUE_HAS_DIRECTIVES) && !can_be_copied(calls, id));
}

/* By component: whether it may run a function of the pool. What cannot be copied is kept there too.
 *
 * Behind an entry of the OpenMP runtime, calls through pointers lead only to what its callers have
 * handed it. That does not hold of another module's function that it calls, such as malloc. */
static const bool *find_open_functions(const struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    const struct calls *calls = partitioner->calls;
    const uint32_t *component_of = calls->components.of_node;
    bool *is_open = ARENA_ARRAY(partitioner->arena, bool, calls->components.count);
    bool *opens_elsewhere = ARENA_ARRAY(partitioner->arena, bool, calls->components.count);
    for (uint32_t i = 0; i < program->count; i++) {
        uint32_t id = calls->components.members[i];
        const struct entity *function = &program->entities[id];
        if (!is_live_function(function))
            continue;
        bool opens = opens_by_itself(calls, id);
        for (size_t c = 0; c < calls->of[id].callees.count; c++) {
            uint32_t callee = calls->of[id].callees.items[c];
            const bool *beyond =
                program->entities[callee].module == function->module ? opens_elsewhere : is_open;
            opens |= is_open[component_of[callee]];
            opens_elsewhere[component_of[id]] |= beyond[component_of[callee]];
        }
        bool is_entry = (program->module_flags & MODULE_USES_OPENMP) &&
                        starts_with(source_name(function), OPENMP_RUNTIME_PREFIX);
        is_open[component_of[id]] |= is_entry ? opens_elsewhere[component_of[id]] : opens;
    }
    return is_open;
}

/* A hash of a name, without the parts that come from a path, an inode or a line. */
static uint64_t lasting_hash(const char *name) {
    if (!starts_with(name, OPENMP_KERNEL_PREFIX))
        return hash_bytes(without_unit_hash(name));
    const char *start = name + strlen(OPENMP_KERNEL_PREFIX);
    for (int field = 0; field < 2; field++) /* the device and the file */
        start = strchrnul(start + (*start != '\0'), '_');
    const char *line = strrchr(start, '_');
    return hash_bytes(bytes_of(start, line ? (size_t)(line - start) : 0));
}

struct ranked {
    uint64_t hash;
    uint32_t entity;
};

typedef VECTOR(struct ranked) ranked_vector;

static int by_rank(const void *left, const void *right) {
    const struct ranked *a = left;
    const struct ranked *b = right;
    return a->hash != b->hash ? compare_numbers(a->hash, b->hash)
                              : compare_numbers(a->entity, b->entity);
}

/* In an order that the order of the link does not change. */
static ranked_vector list_entries(const struct partitioner *partitioner) {
    ranked_vector entries = {0};
    for (uint32_t id = 0; id < partitioner->program->count; id++) {
        const struct entity *entity = &partitioner->program->entities[id];
        if (is_live_function(entity) && !has_flag(entity, VALUE_ONLY_A_COPY) &&
            (entity->root || entity->address_taken || is_kernel(entity)))
            VECTOR_PUSH(partitioner->arena, &entries,
                        (struct ranked){lasting_hash(source_name(entity)), id});
    }
    VECTOR_SORT(&entries, by_rank);
    return entries;
}

static bool is_costly_to_copy(const struct calls *calls, uint32_t function) {
    return !calls->of[function].is_small && is_outside_openmp_runtime(calls, function);
}

/* Kernels that share callees, directly or through each other. */
struct family_of_kernels {
    uint64_t own_size;
    uint64_t shared_size;
    uint32_t *groups; /* by a kernel's hash, modulo the count; 0 until one is made */
    uint32_t count;
};

/* A family is cut into as many groups as keeps the copies a small part of each. */
static uint32_t group_in_family(const struct partitioner *partitioner,
                                struct family_of_kernels *family, struct ranked kernel) {
    if (!family->groups) {
        family->count = 1;
        while (UINT64_C(4) * family->count * family->shared_size <= family->own_size)
            family->count *= 2;
        family->groups = ARENA_ARRAY(partitioner->arena, uint32_t, family->count);
    }
    uint32_t *group = &family->groups[kernel.hash % family->count];
    *group = *group ? *group : add_group(partitioner, GROUP_KERNELS, kernel.entity);
    return *group;
}

/* In instructions. A copy of an unoptimized function is never inlined, and nor are its small
 * callees, so the code generator starts anew for each. */
static uint64_t cost_in_family(const struct calls *calls, uint32_t id) {
    enum { UNOPTIMIZED_COPY = 100 };
    const struct entity *function = &calls->program->entities[id];
    bool is_copied_whole = calls->of[id].kernels > 1 && has_flag(function, VALUE_UNOPTIMIZED);
    return function->value->size + (is_copied_whole ? UNOPTIMIZED_COPY : 0);
}

static void group_costly_kernels(const struct partitioner *partitioner, ranked_vector kernels) {
    struct arena *arena = partitioner->arena;
    const struct calls *calls = partitioner->calls;
    id_vector roots = {0};
    for (size_t i = 0; i < kernels.count; i++)
        VECTOR_PUSH(arena, &roots, kernels.items[i].entity);
    id_vector functions = reach_functions(arena, calls, roots, is_costly_to_copy);
    struct disjoint_sets sets = disjoint_sets_create(arena, partitioner->program->count);
    for (size_t i = 0; i < functions.count; i++) {
        const id_vector *callees = &calls->of[functions.items[i]].callees;
        for (size_t c = 0; c < callees->count; c++)
            if (is_costly_to_copy(calls, callees->items[c]))
                disjoint_sets_join(sets, functions.items[i], callees->items[c]);
    }
    struct family_of_kernels *families =
        ARENA_ARRAY(arena, struct family_of_kernels, partitioner->program->count);
    for (size_t i = 0; i < functions.count; i++) {
        uint32_t id = functions.items[i];
        struct family_of_kernels *family = &families[disjoint_sets_find(sets, id)];
        *(calls->of[id].kernels > 1 ? &family->shared_size : &family->own_size) +=
            cost_in_family(calls, id);
        family->shared_size = MAX(family->shared_size, 1);
    }
    for (size_t i = 0; i < kernels.count; i++) {
        struct ranked kernel = kernels.items[i];
        add_member(partitioner,
                   group_in_family(partitioner, &families[disjoint_sets_find(sets, kernel.entity)],
                                   kernel),
                   kernel.entity, false);
    }
}

/* OpenMPOpt rewrites the environment of a kernel, so that is defined beside it. */
static void place_environments(const struct partitioner *partitioner) {
    static const char *const SUFFIXES[] = {"_kernel_environment", "_dynamic_environment"};
    const struct program *program = partitioner->program;
    struct map homes = {0};
    for (uint32_t id = 0; id < program->count; id++)
        for (size_t i = 0; is_kernel(&program->entities[id]) && i < COUNT_OF(SUFFIXES); i++)
            *map_slot(partitioner->arena, &homes,
                      bytes_of_string(arena_format(partitioner->arena, "%s%s",
                                                   source_name(&program->entities[id]),
                                                   SUFFIXES[i]))) = &partitioner->result->home[id];
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *variable = &program->entities[id];
        const uint32_t *home = variable->live && variable->value->kind == VALUE_VARIABLE
                                   ? map_find(&homes, bytes_of_string(source_name(variable)))
                                   : NULL;
        if (home)
            add_member(partitioner, *home, id, false);
    }
}

void group_into_closed_pieces(const struct partitioner *partitioner) {
    const struct calls *calls = partitioner->calls;
    const bool *is_open = find_open_functions(partitioner);
    ranked_vector entries = list_entries(partitioner);
    ranked_vector costly = {0};
    uint32_t pool = add_group(partitioner, GROUP_POOL, OUTSIDE);
    partitioner->result->structor_home = pool;
    struct arena *scratch = arena_child(partitioner->arena);
    for (size_t i = 0; i < entries.count; i++) {
        uint32_t id = entries.items[i].entity;
        if (!is_kernel(&partitioner->program->entities[id]) ||
            is_open[calls->components.of_node[id]])
            add_member(partitioner, pool, id, false);
        else if (copies_are_cheap(scratch, calls, id))
            add_member(partitioner, add_group(partitioner, GROUP_KERNEL, id), id, false);
        else
            VECTOR_PUSH(partitioner->arena, &costly, entries.items[i]);
        arena_release(scratch);
    }
    struct group *made = &partitioner->result->groups.items[pool];
    if (made->members.count)
        made->module = module_index(partitioner->program,
                                    &partitioner->program->entities[made->members.items[0]]);
    group_costly_kernels(partitioner, costly);
    if (partitioner->program->module_flags & MODULE_USES_OPENMP)
        place_environments(partitioner);
}
