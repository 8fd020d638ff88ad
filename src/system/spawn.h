/* The one way to start a process. It never forks, so it is safe where other threads hold locks. */
#ifndef SYSTEM_SPAWN_H
#define SYSTEM_SPAWN_H

#include <stdbool.h>
#include <sys/types.h>

enum { SPAWN_DESCRIPTORS = 4 };
enum { SPAWN_INHERIT = 0, SPAWN_NULL_DEVICE = -1 };

struct spawn {
    const char *const *words; /* ends with NULL */
    const char *program;      /* NULL looks for the first word, as a shell does */
    char *const *environment; /* NULL is ours */

    /* What the child gets as 0, 1, 2 and 3: a descriptor from descriptor_out_of_the_way, or one of
     * the two names above. */
    int descriptors[SPAWN_DESCRIPTORS];
    bool has_own_group;
};

/* Returns 0 or an errno. The child has no signal blocked, whatever the calling thread has. */
int spawn_start(const struct spawn *spawn, pid_t *id);

struct spawn_end {
    int signal; /* or 0 */
    int status;
    bool is_known; /* false if the program that we are a part of has reaped the child */
};

/* Reaps the child. With `waits` false, returns false while it runs. */
bool spawn_collect(pid_t id, bool waits, struct spawn_end *end);

/* Trades `descriptor` for one that is none of a child's first four; -1 if that fails, or for -1. A
 * new descriptor is one of those if we were started without a standard stream. */
int descriptor_out_of_the_way(int descriptor);

#endif
