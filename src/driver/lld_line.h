/* The command line for ld.lld, when it does a link that this linker has declined. */
#ifndef DRIVER_LLD_LINE_H
#define DRIVER_LLD_LINE_H

#include "support/job.h"
#include "support/vector.h"

/* Appends `arguments` to `line`, without the options that only tune this linker's work, and without
 * the one that would have ld.lld write records and then ignore them. */
bool append_lld_arguments(struct job *job, size_t count, const char *const *arguments,
                          string_vector *line);

#endif
