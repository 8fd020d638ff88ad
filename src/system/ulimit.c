#include "system/ulimit.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { KIB = 1024 };

struct limit {
    unsigned resource;
    char option; /* and the unit, as in bash */
    unsigned unit;
    int faults[2];
    int signals[2];
};

/* A program that cannot allocate aborts, or follows a null pointer. One that reaches the hard limit
 * of time is killed. */
static const struct limit LIMITS[] = {
    {RLIMIT_AS, 'v', KIB, {ENOMEM}, {SIGABRT, SIGSEGV}},
    {RLIMIT_DATA, 'd', KIB, {ENOMEM}, {SIGABRT, SIGSEGV}},
    {RLIMIT_CPU, 't', 1, {0}, {SIGXCPU, SIGKILL}},
    {RLIMIT_FSIZE, 'f', KIB, {EFBIG}, {SIGXFSZ}},
    {RLIMIT_NOFILE, 'n', 1, {EMFILE, EBADF}, {0}},
    {RLIMIT_NPROC, 'u', 1, {EAGAIN}, {0}},
};

static void add_if_set(struct limit_note *note, const struct limit *limit) {
    struct rlimit value;
    if (getrlimit(limit->resource, &value) != 0 || value.rlim_cur == RLIM_INFINITY)
        return;
    size_t size = strlen(note->text);
    (void)snprintf(note->text + size, sizeof note->text - size, " (ulimit -%c is %ju)",
                   limit->option, (uintmax_t)(value.rlim_cur / limit->unit));
}

static struct limit_note limits_behind(int fault, int signal) {
    struct limit_note note = {""};
    for (const struct limit *limit = LIMITS; limit < LIMITS + sizeof LIMITS / sizeof *LIMITS;
         limit++)
        if ((fault && (fault == limit->faults[0] || fault == limit->faults[1])) ||
            (signal && (signal == limit->signals[0] || signal == limit->signals[1])))
            add_if_set(&note, limit);
    return note;
}

struct limit_note limits_behind_errno(int fault) {
    return limits_behind(fault, 0);
}

struct limit_note limits_behind_signal(int signal) {
    return limits_behind(0, signal);
}
