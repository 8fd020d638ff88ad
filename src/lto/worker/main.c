/* The worker. Without arguments it serves the linker over a socket. With pairs of arguments, JOB
 * RESULT, it is a plain command on files, for a launcher. */
#include "lto/protocol/protocol.h"
#include "lto/protocol/stream.h"
#include "lto/summarize/summarize.h"
#include "lto/worker/file_jobs.h"
#include "lto/worker/supervise.h"
#include "lto/worker/tasks.h"
#include "support/time_trace.h"
#include "system/deep_stack.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

static void print_message(void *unused, enum objlink_message_kind kind, const char *text) {
    (void)unused, (void)kind;
    (void)fprintf(stderr, "%s\n", text);
}

static bool name_library(struct task *task) {
    struct buffer name = {.arena = task->arena};
    buffer_append(&name, llvm.library.path, strlen(llvm.library.path) + 1);
    buffer_printf(&name, "%u.%u", llvm.library.major, llvm.library.minor);
    task->output = buffer_bytes(&name);
    return true;
}

static bool list_options(struct task *task) {
    const char *word = take_string(&task->request);
    set_llvm_options(task->arena, &word, 1);
    return false;
}

static bool run_task(void *argument) {
    static bool (*const TASKS[])(struct task *) = {[TASK_NAME_LIBRARY] = name_library,
                                                   [TASK_CHECK_OPTIONS] = check_options,
                                                   [TASK_LIST_OPTIONS] = list_options,
                                                   [TASK_SUMMARIZE] = summarize,
                                                   [TASK_ASSEMBLE] = assemble,
                                                   [TASK_MERGE] = merge_modules,
                                                   [TASK_COMPILE] = compile_batch,
                                                   [TASK_COMPILE_UNIT] = compile_unit,
                                                   [TASK_EMIT] = emit_whole};
    struct task *task = argument;
    uint64_t kind = take_number(&task->request);
    const char *library = take_string(&task->request);
    task->options = take_strings(&task->request, task->arena);
    if (kind >= COUNT_OF(TASKS) || !start_llvm(task->job, library, &task->options))
        return false;
    task->context = llvm.ContextCreate();
    if (!TASKS[kind](task))
        return false;
    llvm.ContextDispose(task->context);
    return true;
}

/* Standard error is a file, which holds what was printed during the present task. */
static const char *take_log(struct arena *arena) {
    off_t end = lseek(STDERR_FILENO, 0, SEEK_CUR);
    if (end < 0)
        _exit(EXIT_FAILURE);
    size_t size = (size_t)end;
    char *log = ARENA_ARRAY(arena, char, size + 1);
    if (pread(STDERR_FILENO, log, size, 0) < 0 || ftruncate(STDERR_FILENO, 0) != 0 ||
        lseek(STDERR_FILENO, 0, SEEK_SET) != 0)
        _exit(EXIT_FAILURE);
    return log;
}

/* LLVM goes on after some errors, such as those of its assembler. */
static bool reports_error(const char *log) {
    return starts_with(log, "error: ") || strstr(log, "\nerror: ");
}

static struct bytes answer(struct job *job, struct bytes request) {
    struct task task = {job, job->arena, .request.rest = request};
    bool succeeded = job_run(job, run_task, &task);
    const char *log = take_log(job->arena);
    struct buffer reply = {.arena = job->arena};
    put_number(&reply, succeeded && !reports_error(log));
    put_string(&reply, log);
    put_bytes(&reply, task.output);
    return buffer_bytes(&reply);
}

static bool serve_one(void *argument) {
    struct job *job = argument;
    struct bytes request;
    if (!stream_receive(job->arena, WORKER_SOCKET, &request))
        return false;
    uint64_t start = time_now();
    struct bytes reply = answer(job, request);
    uint64_t microseconds = time_now() - start;
    const struct bytes parts[] = {bytes_of(&microseconds, sizeof microseconds), reply};
    return stream_send(WORKER_SOCKET, parts, COUNT_OF(parts));
}

static bool serve(void *fresh) {
    for (struct job job = *(const struct job *)fresh; job_run(&job, serve_one, &job);
         job = *(const struct job *)fresh)
        arena_release(job.arena);
    return false;
}

/* Each task frees all that it has allocated, and the next would fault the same pages in again. */
static void keep_freed_memory(void) {
    enum { KEPT_BYTES = 32 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
}

int main(int argc, char **argv) {
    if (argc > 3 && strcmp(argv[1], WORKER_SUPERVISE) == 0)
        return supervise(argv[2], argv + 3);
    if (argc == 3 && strcmp(argv[1], WORKER_CLEAN_UP) == 0)
        return clean_up(argv[2]);
    if (argc == 2 && strcmp(argv[1], WORKER_KEEP_TOKENS) == 0)
        return keep_tokens();
    keep_freed_memory();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    struct arena arena = {0};
    struct job fresh = {.arena = &arena, .handler = print_message, .threads = 1};
    if (argc > 1)
        _exit(run_file_jobs(&fresh, answer, argv + 1, (size_t)argc - 1));
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    exit_after_deep_call(serve, &fresh);
}
