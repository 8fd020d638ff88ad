/* What the steps of partition_program share. */
#ifndef LTO_PLAN_PARTITIONER_H
#define LTO_PLAN_PARTITIONER_H

#include "lto/plan/partition.h"

struct partitioner {
    struct arena *arena;
    const struct program *program;
    const struct calls *calls;
    struct partition *result;
};

uint32_t add_group(const struct partitioner *partitioner, enum group_kind kind, uint32_t head);
void add_member(const struct partitioner *partitioner, uint32_t group, uint32_t entity,
                bool is_internal);

/* group_open.c and group_closed.c: place the functions, with and without object linking. */
void group_for_object_linking(const struct partitioner *partitioner);
void group_into_closed_pieces(const struct partitioner *partitioner);

/* group_data.c: places the variables and the aliases that have no home yet. */
void group_data(const struct partitioner *partitioner);

#endif
