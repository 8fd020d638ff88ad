/* run-kernels IMAGE STEP... loads the image, runs its constructors, takes the steps in order, and
 * runs its destructors. run-on-host LIBRARY STEP... does the same with a shared library for the
 * host. A setting holds for all later launches.
 *
 *   KERNEL                  launches it on a new copy of the buffer, and prints the buffer's ints
 *   --ints=LIST             the buffer, which each pointer argument gets; 7:3 is 7,7,7 (0)
 *   --arguments=LIST        the other arguments, of at most 8 bytes each
 *   --grid=X[,Y[,Z]]        the number of workgroups (1)
 *   --workgroup=X[,Y[,Z]]   the work-items of each (1)
 *   --dynamic-lds=BYTES     is added to the kernel's static LDS (0)
 *   --dynamic-stack=BYTES   the least stack of a kernel that needs a dynamic one (16384)
 *   --steps=N               a launch that runs more instructions is a fault (20 million)
 *   --set=VARIABLE=LIST     writes ints to an exported variable, as the host would
 *   --print=VARIABLE        prints its ints
 *   --mode=FUNCTION         prints the mode of its OpenMP target region: SPMD, generic or made SPMD
 *   --region=FUNCTION[:ARGUMENTS]
 *       launches that region with --grid teams, and --workgroup as the limit on threads; on the
 *       host it calls FUNCTION(buffer). A region without `teams` needs --grid=1. The arguments are
 *       what it captures, in clang's order: a number, @N for the address of the buffer's int N, or
 *       the name of an `indirect` function, for its address on the host (@0).
 *
 * The exit status is 1 for a fault of the image, 2 for a bad command line or another processor, and
 * 3 for an unknown instruction. A new arithmetic one is a row in operations.c. */
#include "target.h"

#include <stdio.h>

enum { MOST_NUMBERS = 1 << 20 };

struct numbers {
    uint64_t *items;
    size_t count;
};

struct session {
    struct target *target;
    struct dispatch dispatch;
    struct numbers ints, values;
};

/* Such as 1,-2,0x30, where 7:3 is 7,7,7. */
static void parse_numbers(const char *list, struct numbers *numbers) {
    numbers->count = 0;
    for (const char *next = list; next;) {
        char *end;
        uint64_t value = strtoull(next, &end, 0), times = 1;
        bool is_number = end != next;
        if (*end == ':')
            times = strtoull(end + 1, &end, 10);
        if (!is_number || (*end && *end != ',') || !times || times > MOST_NUMBERS - numbers->count)
            fail(USAGE, "%s is not a list of numbers", list);
        uint64_t *items = reallocarray(numbers->items, numbers->count + times, sizeof value);
        if (!items)
            fail(USAGE, "out of memory");
        for (numbers->items = items; times; times--)
            items[numbers->count++] = value;
        next = *end ? end + 1 : NULL;
    }
}

/* Those that are left out are 1. */
static void parse_sizes(const char *list, uint32_t *sizes, size_t count) {
    struct numbers numbers = {0};
    parse_numbers(list, &numbers);
    for (size_t i = 0; i < MAX(count, numbers.count); i++) {
        uint64_t size = i < numbers.count ? numbers.items[i] : 1;
        if (i >= count || size > MOST_NUMBERS || (count > 1 && size == 0))
            fail(USAGE, "%s is not a valid size", list);
        sizes[i] = (uint32_t)size;
    }
    free(numbers.items);
}

static void write_ints(uint8_t *bytes, const struct numbers *ints) {
    for (size_t i = 0; i < ints->count; i++)
        memcpy(bytes + 4 * i, &ints->items[i], 4);
}

static void print_ints(const char *name, struct span ints) {
    printf("%s:", name);
    for (size_t at = 0; at + 4 <= ints.size; at += 4) {
        int32_t value;
        memcpy(&value, ints.bytes + at, sizeof value);
        printf(" %" PRId32, value);
    }
    printf("\n");
}

static void set_variable(struct target *target, const char *assignment) {
    const char *sign = strchr(assignment, '=');
    if (!sign)
        fail(USAGE, "--set takes VARIABLE=INTS");
    char *name = copy_text(assignment, (size_t)(sign - assignment));
    struct span variable = target_variable(target, name);
    struct numbers ints = {0};
    parse_numbers(sign + 1, &ints);
    if (4 * ints.count > variable.size)
        fail(FAULT, "%s has only %zu bytes", name, variable.size);
    write_ints(variable.bytes, &ints);
    free(ints.items);
    free(name);
}

static struct span new_buffer(const struct session *session) {
    struct span buffer = {allocate(session->ints.count, 4), 4 * session->ints.count};
    write_ints(buffer.bytes, &session->ints);
    return buffer;
}

static void run_region(struct session *session, const char *region) {
    size_t length = strcspn(region, ":");
    char *function = copy_text(region, length);
    struct span buffer = new_buffer(session);
    target_run_region(session->target, function, region[length] ? region + length + 1 : "@0",
                      session->dispatch, buffer);
    print_ints(function, buffer);
    free(buffer.bytes);
    free(function);
}

static void run_kernel(struct session *session, const char *name) {
    struct span buffer = new_buffer(session);
    session->dispatch.values = session->values.items;
    session->dispatch.value_count = session->values.count;
    target_launch(session->target, name, session->dispatch, buffer);
    print_ints(name, buffer);
    free(buffer.bytes);
}

static void take_step(struct session *session, const char *step) {
    struct dispatch *dispatch = &session->dispatch;
    const char *value;
    if ((value = after(step, "--grid=")))
        parse_sizes(value, dispatch->groups, 3);
    else if ((value = after(step, "--workgroup=")))
        parse_sizes(value, dispatch->group_size, 3);
    else if ((value = after(step, "--dynamic-lds=")))
        parse_sizes(value, &dispatch->dynamic_lds, 1);
    else if ((value = after(step, "--dynamic-stack=")))
        parse_sizes(value, &dispatch->dynamic_stack, 1);
    else if ((value = after(step, "--steps=")))
        dispatch->most_steps = strtoull(value, NULL, 0);
    else if ((value = after(step, "--ints=")))
        parse_numbers(value, &session->ints);
    else if ((value = after(step, "--arguments=")))
        parse_numbers(value, &session->values);
    else if ((value = after(step, "--set=")))
        set_variable(session->target, value);
    else if ((value = after(step, "--print=")))
        print_ints(value, target_variable(session->target, value));
    else if ((value = after(step, "--region=")))
        run_region(session, value);
    else if ((value = after(step, "--mode=")))
        printf("%s: %s\n", value, target_mode_of_region(session->target, value));
    else if (step[0] == '-')
        fail(USAGE, "unknown option %s", step);
    else
        run_kernel(session, step);
}

int main(int count, char **words) {
    if (count < 3)
        fail(USAGE, "usage: %s FILE [OPTION | KERNEL]...", words[0]);
    struct session session = {target_open(words[1]), .dispatch = ONE_WORK_ITEM};
    parse_numbers("0", &session.ints);
    for (int i = 2; i < count; i++)
        take_step(&session, words[i]);
    target_close(session.target);
    free(session.ints.items);
    free(session.values.items);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : USAGE;
}
