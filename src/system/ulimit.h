/* The limits that ulimit sets, for errors that they may have caused. */
#ifndef SYSTEM_ULIMIT_H
#define SYSTEM_ULIMIT_H

struct limit_note {
    char text[160];
};

/* Such as " (ulimit -n is 48)", for each limit that is set and can cause the errno; or "". */
struct limit_note limits_behind_errno(int fault);

/* The same for a signal that has ended a child. */
struct limit_note limits_behind_signal(int signal);

#endif
