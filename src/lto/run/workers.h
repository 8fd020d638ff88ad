/* A pool of worker processes on this machine. One thread keeps them all busy, so a caller hears of
 * each result as it comes. */
#ifndef LTO_RUN_WORKERS_H
#define LTO_RUN_WORKERS_H

#include "lto/run/tasks.h"

/* With `is_verbose`, it says when a task is tried again. */
struct workers *workers_create(struct job *job, bool is_verbose);

/* False after an error, as when no worker can be started. */
bool workers_run(struct workers *workers, const struct tasks *tasks);

/* Moves the first process of `donor` to a pool that is between runs. */
void workers_adopt(struct workers *workers, struct workers *donor);

/* Ends the processes. A later run starts new ones. */
void workers_stop(struct workers *workers);

#endif
