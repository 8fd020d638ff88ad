#include "amdgpu/graph/paths.h"

#include "support/printable.h"

/* What a node knows of its path. Arrays of these are indexed by rank. */
struct path_step {
    node_id next;
    node_id end;
    uint32_t length; /* in nodes; 0 until the node is found */
};

const struct caller_index *path_callers(struct path_finder *finder) {
    if (!finder->callers)
        finder->callers = index_callers(finder->job->arena, finder->totals);
    return finder->callers;
}

static uint32_t amount(const struct usage *usage, enum resource resource) {
    switch (resource) {
    case RESOURCE_VGPRS:
        return usage->vgprs;
    case RESOURCE_AGPRS:
        return usage->agprs;
    case RESOURCE_SGPRS:
        return usage->sgprs;
    case RESOURCE_LDS:
        return usage->largest_lds;
    case RESOURCE_ABI_OCCUPANCY:
        return usage->min_abi_occupancy;
    default:
        return (uint32_t)usage->flags >> (resource - RESOURCE_FIRST_FLAG) & 1;
    }
}

static bool decides(const struct totals *totals, const struct node *node, enum resource resource) {
    const struct component *component = component_of(totals, node->id);
    if (resource == RESOURCE_STACK)
        return component->frames == component->total.stack &&
               (node->kind == NODE_CODE || component->total.stack == 0);
    if (resource == resource_of_flag(USES_RECURSION) && component->cycle_entry == node->id)
        return true;
    return amount(&node->own, resource) == amount(&component->total, resource);
}

/* RESOURCE_COUNT is inherited only within a component. */
static bool inherits(const struct component *caller, const struct component *callee,
                     enum resource resource) {
    if (caller == callee || resource == RESOURCE_COUNT)
        return caller == callee;
    if (resource == RESOURCE_STACK)
        return add_stacks(caller->frames, callee->total.stack) == caller->total.stack;
    return amount(&caller->total, resource) == amount(&callee->total, resource);
}

/* Searches breadth-first from the `ends` up through their callers. */
static const struct path_step *search_callers(struct path_finder *finder, id_vector ends,
                                              enum resource resource) {
    struct arena *arena = finder->job->arena;
    const struct totals *totals = finder->totals;
    struct path_step *steps = ARENA_ARRAY(arena, struct path_step, totals->reached.count + 1);
    for (size_t i = 0; i < ends.count; i++)
        steps[totals->ranks[ends.items[i]]] = (struct path_step){0, ends.items[i], 1};
    id_vector queue = ends;
    for (size_t done = 0; done < queue.count; done++) {
        node_id callee = queue.items[done];
        const struct path_step *rest = &steps[totals->ranks[callee]];
        id_vector callers = callers_of(path_callers(finder), callee);
        for (size_t i = 0; i < callers.count; i++) {
            node_id caller = callers.items[i];
            struct path_step *step = &steps[totals->ranks[caller]];
            if (step->length ||
                !inherits(component_of(totals, caller), component_of(totals, callee), resource))
                continue;
            *step = (struct path_step){callee, rest->end, rest->length + 1};
            VECTOR_PUSH(arena, &queue, caller);
        }
    }
    return steps;
}

static const struct path_step *steps_for(struct path_finder *finder, enum resource resource) {
    const struct totals *totals = finder->totals;
    if (!finder->steps[resource]) {
        id_vector ends = {0};
        for (size_t i = 0; i < totals->reached.count; i++)
            if (decides(totals, node_at(totals->facts, totals->reached.items[i]), resource))
                VECTOR_PUSH(finder->job->arena, &ends, totals->reached.items[i]);
        finder->steps[resource] = search_callers(finder, ends, resource);
    }
    return finder->steps[resource];
}

static void follow(struct arena *arena, const struct totals *totals, const struct path_step *steps,
                   node_id id, struct path *path) {
    for (; steps[totals->ranks[id]].next && path->nodes.count + 1 < LONGEST_PATH;
         id = steps[totals->ranks[id]].next)
        VECTOR_PUSH(arena, &path->nodes, node_at(totals->facts, id));
    VECTOR_PUSH(arena, &path->nodes, node_at(totals->facts, steps[totals->ranks[id]].end));
    path->omitted = steps[totals->ranks[id]].length - 1;
}

node_id path_next(struct path_finder *finder, node_id from, enum resource resource) {
    return steps_for(finder, resource)[finder->totals->ranks[from]].next;
}

struct path deciding_path(struct path_finder *finder, struct arena *arena, node_id from,
                          enum resource resource) {
    struct path path = {0};
    follow(arena, finder->totals, steps_for(finder, resource), from, &path);
    return path;
}

static const struct path_step *steps_around_cycles(struct path_finder *finder) {
    const struct totals *totals = finder->totals;
    if (!finder->cycle_steps) {
        id_vector ends = {0};
        for (size_t i = 0; i < totals->components.count; i++)
            if (totals->components.items[i].cycle_entry)
                VECTOR_PUSH(finder->job->arena, &ends, totals->components.items[i].cycle_entry);
        finder->cycle_steps = search_callers(finder, ends, RESOURCE_COUNT);
    }
    return finder->cycle_steps;
}

struct path cycle_through(struct path_finder *finder, struct arena *arena, node_id function) {
    const struct totals *totals = finder->totals;
    const struct path_step *steps = steps_around_cycles(finder);
    struct edges callees = callees_of(totals->graph, function);
    node_id nearest = 0;
    for (uint32_t i = 0; i < callees.count; i++) {
        node_id callee = callees.items[i].target;
        if (component_of(totals, callee) == component_of(totals, function) &&
            (!nearest ||
             steps[totals->ranks[callee]].length < steps[totals->ranks[nearest]].length))
            nearest = callee;
    }
    struct path path = {0};
    VECTOR_PUSH(arena, &path.nodes, node_at(totals->facts, function));
    if (nearest)
        follow(arena, totals, steps, nearest, &path);
    return path;
}

const char *node_label(const struct job *job, const struct facts *facts, const struct node *node) {
    if (range_has(facts->casts, node->id))
        return "<possible cast>";
    if (node->kind == NODE_TYPE_ID)
        return node->name ? arena_format(job->arena, "<indirect call, type %s>",
                                         printable_name(job->arena, node->name))
                          : "<any type>";
    if (node->name)
        return display_name(job, node->name);
    if (!range_has(facts->functions, node->id))
        return "<code outside any function>";
    return arena_format(job->arena, "<%s+0x%x>",
                        printable_name(job->arena, node->section->header->name), node->offset);
}

const char *path_text(const struct job *job, const struct facts *facts, const struct path *path) {
    struct buffer text = {.arena = job->arena};
    for (size_t i = 0; i < path->nodes.count; i++) {
        if (i + 1 == path->nodes.count && path->omitted)
            buffer_printf(&text, " -> (%zu more)", path->omitted);
        buffer_printf(&text, "%s%s", i ? " -> " : "", node_label(job, facts, path->nodes.items[i]));
    }
    if (path_end(path)->object)
        buffer_printf(&text, " in %s", path_end(path)->object->name);
    return buffer_string(&text);
}

const char *deciding_path_text(struct path_finder *finder, node_id from, enum resource resource) {
    struct job scratch = job_scratch(finder->job);
    struct path path = deciding_path(finder, scratch.arena, from, resource);
    const char *text =
        arena_format(finder->job->arena, "%s", path_text(&scratch, finder->totals->facts, &path));
    arena_release(scratch.arena);
    return text;
}
