#include "lto/run/workers.h"

#include "lto/protocol/stream.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL = 200 }; /* in milliseconds */

struct worker_slot {
    struct process process;
    int socket; /* or 0 */
    struct arena *arena;
    bool busy;
    size_t task;
};

struct workers {
    struct job *job;
    int program;
    struct worker_slot *slots;
    struct pollfd *waits;
    size_t count;
};

bool reply_read(struct bytes message, struct reply *reply) {
    struct message_reader reader = {.rest = message};
    *reply = (struct reply){.succeeded = take_number(&reader), .whole = message};
    reply->log = take_string(&reader);
    reply->output = take_bytes(&reader);
    return !reader.damaged;
}

static void stop_worker(struct worker_slot *slot) {
    process_stop(&slot->process, SIGKILL);
    if (slot->socket > 0)
        close(slot->socket);
    slot->socket = 0;
}

void workers_stop(struct workers *workers) {
    for (size_t i = 0; i < workers->count; i++)
        stop_worker(&workers->slots[i]);
    if (workers->program > 0)
        close(workers->program);
    workers->program = 0;
}

static void release_workers(void *workers) {
    workers_stop(workers);
}

struct workers *workers_create(struct job *job) {
    size_t count = job_thread_count(job);
    struct workers *workers = ARENA_NEW(job->arena, struct workers);
    *workers =
        (struct workers){job, .slots = ARENA_ARRAY(job->arena, struct worker_slot, count),
                         .waits = ARENA_ARRAY(job->arena, struct pollfd, count), .count = count};
    for (size_t i = 0; i < count; i++)
        workers->slots[i].arena = arena_child(job->arena);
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

/* If the worker has died, the wait for its reply tells. */
static void send_request(struct worker_slot *slot, const struct tasks *tasks) {
    static const uint64_t PADDING;
    struct request request = {.head.arena = slot->arena};
    tasks->ask(tasks->shared, slot->task, &request);
    size_t count = 1 + 3 * request.attachments.count;
    struct bytes *parts = ARENA_ARRAY(slot->arena, struct bytes, count);
    parts[0] = buffer_bytes(&request.head);
    for (size_t i = 0; i < request.attachments.count; i++) {
        const struct bytes *attachment = &request.attachments.items[i];
        parts[3 * i + 1] = bytes_of(&attachment->size, sizeof attachment->size);
        parts[3 * i + 2] = *attachment;
        parts[3 * i + 3] = bytes_of(&PADDING, -attachment->size % sizeof PADDING);
    }
    stream_send(slot->socket, parts, count);
}

/* After a failure LLVM's state is unknown, so the worker is not used again. */
static struct reply receive_reply(struct worker_slot *slot) {
    struct bytes message;
    struct reply reply;
    if (!stream_receive(slot->arena, slot->socket, &message) || !reply_read(message, &reply)) {
        struct process_end end = {.log = ""};
        shutdown(slot->socket, SHUT_RDWR);
        process_collect(slot->arena, &slot->process, true, &end);
        reply = (struct reply){.signal = end.signal, .log = end.log};
    }
    if (!reply.succeeded)
        stop_worker(slot);
    return reply;
}

struct dispatch {
    struct workers *workers;
    const struct tasks *tasks;
    size_t next;
    size_t busy;
    bool stops;
};

/* Where the system grants fewer processes, those that have started do all the work. */
static bool hand_out_tasks(struct dispatch *dispatch) {
    struct workers *workers = dispatch->workers;
    for (size_t i = 0;
         i < workers->count && dispatch->next < dispatch->tasks->count && !dispatch->stops; i++) {
        struct worker_slot *slot = &workers->slots[i];
        struct job quiet = {.arena = slot->arena};
        if (slot->busy)
            continue;
        if (!slot->socket && !start_worker(dispatch->busy ? &quiet : workers->job, workers, slot))
            return dispatch->busy > 0;
        slot->busy = true;
        slot->task = dispatch->next++;
        dispatch->busy++;
        send_request(slot, dispatch->tasks);
    }
    return true;
}

static void hear_worker(struct dispatch *dispatch, size_t index) {
    struct worker_slot *slot = &dispatch->workers->slots[index];
    struct reply reply = receive_reply(slot);
    enum next_step step = dispatch->tasks->hear(dispatch->tasks->shared, slot->task, index, &reply);
    if (step == TASK_GOES_ON) {
        send_request(slot, dispatch->tasks);
        return;
    }
    dispatch->stops |= step == STOP_ALL_TASKS;
    dispatch->busy--;
    slot->busy = false;
    arena_release(slot->arena);
}

/* After a stop, the tasks that have begun still finish, so that their results are kept. */
bool workers_run(struct workers *workers, const struct tasks *tasks) {
    struct dispatch dispatch = {workers, .tasks = tasks};
    while (hand_out_tasks(&dispatch)) {
        if (dispatch.busy == 0)
            return true;
        for (size_t i = 0; i < workers->count; i++)
            workers->waits[i] =
                (struct pollfd){workers->slots[i].busy ? workers->slots[i].socket : -1, POLLIN, 0};
        poll(workers->waits, workers->count, PROGRESS_INTERVAL);
        for (size_t i = 0; i < workers->count; i++)
            if (workers->waits[i].revents)
                hear_worker(&dispatch, i);
        if (tasks->progress)
            progress_advance(tasks->progress, 0);
    }
    return false;
}
