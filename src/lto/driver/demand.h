/* Compiles the pieces that are needed: those of the roots, and then those whose symbols the objects
 * so far leave undefined. A function that was inlined everywhere is never compiled on its own. */
#ifndef LTO_DRIVER_DEMAND_H
#define LTO_DRIVER_DEMAND_H

#include "lto/plan/assumptions.h"

/* The needed pieces of each module, in an order that depends only on the program. NULL after an
 * error. */
const piece_vector *compile_needed_pieces(struct compiler *compiler,
                                          const struct program_assumptions *assumptions);

/* Appends the undefined symbols of a piece's object. Reports the error of a piece that has failed.
 */
bool list_undefined(struct job *job, const struct piece *piece, string_vector *names);

#endif
