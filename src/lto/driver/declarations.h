/* The debug information of a link that is cut into pieces. */
#ifndef LTO_DRIVER_DECLARATIONS_H
#define LTO_DRIVER_DECLARATIONS_H

#include "lto/driver/pieces.h"

/* Returns `by_module` with the pieces that hold the modules' declarations. One of those has the
 * DWARF of all pieces with tokens. NULL after an error, and also if it has set
 * `build->keeps_lines`: the link must then start over. */
const piece_vector *add_debug_information(struct build *build, const piece_vector *by_module);

#endif
