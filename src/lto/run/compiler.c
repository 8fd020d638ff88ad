#include "lto/run/compiler.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "lto/run/launcher.h"
#include "lto/run/probe.h"
#include "lto/run/processes.h"
#include "system/ulimit.h"
#include "llvm/library.h"

void request_start(const struct compiler *compiler, struct buffer *head, enum worker_task task) {
    put_number(head, task);
    put_string(head, compiler->libllvm ? compiler->libllvm : "");
    bool takes_options =
        task != TASK_NAME_LIBRARY && task != TASK_CHECK_OPTIONS && task != TASK_LIST_OPTIONS;
    put_strings(head, takes_options ? &compiler->llvm_options : &(string_vector){0});
}

void put_machine(struct buffer *message, const struct machine_spec *machine) {
    put_string(message, machine->processor);
    put_string(message, machine->features);
    put_number(message, machine->level);
    put_number(message, machine->generation_level);
}

struct single_task {
    struct arena *arena;
    const struct request *request;
    struct reply *reply;
};

static bool ask_once(void *shared, size_t index, struct request *request) {
    (void)index;
    *request = *((const struct single_task *)shared)->request;
    return true;
}

static bool keep_reply(void *shared, size_t index, size_t lane, const struct reply *reply) {
    (void)index, (void)lane;
    const struct single_task *task = shared;
    *task->reply = (struct reply){
        reply->succeeded, reply->signal, arena_format(task->arena, "%s", reply->log),
        .output = bytes_of(arena_copy(task->arena, reply->output.data, reply->output.size),
                           reply->output.size)};
    return true;
}

bool compiler_ask(struct compiler *compiler, const struct request *request, struct reply *reply) {
    struct single_task task = {compiler->job->arena, request, reply};
    return workers_run(compiler->workers, &(struct tasks){1, &task, ask_once, .hear = keep_reply});
}

static int length_without_newlines(const char *log) {
    size_t length = strlen(log);
    while (length && log[length - 1] == '\n')
        length--;
    return (int)MIN(length, INT32_MAX);
}

/* Loads libLLVM in a worker, to hear which file it is or why it will not do. */
static bool try_library(struct compiler *compiler) {
    struct job *job = compiler->job;
    struct request request = {.head.arena = job->arena};
    struct reply reply = {.log = ""};
    request_start(compiler, &request.head, TASK_NAME_LIBRARY);
    if (!compiler_ask(compiler, &request, &reply))
        return false;
    const char *reason = *reply.log ? reply.log : "libLLVM does not load";
    if (!reply.succeeded)
        return job_error(job,
                         "%s is LLVM bitcode, and %.*s; otherwise, compile with -fno-offload-lto "
                         "(or without -flto) and "
                         "with " AMDGPU_OBJECT_LINKING_FLAG
                         ", or give amdgpu-link-wrapper --amdgpu-lto",
                         compiler->first_module, length_without_newlines(reason), reason);
    compiler->libllvm = (const char *)reply.output.data;
    return true;
}

/* Hashing libLLVM takes longer than the rest of a link from the cache. So the cache remembers the
 * hash for as long as the file is the very same one. */
static bool fingerprint_library(struct compiler *compiler) {
    struct job *job = compiler->job;
    struct hashed_file *library = &compiler->library;
    if (!hashed_file_open(job, compiler->libllvm, library))
        return false;
    struct fingerprint key = fingerprint_of(bytes_of(&library->version, sizeof library->version));
    struct bytes known;
    if (cache_load(job->arena, &compiler->cache, key, &known) &&
        known.size == sizeof library->content) {
        memcpy(&library->content, known.data, known.size);
        return true;
    }
    if (!fingerprint_file(job, library->path, &library->content) ||
        !hashed_file_check(job, library))
        return false;
    cache_store(job, &compiler->cache, key, fingerprint_bytes(&library->content));
    return true;
}

