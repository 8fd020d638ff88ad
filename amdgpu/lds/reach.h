/* Which LDS variables and named barriers each kernel reaches, without listing every pair. */
#ifndef AMDGPU_LDS_REACH_H
#define AMDGPU_LDS_REACH_H

#include "amdgpu/graph/callers.h"

enum { BARRIER_SIZE = 16, HIGHEST_BARRIER = 31, LDS_BATCH = 64 };

struct lds_variable {
    const struct symbol *symbol;
    node_id node;
    uint32_t slot; /* where the layout keeps its address */
};

typedef VECTOR(struct lds_variable) lds_variable_vector;

/* Breaks ties. The order of the records must not, since the compiler varies it from run to run. */
static inline int compare_lds_names(const struct lds_variable *a, const struct lds_variable *b) {
    int order = strcmp(a->symbol->name, b->symbol->name);
    return order ? order : compare_numbers(a->node, b->node);
}

/* Variables that the same kernels reach. */
struct lds_class {
    lds_variable_vector variables; /* the most aligned first, and then the largest */
    uint32_t component;            /* of the call graph: one that just those kernels reach */
};

typedef VECTOR(struct lds_class) lds_class_vector;

/* The classes LDS_BATCH * `batch` + each bit of `mask`. */
struct lds_batch {
    uint64_t batch;
    uint64_t mask;
};

typedef VECTOR(struct lds_batch) lds_batch_vector;

/* Kernels that reach the same variables. */
struct lds_group {
    lds_batch_vector batches;
    const struct kernel *first_kernel;
    const struct symbol *sanitizer_base; /* which is at 0, within `own_bytes`; or NULL */
    uint64_t identity;                   /* of its kernels' names, so the same in any link order */
    uint64_t own_bytes; /* what the compiler has laid out itself, below the link's */
};

struct lds_user {
    uint32_t group;
    uint64_t mask;
};

typedef VECTOR(struct lds_user) lds_user_vector;

/* A kernel's own copy of a variable that other code uses too. */
struct lds_copy {
    node_id kernel;
    node_id variable;
};

typedef VECTOR(struct lds_copy) lds_copy_vector;

#define NO_LDS_GROUP UINT32_MAX

struct lds_reach {
    const struct totals *totals;
    lds_class_vector classes;
    lds_copy_vector copies; /* sorted; their slots follow those of the resolution's variables */
    lds_user_vector *users; /* of each batch */
    VECTOR(struct lds_group) groups;
    uint32_t *group_of_kernel; /* for each live kernel; NO_LDS_GROUP if it reaches nothing */
};

const struct lds_reach *find_lds_reach(struct job *job, const struct totals *totals);

/* The slot of the address that the code of `function` uses for `variable`. */
uint32_t lds_slot_in(const struct lds_reach *reach, node_id function, node_id variable);

/* Sets `groups` to those that reach class `index`. */
void lds_list_groups(struct arena *arena, const struct lds_reach *reach, size_t index,
                     id_vector *groups);

static inline bool lds_is_dynamic(const struct symbol *variable) {
    return variable->size == 0 && lds_space_of(variable) == SPACE_LDS;
}

#endif
