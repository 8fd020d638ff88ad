#include "lto/run/workers.h"

#include "lto/protocol/protocol.h"
#include "lto/protocol/stream.h"
#include "lto/run/slots.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* In milliseconds. Nothing tells when another thread gives back the slot of the process. */
enum { PROGRESS_INTERVAL = 200, SLOT_INTERVAL = 10 };

struct worker_process {
    struct process process;
    int socket;             /* or 0 */
    struct open_task *task; /* NULL while it is idle */
};

struct workers {
    struct job *job;
    bool is_verbose;
    int program;
    struct worker_process *items;
    struct pollfd *waits;
    size_t count;
    struct slots slots;
};

static void stop_worker(struct worker_process *worker) {
    process_stop(&worker->process, SIGKILL);
    if (worker->socket > 0)
        close(worker->socket);
    worker->socket = 0;
}

void workers_stop(struct workers *workers) {
    for (size_t i = 0; i < workers->count; i++) {
        stop_worker(&workers->items[i]);
        workers->items[i].task = NULL;
    }
    slots_release(&workers->slots);
    if (workers->program > 0)
        close(workers->program);
    workers->program = 0;
}

void workers_adopt(struct workers *workers, struct workers *donor) {
    stop_worker(&workers->items[0]);
    workers->items[0] = donor->items[0];
    donor->items[0] = (struct worker_process){0};
}

static void release_workers(void *workers) {
    workers_stop(workers);
}

struct workers *workers_create(struct job *job, bool is_verbose) {
    size_t count = job_thread_count(job);
    struct workers *workers = ARENA_NEW(job->arena, struct workers);
    *workers = (struct workers){
        job, is_verbose, .items = ARENA_ARRAY(job->arena, struct worker_process, count),
        .waits = ARENA_ARRAY(job->arena, struct pollfd, count + 1), .count = count};
    workers->slots = (struct slots){job, .program = &workers->program};
    arena_defer(job->arena, release_workers, workers);
    return workers;
}

static bool start_worker(struct job *job, struct workers *workers, struct worker_process *worker) {
    static const char *const WORDS[] = {WORKER_NAME, NULL};
    worker->socket = process_connect(job, &workers->program, WORDS, &worker->process);
    return worker->socket > 0;
}

static bool send_request(const struct worker_process *worker) {
    static const uint64_t PADDING;
    const struct request *request = &worker->task->request;
    size_t count = 1 + 3 * request->attachments.count;
    struct bytes *parts = ARENA_ARRAY(worker->task->arena, struct bytes, count);
    parts[0] = buffer_bytes(&request->head);
    for (size_t i = 0; i < request->attachments.count; i++) {
        const struct bytes *attachment = &request->attachments.items[i];
        parts[3 * i + 1] = bytes_of(&attachment->size, sizeof attachment->size);
        parts[3 * i + 2] = *attachment;
        parts[3 * i + 3] = bytes_of(&PADDING, -attachment->size % sizeof PADDING);
    }
    return stream_send(worker->socket, parts, count);
}

/* After a failure LLVM's state is unknown, so the worker is not used again. */
static struct reply receive_reply(struct worker_process *worker, struct arena *arena) {
    struct message_reader message = {0};
    struct reply reply;
    bool has_message = stream_receive(arena, worker->socket, &message.rest);
    uint64_t microseconds = has_message ? take_number(&message) : 0;
    if (!has_message || !reply_read(message.rest, &reply)) {
        struct process_end end = {.log = ""};
        shutdown(worker->socket, SHUT_RDWR);
        process_collect(arena, &worker->process, true, &end);
        reply = (struct reply){.signal = end.signal, .log = end.log};
    }
    reply.microseconds = microseconds;
    if (!reply.succeeded)
        stop_worker(worker);
    return reply;
}

struct dispatch {
    struct workers *workers;
    const struct tasks *tasks;
    struct arena *arena;
    size_t next;
    VECTOR(struct open_task *) waiting; /* for a worker */
    size_t busy;
    size_t most_busy;
    bool lacks_slot;
    bool stops;
    bool failed;
};

static bool has_waiting_task(struct dispatch *dispatch) {
    while (!dispatch->waiting.count && dispatch->next < dispatch->tasks->count) {
        struct open_task *task = task_open(dispatch->arena, dispatch->tasks, dispatch->next++);
        if (task)
            VECTOR_PUSH(dispatch->arena, &dispatch->waiting, task);
    }
    return dispatch->waiting.count > 0;
}

static void fail(struct dispatch *dispatch) {
    dispatch->stops = dispatch->failed = true;
}

/* Where the system grants fewer processes or descriptors, those that have started do the work. */
static bool has_worker(struct dispatch *dispatch, struct worker_process *worker) {
    struct workers *workers = dispatch->workers;
    struct job quiet = {.arena = dispatch->arena};
    if (worker->socket || start_worker(dispatch->busy ? &quiet : workers->job, workers, worker))
        return true;
    if (!dispatch->busy)
        fail(dispatch);
    dispatch->most_busy = dispatch->busy;
    return false;
}

/* If the worker has died, the wait for its reply tells. Otherwise it would wait for ever for the
 * rest of a request that cannot be sent. */
