/* Splits the object of a batch into one for each member, so that each is cached on its own. What a
 * member gets does not depend on the others, or on its place among them. */
#ifndef LTO_OBJECT_SPLIT_H
#define LTO_OBJECT_SPLIT_H

#include "lto/object/draft.h"

/* Each function and variable of `batch` has a section of its own, and a member's placeholder in its
 * name. Returns `count` drafts, or NULL if the object holds something that no member can be given.
 *
 * With `has_appendices`, the last `count` sections are one for each member, whose last it becomes.
 */
struct draft *split_batch(struct job *job, const struct draft *batch, uint32_t count,
                          bool has_appendices);

#endif
