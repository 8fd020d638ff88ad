/* Threads that help the calling thread, and wait between one piece of work and the next. A link has
 * some twenty loops, and most of a small link's are shorter than the start of a thread. */
#ifndef SUPPORT_CREW_H
#define SUPPORT_CREW_H

#include "support/vector.h"

#include <pthread.h>

/* The calling thread has seat 0, and the helpers take the next ones as they come. */
typedef void crew_work(void *shared, size_t seat);

/* The members are crew.c's own. */
struct crew {
    VECTOR(pthread_t) helpers;
    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t has_news;
    pthread_cond_t is_idle;
    crew_work *work;
    void *shared;
    size_t next_seat;
    size_t free_seats;
    size_t working;
    bool is_dismissed;
};

#define EMPTY_CREW                                                                                 \
    {.lock = PTHREAD_MUTEX_INITIALIZER,                                                            \
     .has_news = PTHREAD_COND_INITIALIZER,                                                         \
     .is_idle = PTHREAD_COND_INITIALIZER}

/* Starts helpers until there are `seats` threads with the caller, as far as the system allows. */
void crew_hire(struct arena *arena, struct crew *crew, size_t seats);

/* Calls `work` here, and on up to `seats` - 1 helpers. Nothing waits for a helper that is late, so
 * `work` must return only when it has left nothing for others to begin. */
void crew_share(struct crew *crew, size_t seats, crew_work *work, void *shared);

/* Ends the helpers, and the crew. */
void crew_dismiss(struct crew *crew);

#endif