static void start_task(struct dispatch *dispatch, struct worker_process *worker) {
    worker->task = dispatch->waiting.items[--dispatch->waiting.count];
    if (send_request(worker) || errno == EPIPE || errno == ECONNRESET) {
        dispatch->busy++;
        return;
    }
    const char *reason = errno == EFAULT ? "an input changed during the link" : strerror(errno);
    job_error(dispatch->workers->job, "%s: cannot pass the bitcode to LLVM: %s",
              task_label(dispatch->tasks, worker->task->index), reason);
    worker->task = NULL;
    stop_worker(worker);
    fail(dispatch);
}

static bool wants_worker(const struct dispatch *dispatch) {
    return !dispatch->stops && dispatch->busy < dispatch->most_busy &&
           (dispatch->waiting.count || dispatch->next < dispatch->tasks->count);
}

static bool has_slot(struct dispatch *dispatch) {
    struct slots *slots = &dispatch->workers->slots;
    dispatch->lacks_slot = slots->count == dispatch->busy && !slots_take(slots);
    return !dispatch->lacks_slot;
}

static void hand_out_tasks(struct dispatch *dispatch) {
    struct worker_process *worker = dispatch->workers->items;
    dispatch->lacks_slot = false;
    while (wants_worker(dispatch) && has_slot(dispatch) && has_waiting_task(dispatch)) {
        while (worker->task)
            worker++;
        if (has_worker(dispatch, worker))
            start_task(dispatch, worker);
    }
    slots_keep(&dispatch->workers->slots, dispatch->busy);
}

/* A fault of LLVM's own, or a limit of the process's own, would only come again. */
static bool may_succeed_later(const struct reply *reply) {
    if (reply->whole.size)
        return false;
    if (reply->signal == SIGABRT)
        return strstr(reply->log, "out of memory") || strstr(reply->log, "bad_alloc");
    return reply->signal ? reply->signal == SIGKILL || reply->signal == SIGTERM : !*reply->log;
}

/* The machine may lack memory, so fewer workers go on, and the idle ones give theirs back. The last
 * attempt is made alone. */
static void try_again(struct dispatch *dispatch, struct open_task *task, int signal) {
    struct workers *workers = dispatch->workers;
    size_t half = divide_up(dispatch->busy + 1, 2);
    dispatch->most_busy = task_goes_alone(task) ? 1 : MIN(dispatch->most_busy, half);
    VECTOR_PUSH(dispatch->arena, &dispatch->waiting, task);
    if (workers->is_verbose)
        job_print(workers->job, "%s: tried again with at most %zu at once, since LLVM stopped (%s)",
                  task_label(dispatch->tasks, task->index), dispatch->most_busy,
                  signal ? strsignal(signal) : "for no known reason");
}

static void stop_spare_workers(const struct dispatch *dispatch) {
    for (size_t i = dispatch->most_busy; i < dispatch->workers->count; i++)
        if (!dispatch->workers->items[i].task)
            stop_worker(&dispatch->workers->items[i]);
}

static void hear_worker(struct dispatch *dispatch, size_t lane) {
    struct worker_process *worker = &dispatch->workers->items[lane];
    struct open_task *task = worker->task;
    struct reply reply = receive_reply(worker, task->arena);
    worker->task = NULL;
    dispatch->busy--;
    if (may_succeed_later(&reply) && ++task->failures < MOST_ATTEMPTS)
        try_again(dispatch, task, reply.signal);
    else
        dispatch->stops |= !task_close(dispatch->tasks, task, lane, &reply);
    stop_spare_workers(dispatch);
}

/* poll refuses more entries than a process may have descriptors, even unused ones. */
static void await_replies(struct dispatch *dispatch) {
    struct workers *workers = dispatch->workers;
    size_t count = 0;
    for (size_t i = 0; count < dispatch->busy; i++)
        if (workers->items[i].task)
            workers->waits[count++] = (struct pollfd){workers->items[i].socket, POLLIN, 0};
    workers->waits[count] = (struct pollfd){slots_descriptor(&workers->slots), POLLIN, 0};
    int ready = dispatch->lacks_slot ? poll(workers->waits, count + 1, SLOT_INTERVAL)
                                     : poll(workers->waits, count, PROGRESS_INTERVAL);
    if (ready < 0 && errno != EINTR) {
        job_error(workers->job, "cannot wait for LLVM: %s", strerror(errno));
        workers_stop(workers);
        dispatch->busy = 0;
        fail(dispatch);
        return;
    }
    for (size_t i = 0, seen = 0; seen < count; i++)
        if (workers->items[i].task && workers->waits[seen++].revents)
            hear_worker(dispatch, i);
}

/* After a stop, the tasks that have begun still finish, so that their results are kept. */
bool workers_run(struct workers *workers, const struct tasks *tasks) {
    struct dispatch dispatch = {workers, tasks, arena_child(workers->job->arena),
                                .most_busy = workers->count};
    for (hand_out_tasks(&dispatch); dispatch.busy || dispatch.lacks_slot;
         hand_out_tasks(&dispatch)) {
        await_replies(&dispatch);
        if (tasks->progress)
            progress_advance(tasks->progress, 0);
    }
    arena_release(dispatch.arena);
    return !dispatch.failed;
}
