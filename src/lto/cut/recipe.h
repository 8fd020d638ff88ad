/* A recipe says what a piece is made of. The planner writes it, and the cutter follows it. */
#ifndef LTO_CUT_RECIPE_H
#define LTO_CUT_RECIPE_H

#include "lto/protocol/summary.h"
#include "support/fingerprint.h"

enum cut_action {
    CUT_DEFINE,   /* the definition that the link uses */
    CUT_INTERNAL, /* a definition that only this piece sees */
    CUT_IMPORT,   /* a copy to inline or fold, and then to drop */
    CUT_DECLARE,  /* a reference to a definition in another piece or object */
    CUT_EXPAND,   /* an alias, whose expression is written in the place of each use */
};

enum step_flag {
    STEP_HIDDEN = 1 << 0,
    STEP_PROTECTED = 1 << 1,
    STEP_CONSTANT = 1 << 2,
    STEP_MERGEABLE = 1 << 3,
    STEP_RETAINED = 1 << 4, /* by llvm.used, so also from --gc-sections */
    STEP_COMMON = 1 << 5,
    STEP_WEAK = 1 << 6,  /* a reference that may stay undefined */
    STEP_NAMED = 1 << 7, /* LLVM knows it by its name, so it gets no placeholder */
    STEP_HELD = 1 << 8,  /* LLVM must see that its address is taken */
};

/* One value of the piece. */
struct step {
    uint32_t source; /* its place among the recipe's sources */
    uint32_t value;  /* there */
    uint32_t action;
    uint32_t flags;
    const char *attributes; /* of a function, beyond its own; or NULL */
};

#define NO_STEP UINT32_MAX

/* Which step a value of a source stands for, in each of the ways that its text can use it. */
enum value_use { USE_CALL, USE_ADDRESS, USE_AS_ALIASEE, USE_COUNT };

struct step_binding {
    uint32_t source;
    uint32_t value;
    uint32_t steps[USE_COUNT];
};

struct structor_step {
    uint32_t list;
    uint32_t priority;
    uint32_t step;
};

struct recipe {
    id_vector sources; /* modules of the link; the first gives the target */
    VECTOR(struct step) steps;
    string_vector names; /* by step */
    VECTOR(struct step_binding) bindings;
    VECTOR(struct structor_step) structors;
    uint64_t code_object_version; /* for sources that state none; or 0 */

    /* The sources' assembly outside functions comes along, and types keep their names. */
    bool is_verbatim;

    bool keeps_lines;        /* its debug information gets no tokens */
    bool holds_declarations; /* of its one source, for the debugger; it then has no steps */
};

/* A hash of all that cut_piece reads of a recipe, but for its sources. */
struct fingerprint recipe_fingerprint(struct arena *arena, const struct recipe *recipe);

/* The same with as few placeholders as can be and no tokens, for what people read. */
struct recipe recipe_with_names(struct arena *arena, const struct recipe *recipe);

static inline bool step_is_named(const struct recipe *recipe, uint32_t step) {
    return recipe->steps.items[step].flags & STEP_NAMED;
}

#endif
