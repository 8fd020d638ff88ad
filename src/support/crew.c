#include "support/crew.h"

#include <sched.h>

static bool has_news(const struct crew *crew) {
    return crew->free_seats > 0 || crew->is_dismissed;
}

static bool is_idle(const struct crew *crew) {
    return crew->working == 0;
}

/* Returns with the lock held, and the condition true. */
static void wait_until(struct crew *crew, bool (*condition)(const struct crew *),
                       pthread_cond_t *signal) {
    pthread_mutex_lock(&crew->lock);
    while (!condition(crew))
        pthread_cond_wait(signal, &crew->lock);
}

static void *help(void *argument) {
    struct crew *crew = argument;
    for (;;) {
        wait_until(crew, has_news, &crew->has_news);
        if (crew->is_dismissed)
            break;
        size_t seat = crew->next_seat++;
        crew->free_seats--;
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        crew->work(crew->shared, seat);
        pthread_mutex_lock(&crew->lock);
        crew->free_seats = 0;
        if (--crew->working == 0)
            pthread_cond_signal(&crew->is_idle);
        pthread_mutex_unlock(&crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Linux often queues a new thread behind its creator, and moves it only some milliseconds later,
 * when a small link is over. The thread is not pinned: it gets all processors back at once. */
static void move_off_this_processor(pthread_t thread) {
    cpu_set_t allowed;
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)here, &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

void crew_hire(struct arena *arena, struct crew *crew, size_t seats) {
    VECTOR_RESERVE(arena, &crew->helpers, seats);
    while (crew->helpers.count + 1 < seats) {
        if (pthread_create(&crew->helpers.items[crew->helpers.count], NULL, help, crew) != 0)
            return;
        move_off_this_processor(crew->helpers.items[crew->helpers.count++]);
    }
}

void crew_share(struct crew *crew, size_t seats, crew_work *work, void *shared) {
    pthread_mutex_lock(&crew->lock);
    crew->work = work;
    crew->shared = shared;
    crew->next_seat = 1;
    crew->free_seats = seats - 1;
    pthread_mutex_unlock(&crew->lock);
    for (size_t i = 1; i < seats; i++)
        pthread_cond_signal(&crew->has_news);
    work(shared, 0);
    pthread_mutex_lock(&crew->lock);
    crew->free_seats = 0;
    pthread_mutex_unlock(&crew->lock);
    wait_until(crew, is_idle, &crew->is_idle);
    pthread_mutex_unlock(&crew->lock);
}

void crew_dismiss(struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->is_dismissed = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->has_news);
    for (size_t i = 0; i < crew->helpers.count; i++)
        pthread_join(crew->helpers.items[i], NULL);
    pthread_cond_destroy(&crew->is_idle);
    pthread_cond_destroy(&crew->has_news);
    pthread_mutex_destroy(&crew->lock);
}
