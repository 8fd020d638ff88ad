/* A thread waits for the signals, so that undoing is ordinary code under an ordinary lock. */
#include "wrapper/command/workspace.h"

#include "arguments/response_file.h"
#include "support/buffer.h"
#include "support/input_file.h"
#include "support/map.h"
#include "support/output_file.h"
#include "support/printable.h"
#include "wrapper/command/jobserver.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_NAME = 200, OPEN_FOLDERS = 8, STATUS_OF_SIGNAL = 128, GRACE_MILLISECONDS = 1000 };
enum { LONGEST_ANSWER = 64 << 10 };

struct tool {
    pid_t id;
    struct tool *next;
    const int *error_stream; /* a descriptor for its standard error, or NULL for ours */
};

struct workspace {
    const struct wrapper_options *options;
    sigset_t signals;
    pthread_t watcher;
    pthread_mutex_t lock; /* over all that follows */
    bool closing;
    char *folder;
    bool has_folder;
    char **environment; /* for tools: TMPDIR is `folder`, so that their files go with ours */
    struct tool *tools;
    const char *output;
    const char *earlier_output;
    struct jobserver jobserver;
};

static void stop_tool(pid_t id) {
    kill(id, SIGTERM);
    for (unsigned waited = 0; waitpid(id, NULL, WNOHANG) == 0; waited++) {
        if (waited == GRACE_MILLISECONDS)
            kill(id, SIGKILL);
        usleep(1000);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    (void)remove(path);
    return 0;
}

static void undo(struct workspace *workspace) {
    for (const struct tool *tool = workspace->tools; tool; tool = tool->next)
        stop_tool(tool->id);
    if (workspace->has_folder)
        nftw(workspace->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (workspace->earlier_output)
        (void)rename(workspace->earlier_output, workspace->output);
    else if (workspace->output)
        unlink(workspace->output); /* a build system would take half a file for a finished one */
    jobserver_return(&workspace->jobserver);
}

static void *watch_signals(void *argument) {
    struct workspace *workspace = argument;
    int number = SIGTERM;
    sigwait(&workspace->signals, &number);
    pthread_mutex_lock(&workspace->lock);
    undo(workspace);
    if (!workspace->closing) {
        /* Our caller must see that the signal ended us. The lock holds the other threads back. */
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        pthread_sigmask(SIG_UNBLOCK, &workspace->signals, NULL);
        (void)raise(number);
    }
    pthread_mutex_unlock(&workspace->lock);
    return NULL;
}

static void close_workspace(void *resource) {
    struct workspace *workspace = resource;
    pthread_mutex_lock(&workspace->lock);
    workspace->closing = true;
    pthread_mutex_unlock(&workspace->lock);
    pthread_kill(workspace->watcher, SIGINT);
    pthread_join(workspace->watcher, NULL);
    pthread_sigmask(SIG_UNBLOCK, &workspace->signals, NULL);
}

static void name_folder(struct arena *arena, struct workspace *workspace) {
    const char *base = getenv("TMPDIR");
    base = base && *base ? base : P_tmpdir;
    /* Linkers tidy the paths in a dependency file, where we must recognize this one. */
    char resolved[PATH_MAX];
    base = realpath(base, resolved) && strcmp(resolved, "/") != 0 ? resolved : base;
    char *setting = arena_format(arena, "TMPDIR=%s/objlink-XXXXXX", base);
    workspace->folder = strchr(setting, '=') + 1;
    VECTOR(char *) settings = {0};
    VECTOR_PUSH(arena, &settings, setting);
    for (char **other = environ; *other; other++)
        if (!starts_with(*other, "TMPDIR="))
            VECTOR_PUSH(arena, &settings, *other);
    VECTOR_PUSH(arena, &settings, NULL);
    workspace->environment = settings.items;
}

struct workspace *workspace_open(struct job *job, const struct wrapper_options *options) {
    struct workspace *workspace = ARENA_NEW(job->arena, struct workspace);
    *workspace = (struct workspace){.options = options, .lock = PTHREAD_MUTEX_INITIALIZER};
    name_folder(job->arena, workspace);
    struct sigaction on_hangup;
    sigaction(SIGHUP, NULL, &on_hangup);
    sigemptyset(&workspace->signals);
    sigaddset(&workspace->signals, SIGINT);
    sigaddset(&workspace->signals, SIGTERM);
    sigaddset(&workspace->signals, SIGQUIT);
    if (on_hangup.sa_handler != SIG_IGN) /* as it is under nohup */
        sigaddset(&workspace->signals, SIGHUP);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_BLOCK, &workspace->signals, NULL);
    int fault = pthread_create(&workspace->watcher, NULL, watch_signals, workspace);
    if (fault) {
        job_error(job, "cannot start a thread: %s", strerror(fault));
        return NULL;
    }
    arena_defer(job->arena, close_workspace, workspace);
    return workspace;
}

static bool make_folder(struct job *job, struct workspace *workspace) {
    pthread_mutex_lock(&workspace->lock);
    bool made = workspace->has_folder || mkdtemp(workspace->folder);
    int fault = errno;
    workspace->has_folder = made;
    pthread_mutex_unlock(&workspace->lock);
    return made || job_error(job, "cannot make the temporary folder %s: %s; see TMPDIR",
                             workspace->folder, strerror(fault));
}

/* Names come from the inputs, and go into the options of tools that split at commas and colons. */
const char *workspace_path(struct job *job, struct workspace *workspace, const char *name) {
    size_t length = strlen(name);
    char *safe = arena_format(job->arena, "%s", name + length - MIN(length, LONGEST_NAME));
    for (char *at = safe; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == safe || !strchr("+-.", *at)))
            *at = *at == ':' ? '-' : '_';
    if (workspace->options->save_temps || workspace->options->dry_run)
        return safe;
    return make_folder(job, workspace) ? arena_format(job->arena, "%s/%s", workspace->folder, safe)
                                       : NULL;
}

