/* A library for LD_PRELOAD that runs the shell command in AFTER_TASK whenever a worker has done a
 * task and has not replied yet, which is when it empties its log. $PPID is then the worker. */
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int ftruncate(int fd, off_t length) {
    char *words[] = {"sh", "-c", getenv("AFTER_TASK"), NULL};
    pid_t shell;
    if (fd == STDERR_FILENO && words[2] &&
        strcmp(program_invocation_short_name, "amdgpu-objlink-worker") == 0 &&
        (posix_spawnp(&shell, words[0], NULL, NULL, words, environ) != 0 ||
         waitpid(shell, NULL, 0) != shell))
        abort();
    return ((__typeof__(ftruncate) *)dlsym(RTLD_NEXT, "ftruncate"))(fd, length);
}
