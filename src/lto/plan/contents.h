/* What goes into the piece of a group: its members, private copies of callees, copies to inline or
 * fold, and declarations of the rest. They come in the order in which the members lead to them, so
 * the order of the link makes no difference. */
#ifndef LTO_PLAN_CONTENTS_H
#define LTO_PLAN_CONTENTS_H

#include "lto/plan/plan.h"

struct content_item {
    uint32_t entity;
    enum cut_action action;
    bool is_private_lds; /* no code outside the piece sees it */
};

struct contents {
    VECTOR(struct content_item) items;

    /* Both lead to a place in `items`, from 1. A function may have a private copy for its calls,
     * and a declaration for its address. */
    struct id_map copies; /* by entity: CUT_INTERNAL and CUT_EXPAND */
    struct id_map others; /* by entity, or by symbol for what no module defines */

    uint64_t weight;
    bool is_closed; /* no call leaves it */
    bool calls_indirectly;
    bool meets_other_lds; /* its code may run in one kernel with other code that uses LDS */
};

struct contents choose_contents(struct arena *arena, const struct plan *plan, uint32_t group);

/* The place in `items` of what a reference leads to, when it is a call and when it is not; or
 * NO_STEP. */
uint32_t item_for(const struct program *program, const struct contents *contents,
                  struct entity_reference reference, bool is_call);

/* Whether the piece of `group` runs the constructors of `module`. */
static inline bool holds_structors(const struct partition *partition, uint32_t group,
                                   uint32_t module) {
    return group == (partition->structor_home == NO_GROUP ? module : partition->structor_home);
}

static inline struct entity_reference structor_reference(const struct program *program,
                                                         uint32_t module,
                                                         const struct summary_structor *structor) {
    uint32_t named = program->first_entity[module] + structor->function;
    return (struct entity_reference){named, program->entities[named].target, 0, true};
}

/* write_recipe.c: sets the recipe of `piece`, whose flags are known. It is kept in `arena`. */
void write_recipe(struct arena *arena, struct arena *scratch, const struct plan *plan,
                  uint32_t group, const struct contents *contents, struct piece_plan *piece);

/* plan.c: whether the functions of a piece differ in their wave size or the like. */
bool has_mixed_features(const struct plan *plan, const struct group *group,
                        const struct contents *contents);

#endif
