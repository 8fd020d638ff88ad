/* Compiles the pieces that are needed: those of the roots, and then those whose symbols the objects
 * so far leave undefined. A function that was inlined everywhere is never compiled on its own. */
#ifndef LTO_DRIVER_DEMAND_H
#define LTO_DRIVER_DEMAND_H

#include "lto/driver/pieces.h"

/* The needed pieces of each module, in an order that depends only on the program. NULL after an
 * error. */
const piece_vector *compile_needed_pieces(struct build *build, const struct plan *plan);

/* A function that LLVM has added a call of, and that the plan of a closed piece does not know; or
 * NULL. */
const char *unplanned_callee(struct arena *arena, const struct piece *piece);

#endif
