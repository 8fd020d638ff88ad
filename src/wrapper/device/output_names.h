/* No file that the wrapper or one of its links writes may replace an input, or another output. The
 * linker cannot see to that alone: it gets its units in memory, and knows nothing of other links.
 */
#ifndef WRAPPER_DEVICE_OUTPUT_NAMES_H
#define WRAPPER_DEVICE_OUTPUT_NAMES_H

#include "driver/options.h"
#include "wrapper/device/device_link.h"

struct report_plan {
    const string_vector *taken; /* for each link: its reports whose files an earlier link writes */
};

/* Both `files` and `links` may be empty. */
const struct report_plan *check_output_names(struct job *job, const struct wrapper *wrapper,
                                             const struct host_files *files,
                                             const device_link_vector *links);

/* Gives each of the task's taken reports a file of its own, FILE.TARGET. */
void rename_taken_reports(struct job *job, const struct link_task *task,
                          struct link_options *options);

#endif
