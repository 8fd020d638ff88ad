/* Why a piece is compiled again. For each module, the cache keeps a note of how its pieces were
 * last made, under the module's name. Notes only explain: no object is ever found through one. */
#ifndef LTO_DRIVER_REASONS_H
#define LTO_DRIVER_REASONS_H

#include "lto/driver/pieces.h"

struct notes *notes_open(const struct build *build);

const char *reason_to_compile(struct notes *notes, const struct piece *piece);

/* Writes the note of each module that one of `pieces` had to be cut or compiled for. */
void notes_write(const struct notes *notes, piece_vector pieces);

#endif
