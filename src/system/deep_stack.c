#include "system/deep_stack.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Pages that are never touched cost nothing, but they count against a limit on the address space.
 */
enum { LARGEST_STACK = 1 << 30, SMALLEST_STACK = 16 << 20, PARTS_OF_A_LIMIT = 16 };

struct deep_call {
    bool (*body)(void *);
    void *argument;
};

static _Noreturn void *call_and_exit(void *argument) {
    const struct deep_call *call = argument;
    _exit(call->body(call->argument) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static size_t within_limit(size_t size, unsigned resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur / PARTS_OF_A_LIMIT < size
               ? limit.rlim_cur / PARTS_OF_A_LIMIT
               : size;
}

/* Returns only if there can be no such thread. */
static void call_on_thread(struct deep_call *call, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return;
    if (pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
        pthread_create(&thread, &attributes, call_and_exit, call) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

_Noreturn void exit_after_deep_call(bool (*body)(void *), void *argument) {
    struct deep_call call = {body, argument};
    mallopt(M_ARENA_MAX, 1); /* a thread's own heap grows by a system call for every few pages */
    for (size_t size = within_limit(within_limit(LARGEST_STACK, RLIMIT_AS), RLIMIT_DATA);
         size >= SMALLEST_STACK; size /= 2)
        call_on_thread(&call, size);
    call_and_exit(&call);
}
