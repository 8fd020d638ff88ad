/* The strongly connected components of a graph whose nodes are numbered from 0. */
#ifndef SUPPORT_COMPONENTS_H
#define SUPPORT_COMPONENTS_H

#include "support/vector.h"

/* The search mostly waits for memory, so all that it reads of a node lies together. */
struct vertex {
    const uint32_t *successors;
    uint32_t count;
    uint32_t position; /* 0 before the search, which alone uses it */
};

struct components {
    uint32_t *of_node; /* of one that is reached. A component is numbered after all it leads to */
    uint32_t *members; /* the nodes that are reached, by component */
    uint32_t *starts;  /* in `members`, of each component and then of the end */
    uint32_t count;
};

/* Searches from each of `roots` in turn, or if that is NULL, from every node. */
struct components find_components(struct arena *arena, struct vertex *vertices, uint32_t count,
                                  const id_vector *roots);

#endif
