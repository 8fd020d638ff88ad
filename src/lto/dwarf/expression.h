/* Expressions of DWARF (version 5, section 7.7.1). In a description, two operations differ:
 * DW_OP_addr has a base and an offset of four bytes each, and DW_OP_convert has the index of an
 * entry, as a padded number. */
#ifndef LTO_DWARF_EXPRESSION_H
#define LTO_DWARF_EXPRESSION_H

#include "lto/dwarf/cursor.h"

/* Passes over the operands of `operation`. It fails for one that refers to anything outside the
 * expression, and for one that it does not know. */
void skip_operands(struct cursor *cursor, uint8_t operation);

#endif
