/* Two passes. Tarjan's algorithm lists each component after all that it reaches, and then one visit
 * of each edge adds up the totals in that order.
 *
 * Both run on one thread, and would mostly wait for memory. So the first walks a copy of the edges
 * that is small enough for the cache, and the second asks ahead for what it will need. */
#include "amdgpu/graph/propagation.h"

#include "support/components.h"

enum { NODES_PER_TASK = 4096, PREFETCH_DISTANCE = 8 };

struct search {
    struct totals *totals;
    struct vertex *vertices; /* by node */
};

static void copy_edges(struct job *job, void *shared, size_t task) {
    const struct search *search = shared;
    const struct call_graph *graph = search->totals->graph;
    node_id first = (node_id)(task * NODES_PER_TASK);
    node_id end = (node_id)MIN((task + 1) * NODES_PER_TASK, graph->facts->nodes.count);
    size_t count = 0;
    for (node_id id = first; id < end; id++)
        count += callees_of(graph, id).count;
    node_id *next = ARENA_ARRAY(job->arena, node_id, count);
    for (node_id id = first; id < end; id++) {
        struct edges callees = callees_of(graph, id);
        search->vertices[id] = (struct vertex){next, callees.count, 0};
        for (uint32_t i = 0; i < callees.count; i++)
            *next++ = callees.items[i].target;
    }
}

static void find_order(struct arena *arena, const struct search *search) {
    struct totals *totals = search->totals;
    const kernel_vector *kernels = &totals->graph->selection->kernels;
    id_vector roots = {0};
    for (size_t i = 0; i < kernels->count; i++)
        VECTOR_PUSH(arena, &roots, kernels->items[i]->node);
    struct components found =
        find_components(arena, search->vertices, (uint32_t)totals->facts->nodes.count, &roots);
    uint32_t reached = found.starts[found.count];
    totals->reached = (id_vector){found.members, reached, reached};
    totals->component_indexes = found.of_node;
    for (uint32_t i = 0; i < reached; i++)
        totals->ranks[found.members[i]] = i + 1;
    VECTOR_RESERVE(arena, &totals->components, found.count);
    for (uint32_t i = 0; i < found.count; i++)
        VECTOR_PUSH(arena, &totals->components,
                    (struct component){.first = found.starts[i],
                                       .count = found.starts[i + 1] - found.starts[i]});
}

static void include(struct usage *total, const struct usage *part) {
    total->vgprs = MAX(total->vgprs, part->vgprs);
    total->agprs = MAX(total->agprs, part->agprs);
    total->sgprs = MAX(total->sgprs, part->sgprs);
    total->min_abi_occupancy = lower_occupancy(total->min_abi_occupancy, part->min_abi_occupancy);
    total->largest_lds = MAX(total->largest_lds, part->largest_lds);
    total->flags |= part->flags;
}

/* Each step needs what the one before it has asked for. */
static void prefetch_after(const struct search *search, size_t rank) {
    const struct totals *totals = search->totals;
    if (rank + 4 * (size_t)PREFETCH_DISTANCE >= totals->reached.count)
        return;
    const node_id *ahead = &totals->reached.items[rank];
    __builtin_prefetch(&search->vertices[ahead[4 * (size_t)PREFETCH_DISTANCE]]);
    node_id id = ahead[3 * (size_t)PREFETCH_DISTANCE];
    __builtin_prefetch(search->vertices[id].successors);
    __builtin_prefetch(&node_at(totals->facts, id)->own);
    __builtin_prefetch(&node_at(totals->facts, id)->kind);
    const struct vertex *vertex = &search->vertices[ahead[2 * (size_t)PREFETCH_DISTANCE]];
    for (uint32_t i = 0; i < vertex->count; i++)
        __builtin_prefetch(&totals->component_indexes[vertex->successors[i]]);
    vertex = &search->vertices[ahead[PREFETCH_DISTANCE]];
    for (uint32_t i = 0; i < vertex->count; i++)
        __builtin_prefetch(component_of(totals, vertex->successors[i]));
}

/* Leaves the deepest stack outside the component in its total. */
static void include_member(const struct search *search, struct component *component, node_id id) {
    const struct node *node = node_at(search->totals->facts, id);
    const struct vertex *vertex = &search->vertices[id];
    uint32_t deepest_chain = 0;
    for (uint32_t i = 0; i < vertex->count; i++) {
        const struct component *callee = component_of(search->totals, vertex->successors[i]);
        if (callee != component) {
            include(&component->total, &callee->total);
            component->total.stack = MAX(component->total.stack, callee->total.stack);
            deepest_chain = MAX(deepest_chain, callee->least_stack);
        } else if (node->kind == NODE_CODE && !component->cycle_entry) {
            component->cycle_entry = id;
        }
    }
    include(&component->total, &node->own);
    component->frames = add_stacks(component->frames, node->own.stack);
    component->least_stack =
        MAX(component->least_stack, add_stacks(node->own.stack, deepest_chain));
}

/* Type ids are coarse, and make cycles out of chains that do not recurse. So a cycle counts each
 * of its frames once: that is enough for any chain that enters no function twice. */
static void add_up(const struct search *search, struct component *component) {
    for (size_t i = component->first; i < (size_t)component->first + component->count; i++) {
        prefetch_after(search, i);
        include_member(search, component, search->totals->reached.items[i]);
    }
    component->total.stack = add_stacks(component->total.stack, component->frames);
    component->total.flags |= component->cycle_entry ? USES_RECURSION : 0;
}

const struct totals *propagate_usage(struct job *job, const struct call_graph *graph) {
    struct arena *arena = job->arena;
    size_t count = graph->facts->nodes.count;
    struct totals *totals = ARENA_NEW(arena, struct totals);
    *totals = (struct totals){graph->facts, graph, .ranks = ARENA_ARRAY(arena, uint32_t, count)};
    struct search search = {totals, ARENA_ARRAY(arena, struct vertex, count)};
    job_for_each(job, divide_up(count, NODES_PER_TASK), copy_edges, &search);
    find_order(arena, &search);
    for (size_t i = 0; i < totals->components.count; i++)
        add_up(&search, &totals->components.items[i]);
    return totals;
}
