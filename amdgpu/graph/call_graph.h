/* The call graph is the part of the reference graph that passes needs on. This phase completes it:
 * it finds the live functions that an indirect call of each type id can reach. */
#ifndef AMDGPU_GRAPH_CALL_GRAPH_H
#define AMDGPU_GRAPH_CALL_GRAPH_H

#include "select/scan_relocations.h"

struct call_graph {
    const struct facts *facts;
    const struct selection *selection;
    edge_vector *targets;          /* for each of the facts' type ids */
    const struct object *left_out; /* one whose untyped functions are not among the targets */
};

/* `needs` is NULL under -r. */
const struct call_graph *connect_calls(struct job *job, const struct selection *selection,
                                       const struct dynamic_needs *needs);

/* By object: whether it shares a function or a variable with another. */
const bool *find_connected_objects(struct arena *arena, const object_vector *objects);

/* For the steps of connect_calls. */
static inline void add_target(struct arena *arena, struct call_graph *graph, node_id type_id,
                              node_id target, enum fact_origin origin) {
    VECTOR_PUSH(arena, &graph->targets[type_id - graph->facts->type_ids.first],
                (struct edge){target, EDGE_TARGET, (uint8_t)origin});
}

static inline node_id any_type(const struct facts *facts) {
    return facts->type_ids.first + facts->type_ids.count - 1;
}

struct edges {
    const struct edge *items;
    uint32_t count;
};

static inline struct edges callees_of(const struct call_graph *graph, node_id id) {
    const struct facts *facts = graph->facts;
    if (!range_has(facts->type_ids, id))
        return (struct edges){node_at(facts, id)->edges, node_at(facts, id)->usage_edge_count};
    const edge_vector *targets = &graph->targets[id - facts->type_ids.first];
    return (struct edges){targets->items, (uint32_t)targets->count};
}

#endif
