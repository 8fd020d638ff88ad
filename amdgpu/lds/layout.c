/* Gives each variable the lowest address that is free in every kernel that reaches it.
 *
 * The order decides what is wasted. Where any two variables' sets of kernels are nested or apart,
 * as in a tree of calls, the most shared first wastes nothing but alignment. Where sets cross, no
 * order is always best: the smallest first is tried too, and each island of kernels that share
 * variables keeps the better. */
#include "amdgpu/lds/layout.h"

#include "support/disjoint_sets.h"

/* The hardware takes a barrier's id from bits 4 to 9 of an address with these bits set. */
#define BARRIER_ADDRESS_BASE UINT64_C(0x802000)

/* Variables go one by one, so that small ones fill holes, while that takes at most this many steps.
 */
enum { MOST_SINGLE_STEPS = 4096 };

/* A class of variables, and what decides its turn. */
struct candidate {
    size_t index;
    size_t user_count;
    const struct lds_variable *first;
    uint64_t identity;  /* of its kernels */
    uint64_t alignment; /* the largest */
    uint64_t size;      /* of all */
    uint32_t first_user;
    uint32_t *few_users; /* all of them, unless there are many */
    uint64_t turn;       /* in its island's order */
};

struct planner {
    struct arena *arena;
    const struct lds_reach *reach;
    struct lds_layout *layout;
    VECTOR(struct candidate) candidates;
    struct disjoint_sets islands; /* of groups */
    bool *smallest_first;         /* by island */
};

/* Classes that tie on all of these can trade places, so the link order decides no size. */
static int by_priority(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    const uint64_t keys[][2] = {{a->turn, b->turn},
                                {b->user_count, a->user_count},
                                {b->alignment, a->alignment},
                                {b->size, a->size},
                                {a->identity, b->identity}};
    for (size_t key = 0; key < COUNT_OF(keys); key++)
        if (keys[key][0] != keys[key][1])
            return compare_numbers(keys[key][0], keys[key][1]);
    return compare_lds_names(a->first, b->first);
}

static uint64_t alignment_of(const struct symbol *variable, enum lds_space space) {
    return space == SPACE_BARRIERS ? BARRIER_SIZE : symbol_alignment(variable);
}

static uint64_t size_of(const struct symbol *variable, enum lds_space space) {
    return space == SPACE_BARRIERS ? MAX(variable->size, BARRIER_SIZE) : variable->size;
}

struct fit {
    uint64_t address;
    uint32_t group; /* the one that has raised it last */
};

/* Goes round the groups until all of them in a row have room at one address. */
static struct fit common_fit(const struct lds_layout *layout, const id_vector *groups,
                             enum lds_space space, uint64_t size, uint64_t alignment) {
    struct fit common = {0};
    for (size_t at = 0, agreed = 0; agreed < groups->count; at = (at + 1) % groups->count) {
        uint64_t fit = lds_first_fit(&layout->groups[groups->items[at]].of[space], common.address,
                                     size, alignment);
        agreed = fit == common.address ? agreed + 1 : 1;
        if (fit != common.address)
            common = (struct fit){fit, groups->items[at]};
    }
    return common;
}

/* Places `count` variables of one space side by side. The first has the largest alignment. */
static void place(struct lds_layout *layout, const struct lds_variable *variables, size_t count,
                  const id_vector *groups) {
    enum lds_space space = lds_space_of(variables[0].symbol);
    uint64_t size = 0;
    uint64_t used = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t *offset = lds_address_of(layout, &variables[i]);
        *offset = align_up(size, alignment_of(variables[i].symbol, space));
        size = *offset + size_of(variables[i].symbol, space);
        used += size_of(variables[i].symbol, space);
    }
    uint64_t alignment = alignment_of(variables[0].symbol, space);
    struct fit fit = common_fit(layout, groups, space, size, alignment);
    for (size_t i = 0; i < groups->count; i++) {
        struct lds_extent *extent = &layout->groups[groups->items[i]].of[space];
        uint64_t next = align_up(extent->top, alignment);
        if (space == SPACE_LDS && fit.address > next)
            lds_add_tie(&layout->groups[groups->items[i]].tie, variables[0].symbol,
                        layout->reach->groups.items[fit.group].first_kernel, fit.address - next);
        lds_occupy(extent, fit.address, size);
        extent->floor += used;
    }
    for (size_t i = 0; i < count; i++)
        *lds_address_of(layout, &variables[i]) +=
            fit.address + (space == SPACE_BARRIERS ? BARRIER_ADDRESS_BASE : 0);
}

