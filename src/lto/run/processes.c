#include "lto/run/processes.h"

#include "lto/protocol/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

extern const uint8_t worker_program_start[], worker_program_end[];

struct bytes worker_program(void) {
    return bytes_of(worker_program_start,
                    (uintptr_t)worker_program_end - (uintptr_t)worker_program_start);
}

int descriptor_out_of_the_way(int descriptor) {
    if (descriptor < 0 || descriptor > WORKER_SOCKET)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, WORKER_SOCKET + 1);
    close(descriptor);
    return moved;
}

static int program_in_memory(void) {
    struct bytes program = worker_program();
    int file = descriptor_out_of_the_way(memfd_create("amdgpu-objlink-worker", MFD_CLOEXEC));
    if (file < 0 || write(file, program.data, program.size) == (ssize_t)program.size)
        return file;
    close(file);
    return -1;
}

/* The child starts with no signal blocked, whatever the calling thread does. */
static int spawn(const char *path, const char *const *words, int socket, struct process *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    bool prepared =
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, process->log, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, process->log, STDERR_FILENO) == 0 &&
        (!socket || posix_spawn_file_actions_adddup2(&actions, socket, WORKER_SOCKET) == 0);
    int fault = prepared ? posix_spawn(&process->id, path, &actions, &attributes,
                                       (char *const *)words, environ)
                         : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return fault;
}

bool process_start(struct job *job, int *program, const char *const *words, int socket,
                   struct process *process) {
    if (*program <= 0)
        *program = program_in_memory();
    const char *path = arena_format(job->arena, "/proc/self/fd/%d", *program);
    process->log = *program < 0 ? -1 : descriptor_out_of_the_way(memfd_create("log", MFD_CLOEXEC));
    int fault = process->log < 0 ? errno : spawn(path, words, socket, process);
    if (!fault)
        return true;
    if (process->log >= 0)
        close(process->log);
    *process = (struct process){0};
    return job_error(job, "cannot start a process for LLVM, through /proc/self/fd: %s",
                     strerror(fault));
}

/* The program that we are a part of may have reaped the child, which then counts as ended. */
bool process_collect(struct arena *arena, struct process *process, bool waits,
                     struct process_end *end) {
    int status = 0;
    pid_t found;
    while ((found = waitpid(process->id, &status, waits ? 0 : WNOHANG)) < 0 && errno == EINTR)
        continue;
    if (found == 0)
        return false;
    process->id = 0;
    off_t size = lseek(process->log, 0, SEEK_END);
    char *log = ARENA_ARRAY(arena, char, (size_t)MAX(size, 0) + 1);
    if (size < 0 || pread(process->log, log, (size_t)size, 0) < 0)
        log[0] = '\0';
    *end = (struct process_end){WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                                WIFEXITED(status) ? WEXITSTATUS(status) : 0, log};
    process_stop(process, 0);
    return true;
}

void process_stop(struct process *process, int signal) {
    if (process->id > 0 && kill(process->id, signal) == 0)
        while (waitpid(process->id, NULL, 0) < 0 && errno == EINTR)
            continue;
    if (process->log > 0)
        close(process->log);
    *process = (struct process){0};
}
