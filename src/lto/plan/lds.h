/* Which kernels would pay for each other's LDS if they shared their callees.
 *
 * A shared function has one address for each variable. That costs nothing while all the kernels
 * that reach such a variable reach the same ones. Any other kernel gets copies of the functions
 * that lead to LDS, and with them addresses of its own. */
#ifndef LTO_PLAN_LDS_H
#define LTO_PLAN_LDS_H

#include "lto/plan/partition.h"
#include "support/id_map.h"

/* What stands for a variable, also for one that no module defines. */
uint64_t lds_key(const struct program *program, uint32_t variable);

/* A variable of size 0 is dynamic LDS, unless an object has a definition. */
bool is_dynamic_lds(const struct entity *variable);

/* The variables that `functions` reach. One that no module defines may come several times. */
id_vector reach_lds(struct arena *arena, const struct calls *calls, id_vector functions);

bool pointers_lead_to_dynamic_lds(struct arena *arena, const struct calls *calls);

struct lds_sharing {
    bool *needs_copies;          /* by entity, of kernels */
    struct id_map behind_unseen; /* the keys of the variables that an unseen call may lead to */
    bool unseen_code_has_lds;
};

struct lds_sharing find_lds_sharing(struct arena *arena, const struct partition *partition);

#endif