static void place_class(struct planner *planner, const lds_variable_vector *variables,
                        const id_vector *groups) {
    bool together = variables->count * groups->count > MOST_SINGLE_STEPS;
    const struct symbol *at_zero =
        groups->count == 1 ? planner->reach->groups.items[groups->items[0]].sanitizer_base : NULL;
    lds_variable_vector block = {0};
    for (size_t i = 0; i < variables->count; i++) {
        const struct lds_variable *variable = &variables->items[i];
        if (lds_is_dynamic(variable->symbol) || variable->symbol == at_zero)
            continue;
        if (together && lds_space_of(variable->symbol) == SPACE_LDS)
            VECTOR_PUSH(planner->arena, &block, *variable);
        else
            place(planner->layout, variable, 1, groups);
    }
    if (block.count)
        place(planner->layout, block.items, block.count, groups);
}

static void add_candidate(struct planner *planner, size_t index, id_vector *users) {
    const lds_variable_vector *variables = &planner->reach->classes.items[index].variables;
    lds_list_groups(planner->arena, planner->reach, index, users);
    struct candidate candidate = {index, users->count, variables->items,
                                  .alignment = symbol_alignment(variables->items[0].symbol)};
    for (size_t i = 0; i < users->count; i++) {
        candidate.first_user = users->items[0];
        candidate.identity += planner->reach->groups.items[users->items[i]].identity;
        disjoint_sets_join(planner->islands, users->items[0], users->items[i]);
    }
    for (size_t i = 0; i < variables->count; i++)
        candidate.size += variables->items[i].symbol->size;
    if (users->count <= LDS_BATCH)
        candidate.few_users =
            (void *)arena_copy(planner->arena, users->items, users->count * sizeof *users->items);
    VECTOR_PUSH(planner->arena, &planner->candidates, candidate);
}

/* In either order, what one group has to itself comes last, and fills its holes. */
static uint64_t turn_of(const struct planner *planner, const struct candidate *candidate) {
    bool smallest_first =
        planner->smallest_first[disjoint_sets_find(planner->islands, candidate->first_user)];
    return smallest_first && candidate->user_count > 1 ? candidate->size : UINT64_MAX;
}

/* The bytes wasted; but a layout that does not fit costs more than any that does. */
static uint64_t cost_of(const struct lds_reach *reach, const struct lds_spaces *spaces) {
    const struct lds_extent *lds = &spaces->of[SPACE_LDS];
    const struct lds_extent *barriers = &spaces->of[SPACE_BARRIERS];
    bool fits = lds->top <= reach->totals->facts->resolution->target.processor->family->lds_limit &&
                highest_barrier(spaces) <= HIGHEST_BARRIER;
    return fits ? lds->top - lds->floor + barriers->top - barriers->floor : UINT64_C(1) << 40;
}

static const struct lds_class *class_in_turn(const struct planner *planner, size_t turn) {
    return &planner->reach->classes.items[planner->candidates.items[turn].index];
}

/* The order of the candidates has nothing to do with that in memory. Each step here needs what the
 * one before it asked for a few turns ago. */
static void prefetch_after(const struct planner *planner, size_t turn) {
    const size_t step = 3;
    if (turn + 4 * step >= planner->candidates.count)
        return;
    __builtin_prefetch(class_in_turn(planner, turn + 4 * step));
    __builtin_prefetch(class_in_turn(planner, turn + 3 * step)->variables.items);
    __builtin_prefetch(planner->candidates.items[turn + 3 * step].few_users);
    const struct symbol *variable =
        class_in_turn(planner, turn + 2 * step)->variables.items[0].symbol;
    __builtin_prefetch(&variable->name);
    __builtin_prefetch(&variable->size);
    __builtin_prefetch(class_in_turn(planner, turn + step)->variables.items[0].symbol->name);
    const struct candidate *next = &planner->candidates.items[turn + step];
    for (size_t i = 0; next->few_users && i < next->user_count; i++)
        __builtin_prefetch(&planner->layout->groups[next->few_users[i]]);
}

