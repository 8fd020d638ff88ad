/* A thread waits for the signals, so that undoing is ordinary code under an ordinary lock. */
#include "wrapper/command/workspace.h"

#include "arguments/response_file.h"
#include "support/buffer.h"
#include "support/input_file.h"
#include "support/map.h"
#include "support/output_file.h"
#include "support/printable.h"
#include "system/jobserver.h"
#include "system/spawn.h"
#include "system/ulimit.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_NAME = 200, OPEN_FOLDERS = 8, STATUS_OF_SIGNAL = 128, GRACE_MILLISECONDS = 1000 };

struct tool {
    pid_t id;
    struct tool *next;
    int error_stream; /* a descriptor for its standard error, or SPAWN_INHERIT */
};

struct workspace {
    const struct wrapper_options *options;
    sigset_t signals;
    pthread_t watcher;
    struct jobserver jobserver;
    pthread_mutex_t lock; /* over all that follows */
    bool closing;
    char *folder;
    bool has_folder;
    char **environment; /* for tools: TMPDIR is `folder`, so that their files go with ours */
    struct tool *tools;
    const char *output;
    const char *earlier_output;
};

/* A tool that we may not signal is left running, since it might never end. */
static void stop_tool(pid_t id) {
    struct spawn_end end;
    if (kill(id, SIGTERM) != 0)
        return;
    for (unsigned waited = 0; waited < GRACE_MILLISECONDS; waited++) {
        if (spawn_collect(id, false, &end))
            return;
        usleep(1000);
    }
    if (kill(id, SIGKILL) == 0)
        spawn_collect(id, true, &end);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    (void)remove(path);
    return 0;
}

/* A build system would take half a file for a finished one. No job is left to report to. */
static void restore_output(const struct workspace *workspace) {
    const char *output = workspace->output;
    if (!output || (workspace->earlier_output && rename(workspace->earlier_output, output) == 0))
        return;
    if (workspace->earlier_output)
        (void)fprintf(stderr, "cannot restore %s from %s: %m\n", output, workspace->earlier_output);
    if (unlink(output) != 0 && errno != ENOENT)
        (void)fprintf(stderr, "cannot remove the unfinished %s: %m\n", output);
}

static void undo(struct workspace *workspace) {
    for (const struct tool *tool = workspace->tools; tool; tool = tool->next)
        stop_tool(tool->id);
    if (workspace->has_folder)
        nftw(workspace->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    restore_output(workspace);
    jobserver_give_all(&workspace->jobserver);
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
    jobserver_close(&workspace->jobserver);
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
    jobserver_open(&workspace->jobserver, options->jobs ? NULL : getenv("MAKEFLAGS"));
    int fault = pthread_create(&workspace->watcher, NULL, watch_signals, workspace);
    if (fault) {
        jobserver_close(&workspace->jobserver);
        job_error(job, "cannot start a thread: %s", describe_fault(job->arena, fault));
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
                             job_path(job, workspace->folder), describe_fault(job->arena, fault));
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
        return job_error(job, "%s did not write %s", writer, job_path(job, path));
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
    pthread_mutex_lock(&workspace->lock);
    struct spawn spawn = {words,
                          .environment = workspace->has_folder ? workspace->environment : NULL,
                          .descriptors[STDERR_FILENO] = tool->error_stream};
    int fault = spawn_start(&spawn, &tool->id);
    if (!fault) {
        tool->next = workspace->tools;
        workspace->tools = tool;
    }
    pthread_mutex_unlock(&workspace->lock);
    return fault;
}

/* The tool is reaped only under the lock, so that stop_tool never meets a reused id. */
static struct spawn_end wait_for_tool(struct workspace *workspace, const struct tool *tool) {
    siginfo_t unused;
    while (waitid(P_PID, (id_t)tool->id, &unused, WEXITED | WNOWAIT) < 0 && errno == EINTR)
        continue;
    pthread_mutex_lock(&workspace->lock);
    struct spawn_end end;
    spawn_collect(tool->id, true, &end);
    struct tool **place = &workspace->tools;
    while (*place != tool)
        place = &(*place)->next;
    *place = tool->next;
    pthread_mutex_unlock(&workspace->lock);
    return end;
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

/* Returns the status that a shell would. */
static int report_end(struct job *job, const char *program, struct spawn_end end) {
    if (!end.is_known)
        job_error(job, "cannot learn whether %s has succeeded", program);
    else if (end.signal)
        job_error(job, "%s failed: %s%s", program, strsignal(end.signal),
                  limits_behind_signal(end.signal).text);
    else if (end.status)
        job_error(job, "%s failed with exit status %d", program, end.status);
    return !end.is_known ? EXIT_FAILURE : end.signal ? STATUS_OF_SIGNAL + end.signal : end.status;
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
        job_cannot(job, "run", program, fault);
        return EXIT_FAILURE;
    }
    return report_end(job, program, wait_for_tool(workspace, tool));
}

/* Returns 0 or an errno. */
static int read_answer(struct arena *arena, int stream, const char **answer) {
    struct stat status;
    if (fstat(stream, &status) != 0)
        return errno;
    char *text = ARENA_ARRAY(arena, char, (size_t)status.st_size + 1);
    *answer = text;
    ssize_t size = pread(stream, text, (size_t)status.st_size, 0);
    return size == status.st_size ? 0 : size < 0 ? errno : EIO;
}

bool workspace_ask(struct arena *arena, struct workspace *workspace, const string_vector *command,
                   const char **answer) {
    const char *const *words = argument_vector(arena, command);
    struct tool tool = {.error_stream =
                            descriptor_out_of_the_way(memfd_create("answer", MFD_CLOEXEC))};
    if (tool.error_stream < 0) {
        *answer = describe_fault(arena, errno);
        return false;
    }
    int fault = start_tool(workspace, words, &tool);
    struct spawn_end end = {0};
    if (!fault) {
        end = wait_for_tool(workspace, &tool);
        fault = read_answer(arena, tool.error_stream, answer);
    }
    close(tool.error_stream);
    if (fault)
        *answer = describe_fault(arena, fault);
    return !fault && end.is_known && !end.signal && !end.status;
}

const char *workspace_folder(const struct workspace *workspace) {
    return workspace->has_folder ? workspace->folder : NULL;
}

/* The name is the same in every run, so that what a killed one leaves goes with the next. */
static const char *place_of_earlier(struct arena *arena, const char *path) {
    return arena_format(arena, "%s/.objlink-earlier-%016" PRIx64, path_folder(arena, path),
                        hash_bytes(bytes_of_string(basename(path))));
}

/* Host linkers replace a symbolic link too, but write through one that leads to no file, an empty
 * one, a device or a descriptor. */
static bool is_replaced(struct arena *arena, const char *path, const struct stat *own) {
    struct stat target;
    return S_ISREG(own->st_mode) || (stat(path, &target) == 0 && S_ISREG(target.st_mode) &&
                                     target.st_size && output_file_target(arena, path));
}

void workspace_protect_output(struct job *job, struct workspace *workspace, const char *path) {
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    if (workspace->options->dry_run || (exists && !is_replaced(job->arena, path, &status)))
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

struct jobserver *workspace_jobserver(struct workspace *workspace) {
    return &workspace->jobserver;
}
