#include "lto/run/slots.h"

#include "lto/protocol/protocol.h"
#include "system/jobserver.h"

#include <signal.h>
#include <stdlib.h>

struct own_jobserver {
    struct jobserver jobserver;
    struct slots *slots;
};

static void close_jobserver(void *resource) {
    struct own_jobserver *own = resource;
    slots_release(own->slots);
    jobserver_close(&own->jobserver);
}

/* A user who names a number of threads gets that many workers. */
static struct jobserver *find_jobserver(struct slots *slots) {
    struct job *job = slots->job;
    if (job->jobserver)
        return job->jobserver;
    struct own_jobserver *own = ARENA_NEW(job->arena, struct own_jobserver);
    own->slots = slots;
    jobserver_open(&own->jobserver, NULL);
    arena_defer(job->arena, close_jobserver, own);
    if (!job->threads_are_fixed || !job->threads)
        jobserver_open(&own->jobserver, getenv("MAKEFLAGS"));
    return &own->jobserver;
}

/* The link goes on without one, since only a kill would show the lack. */
static void start_keeper(struct slots *slots) {
    static const char *const WORDS[] = {WORKER_NAME, WORKER_KEEP_TOKENS, NULL};
    process_start(&(struct job){.arena = slots->job->arena}, slots->program, WORDS,
                  (struct process_files){slots->jobserver->held[0], slots->jobserver->tokens},
                  &slots->keeper);
}

bool slots_take(struct slots *slots) {
    if (!slots->jobserver)
        slots->jobserver = find_jobserver(slots);
    bool needs_token =
        slots->jobserver->kind == JOBSERVER_CONNECTED && !slots->jobserver->free_slots;
    if (!jobserver_try(slots->jobserver))
        return false;
    slots->count++;
    if (needs_token && !slots->keeper.id)
        start_keeper(slots);
    return true;
}

void slots_keep(struct slots *slots, size_t count) {
    for (; slots->count > count; slots->count--)
        jobserver_give(slots->jobserver);
}

int slots_descriptor(const struct slots *slots) {
    return slots->jobserver ? slots->jobserver->tokens : -1;
}

void slots_release(struct slots *slots) {
    slots_keep(slots, 0);
    process_stop(&slots->keeper, SIGKILL);
}
