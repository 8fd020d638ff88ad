#include "lto/run/workers.h"

#include "lto/protocol/stream.h"
#include "lto/run/processes.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL = 200 }; /* in milliseconds */

struct worker_slot {
    struct process process;
    int socket;             /* or 0 */
    struct open_task *task; /* NULL while it is idle */
};

struct workers {
    struct job *job;
    bool is_verbose;
    int program;
    struct worker_slot *slots;
    struct pollfd *waits;
    size_t count;
};

static void stop_worker(struct worker_slot *slot) {
    process_stop(&slot->process, SIGKILL);
    if (slot->socket > 0)
        close(slot->socket);
    slot->socket = 0;
}

void workers_stop(struct workers *workers) {
    for (size_t i = 0; i < workers->count; i++) {
        stop_worker(&workers->slots[i]);
        workers->slots[i].task = NULL;
    }
    if (workers->program > 0)
        close(workers->program);
    workers->program = 0;
}

static void release_workers(void *workers) {
    workers_stop(workers);
}

struct workers *workers_create(struct job *job, bool is_verbose) {
    size_t count = job_thread_count(job);
    struct workers *workers = ARENA_NEW(job->arena, struct workers);
    *workers = (struct workers){
        job, is_verbose, .slots = ARENA_ARRAY(job->arena, struct worker_slot, count),
        .waits = ARENA_ARRAY(job->arena, struct pollfd, count), .count = count};
    arena_defer(job->arena, release_workers, workers);
    return workers;
}

static bool start_worker(struct job *job, struct workers *workers, struct worker_slot *slot) {
    static const char *const WORDS[] = {"amdgpu-objlink-worker", NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return job_error(job, "cannot start a process for LLVM: %s", strerror(errno));
    slot->socket = descriptor_out_of_the_way(ends[0]);
    int theirs = descriptor_out_of_the_way(ends[1]);
    bool started = process_start(job, &workers->program, WORDS, theirs, &slot->process);
    if (theirs >= 0)
        close(theirs);
    if (!started)
        stop_worker(slot);
    return started;
}

static bool send_request(const struct worker_slot *slot) {
    static const uint64_t PADDING;
    const struct request *request = &slot->task->request;
    size_t count = 1 + 3 * request->attachments.count;
    struct bytes *parts = ARENA_ARRAY(slot->task->arena, struct bytes, count);
    parts[0] = buffer_bytes(&request->head);
    for (size_t i = 0; i < request->attachments.count; i++) {
        const struct bytes *attachment = &request->attachments.items[i];
        parts[3 * i + 1] = bytes_of(&attachment->size, sizeof attachment->size);
        parts[3 * i + 2] = *attachment;
        parts[3 * i + 3] = bytes_of(&PADDING, -attachment->size % sizeof PADDING);
    }
    return stream_send(slot->socket, parts, count);
}

/* After a failure LLVM's state is unknown, so the worker is not used again. */
static struct reply receive_reply(struct worker_slot *slot, struct arena *arena) {
    struct message_reader message = {0};
    struct reply reply;
    bool has_message = stream_receive(arena, slot->socket, &message.rest);
    uint64_t microseconds = has_message ? take_number(&message) : 0;
    if (!has_message || !reply_read(message.rest, &reply)) {
        struct process_end end = {.log = ""};
        shutdown(slot->socket, SHUT_RDWR);
        process_collect(arena, &slot->process, true, &end);
        reply = (struct reply){.signal = end.signal, .log = end.log};
    }
    reply.microseconds = microseconds;
    if (!reply.succeeded)
        stop_worker(slot);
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
static bool has_worker(struct dispatch *dispatch, struct worker_slot *slot) {
    struct workers *workers = dispatch->workers;
    struct job quiet = {.arena = dispatch->arena};
    if (slot->socket || start_worker(dispatch->busy ? &quiet : workers->job, workers, slot))
        return true;
    if (!dispatch->busy)
        fail(dispatch);
    dispatch->most_busy = dispatch->busy;
    return false;
}

/* If the worker has died, the wait for its reply tells. Otherwise it would wait for ever for the
 * rest of a request that cannot be sent. */
static void start_task(struct dispatch *dispatch, struct worker_slot *slot) {
    slot->task = dispatch->waiting.items[--dispatch->waiting.count];
    if (send_request(slot) || errno == EPIPE || errno == ECONNRESET) {
        dispatch->busy++;
        return;
    }
    const char *reason = errno == EFAULT ? "an input changed during the link" : strerror(errno);
    job_error(dispatch->workers->job, "%s: cannot pass the bitcode to LLVM: %s",
              task_label(dispatch->tasks, slot->task->index), reason);
    slot->task = NULL;
    stop_worker(slot);
    fail(dispatch);
}

static void hand_out_tasks(struct dispatch *dispatch) {
    for (size_t i = 0; i < dispatch->most_busy && dispatch->busy < dispatch->most_busy; i++) {
        struct worker_slot *slot = &dispatch->workers->slots[i];
        if (slot->task)
            continue;
        if (dispatch->stops || !has_waiting_task(dispatch) || !has_worker(dispatch, slot))
            return;
        start_task(dispatch, slot);
    }
}

static void hear_worker(struct dispatch *dispatch, size_t lane) {
    struct worker_slot *slot = &dispatch->workers->slots[lane];
    struct open_task *task = slot->task;
    struct reply reply = receive_reply(slot, task->arena);
    slot->task = NULL;
    dispatch->busy--;
    dispatch->stops |= !task_close(dispatch->tasks, task, lane, &reply);
}

/* poll refuses more entries than a process may have descriptors, even unused ones. */
static void await_replies(struct dispatch *dispatch) {
    struct workers *workers = dispatch->workers;
    size_t count = 0;
    for (size_t i = 0; count < dispatch->busy; i++)
        if (workers->slots[i].task)
            workers->waits[count++] = (struct pollfd){workers->slots[i].socket, POLLIN, 0};
    if (poll(workers->waits, count, PROGRESS_INTERVAL) < 0 && errno != EINTR) {
        job_error(workers->job, "cannot wait for LLVM: %s", strerror(errno));
        workers_stop(workers);
        dispatch->busy = 0;
        fail(dispatch);
        return;
    }
    for (size_t i = 0, seen = 0; seen < count; i++)
        if (workers->slots[i].task && workers->waits[seen++].revents)
            hear_worker(dispatch, i);
}

/* After a stop, the tasks that have begun still finish, so that their results are kept. */
bool workers_run(struct workers *workers, const struct tasks *tasks) {
    struct dispatch dispatch = {workers, tasks, arena_child(workers->job->arena),
                                .most_busy = workers->count};
    for (hand_out_tasks(&dispatch); dispatch.busy; hand_out_tasks(&dispatch)) {
        await_replies(&dispatch);
        if (tasks->progress)
            progress_advance(tasks->progress, 0);
    }
    arena_release(dispatch.arena);
    return !dispatch.failed;
}
