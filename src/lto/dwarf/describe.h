/* Turns the DWARF that LLVM has written for pieces with tokens into their descriptions. */
#ifndef LTO_DWARF_DESCRIBE_H
#define LTO_DWARF_DESCRIBE_H

#include "lto/object/draft.h"

/* Replaces the DWARF of `object`, but for its frames, by `count` sections at its end: the
 * description of each member, in their order. False if the DWARF has a form that we do not know. */
bool describe_members(struct arena *arena, struct draft *object, uint32_t count);

#endif
