#include "lto/run/launcher.h"

#include "lto/run/work_folder.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { POLL_INTERVAL = 10 /* milliseconds */ };

/* How long a shared folder may take to show the result of a command that has succeeded. */
enum { PATIENCE = 10000000 /* microseconds */ };

/* A launch and the loading of libLLVM take about as long as 300 instructions do, so a command
 * gets several times that. Beyond it, each slot should get a few commands, to even out their times.
 * scripts/bench/cluster.py follows these rules. */
enum { LEAST_BATCH_WEIGHT = 2000, BATCHES_PER_SLOT = 4, MOST_JOBS_PER_BATCH = 200 };

struct launched_job {
    struct open_task *task;
    struct job_file file;
};

typedef VECTOR(struct launched_job *) job_vector;

/* One command, from its start until each of its jobs is accounted for. */
struct slot {
    struct process process;
    job_vector jobs;
    struct process_end end;
    uint64_t ended; /* from time_now */
};

struct launcher {
    const struct compiler *compiler;
    const struct tasks *tasks;
    struct arena *scope; /* its release cancels the commands, and removes the folder */
    struct arena *scratch;
    struct work_folder folder;
    int program;

    job_vector failed; /* from `next_failed` on, the jobs that wait for another attempt */
    size_t next_failed;
    size_t next_task;
    uint64_t expected_weight; /* of all tasks but those that needed doing no longer */

    struct slot *slots;
    size_t slot_count;
    size_t busy;
    size_t most_busy;
    bool stops;
};

/* A command may take seconds to cancel, so all are told before the first is awaited. */
static void release_launcher(void *resource) {
    struct launcher *launcher = resource;
    for (size_t i = 0; i < launcher->slot_count; i++)
        if (launcher->slots[i].process.id > 0)
            kill(launcher->slots[i].process.id, SIGTERM);
    for (size_t i = 0; i < launcher->slot_count; i++)
        process_stop(&launcher->slots[i].process, SIGTERM);
    work_folder_remove(&launcher->folder);
    if (launcher->program > 0)
        close(launcher->program);
}

static uint64_t weight_of(const struct launcher *launcher, size_t index) {
    return launcher->tasks->weights ? launcher->tasks->weights[index] : LEAST_BATCH_WEIGHT;
}

static uint64_t batch_weight(const struct launcher *launcher) {
    return MAX(launcher->expected_weight / (launcher->slot_count * BATCHES_PER_SLOT),
               LEAST_BATCH_WEIGHT);
}

static bool goes_on(const struct launcher *launcher) {
    return !launcher->stops && job_ok(launcher->compiler->job);
}

/* Asks for the next task that needs doing, and writes its file. NULL if there is none. */
static struct launched_job *open_job(struct launcher *launcher) {
    const struct compiler *compiler = launcher->compiler;
    struct launched_job *job = ARENA_NEW(compiler->job->arena, struct launched_job);
    while (!job->task && launcher->next_task < launcher->tasks->count && goes_on(launcher)) {
        size_t index = launcher->next_task++;
        job->task = task_open(launcher->scope, launcher->tasks, index);
        launcher->expected_weight -= job->task ? 0 : weight_of(launcher, index);
    }
    bool is_written =
        job->task &&
        (launcher->folder.path ||
         work_folder_make(compiler, &launcher->program, &launcher->folder)) &&
        work_folder_add_job(compiler, &launcher->folder, &job->task->request, &job->file);
    return is_written ? job : NULL;
}

static void enqueue(struct launcher *launcher, struct launched_job *job) {
    VECTOR_PUSH(launcher->compiler->job->arena, &launcher->failed, job);
}

static job_vector take_batch(struct launcher *launcher) {
    job_vector batch = {0};
    for (uint64_t weight = 0;
         batch.count < MOST_JOBS_PER_BATCH && weight < batch_weight(launcher);) {
        bool has_failed = launcher->next_failed < launcher->failed.count;
        struct launched_job *job =
            has_failed ? launcher->failed.items[launcher->next_failed] : open_job(launcher);
        if (!job || (task_goes_alone(job->task) && batch.count))
            break;
        launcher->next_failed += has_failed;
        VECTOR_PUSH(launcher->compiler->job->arena, &batch, job);
        weight += weight_of(launcher, job->task->index);
        if (task_goes_alone(job->task))
            break;
    }
    return batch;
}

/* Each attempt has a result of its own, which a command that lingers cannot spoil. */
static const char *result_path(struct arena *arena, const struct launched_job *job) {
    return arena_format(arena, "%s.%u.result", job->file.path, job->task->failures + 1);
}

static string_vector command_for(const struct launcher *launcher, job_vector batch) {
    struct arena *arena = launcher->compiler->job->arena;
    const string_vector *command = &launcher->compiler->options->launcher;
    string_vector words = {0};
    VECTOR_PUSH(arena, &words, WORKER_NAME);
    VECTOR_PUSH(arena, &words, WORKER_SUPERVISE);
    VECTOR_PUSH(arena, &words, arena_format(arena, "%d", (int)getpid()));
    for (size_t i = 0; i < command->count; i++)
        VECTOR_PUSH(arena, &words, command->items[i]);
    VECTOR_PUSH(arena, &words, launcher->folder.worker);
    for (size_t i = 0; i < batch.count; i++) {
        VECTOR_PUSH(arena, &words, batch.items[i]->file.path);
        VECTOR_PUSH(arena, &words, result_path(arena, batch.items[i]));
    }
    VECTOR_PUSH(arena, &words, NULL);
    return words;
}

