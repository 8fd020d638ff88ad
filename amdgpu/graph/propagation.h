/* Gives each node that a live kernel reaches its total usage: its own, with that of all it reaches.
 */
#ifndef AMDGPU_GRAPH_PROPAGATION_H
#define AMDGPU_GRAPH_PROPAGATION_H

#include "amdgpu/graph/call_graph.h"

/* Nodes that all reach each other, and so have one total. They are neighbours in `reached`. */
struct component {
    struct usage total;
    uint32_t least_stack; /* a real chain of calls from it is this deep */
    uint32_t frames;      /* of all its functions */
    uint32_t first;       /* an index into `reached` */
    uint32_t count;
    node_id cycle_entry; /* if it is a cycle of calls: the function that paths to it end at */
};

struct totals {
    const struct facts *facts;
    const struct call_graph *graph;
    id_vector reached;                   /* callees come before their callers */
    VECTOR(struct component) components; /* likewise */
    uint32_t *ranks;                     /* by node: its place in `reached`, from 1; or 0 */
    uint32_t *component_indexes;         /* by node that is reached: its place in `components` */
};

const struct totals *propagate_usage(struct job *job, const struct call_graph *graph);

/* These take a node that is reached. */
static inline uint32_t component_index(const struct totals *totals, node_id id) {
    return totals->component_indexes[id];
}

static inline const struct component *component_of(const struct totals *totals, node_id id) {
    return &totals->components.items[component_index(totals, id)];
}

static inline const struct usage *total_of(const struct totals *totals, node_id id) {
    return &component_of(totals, id)->total;
}

#endif
