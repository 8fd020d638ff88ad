/* job_for_each: the threads of a crew take indices from a shared counter. */
#include "support/crew.h"
#include "support/job.h"
#include "support/time_trace.h"
#include "support/unmapping.h"
#include "support/vector.h"
#include "system/processors.h"

#include <stdatomic.h>

/* Tasks side by side write results side by side, so a thread takes several at a time where there
 * are many. */
enum { BATCHES_PER_THREAD = 64 };

struct message {
    size_t task;
    size_t sequence;
    enum objlink_message_kind kind;
    const char *text;
};

typedef VECTOR(struct message) message_vector;

struct loop {
    job_task *task;
    void *shared;
    size_t count;
    size_t batch_size;
    atomic_size_t next;
    atomic_bool exhausted;
};

struct worker {
    struct job job;
    struct loop *loop;
    size_t task;
    message_vector messages;
};

unsigned job_thread_count(const struct job *job) {
    return job->threads ? job->threads : processor_count();
}

void job_expect_work(struct job *job, uint64_t bytes) {
    /* A thread costs more than it gains until it has this much to do. */
    enum { BYTES_PER_THREAD = 1536 << 10, LARGE_WORK = 16 << 20 };
    job->is_large |= bytes >= LARGE_WORK;
    if (job->threads_are_fixed)
        return;
    uint64_t useful = 1 + bytes / BYTES_PER_THREAD;
    if (!job->processors && useful > 1)
        job->processors = processor_count();
    job->threads = useful == 1 ? 1 : (unsigned)MIN(useful, job->processors);
}

static void hold_message(void *user, enum objlink_message_kind kind, const char *text) {
    struct worker *worker = user;
    struct arena *arena = worker->job.arena;
    struct message message = {worker->task, worker->messages.count, kind,
                              arena_copy(arena, text, strlen(text))};
    VECTOR_PUSH(arena, &worker->messages, message);
}

/* False once no task is left. */
static bool run_next_batch(struct worker *worker) {
    struct loop *loop = worker->loop;
    worker->task = atomic_fetch_add(&loop->next, loop->batch_size);
    size_t end = MIN(worker->task + loop->batch_size, loop->count);
    for (; worker->task < end && !loop->exhausted; worker->task++) {
        worker->job.errors = 0; /* so that job_ok speaks of this task alone */
        loop->task(&worker->job, loop->shared, worker->task);
    }
    return end < loop->count && !loop->exhausted;
}

static void take_tasks(void *argument) {
    struct worker *worker = argument;
    struct unmap_queue unmapped;
    unmapped.count = 0;
    worker->job.unmapped = &unmapped;
    while (run_next_batch(worker))
        continue;
    unmap_queue_flush(&unmapped);
    worker->job.unmapped = NULL;
}

static void run_worker(void *workers, size_t seat) {
    struct worker *worker = (struct worker *)workers + seat;
    if (!arena_guard(worker->job.arena, take_tasks, worker))
        worker->loop->exhausted = true;
}

/* A job that job_run has not started, such as a task of another loop, has no crew of its own. */
static void run_workers(struct job *job, struct worker *workers, size_t count) {
    if (count == 1) {
        run_worker(workers, 0);
        return;
    }
    struct crew for_this_loop = EMPTY_CREW;
    struct crew *crew = job->crew ? job->crew : &for_this_loop;
    crew_hire(job->arena, crew, count);
    crew_share(crew, count, run_worker, workers);
    crew_dismiss(&for_this_loop);
}

static int by_task(const void *left, const void *right) {
    const struct message *a = left;
    const struct message *b = right;
    return a->task != b->task ? compare_numbers(a->task, b->task)
                              : compare_numbers(a->sequence, b->sequence);
}

static void pass_messages_on(struct job *job, const struct worker *workers, size_t count) {
    message_vector all = {0};
    for (size_t w = 0; w < count; w++)
        for (size_t i = 0; i < workers[w].messages.count; i++)
            VECTOR_PUSH(job->arena, &all, workers[w].messages.items[i]);
    VECTOR_SORT(&all, by_task);
    for (size_t i = 0; i < all.count; i++)
        job_message(job, all.items[i].kind, all.items[i].text);
}

bool job_for_each(struct job *job, size_t count, job_task *task, void *shared) {
    size_t threads = count > 1 ? job_thread_count(job) : 1;
    threads = MAX(MIN(threads, count), 1);
    struct loop loop = {task, shared, count,
                        .batch_size = 1 + count / (threads * BATCHES_PER_THREAD)};
    struct worker alone = {0};
    struct worker *workers = threads > 1 ? ARENA_ARRAY(job->arena, struct worker, threads) : &alone;
    for (size_t w = 0; w < threads; w++) {
        workers[w].job =
            (struct job){.arena = w ? arena_companion(workers[w - 1].job.arena) : job->arena,
                         .handler = hold_message,
                         .user = &workers[w],
                         .threads = job->threads,
                         .jobserver = job->jobserver,
                         .is_large = job->is_large,
                         .no_demangle = job->no_demangle};
        workers[w].job.scratch.arena = workers[w].job.arena;
        workers[w].loop = &loop;
    }
    uint64_t start = count > 1 ? time_now() : 0;
    run_workers(job, workers, threads);
    job->parallel_time += count > 1 ? time_now() - start : 0;
    if (loop.exhausted)
        arena_exhausted(job->arena);
    pass_messages_on(job, workers, threads);
    return job_ok(job);
}
