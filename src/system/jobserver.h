/* A client of the jobserver of GNU make, which ninja and others speak too ("POSIX Jobserver
 * Interaction" in make's manual). A process has one slot of its own, and needs a token for each
 * further one. So it must have one struct jobserver, which any of its threads may use. */
#ifndef SYSTEM_JOBSERVER_H
#define SYSTEM_JOBSERVER_H

#include <stdatomic.h>
#include <stdbool.h>

enum jobserver_kind {
    JOBSERVER_NONE,        /* every slot is granted */
    JOBSERVER_UNREACHABLE, /* as in a recipe without "+"; a few slots are granted */
    JOBSERVER_CONNECTED,
};

struct jobserver {
    enum jobserver_kind kind;
    atomic_uint free_slots; /* that need no token */

    /* If connected: a descriptor that is readable when there may be a token, and a pipe with the
     * tokens that we hold, from which another process can give them back if we are killed. */
    int tokens;
    int held[2];
};

/* `flags` is the value of MAKEFLAGS, or NULL. Close it in any case. */
void jobserver_open(struct jobserver *jobserver, const char *flags);

/* Takes a slot if one is free now. */
bool jobserver_try(struct jobserver *jobserver);

/* Returns when a slot may be free, or after `milliseconds`. */
void jobserver_await(const struct jobserver *jobserver, int milliseconds);

void jobserver_give(struct jobserver *jobserver);

/* For a process that is about to end, while other threads may still have slots. */
void jobserver_give_all(struct jobserver *jobserver);

/* Gives back what is still held. */
void jobserver_close(struct jobserver *jobserver);

/* Moves a token from one pipe to the other. False if there is none. */
bool jobserver_move_token(int from, int to);

#endif
