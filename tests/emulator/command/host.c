/* Runs the kernels of a shared library for this processor, to learn what they should compute.
 * Each work-item is a coroutine, which gives way at a barrier. */
#include "../../seeded/device/host.h"
#include "target.h"

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 17, MOST_ITEMS = 1024, MOST_VALUES = 3 };

typedef void kernel_function(void *buffer, uint64_t, uint64_t, uint64_t);

struct item {
    ucontext_t context;
    bool has_ended;
};

struct target {
    void *library;
    char *stacks;
    kernel_function *kernel;
    void *buffer;
    uint64_t values[MOST_VALUES];
    ucontext_t scheduler;
    struct item items[MOST_ITEMS], *running;
};

static struct target host;
struct host_place host_place;
unsigned host_dynamic_lds[16384];

struct target *target_open(const char *path) {
    char *whole_path = realpath(path, NULL);
    host.library = dlopen(whole_path ? whole_path : path, RTLD_NOW);
    if (!host.library)
        fail(USAGE, "%s", dlerror());
    free(whole_path);
    host.stacks = allocate(MOST_ITEMS, STACK_BYTES);
    return &host;
}

void target_close(struct target *target) {
    dlclose(target->library);
    free(target->stacks);
}

static void *address_of(const struct target *target, const char *name) {
    void *address = dlsym(target->library, name);
    if (!address)
        fail(FAULT, "the library does not export %s", name);
    return address;
}

struct span target_variable(struct target *target, const char *name) {
    void *address = address_of(target, name);
    Dl_info place;
    const ElfW(Sym) * symbol;
    if (!dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        fail(FAULT, "%s has no size", name);
    return (struct span){address, symbol->st_size};
}

void host_barrier(void) {
    swapcontext(&host.running->context, &host.scheduler);
}

static void run_item(void) {
    host.kernel(host.buffer, host.values[0], host.values[1], host.values[2]);
    host.running->has_ended = true;
}

static void start_item(struct target *target, unsigned number) {
    struct item *item = &target->items[number];
    item->has_ended = false;
    getcontext(&item->context);
    item->context.uc_stack =
        (stack_t){.ss_sp = target->stacks + (size_t)number * STACK_BYTES, .ss_size = STACK_BYTES};
    item->context.uc_link = &target->scheduler;
    makecontext(&item->context, run_item, 0);
}

static bool resume_item(struct target *target, unsigned number) {
    const unsigned *size = host_place.group_size;
    target->running = &target->items[number];
    if (target->running->has_ended)
        return false;
    host_place.item[0] = number % size[0];
    host_place.item[1] = number / size[0] % size[1];
    host_place.item[2] = number / size[0] / size[1];
    swapcontext(&target->scheduler, &target->running->context);
    return true;
}

static void run_group(struct target *target, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        start_item(target, i);
    for (bool any_ran = true; any_ran;) {
        any_ran = false;
        for (unsigned i = 0; i < count; i++)
            any_ran |= resume_item(target, i);
    }
}

void target_launch(struct target *target, const char *kernel, struct dispatch dispatch,
                   struct span buffer) {
    const uint32_t *size = dispatch.group_size;
    uint64_t count = (uint64_t)size[0] * size[1] * size[2];
    if (count > MOST_ITEMS || dispatch.value_count > MOST_VALUES)
        fail(USAGE, "too many work-items or arguments for the host");
    target->kernel = address_of(target, kernel);
    target->buffer = buffer.bytes;
    for (size_t i = 0; i < dispatch.value_count; i++)
        target->values[i] = dispatch.values[i];
    memcpy(host_place.groups, dispatch.groups, sizeof dispatch.groups);
    memcpy(host_place.group_size, size, sizeof dispatch.group_size);
    unsigned *group = host_place.group;
    for (group[2] = 0; group[2] < dispatch.groups[2]; group[2]++)
        for (group[1] = 0; group[1] < dispatch.groups[1]; group[1]++)
            for (group[0] = 0; group[0] < dispatch.groups[0]; group[0]++)
                run_group(target, (unsigned)count);
}

void target_run_region(struct target *target, const char *function, const char *captures,
                       struct dispatch dispatch, struct span buffer) {
    (void)captures;
    (void)dispatch;
    void (*run)(void *) = address_of(target, function);
    run(buffer.bytes);
}

const char *target_mode_of_region(struct target *target, const char *function) {
    (void)target;
    (void)function;
    return "host";
}