const char *workspace_write(struct job *job, struct workspace *workspace, const char *name,
                            struct bytes content) {
    const char *path = workspace_path(job, workspace, name);
    if (!path || workspace->options->dry_run)
        return path;
    struct job writer = *job;
    writer.arena = arena_child(job->arena);
    struct output_file *file = output_file_open(&writer, path, content.size, OUTPUT_DISPOSABLE);
    bool written = file && output_file_write(&writer, file, 0, content);
    pthread_mutex_lock(&workspace->lock); /* no file may appear while the folder is being removed */
    written = written && output_file_commit(&writer, file);
    pthread_mutex_unlock(&workspace->lock);
    job->errors = writer.errors;
    arena_release(writer.arena);
    return written ? path : NULL;
}

bool workspace_read(struct job *job, const struct workspace *workspace, const char *writer,
                    const char *path, struct bytes *content) {
    *content = bytes_of_string("");
    if (workspace->options->dry_run)
        return true;
    if (!is_regular_file(path))
        return job_error(job, "%s did not write %s", writer, path);
    const struct input_file *file = input_file_open(job, path);
    if (file)
        *content = file->content;
    return file;
}

static void append_quoted(struct buffer *text, const string_vector *command, char separator) {
    for (size_t i = 1; i < command->count; i++)
        buffer_printf(text, "%c%s", separator, response_quote(text->arena, command->items[i]));
}

void workspace_show(struct job *job, const struct workspace *workspace,
                    const string_vector *command) {
    if (!workspace->options->verbose && !workspace->options->dry_run)
        return;
    struct buffer line = {.arena = job->arena};
    buffer_printf(&line, " \"%s\"", command->items[0]);
    append_quoted(&line, command, ' ');
    (void)fprintf(stderr, "%s\n", printable_name(job->arena, buffer_string(&line)));
}

/* Returns 0 or an errno. */
static int start_tool(struct workspace *workspace, const char *const *words, struct tool *tool) {
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (tool->error_stream)
        posix_spawn_file_actions_adddup2(&actions, *tool->error_stream, STDERR_FILENO);
    pthread_mutex_lock(&workspace->lock);
    int fault = posix_spawnp(&tool->id, words[0], &actions, &attributes, (char *const *)words,
                             workspace->has_folder ? workspace->environment : environ);
    if (!fault) {
        tool->next = workspace->tools;
        workspace->tools = tool;
    }
    pthread_mutex_unlock(&workspace->lock);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return fault;
}

