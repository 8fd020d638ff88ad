/* Where main.c runs its steps: in the interpreter (device.c), or on this processor (host.c). */
#ifndef EMULATOR_TARGET_H
#define EMULATOR_TARGET_H

#include "../dispatch.h"

struct span {
    uint8_t *bytes;
    size_t size;
};

struct target;

/* These run the constructors, and the destructors. */
struct target *target_open(const char *path);
void target_close(struct target *target);

struct span target_variable(struct target *target, const char *name);

void target_launch(struct target *target, const char *kernel, struct dispatch dispatch,
                   struct span buffer);

/* Runs the target region of a function. `captures` lists its arguments, which the host does not
 * need, since it calls the function. */
void target_run_region(struct target *target, const char *function, const char *captures,
                       struct dispatch dispatch, struct span buffer);

/* How that region is run: "SPMD", "generic", "made SPMD" or "host". */
const char *target_mode_of_region(struct target *target, const char *function);

#endif
