/* Reachability propagates to callers as 64-bit masks, one bit for each class of variables. Each
 * batch of 64 classes visits only the functions that reach one of them. */
#include "amdgpu/lds/sanitizer.h"
#include "amdgpu/lds/steps.h"

/* All arrays are indexed by component. Callers have higher indices than their callees. */
struct sweep {
    struct arena *arena;
    const struct totals *totals;
    const struct lds_users *users;
    uint64_t *masks;
    uint64_t *pending;             /* a bit for each component with a mask to pass on */
    lds_batch_vector **of_kernels; /* NULL for a component without a kernel */
};

static void mark(struct sweep *sweep, size_t component, uint64_t mask) {
    sweep->masks[component] |= mask;
    sweep->pending[component / 64] |= UINT64_C(1) << component % 64;
}

static void pass_on(struct sweep *sweep, size_t index, size_t batch) {
    const struct totals *totals = sweep->totals;
    const struct component *component = &totals->components.items[index];
    uint64_t mask = sweep->masks[index];
    for (uint32_t n = 0; n < component->count; n++) {
        node_id member = totals->reached.items[component->first + n];
        id_vector callers = callers_of(sweep->users->callers, member);
        for (size_t i = 0; i < callers.count; i++)
            if (!may_have_own_copy(sweep->users, callers.items[i], member))
                mark(sweep, component_index(totals, callers.items[i]), mask);
    }
    if (sweep->of_kernels[index])
        VECTOR_PUSH(sweep->arena, sweep->of_kernels[index], (struct lds_batch){batch, mask});
    sweep->masks[index] = 0;
    sweep->pending[index / 64] &= ~(UINT64_C(1) << index % 64);
}

static void sweep_batch(struct sweep *sweep, const lds_class_vector *classes, size_t batch) {
    size_t first = batch * LDS_BATCH;
    for (size_t i = first; i < MIN(first + LDS_BATCH, classes->count); i++)
        mark(sweep, classes->items[i].component, UINT64_C(1) << (i - first));
    size_t words = divide_up(sweep->totals->components.count, 64);
    for (size_t word = classes->items[first].component / 64; word < words; word++)
        while (sweep->pending[word])
            pass_on(sweep, word * 64 + (size_t)__builtin_ctzll(sweep->pending[word]), batch);
}

static int by_batch(const void *left, const void *right) {
    return compare_numbers(((const struct lds_batch *)left)->batch,
                           ((const struct lds_batch *)right)->batch);
}

static bool has_class(const lds_batch_vector *batches, uint32_t class) {
    const struct lds_batch *found =
        batches->count ? bsearch(&(struct lds_batch){class / LDS_BATCH, 0}, batches->items,
                                 batches->count, sizeof *found, by_batch)
                       : NULL;
    return found && found->mask >> class % LDS_BATCH & 1;
}

/* Appends a class that only the kernel in `component` reaches, and returns its number from 1. */
static uint32_t add_private_class(struct sweep *sweep, lds_class_vector *classes,
                                  uint32_t component) {
    lds_batch_vector *batches = sweep->of_kernels[component];
    size_t index = classes->count;
    VECTOR_PUSH(sweep->arena, classes, (struct lds_class){.component = component});
    if (batches->count == 0 || batches->items[batches->count - 1].batch != index / LDS_BATCH)
        VECTOR_PUSH(sweep->arena, batches, (struct lds_batch){index / LDS_BATCH, 0});
    batches->items[batches->count - 1].mask |= UINT64_C(1) << index % LDS_BATCH;
    return (uint32_t)index + 1;
}

/* By component, the number from 1 of the class that it stands for or, as a variable, is in. */
static uint32_t *number_classes(const struct sweep *sweep, const lds_class_vector *classes) {
    uint32_t *numbers = ARENA_ARRAY(sweep->arena, uint32_t, sweep->totals->components.count);
    for (uint32_t index = 0; index < classes->count; index++) {
        const struct lds_class *class = &classes->items[index];
        numbers[class->component] = index + 1;
        for (size_t i = 0; i < class->variables.count; i++)
            numbers[component_index(sweep->totals, class->variables.items[i].node)] = index + 1;
    }
    return numbers;
}

/* Adds the variables that a kernel reaches through its own code alone. If no other code has used a
 * variable's own slot, the first kernel takes that, and needs no copy. */
