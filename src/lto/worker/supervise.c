#include "lto/worker/supervise.h"

#include "lto/protocol/protocol.h"
#include "support/folder.h"
#include "system/jobserver.h"
#include "system/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, KILLED_BY_SIGNAL = 128, SECONDS_TO_CANCEL = 10 };

static int cannot_run(const char *command, int fault) {
    (void)fprintf(stderr, "cannot run %s: %s\n", command, strerror(fault));
    return CANNOT_RUN;
}

/* A shell takes a program that the system does not know for a script. Returns 0 or an errno. */
static int start_command(char **command, pid_t *child) {
    struct spawn spawn = {(const char *const *)command, .has_own_group = true};
    int fault = spawn_start(&spawn, child);
    if (fault != ENOEXEC)
        return fault;
    static const char *const SHELL[] = {"/bin/sh", "-c", "exec \"$@\"", "sh"};
    size_t count = 1;
    while (command[count - 1])
        count++;
    const char **words = (const char **)calloc(COUNT_OF(SHELL) + count, sizeof *words);
    if (!words)
        return ENOMEM;
    memcpy((void *)words, (const void *)SHELL, sizeof SHELL);
    memcpy((void *)(words + COUNT_OF(SHELL)), (const void *)command, count * sizeof *words);
    spawn.words = words;
    fault = spawn_start(&spawn, child);
    free((void *)words);
    return fault;
}

/* A script may end at once, while the srun that it started is still cancelling its job. Such
 * orphans become our children, so the wait is for the whole group. */
static void cancel(pid_t group) {
    kill(-group, SIGTERM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGALRM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    alarm(SECONDS_TO_CANCEL);
    for (pid_t ended; (ended = waitpid(-group, NULL, WNOHANG)) >= 0;)
        if (ended == 0 && sigwaitinfo(&awaited, NULL) == SIGALRM) {
            kill(-group, SIGKILL);
            return;
        }
}

int supervise(const char *linker, char **command) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    /* The linker may have been started with these ignored. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != strtol(linker, NULL, 10))
        return KILLED_BY_SIGNAL + SIGTERM;
    pid_t child = 0;
    int fault =
        fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC) == 0 ? start_command(command, &child) : errno;
    if (fault)
        return cannot_run(command[0], fault);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0)
        if (sigwaitinfo(&awaited, NULL) == SIGTERM) {
            cancel(child);
            return KILLED_BY_SIGNAL + SIGTERM;
        }
    return WIFSIGNALED(status) ? KILLED_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

int clean_up(const char *folder) {
    setsid();
    char unused;
    while (read(WORKER_SOCKET, &unused, 1) < 0 && errno == EINTR)
        continue;
    remove_flat_folder(folder);
    return EXIT_SUCCESS;
}

int keep_tokens(void) {
    setsid();
    struct pollfd hangup = {STDIN_FILENO, 0, 0};
    while (poll(&hangup, 1, -1) < 0)
        if (errno != EINTR)
            return EXIT_FAILURE;
    while (jobserver_move_token(STDIN_FILENO, WORKER_SOCKET))
        continue;
    return EXIT_SUCCESS;
}
