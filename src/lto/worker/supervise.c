#include "lto/worker/supervise.h"

#include "lto/protocol/protocol.h"
#include "support/folder.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, KILLED_BY_SIGNAL = 128, SECONDS_TO_CANCEL = 10 };

static int cannot_run(const char *command) {
    (void)fprintf(stderr, "cannot run %s: %s\n", command, strerror(errno));
    return CANNOT_RUN;
}

static _Noreturn void run_command(char **command, const sigset_t *blocked) {
    setpgid(0, 0);
    close(WORKER_SOCKET);
    sigprocmask(SIG_UNBLOCK, blocked, NULL);
    execvp(command[0], command);
    _exit(cannot_run(command[0]));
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
    pid_t child = fork();
    if (child < 0)
        return cannot_run(command[0]);
    if (child == 0)
        run_command(command, &awaited);
    setpgid(child, child);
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
