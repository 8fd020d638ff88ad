/* LLVM runs in a child, so that its crash becomes a result, and the other jobs still run. */
#include "lto/worker/file_jobs.h"

#include "lto/ir/llvm_api.h"
#include "lto/protocol/hashed_file.h"
#include "lto/protocol/message.h"
#include "lto/protocol/protocol.h"
#include "support/fingerprint.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/time_trace.h"
#include "system/deep_stack.h"
#include "llvm/choice.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* In memory that the child shares with its parent. */
struct position {
    size_t next; /* in the paths */
    bool is_in_llvm;
    struct fingerprint job_file;
};

struct batch {
    struct job job;
    answer_function *answer;
    char **paths;
    size_t count;
    struct position *position;
    int log;     /* the child's standard error */
    int status;  /* of the child that has ended */
    bool failed; /* the child's last task, after which LLVM's state is unknown */
    struct hashed_file library;
    char library_path[32];
};

typedef VECTOR(struct hashed_file) hashed_file_vector;

static bool has_same_named_files(struct job *job, struct message_reader *content,
                                 hashed_file_vector *files) {
    for (uint64_t left = take_number(content); left > 0; left--) {
        const char *path = take_string(content);
        struct hashed_file here;
        if (!hashed_file_read(job, path, &here))
            return false;
        if (!bytes_equal(take_bytes(content), fingerprint_bytes(&here.content)))
            return job_error(
                job, "%s, which an option for LLVM names, is not the same as the link's", path);
        VECTOR_PUSH(job->arena, files, here);
    }
    return true;
}

/* Its name may lead to another file by now. The loader knows a file again by its inode, so this is
 * the one that was loaded; it stays open for the checks that follow. */
static bool hash_loaded_library(struct batch *batch) {
    int file = open(llvm.library.path, O_RDONLY | O_CLOEXEC);
    (void)snprintf(batch->library_path, sizeof batch->library_path, "/proc/self/fd/%d", file);
    if (file < 0)
        return job_error(&batch->job, "cannot read %s: %s", llvm.library.path, strerror(errno));
    if (dlopen(batch->library_path, RTLD_LAZY | RTLD_NOLOAD) != llvm.library.handle)
        return job_error(&batch->job, "%s changed during the link", llvm.library.path);
    return hashed_file_read(&batch->job, batch->library_path, &batch->library);
}

/* Another machine may have another file under the same name, or the same file elsewhere. */
/* Where this machine lacks the link's file, it may have the same release in another place. ""
 * leaves the choice, and the error, to llvm_open. */
static const char *library_here(struct arena *arena, const char *path) {
    if (is_regular_file(path))
        return path;
    unsigned release = llvm_library_release(path);
    llvm_library_files files = llvm_rank_libraries(arena, NULL, release, release);
    return files.count ? files.items[0].path : "";
}

static bool has_same_library(struct batch *batch, struct bytes wanted,
                             struct message_reader request) {
    struct job *job = &batch->job;
    take_number(&request);
    const char *path = take_string(&request);
    if (!llvm.library.handle &&
        !(start_llvm(job, library_here(job->arena, path), &(string_vector){0}) &&
          hash_loaded_library(batch)))
        return false;
    return bytes_equal(wanted, fingerprint_bytes(&batch->library.content)) ||
           job_error(job, "%s (release %u.%u.%u) is not the same build of libLLVM as the link's",
                     llvm.library.path, llvm.library.major, llvm.library.minor, llvm.library.patch);
}

static bool save_result(struct batch *batch, enum job_outcome outcome, uint64_t number,
                        struct bytes content) {
    struct position *position = batch->position;
    struct buffer result = {.arena = batch->job.arena};
    put_number(&result, outcome);
    put_number(&result, number);
    put_bytes(&result, content);
    position->is_in_llvm = false;
    if (!output_file_save(&batch->job, batch->paths[position->next + 1],
                          seal(result.arena, position->job_file, buffer_bytes(&result)),
                          OUTPUT_PLAIN))
        return false;
    position->next += 2;
    return true;
}

