#include "lto/run/processes.h"

#include "lto/protocol/protocol.h"
#include "system/spawn.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

extern const uint8_t worker_program_start[], worker_program_end[];

struct bytes worker_program(void) {
    return bytes_of(worker_program_start,
                    (uintptr_t)worker_program_end - (uintptr_t)worker_program_start);
}

static bool cannot_start(struct job *job, const char *how, int fault) {
    return job_error(job, "cannot start a process for LLVM%s: %s", how,
                     describe_fault(job->arena, fault));
}

static int file_in_memory(const char *name) {
    return descriptor_out_of_the_way(memfd_create(name, MFD_CLOEXEC));
}

/* Returns 0 or an errno. */
static int put_program_in_memory(int *file) {
    struct bytes program = worker_program();
    int made = file_in_memory(WORKER_NAME);
    if (made < 0)
        return errno;
    for (size_t done = 0; done < program.size;) {
        ssize_t count = write(made, program.data + done, program.size - done);
        if (count < 0) {
            int fault = errno;
            close(made);
            return fault;
        }
        done += (size_t)count;
    }
    *file = made;
    return 0;
}

bool process_start(struct job *job, int *program, const char *const *words,
                   struct process_files files, struct process *process) {
    int fault = *program > 0 ? 0 : put_program_in_memory(program);
    if (fault)
        return cannot_start(job, "", fault);
    const char *path = arena_format(job->arena, "/proc/self/fd/%d", *program);
    int log = file_in_memory("log");
    if (log < 0)
        return cannot_start(job, "", errno);
    struct spawn spawn = {words, path,
                          .descriptors = {files.input ? files.input : SPAWN_NULL_DEVICE, log, log,
                                          [WORKER_SOCKET] = files.socket}};
    *process = (struct process){.log = log};
    fault = spawn_start(&spawn, &process->id);
    if (!fault)
        return true;
    close(log);
    *process = (struct process){0};
    return cannot_start(job, ", through /proc/self/fd", fault);
}

int process_connect(struct job *job, int *program, const char *const *words,
                    struct process *process) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(job, "", errno);
    int ours = descriptor_out_of_the_way(ends[0]);
    int theirs = descriptor_out_of_the_way(ends[1]);
    bool started =
        ours < 0 || theirs < 0
            ? cannot_start(job, "", EMFILE)
            : process_start(job, program, words, (struct process_files){.socket = theirs}, process);
    if (theirs >= 0)
        close(theirs);
    if (!started && ours >= 0)
        close(ours);
    return started ? ours : 0;
}

bool process_collect(struct arena *arena, struct process *process, bool waits,
                     struct process_end *end) {
    struct spawn_end how;
    if (!spawn_collect(process->id, waits, &how))
        return false;
    process->id = 0;
    off_t size = lseek(process->log, 0, SEEK_END);
    char *log = ARENA_ARRAY(arena, char, (size_t)MAX(size, 0) + 1);
    if (size < 0 || pread(process->log, log, (size_t)size, 0) < 0)
        log[0] = '\0';
    *end = (struct process_end){how.signal, how.status, log};
    process_stop(process, 0);
    return true;
}

void process_stop(struct process *process, int signal) {
    if (process->id > 0 && kill(process->id, signal) == 0)
        spawn_collect(process->id, true, &(struct spawn_end){0});
    if (process->log > 0)
        close(process->log);
    *process = (struct process){0};
}
