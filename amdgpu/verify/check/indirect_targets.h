/* The part of the graph that leads from an indirect call to the functions that it may reach. */
#ifndef AMDGPU_VERIFY_CHECK_INDIRECT_TARGETS_H
#define AMDGPU_VERIFY_CHECK_INDIRECT_TARGETS_H

#include "amdgpu/verify/check/reach.h"
#include "support/map.h"

struct indirect_targets {
    struct reach_graph *graph;
    uint32_t any_call;         /* the node that every indirect call leads to */
    struct map by_type_id;     /* nodes that lead to the functions with that id */
    struct map by_result;      /* nodes that lead to functions of which only the result is known */
    struct target_type *types; /* by node of a function */
    size_t type_count;
    struct map taken; /* the ids of functions */
    struct map called;
    bool has_idle_call;    /* whose id no function has */
    bool has_doubtful_ids; /* so a link may rightly count more targets than the graph has */
};

/* Call this when the graph has a node for every function. */
struct indirect_targets targets_start(struct reach_graph *graph);

/* Adds a type id that a unit recorded where it takes the function's address. `is_definition` says
 * that this unit also defines the function. */
void targets_add_type_id(struct indirect_targets *targets, uint32_t function, const char *type_id,
                         bool is_definition);

/* Call this after the last type id, and before the functions below. */
void targets_widen_doubtful_ids(struct indirect_targets *targets);

/* Notes that a relocation takes the function's address, whether or not it has a type id. */
void targets_add_address(struct indirect_targets *targets, uint32_t function);

void targets_add_call(struct indirect_targets *targets, uint32_t caller, const char *type_id);

/* Whether the ids of the calls and of the functions differ, so that a link may connect more. */
bool targets_may_be_cast(const struct indirect_targets *targets);

#endif
