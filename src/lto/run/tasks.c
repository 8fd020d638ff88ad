#include "lto/run/tasks.h"

bool reply_read(struct bytes message, struct reply *reply) {
    struct message_reader reader = {.rest = message};
    *reply = (struct reply){.succeeded = take_number(&reader), .whole = message};
    reply->log = take_string(&reader);
    reply->output = take_bytes(&reader);
    return !reader.damaged;
}

struct open_task *task_open(struct arena *arena, const struct tasks *tasks, size_t index) {
    struct open_task *task = ARENA_NEW(arena, struct open_task);
    task->index = index;
    task->arena = task->request.head.arena = arena_child(arena);
    if (tasks->ask(tasks->shared, index, &task->request))
        return task;
    arena_release(task->arena);
    return NULL;
}

bool task_close(const struct tasks *tasks, struct open_task *task, size_t lane,
                const struct reply *reply) {
    bool goes_on = tasks->hear(tasks->shared, task->index, lane, reply);
    arena_release(task->arena);
    return goes_on;
}

const char *task_label(const struct tasks *tasks, size_t index) {
    return tasks->label ? tasks->label(tasks->shared, index) : "a task for LLVM";
}
