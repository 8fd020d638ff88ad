/* The optimizer puts the DWARF of all its pieces in one object. That reaches into the pieces
 * through hidden symbols, which the image does not list. */
#ifndef INPUT_ANCHOR_H
#define INPUT_ANCHOR_H

#define ANCHOR_PREFIX ".L__objlink.anchor."

#endif
