/* The worker as a plain command on files, for a launcher. lto/protocol/protocol.h has their layout.
 */
#ifndef LTO_WORKER_FILE_JOBS_H
#define LTO_WORKER_FILE_JOBS_H

#include "support/job.h"

/* Gives the reply to a request. Standard error must be a file, which it empties. */
typedef struct bytes answer_function(struct job *job, struct bytes request);

/* `paths` are pairs of a job and its result. Each job runs in a copy of `fresh`. Returns the exit
 * status, which is 0 if each result was written, whatever it says. */
int run_file_jobs(const struct job *fresh, answer_function *answer, char **paths, size_t count);

#endif