static void add_own_copies(struct sweep *sweep, struct lds_reach *reach, lds_copy_vector uses) {
    const struct totals *totals = sweep->totals;
    const struct facts *facts = totals->facts;
    uint32_t *numbers = number_classes(sweep, &reach->classes);
    for (size_t i = 0; i < uses.count; i++) {
        struct lds_copy use = uses.items[i];
        uint32_t kernel = component_index(totals, use.kernel);
        uint32_t *shared = &numbers[component_index(totals, use.variable)];
        if (*shared && has_class(sweep->of_kernels[kernel], *shared - 1))
            continue;
        if (!numbers[kernel])
            numbers[kernel] = add_private_class(sweep, &reach->classes, kernel);
        uint32_t index = use.variable - facts->lds_variables.first;
        struct lds_variable variable = {facts->resolution->lds_variables.items[index], use.variable,
                                        index};
        if (*shared) {
            variable.slot = facts->lds_variables.count + (uint32_t)reach->copies.count;
            VECTOR_PUSH(sweep->arena, &reach->copies, use);
        } else {
            *shared = numbers[kernel];
        }
        VECTOR_PUSH(sweep->arena, &reach->classes.items[numbers[kernel] - 1].variables, variable);
    }
}

static uint32_t new_group(struct arena *arena, struct lds_reach *reach,
                          const lds_batch_vector *batches, const struct kernel *kernel) {
    uint32_t index = (uint32_t)reach->groups.count;
    VECTOR_PUSH(arena, &reach->groups,
                (struct lds_group){.batches = *batches, .first_kernel = kernel});
    for (size_t i = 0; i < batches->count; i++)
        VECTOR_PUSH(arena, &reach->users[batches->items[i].batch],
                    (struct lds_user){index, batches->items[i].mask});
    return index;
}

/* `known` leads from a list of batches to the group of an earlier kernel that has it. */
static void join_group(struct arena *arena, struct lds_reach *reach, struct map *known,
                       size_t index, const lds_batch_vector *batches) {
    const struct kernel *kernel = reach->totals->graph->selection->kernels.items[index];
    void **earlier =
        map_slot(arena, known, bytes_of(batches->items, batches->count * sizeof *batches->items));
    reach->group_of_kernel[index] =
        *earlier ? *(uint32_t *)*earlier : new_group(arena, reach, batches, kernel);
    *earlier = &reach->group_of_kernel[index];
    struct lds_group *group = &reach->groups.items[reach->group_of_kernel[index]];
    group->identity += hash_bytes(bytes_of_string(kernel->name));
    group->own_bytes = MAX(group->own_bytes, descriptor_get(&kernel->descriptor, KD_LDS_SIZE));
    const struct symbol *base = sanitizer_base_of(reach->totals->facts, kernel);
    if (base) {
        group->sanitizer_base = base;
        group->own_bytes = MAX(group->own_bytes, base->size);
    }
}

const struct lds_reach *find_lds_reach(struct job *job, const struct totals *totals) {
    struct arena *arena = job->arena;
    const kernel_vector *kernels = &totals->graph->selection->kernels;
    struct lds_reach *reach = ARENA_NEW(arena, struct lds_reach);
    *reach =
        (struct lds_reach){totals, .group_of_kernel = ARENA_ARRAY(arena, uint32_t, kernels->count)};
    for (size_t i = 0; i < kernels->count; i++)
        reach->group_of_kernel[i] = NO_LDS_GROUP;
    if (totals->facts->lds_variables.count == 0)
        return reach;
    size_t components = totals->components.count;
    struct lds_users users = index_lds_users(arena, totals);
    struct sweep sweep = {arena,
                          totals,
                          &users,
                          ARENA_ARRAY(arena, uint64_t, components),
                          ARENA_ARRAY(arena, uint64_t, divide_up(components, 64)),
                          ARENA_ARRAY(arena, lds_batch_vector *, components)};
    reach->classes = classify_lds(arena, &users);
    for (size_t i = 0; i < kernels->count; i++)
        sweep.of_kernels[component_index(totals, kernels->items[i]->node)] =
            ARENA_NEW(arena, lds_batch_vector);
    for (size_t batch = 0; batch * LDS_BATCH < reach->classes.count; batch++)
        sweep_batch(&sweep, &reach->classes, batch);
    add_own_copies(&sweep, reach, list_possible_copies(arena, &users));
    for (size_t i = 0; i < reach->classes.count; i++)
        sort_lds_class(&reach->classes.items[i]);
    reach->users = ARENA_ARRAY(arena, lds_user_vector, divide_up(reach->classes.count, LDS_BATCH));
    struct map known = {0};
    VECTOR_RESERVE(arena, &reach->groups, kernels->count);
    for (size_t i = 0; i < kernels->count; i++) {
        const lds_batch_vector *reached =
            sweep.of_kernels[component_index(totals, kernels->items[i]->node)];
        if (reached->count)
            join_group(arena, reach, &known, i, reached);
    }
    return reach;
}

void lds_list_groups(struct arena *arena, const struct lds_reach *reach, size_t index,
                     id_vector *groups) {
    const lds_user_vector *users = &reach->users[index / LDS_BATCH];
    groups->count = 0;
    for (size_t i = 0; i < users->count; i++)
        if (users->items[i].mask >> index % LDS_BATCH & 1)
            VECTOR_PUSH(arena, groups, users->items[i].group);
}
