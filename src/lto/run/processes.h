/* Starts the worker program. The library carries it, so that a program which links the library,
 * statically too, needs no other file. */
#ifndef LTO_RUN_PROCESSES_H
#define LTO_RUN_PROCESSES_H

#include "support/job.h"

#include <sys/types.h>

struct bytes worker_program(void);

/* A zeroed struct is no process. */
struct process {
    pid_t id;
    int log; /* a file in memory, with all that it has printed */
};

/* Descriptors for its standard input and for WORKER_SOCKET; 0 is none. */
struct process_files {
    int input;
    int socket;
};

/* `*program` starts as 0, and is then a descriptor of the program; the caller closes it. `words`
 * ends with NULL. */
bool process_start(struct job *job, int *program, const char *const *words,
                   struct process_files files, struct process *process);

/* The same, with a new socket to the process. Returns our end, or 0 after an error. */
int process_connect(struct job *job, int *program, const char *const *words,
                    struct process *process);

struct process_end {
    int signal; /* or 0 */
    int status;
    const char *log;
};

/* With `waits` false, returns false while the process runs. Afterwards it is no process. */
bool process_collect(struct arena *arena, struct process *process, bool waits,
                     struct process_end *end);

void process_stop(struct process *process, int signal);

#endif
