/* A pool of worker processes on this machine. One thread keeps them all busy, so a caller hears of
 * each result as it comes. */
#ifndef LTO_RUN_WORKERS_H
#define LTO_RUN_WORKERS_H

#include "lto/protocol/message.h"
#include "lto/run/processes.h"
#include "support/progress.h"

/* A message in parts, so that modules need not be copied into it. */
struct request {
    struct buffer head;
    VECTOR(struct bytes) attachments; /* each follows as put_bytes would write it */
};

struct reply {
    bool succeeded;
    int signal;      /* that ended the worker; or 0 */
    const char *log; /* all that LLVM printed */
    struct bytes output;
    struct bytes whole; /* the message, if there was one */
};

/* False if `message` is damaged. */
bool reply_read(struct bytes message, struct reply *reply);

enum next_step { TASK_IS_DONE, TASK_GOES_ON, STOP_ALL_TASKS };

/* A task is one request or several, which one worker answers in turn. What `ask` and `hear` get
 * lasts until the task is done. */
struct tasks {
    size_t count;
    void *shared;
    void (*ask)(void *shared, size_t index, struct request *request);
    enum next_step (*hear)(void *shared, size_t index, size_t worker, const struct reply *reply);
    struct progress *progress; /* kept up to date during waits; may be NULL */
};

struct workers *workers_create(struct job *job);

/* Starts the tasks in their order. False if no worker can be started. */
bool workers_run(struct workers *workers, const struct tasks *tasks);

/* Ends the processes. A later run starts new ones. */
void workers_stop(struct workers *workers);

#endif
