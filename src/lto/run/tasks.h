/* Work for LLVM, as both the local workers and a launcher take it. */
#ifndef LTO_RUN_TASKS_H
#define LTO_RUN_TASKS_H

#include "lto/protocol/message.h"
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
    struct bytes whole;    /* the message, if there was one; it is what reply_read takes */
    uint64_t microseconds; /* that the worker took; no part of the message */
};

/* False if `message` is damaged. */
bool reply_read(struct bytes message, struct reply *reply);

/* Each task is one request. The tasks start in their order, and all three functions run on the
 * calling thread. */
struct tasks {
    size_t count;
    void *shared;

    /* Called once, just before the task is first sent. False if it needs doing no longer. The
     * request's arena lasts, and its attachments must last, until `hear` has returned. */
    bool (*ask)(void *shared, size_t index, struct request *request);

    /* Gets the last reply, after any further attempts; it lasts for this call. False starts no more
     * tasks. After that, or after an error, a task that was asked may never be heard of. */
    bool (*hear)(void *shared, size_t index, size_t lane, const struct reply *reply);

    /* The rest is optional. */
    struct progress *progress; /* kept up to date during waits; `hear` counts the tasks */
    const uint64_t *weights;   /* about the instructions of each task, heaviest first */
    const char *(*label)(void *shared, size_t index);
    bool may_launch; /* under the user's --launcher */
};

enum { MOST_ATTEMPTS = 3 };

/* A task from its `ask` to its `hear`. */
struct open_task {
    size_t index;
    struct arena *arena;
    struct request request;
    unsigned failures;
};

/* NULL if the task needs doing no longer. */
struct open_task *task_open(struct arena *arena, const struct tasks *tasks, size_t index);

/* Has the reply heard, and releases the task's arena. False if no more tasks are to start. */
bool task_close(const struct tasks *tasks, struct open_task *task, size_t lane,
                const struct reply *reply);

/* So that no other task can be the cause of its error. */
static inline bool task_goes_alone(const struct open_task *task) {
    return task->failures == MOST_ATTEMPTS - 1;
}

const char *task_label(const struct tasks *tasks, size_t index);

#endif