struct compiler *compiler_open(struct job *job, const struct codegen_options *options,
                               time_trace *trace, const char *first_module) {
    job_expect_work(job, UINT64_MAX); /* compiling is worth every core */
    const char *found = llvm_locate(job->arena, options->libllvm, BACKEND_LEAST_RELEASE);
    struct compiler *compiler = ARENA_NEW(job->arena, struct compiler);
    *compiler = (struct compiler){
        job,
        options,
        trace,
        first_module,
        .libllvm = found ? found : options->libllvm,
        .cache = cache_open(job->arena, options->cache_folder, options->cache_size),
        .workers = workers_create(job, options->verbose)};
    if (!found && !try_library(compiler))
        return NULL;
    /* Two builds of one release may differ, and two copies of one build must not. */
    bool needs_identity = compiler->cache.folder || options->launcher.count;
    if (needs_identity && !fingerprint_library(compiler))
        return NULL;
    adopt_probed_worker(compiler);
    compiler->identity = compiler->library.content;
    fingerprint_add(&compiler->identity, bytes_of_string(OBJLINK_VERSION));
    fingerprint_add(&compiler->identity, worker_program());
    return read_llvm_options(compiler) ? compiler : NULL;
}

void compiler_close(struct compiler *compiler) {
    workers_stop(compiler->workers);
    cache_close(compiler->job, &compiler->cache);
}

struct checked_tasks {
    const struct compiler *compiler;
    const struct tasks *tasks;
    bool has_change;
};

static bool ask_as_given(void *shared, size_t index, struct request *request) {
    const struct tasks *tasks = ((const struct checked_tasks *)shared)->tasks;
    return tasks->ask(tasks->shared, index, request);
}

static const char *label_as_given(void *shared, size_t index) {
    return task_label(((const struct checked_tasks *)shared)->tasks, index);
}

static bool has_same_files(const struct compiler *compiler) {
    for (size_t i = 0; i < compiler->named_files.count; i++)
        if (!hashed_file_check(compiler->job, &compiler->named_files.items[i]))
            return false;
    return !compiler->library.path || hashed_file_check(compiler->job, &compiler->library);
}

/* A reply is passed on, and so cached, only if LLVM can have read nothing but what the keys hash.
 */
static bool hear_if_unchanged(void *shared, size_t index, size_t lane, const struct reply *reply) {
    struct checked_tasks *checked = shared;
    checked->has_change = checked->has_change || !has_same_files(checked->compiler);
    return !checked->has_change && checked->tasks->hear(checked->tasks->shared, index, lane, reply);
}

/* Under a launcher the worker makes this check, of its own machine's files. */
static bool run_locally(struct compiler *compiler, const struct tasks *tasks) {
    struct checked_tasks checked = {compiler, .tasks = tasks};
    struct tasks guarded = *tasks;
    guarded.shared = &checked;
    guarded.ask = ask_as_given;
    guarded.hear = hear_if_unchanged;
    guarded.label = label_as_given;
    return workers_run(compiler->workers, &guarded) && !checked.has_change;
}

bool compiler_run(struct compiler *compiler, const struct tasks *tasks) {
    if (tasks->count && !compiler->is_checked &&
        !(try_library(compiler) && check_llvm_options(compiler)))
        return false;
    compiler->is_checked |= tasks->count > 0;
    return tasks->may_launch && compiler->options->launcher.count ? launcher_run(compiler, tasks)
                                                                  : run_locally(compiler, tasks);
}

bool report_llvm_failure(struct job *job, const char *name, const struct reply *reply) {
    int length = length_without_newlines(reply->log);
    if (reply->signal)
        return job_error(job, "%s: LLVM stopped (%s) while compiling this bitcode%s%s%.*s", name,
                         strsignal(reply->signal), limits_behind_signal(reply->signal).text,
                         length ? ": " : "", length, reply->log);
    return job_error(job, "%s: LLVM cannot compile this bitcode: %.*s", name, length, reply->log);
}