static bool are_unchanged(struct batch *batch, const hashed_file_vector *named) {
    for (size_t i = 0; i < named->count; i++)
        if (!hashed_file_check(&batch->job, &named->items[i]))
            return false;
    return hashed_file_check(&(struct job){.arena = batch->job.arena}, &batch->library) ||
           job_error(&batch->job, "%s changed during the link", llvm.library.path);
}

static bool run_next_job(void *argument) {
    struct batch *batch = argument;
    struct job *job = &batch->job;
    const char *path = batch->paths[batch->position->next];
    const struct input_file *file = input_file_open(job, path);
    struct message_reader content = {0};
    if (!file)
        return false;
    if (!unseal((struct fingerprint){{0}}, file->content, &content.rest))
        return job_error(job, "%s is damaged", path);
    /* If this machine lacks the folder, that matters only to a relative path, which then fails. */
    (void)!chdir(take_string(&content));
    struct bytes library = take_bytes(&content);
    hashed_file_vector named = {0};
    if (!has_same_named_files(job, &content, &named) || !has_same_library(batch, library, content))
        return false;
    batch->position->job_file = fingerprint_of(file->content);
    batch->position->is_in_llvm = true;
    uint64_t start = time_now();
    struct bytes reply = batch->answer(job, content.rest);
    batch->failed = !take_number(&(struct message_reader){.rest = reply});
    batch->position->is_in_llvm = false;
    return are_unchanged(batch, &named) &&
           save_result(batch, JOB_ANSWERED, time_now() - start, reply);
}

static bool run_jobs(void *argument) {
    struct batch *batch = argument;
    bool goes_on = true;
    while (goes_on && !batch->failed && batch->position->next < batch->count) {
        goes_on = job_run(&batch->job, run_next_job, batch);
        arena_release(batch->job.arena);
    }
    return goes_on;
}

static _Noreturn void run_child(struct batch *batch) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(batch->log, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    exit_after_deep_call(run_jobs, batch);
}

/* A fault outside LLVM is this machine's, and would meet the other jobs too. */
static bool account_for_child(void *argument) {
    struct batch *batch = argument;
    struct job *job = &batch->job;
    const struct input_file *log =
        input_file_open(job, arena_format(job->arena, "/proc/self/fd/%d", batch->log));
    int signal = WIFSIGNALED(batch->status) ? WTERMSIG(batch->status) : 0;
    if (!log)
        return false;
    if (batch->position->is_in_llvm)
        return save_result(batch, JOB_ENDED_WORKER, (uint64_t)signal, log->content);
    char machine[256] = "";
    gethostname(machine, sizeof machine - 1);
    return batch->status == 0 || job_error(job, "on %s: %.*s%s", machine, (int)log->content.size,
                                           log->content.data, signal ? strsignal(signal) : "");
}

static int cannot_start(void) {
    perror("cannot start a process for LLVM");
    return EXIT_FAILURE;
}

int run_file_jobs(const struct job *fresh, answer_function *answer, char **paths, size_t count) {
    if (count % 2) {
        (void)fputs("usage: amdgpu-objlink-worker JOB RESULT [JOB RESULT]...\n", stderr);
        return EXIT_FAILURE;
    }
    struct position *position =
        mmap(NULL, sizeof *position, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (position == MAP_FAILED)
        return cannot_start();
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    while (position->next < count) {
        struct batch batch = {*fresh, answer,   paths,
                              count,  position, .log = memfd_create("log", 0)};
        pid_t child = batch.log < 0 ? -1 : fork();
        if (child == 0)
            run_child(&batch);
        if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &batch.status, 0)) < 0)
            return cannot_start();
        bool goes_on = job_run(&batch.job, account_for_child, &batch);
        arena_release(batch.job.arena);
        close(batch.log);
        if (!goes_on)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
