/* Gives each live value that needs one a home.
 *
 * A group is the values with one home, and each group can become a piece. The piece also gets
 * copies of what its members inline, fold, or are better off calling in private. */
#ifndef LTO_PLAN_PARTITION_H
#define LTO_PLAN_PARTITION_H

#include "lto/plan/strategy.h"

enum group_kind {
    GROUP_DATA,  /* a module's plain variables, and its constructors */
    GROUP_TABLE, /* variables that lead to functions, or one that several modules define */
    GROUP_KERNEL,

    /* With object linking: a function that is shared, has its address taken, or is seen from
     * outside. It and a kernel have in their group the functions that only they lead to. */
    GROUP_FUNCTION,

    /* Without it: */
    GROUP_KERNELS, /* that share callees which are too large to copy for each */
    GROUP_POOL,    /* the functions whose address escapes, and the kernels that may call them */

    GROUP_PROGRAM, /* everything, where the program cannot be cut */
};

struct group {
    enum group_kind kind;
    uint32_t module;
    uint32_t head; /* the entity that it is named after; or OUTSIDE */
    id_vector members;
    uint64_t size;         /* in instructions */
    uint64_t inlined_size; /* of a GROUP_FUNCTION, once it has inlined what it imports */
    bool is_root;
    bool is_importable; /* its users get a copy to inline */
};

#define NO_GROUP UINT32_MAX

struct partition {
    const struct calls *calls;
    struct strategy strategy;
    VECTOR(struct group) groups; /* the first are the modules' data */

    /* By entity. Each user defines LDS for itself; and in closed pieces, most functions too. */
    uint32_t *home;
    bool *is_internal; /* by entity: no other group refers to it */

    uint32_t structor_home; /* of all constructors; or NO_GROUP, if that is each module's data */
};

const struct partition *partition_program(struct arena *arena, const struct calls *calls,
                                          struct strategy strategy);

static inline const struct group *group_of(const struct partition *partition, uint32_t entity) {
    uint32_t home = partition->home[entity];
    return home == NO_GROUP ? NULL : &partition->groups.items[home];
}

static inline bool holds_code(const struct group *group) {
    return group->kind != GROUP_DATA && group->kind != GROUP_TABLE;
}

#endif
