/* The right to run workers, where a build shares the machine among its jobs. */
#ifndef LTO_RUN_SLOTS_H
#define LTO_RUN_SLOTS_H

#include "lto/run/processes.h"

struct slots {
    struct job *job;
    int *program;                /* as for process_start */
    struct jobserver *jobserver; /* NULL until the first slot is wanted */
    size_t count;                /* that are held */
    struct process keeper;       /* gives the tokens back if the linker is killed */
};

/* Takes one more, if one is free now. */
bool slots_take(struct slots *slots);

/* Gives back all but `count`. */
void slots_keep(struct slots *slots, size_t count);

/* Readable when another slot may be free; or -1. */
int slots_descriptor(const struct slots *slots);

/* Gives back all, and ends the keeper. */
void slots_release(struct slots *slots);

#endif