/* Where the system grants fewer processes or descriptors, fewer commands run at once. */
static void launch(struct launcher *launcher, struct slot *slot) {
    struct job *job = launcher->compiler->job;
    struct job quiet = {.arena = job->arena};
    job_vector batch = take_batch(launcher);
    if (!batch.count || !goes_on(launcher))
        return;
    if (process_start(launcher->busy ? &quiet : job, &launcher->program,
                      command_for(launcher, batch).items,
                      (struct process_files){.socket = launcher->folder.in_use}, &slot->process)) {
        slot->jobs = batch;
        launcher->busy++;
        return;
    }
    for (size_t i = 0; i < batch.count; i++)
        enqueue(launcher, batch.items[i]);
    launcher->most_busy = launcher->busy;
}

static const char *failure_text(struct arena *arena, const struct job_result *result,
                                const struct process_end *end) {
    static const char *const FAULTS[] = {[RESULT_MISSING] = "it left no result",
                                         [RESULT_DAMAGED] = "its result is damaged",
                                         [RESULT_ENDED_WORKER] = "LLVM stopped"};
    char *text =
        arena_format(arena, "%s, and the launcher ended with status %d\n%s", FAULTS[result->state],
                     end->signal ? 128 + end->signal : end->status, end->log);
    for (size_t length = strlen(text); text[length - 1] == '\n'; length--)
        text[length - 1] = '\0';
    return text;
}

/* A crash of LLVM is tried again too, since that machine may have lacked memory. */
static void settle_job(struct launcher *launcher, size_t lane, struct launched_job *launched,
                       const struct job_result *result) {
    struct job *job = launcher->compiler->job;
    const struct codegen_options *options = launcher->compiler->options;
    const struct process_end *end = &launcher->slots[lane].end;
    bool is_last = ++launched->task->failures == MOST_ATTEMPTS;
    if (result->state == RESULT_ANSWERED || (is_last && result->state == RESULT_ENDED_WORKER)) {
        launcher->stops |= !task_close(launcher->tasks, launched->task, lane, &result->reply);
    } else if (!is_last) {
        enqueue(launcher, launched);
        if (options->verbose)
            job_print(job, "%s: tried again, since %s",
                      task_label(launcher->tasks, launched->task->index),
                      failure_text(job->arena, result, end));
    } else if (job_ok(job)) {
        job_error(job, "%s: its job failed %d times under '%s'; the last time, %s",
                  task_label(launcher->tasks, launched->task->index), MOST_ATTEMPTS,
                  options->launcher.items[0], failure_text(job->arena, result, end));
    }
}

/* Leaves in the slot the jobs whose results may still appear. */
static void collect_results(struct launcher *launcher, size_t lane) {
    struct slot *slot = &launcher->slots[lane];
    bool may_be_late =
        !slot->end.signal && !slot->end.status && time_now() - slot->ended < PATIENCE;
    struct arena *scratch = launcher->scratch;
    size_t kept = 0;
    work_folder_refresh(&launcher->folder);
    for (size_t i = 0; i < slot->jobs.count; i++) {
        struct launched_job *job = slot->jobs.items[i];
        struct job_result result = read_job_result(scratch, &job->file, result_path(scratch, job));
        if (result.state == RESULT_MISSING && may_be_late)
            slot->jobs.items[kept++] = job;
        else
            settle_job(launcher, lane, job, &result);
        arena_release(scratch);
    }
    slot->jobs.count = kept;
    launcher->busy -= kept == 0;
}

static bool has_jobs_to_start(const struct launcher *launcher) {
    return launcher->next_failed < launcher->failed.count ||
           launcher->next_task < launcher->tasks->count;
}

static void tend_slots(struct launcher *launcher) {
    for (size_t i = 0; i < launcher->slot_count; i++) {
        struct slot *slot = &launcher->slots[i];
        if (slot->process.id &&
            process_collect(launcher->compiler->job->arena, &slot->process, false, &slot->end))
            slot->ended = time_now();
        if (!slot->process.id && slot->jobs.count)
            collect_results(launcher, i);
    }
    for (size_t i = 0; i < launcher->slot_count && launcher->busy < launcher->most_busy; i++)
        if (!launcher->slots[i].jobs.count && goes_on(launcher) && has_jobs_to_start(launcher))
            launch(launcher, &launcher->slots[i]);
}

bool launcher_run(const struct compiler *compiler, const struct tasks *tasks) {
    struct arena *arena = compiler->job->arena;
    size_t slots = compiler->options->launcher_jobs ? compiler->options->launcher_jobs
                                                    : job_thread_count(compiler->job);
    struct launcher *launcher = ARENA_NEW(arena, struct launcher);
    *launcher = (struct launcher){compiler, tasks, .slots = ARENA_ARRAY(arena, struct slot, slots),
                                  .slot_count = slots, .most_busy = slots};
    launcher->scope = arena_child(arena);
    launcher->scratch = arena_child(arena);
    arena_defer(launcher->scope, release_launcher, launcher);
    for (size_t i = 0; i < tasks->count; i++)
        launcher->expected_weight += weight_of(launcher, i);
    for (tend_slots(launcher); launcher->busy && goes_on(launcher); tend_slots(launcher)) {
        if (tasks->progress)
            progress_advance(tasks->progress, 0);
        poll(NULL, 0, POLL_INTERVAL);
    }
    arena_release(launcher->scope);
    return job_ok(compiler->job);
}
