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

/* `*program` starts as 0, and is then a descriptor of the program; the caller closes it. `words`
 * ends with NULL. `socket` becomes WORKER_SOCKET, unless it is 0. */
bool process_start(struct job *job, int *program, const char *const *words, int socket,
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

/* The same file under a number that no child's standard streams or socket will take; or -1. */
int descriptor_out_of_the_way(int descriptor);

#endif