/* Lays out each island in its present order, and returns the cost of each. */
static const uint64_t *place_all(struct planner *planner) {
    const struct lds_reach *reach = planner->reach;
    for (size_t i = 0; i < reach->groups.count; i++) {
        uint64_t own_bytes = reach->groups.items[i].own_bytes;
        planner->layout->groups[i] = (struct lds_spaces){
            .of = {[SPACE_LDS] = {.top = own_bytes, .floor = own_bytes},
                   [SPACE_BARRIERS] = {.top = BARRIER_SIZE, .floor = BARRIER_SIZE}}};
    }
    for (size_t i = 0; i < planner->candidates.count; i++)
        planner->candidates.items[i].turn = turn_of(planner, &planner->candidates.items[i]);
    VECTOR_SORT(&planner->candidates, by_priority);
    id_vector many = {0};
    for (size_t i = 0; i < planner->candidates.count; i++) {
        const struct candidate *candidate = &planner->candidates.items[i];
        prefetch_after(planner, i);
        id_vector few = {candidate->few_users, candidate->user_count, 0};
        if (!few.items)
            lds_list_groups(planner->arena, reach, candidate->index, &many);
        place_class(planner, &reach->classes.items[candidate->index].variables,
                    few.items ? &few : &many);
    }
    uint64_t *costs = ARENA_ARRAY(planner->arena, uint64_t, reach->groups.count);
    for (uint32_t i = 0; i < reach->groups.count; i++)
        costs[disjoint_sets_find(planner->islands, i)] +=
            cost_of(reach, &planner->layout->groups[i]);
    return costs;
}

static void place_in_better_order(struct planner *planner) {
    size_t count = planner->reach->groups.count;
    const uint64_t *most_shared_first = place_all(planner);
    bool wastes = false;
    for (size_t i = 0; i < count; i++) {
        wastes |= most_shared_first[i] > 0;
        planner->smallest_first[i] = true;
    }
    if (!wastes)
        return;
    const uint64_t *smallest_first = place_all(planner);
    bool first_was_better = false;
    for (size_t i = 0; i < count; i++) {
        planner->smallest_first[i] = smallest_first[i] <= most_shared_first[i];
        first_was_better |= !planner->smallest_first[i];
    }
    if (first_was_better)
        place_all(planner);
}

static void note_varying_addresses(struct lds_layout *layout) {
    struct node_range variables = layout->reach->totals->facts->lds_variables;
    for (size_t i = 0; i < layout->reach->copies.count; i++) {
        uint32_t index = layout->reach->copies.items[i].variable - variables.first;
        layout->varies[index] |= layout->addresses[variables.count + i] != layout->addresses[index];
    }
}

const struct lds_layout *lay_out_lds(struct job *job, const struct lds_reach *reach) {
    struct arena *arena = job->arena;
    const symbol_vector *variables = &reach->totals->facts->resolution->lds_variables;
    struct lds_layout *layout = ARENA_NEW(arena, struct lds_layout);
    *layout = (struct lds_layout){
        reach, ARENA_ARRAY(arena, uint64_t, variables->count + reach->copies.count),
        ARENA_ARRAY(arena, bool, variables->count),
        ARENA_ARRAY(arena, struct lds_spaces, reach->groups.count)};
    /* Code that no kernel reaches still needs an address to be relocated with. */
    for (size_t i = 0; i < variables->count; i++)
        if (lds_space_of(variables->items[i]) == SPACE_BARRIERS)
            layout->addresses[i] = BARRIER_ADDRESS_BASE | BARRIER_SIZE;
    struct planner planner = {arena, reach, layout,
                              .islands = disjoint_sets_create(arena, reach->groups.count),
                              .smallest_first = ARENA_ARRAY(arena, bool, reach->groups.count)};
    id_vector users = {0};
    for (size_t index = 0; index < reach->classes.count; index++)
        add_candidate(&planner, index, &users);
    place_in_better_order(&planner);
    place_dynamic_lds(arena, layout);
    note_varying_addresses(layout);
    return layout;
}

static int by_address(const void *left, const void *right) {
    const struct placed_variable *a = left;
    const struct placed_variable *b = right;
    return a->address != b->address ? compare_numbers(a->address, b->address)
                                    : compare_lds_names(&a->variable, &b->variable);
}

placed_variable_vector lds_variables_of(struct arena *arena, const struct lds_layout *layout,
                                        uint32_t group) {
    const struct lds_reach *reach = layout->reach;
    placed_variable_vector placed = {0};
    for (size_t i = 0; group != NO_LDS_GROUP && i < reach->groups.items[group].batches.count; i++) {
        const struct lds_batch *batch = &reach->groups.items[group].batches.items[i];
        for (uint64_t rest = batch->mask; rest; rest &= rest - 1) {
            size_t index = batch->batch * LDS_BATCH + (size_t)__builtin_ctzll(rest);
            const lds_variable_vector *members = &reach->classes.items[index].variables;
            for (size_t m = 0; m < members->count; m++)
                VECTOR_PUSH(arena, &placed,
                            (struct placed_variable){members->items[m],
                                                     *lds_address_of(layout, &members->items[m])});
        }
    }
    VECTOR_SORT(&placed, by_address);
    return placed;
}
