#include "system/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

int descriptor_out_of_the_way(int descriptor) {
    if (descriptor < 0 || descriptor >= SPAWN_DESCRIPTORS)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, SPAWN_DESCRIPTORS);
    int fault = errno;
    close(descriptor);
    errno = fault;
    return moved;
}

static int pass_descriptors(const struct spawn *spawn, posix_spawn_file_actions_t *actions) {
    int fault = 0;
    for (int i = 0; i < SPAWN_DESCRIPTORS && !fault; i++) {
        if (spawn->descriptors[i] == SPAWN_NULL_DEVICE)
            fault = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
        else if (spawn->descriptors[i] != SPAWN_INHERIT)
            fault = posix_spawn_file_actions_adddup2(actions, spawn->descriptors[i], i);
    }
    return fault;
}

static int start_with(const struct spawn *spawn, const posix_spawn_file_actions_t *actions,
                      pid_t *id) {
    posix_spawnattr_t attributes;
    int fault = posix_spawnattr_init(&attributes);
    if (fault)
        return fault;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK |
                                              (spawn->has_own_group ? POSIX_SPAWN_SETPGROUP : 0));
    fault = posix_spawnp(id, spawn->program ? spawn->program : spawn->words[0], actions,
                         &attributes, (char *const *)spawn->words,
                         spawn->environment ? spawn->environment : environ);
    posix_spawnattr_destroy(&attributes);
    return fault;
}

int spawn_start(const struct spawn *spawn, pid_t *id) {
    posix_spawn_file_actions_t actions;
    int fault = posix_spawn_file_actions_init(&actions);
    if (fault)
        return fault;
    fault = pass_descriptors(spawn, &actions);
    if (!fault)
        fault = start_with(spawn, &actions, id);
    posix_spawn_file_actions_destroy(&actions);
    return fault;
}

bool spawn_collect(pid_t id, bool waits, struct spawn_end *end) {
    int status = 0;
    pid_t found;
    while ((found = waitpid(id, &status, waits ? 0 : WNOHANG)) < 0 && errno == EINTR)
        continue;
    if (found != 0)
        *end = (struct spawn_end){WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                                  WIFEXITED(status) ? WEXITSTATUS(status) : 0, found > 0};
    return found != 0;
}