/* The tool is reaped only under the lock, so that stop_tool never meets a reused id. */
static int wait_for_tool(struct workspace *workspace, const struct tool *tool) {
    siginfo_t unused;
    while (waitid(P_PID, (id_t)tool->id, &unused, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    pthread_mutex_lock(&workspace->lock);
    int status = 0;
    waitpid(tool->id, &status, 0);
    struct tool **place = &workspace->tools;
    while (*place != tool)
        place = &(*place)->next;
    *place = tool->next;
    pthread_mutex_unlock(&workspace->lock);
    return status;
}

static int start_with_response_file(struct job *job, struct workspace *workspace,
                                    const string_vector *command, struct tool *tool) {
    struct buffer text = {.arena = job->arena};
    append_quoted(&text, command, '\n');
    const char *path =
        workspace_write(job, workspace, arena_format(job->arena, "arguments-%d.rsp", gettid()),
                        buffer_bytes(&text));
    if (!path)
        return E2BIG;
    const char *words[] = {command->items[0], arena_format(job->arena, "@%s", path), NULL};
    return start_tool(workspace, words, tool);
}

static const char *const *argument_vector(struct arena *arena, const string_vector *command) {
    string_vector words = {0};
    strings_append(arena, &words, *command);
    VECTOR_PUSH(arena, &words, NULL);
    return words.items;
}

int workspace_run(struct job *job, struct workspace *workspace, const string_vector *command) {
    workspace_show(job, workspace, command);
    if (workspace->options->dry_run)
        return 0;
    const char *program = command->items[0];
    struct tool *tool = ARENA_NEW(job->arena, struct tool);
    (void)fflush(stdout);
    int fault = start_tool(workspace, argument_vector(job->arena, command), tool);
    if (fault == E2BIG)
        fault = start_with_response_file(job, workspace, command, tool);
    if (fault) {
        job_error(job, "cannot run %s: %s", program, strerror(fault));
        return EXIT_FAILURE;
    }
    int status = wait_for_tool(workspace, tool);
    if (WIFSIGNALED(status)) {
        job_error(job, "%s failed: %s", program, strsignal(WTERMSIG(status)));
        return STATUS_OF_SIGNAL + WTERMSIG(status);
    }
    if (WEXITSTATUS(status) != 0)
        job_error(job, "%s failed with exit status %d", program, WEXITSTATUS(status));
    return WEXITSTATUS(status);
}

bool workspace_ask(struct arena *arena, struct workspace *workspace, const string_vector *command,
                   const char **answer) {
    const char *const *words = argument_vector(arena, command);
    int stream = memfd_create("answer", MFD_CLOEXEC);
    struct tool tool = {.error_stream = &stream};
    int fault = stream < 0 ? errno : start_tool(workspace, words, &tool);
    bool succeeded = !fault && wait_for_tool(workspace, &tool) == 0;
    char text[LONGEST_ANSWER];
    ssize_t size = fault ? 0 : pread(stream, text, sizeof text, 0);
    if (stream >= 0)
        close(stream);
    *answer = fault ? strerror(fault) : arena_copy(arena, text, (size_t)MAX(size, 0));
    return succeeded;
}

const char *workspace_folder(const struct workspace *workspace) {
    return workspace->has_folder ? workspace->folder : NULL;
}

/* The name is the same in every run, so that what a killed one leaves goes with the next. */
static const char *place_of_earlier(struct arena *arena, const char *path) {
    return arena_format(arena, "%s/.objlink-earlier-%016" PRIx64, path_folder(arena, path),
                        hash_bytes(bytes_of_string(basename(path))));
}

void workspace_protect_output(struct job *job, struct workspace *workspace, const char *path) {
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (workspace->options->dry_run || (exists && !S_ISREG(status.st_mode)))
        return;
    const char *aside = place_of_earlier(job->arena, path);
    pthread_mutex_lock(&workspace->lock);
    if (!exists)
        unlink(aside);
    /* In a folder that takes no new name, the tool can only write over the file. */
    if (!exists || rename(path, aside) == 0) {
        workspace->output = path;
        workspace->earlier_output = exists ? aside : NULL;
    }
    pthread_mutex_unlock(&workspace->lock);
}

/* A linker may succeed and write nothing, as under --version. */
void workspace_accept_output(struct workspace *workspace) {
    pthread_mutex_lock(&workspace->lock);
    if (workspace->output && access(workspace->output, F_OK) == 0) {
        if (workspace->earlier_output)
            unlink(workspace->earlier_output);
        workspace->output = workspace->earlier_output = NULL;
    }
    pthread_mutex_unlock(&workspace->lock);
}

unsigned workspace_take_slots(struct workspace *workspace, unsigned wanted) {
    pthread_mutex_lock(&workspace->lock);
    unsigned jobs = jobserver_take(&workspace->jobserver, wanted);
    pthread_mutex_unlock(&workspace->lock);
    return jobs;
}

void workspace_return_slots(struct workspace *workspace) {
    pthread_mutex_lock(&workspace->lock);
    jobserver_return(&workspace->jobserver);
    pthread_mutex_unlock(&workspace->lock);
}
