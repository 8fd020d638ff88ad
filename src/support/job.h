/* What every part of one link or one verification needs: memory, and somewhere to report. */
#ifndef SUPPORT_JOB_H
#define SUPPORT_JOB_H

#include "support/buffer.h"

#include <amdgpu-objlink.h>

struct crew;
struct jobserver;
struct probed_library;
struct unmap_queue;

struct job {
    struct arena *arena;
    objlink_handler *handler;           /* may be NULL */
    objlink_progress_handler *progress; /* likewise */
    objlink_commit_handler *may_commit; /* likewise */
    void *user;
    struct crew *crew;      /* during job_run */
    unsigned threads;       /* for job_for_each; 0 is one for each processor */
    unsigned processors;    /* 0 until job_expect_work has asked the system */
    bool threads_are_fixed; /* by the user, so that job_expect_work leaves them */
    bool is_large;          /* by job_expect_work: enough that memory is worth some time */
    size_t error_limit;     /* later errors are counted but not passed on; 0 is no limit */
    bool fatal_warnings;
    bool no_warnings;
    bool no_demangle;
    struct jobserver *jobserver;   /* the process's, if it runs several links; NULL opens one */
    struct probed_library *probed; /* a worker that has just loaded libLLVM, for the compiler */
    size_t errors;
    uint64_t parallel_time; /* microseconds in loops of job_for_each that have several tasks */
    struct buffer scratch; /* in a worker of job_for_each: for a task to reuse after the last one */
    struct unmap_queue *unmapped; /* only in such a worker, which flushes it after its last task */
};

/* Runs `body`, and turns running out of memory into an error. Every entry point goes through it,
 * and leaves no thread behind. */
bool job_run(struct job *job, bool (*body)(void *), void *argument);

void job_message(struct job *job, enum objlink_message_kind kind, const char *text);
void job_report(struct job *job, enum objlink_message_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* job_error is false, so that a caller can `return job_error(...)`. */
#define job_error(job, ...) (job_report(job, OBJLINK_ERROR, __VA_ARGS__), job_failure())
#define job_warning(job, ...) job_report(job, OBJLINK_WARNING, __VA_ARGS__)
#define job_print(job, ...) job_report(job, OBJLINK_OUTPUT, __VA_ARGS__)

/* A path as a message quotes it. A line break in it would look like the start of another message.
 */
const char *job_path(const struct job *job, const char *path);

/* Reports "cannot ACTION PATH: ...", for the errno `fault`, and is false. */
#define job_cannot(job, action, path, fault)                                                       \
    (job_report_fault(job, action, path, fault), job_failure())
void job_report_fault(struct job *job, const char *action, const char *path, int fault);

/* What the errno means, and the limits of ulimit that can cause it. */
const char *describe_fault(struct arena *arena, int fault);

/* A warning that --fatal-warnings leaves alone, since the toolchain's own link would not give it.
 */
static inline void job_notice(struct job *job, const char *text) {
    if (job->handler && !job->no_warnings)
        job->handler(job->user, OBJLINK_WARNING, text);
}

static inline bool job_failure(void) {
    return false;
}

static inline bool job_ok(const struct job *job) {
    return job->errors == 0;
}

/* The last check before an output replaces an earlier file. Nothing that can fail may follow that.
 */
static inline bool job_may_commit(struct job *job) {
    job->errors += job_ok(job) && job->may_commit && !job->may_commit(job->user);
    return job_ok(job);
}

/* A job that reports nothing, for work whose memory is released early through its arena. */
static inline struct job job_scratch(const struct job *job) {
    return (struct job){.arena = arena_child(job->arena), .no_demangle = job->no_demangle};
}

/* Calls `task` for each index below `count`, on up to `job->threads` threads. A task allocates
 * from and reports to `worker`. Its memory lasts as long as the job's; its messages reach the
 * handler afterwards, in the order of the indices. Returns job_ok(job). */
typedef void job_task(struct job *worker, void *shared, size_t index);
bool job_for_each(struct job *job, size_t count, job_task *task, void *shared);

/* How many threads job_for_each uses at most. */
unsigned job_thread_count(const struct job *job);

/* Chooses a number of threads that suits work on about `bytes` of input. */
void job_expect_work(struct job *job, uint64_t bytes);

#endif
