/* The plan for a program, from which that of each piece is drawn when the piece is needed. */
#ifndef LTO_PLAN_PLAN_H
#define LTO_PLAN_PLAN_H

#include "lto/cut/recipe.h"
#include "lto/plan/assumptions.h"
#include "lto/plan/lds.h"

struct plan {
    const struct program *program;
    const struct calls *calls;
    const struct partition *partition;
    const struct program_assumptions *assumptions;
    struct lds_sharing lds;
};

/* With `why_whole`, the program is one piece for that reason. NULL after an error. */
const struct plan *plan_program(struct job *job, const struct program *program,
                                const string_vector *llvm_options, const char *why_whole);

struct piece_plan {
    /* For messages. */
    const char *home;   /* an input */
    const char *kind;   /* "kernel", "data" and the like; NULL for a whole unit */
    const char *symbol; /* that it is named after; or NULL */

    struct recipe recipe; /* a unit's has only sources */
    struct machine_spec machine;
    uint64_t flags;   /* of enum compile_flag */
    uint64_t weight;  /* about the number of instructions */
    bool reads_files; /* its assembly does, so no key covers all that its object depends on */

    id_vector likely_needs; /* groups that its object will all but surely refer to */
};

/* Any thread may call it. The result is kept in `arena`. */
struct piece_plan plan_piece(struct arena *arena, const struct plan *plan, uint32_t group);

/* units.c: the piece that holds what a module's debug information declares. */
struct piece_plan plan_declarations(struct arena *arena, const struct lto_modules *modules,
                                    uint32_t index);

/* units.c: the piece for each module under LTO_UNITS. */
struct piece_plan *plan_units(struct arena *arena, const struct lto_modules *modules);

#endif
