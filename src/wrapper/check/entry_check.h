/* Checks that each kernel and variable which the host registers is in every image of its language.
 * The runtime finds out only when the program uses one, and on a GPU that gets that image. */
#ifndef WRAPPER_CHECK_ENTRY_CHECK_H
#define WRAPPER_CHECK_ENTRY_CHECK_H

#include "wrapper/check/program.h"

/* older_objects.c: before the host link, for the objects of the older HIP driver, which have no
 * entries. */
bool check_older_objects(struct job *job, const struct program *program);

/* entry_check.c: after the host link, for the entries in its output. */
bool check_linked_entries(struct job *job, const struct program *program);

#endif
