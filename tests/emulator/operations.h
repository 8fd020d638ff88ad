/* What each arithmetic instruction computes, scalar or vector. */
#ifndef EMULATOR_OPERATIONS_H
#define EMULATOR_OPERATIONS_H

#include "wave.h"

struct values {
    uint64_t sources[3][MOST_LANES];
    uint64_t results[MOST_LANES];
};

/* How a scalar instruction sets SCC. Results have 64 bits, so they show a carry or an overflow. */
enum flag {
    KEEPS_SCC,
    NONZERO,
    CARRY,
    OVERFLOW,
    FIRST_IS_LESS,
    FIRST_IS_GREATER,
    SAVES_EXEC, /* the result goes to EXEC, and the old EXEC to the destination */
    WRITES_EXEC /* the result goes to both */
};

struct operation {
    const char *names;
    /* The type of the result, then that of each source. Besides the letters of wave.h:
     *   c   a mask that receives the carries, and is no source
     *   D   the destination is a source too
     *   C   SCC is
     *   E   EXEC is */
    const char *types;
    void (*compute)(struct values *values, unsigned lanes);
    enum flag flag;
};

const struct operation *find_operation(const char *name);

float float_of(uint64_t bits);

#endif
