/* The strongly connected components of a graph whose nodes are numbered from 0. */
#ifndef SUPPORT_COMPONENTS_H
#define SUPPORT_COMPONENTS_H

#include "support/vector.h"

struct components {
    uint32_t *of_node; /* a component is numbered after all that it leads to */
    uint32_t *members; /* all nodes, by component */
    uint32_t *starts;  /* in `members`, of each component and then of the end */
    uint32_t count;
};

struct components find_components(struct arena *arena, const id_vector *successors, uint32_t count);

#endif
