/* Gives each live value one home.
 *
 * A cluster is a head with all the functions that only it leads to. Heads are kernels, and
 * functions that several clusters call, that have their address taken, or that other code can see.
 * Each cluster can become a piece. A small one is also copied into the pieces that call it, to be
 * inlined or called there. */
#ifndef LTO_PLAN_PARTITION_H
#define LTO_PLAN_PARTITION_H

#include "lto/plan/program.h"
#include "support/components.h"

enum cluster_kind {
    CLUSTER_DATA,  /* a module's plain variables, and its constructors */
    CLUSTER_TABLE, /* a variable that leads to functions, which are needed only if it is */
    CLUSTER_FUNCTION,
    CLUSTER_KERNEL,
    CLUSTER_PROGRAM, /* everything, where the program cannot be cut */
};

struct cluster {
    enum cluster_kind kind;
    uint32_t module;
    uint32_t head; /* an entity; OUTSIDE for CLUSTER_DATA and CLUSTER_PROGRAM */
    id_vector members;
    uint64_t size;         /* in instructions */
    uint64_t inlined_size; /* of a CLUSTER_FUNCTION, once it has inlined what it imports */
    bool is_root;
    bool is_importable;
};

/* How many instructions a piece may copy without inlining them. They cost about as much to compile
 * as the piece itself. */
enum { MOST_CALLED_COPIES = 300 };

#define NO_CLUSTER UINT32_MAX

struct partition {
    const struct program *program;
    id_vector *callees;              /* by entity: the functions that it calls directly */
    struct components components;    /* of those calls */
    VECTOR(struct cluster) clusters; /* the first are the modules' data */
    uint32_t *cluster_of;            /* by entity; LDS has none, since each user defines it */
    bool *is_internal;               /* by entity: no other cluster refers to it */
    const char *why_whole; /* if the program is one piece against the user's wish; or NULL */
};

static inline bool stays_a_call(const struct partition *partition, const struct cluster *cluster) {
    return has_flag(&partition->program->entities[cluster->head], VALUE_NEVER_INLINED);
}

const struct partition *partition_program(struct arena *arena, const struct program *program,
                                          const string_vector *llvm_options);

#endif
