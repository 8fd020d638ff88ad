/* A slip on the command line must not cost a file. */
#ifndef DRIVER_DESTINATIONS_H
#define DRIVER_DESTINATIONS_H

#include "driver/options.h"

/* Refuses a link that would write over one of `inputs` or a file that an option names, write one
 * file twice, or put a report in the place of an object. With `to_memory`, the output is not a
 * file. */
bool check_destinations(struct job *job, const struct link_options *options, bool to_memory,
                        const input_file_vector *inputs);

#endif
