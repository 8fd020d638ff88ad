/* What goes into the piece of a cluster: its own members, and copies of what they may inline or
 * fold. */
#ifndef LTO_PLAN_CONTENTS_H
#define LTO_PLAN_CONTENTS_H

#include "lto/plan/assumptions.h"

struct content_item {
    uint32_t entity;
    enum cut_action action;
};

struct contents {
    VECTOR(struct content_item)
    items; /* by entity; a definition comes before a declaration of the same */
    uint64_t weight;
    bool shares_lds; /* with code that the piece need not call: an object, or a pointer in data */
};

/* Any thread may call these two. */
struct contents choose_contents(struct arena *arena, const struct partition *partition,
                                uint32_t cluster);

/* recipe.c. The result is kept in `arena`. */
struct piece *piece_for_cluster(struct arena *arena, const struct program_assumptions *assumptions,
                                uint32_t index);

#endif
