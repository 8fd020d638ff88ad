/* The resources that a function needs. */
#ifndef AMDGPU_FACTS_USAGE_H
#define AMDGPU_FACTS_USAGE_H

#include "amdgpu/abi/elf_abi.h"
#include "support/bytes.h"

enum usage_flag {
    USES_VCC = RECORD_USES_VCC,
    USES_FLAT_SCRATCH = RECORD_USES_FLAT_SCRATCH,
    USES_ALLOCA = RECORD_DYNAMIC_STACK,
    USES_RECURSION = 1 << 3,    /* only in a total: a cycle is reached */
    USES_LDS = 1 << 4,          /* or a barrier */
    USES_UNKNOWN = 1 << 5,      /* code without records */
    USES_OTHER_OBJECT = 1 << 6, /* such code refers to a function that was not compiled with it */
    USES_WAVE32 = 1 << 7,       /* these four are certain */
    USES_WAVE64 = 1 << 8,
    USES_WGP_MODE = 1 << 9,
    USES_CU_MODE = 1 << 10,
    USES_LIKELY_WAVE32 = 1 << 11, /* these two come from the rest of the function's object */
    USES_LIKELY_WAVE64 = 1 << 12,
    USES_BARRIER = 1 << 13,
    USES_PRINTF_FORMATS = 1 << 14, /* code from an object that has some */
    USES_INDIRECT_CALL = 1 << 15,
    USES_ANY_POINTER = 1 << 16, /* a call whose callee may be outside the image */
};

enum { USAGE_FLAG_COUNT = 17, USES_UNBOUNDED_CALLS = USES_RECURSION | USES_ANY_POINTER };

/* Each count stops at the largest value of its type, which is far past every processor's limit. */
struct usage {
    uint32_t stack;
    uint32_t largest_lds;
    uint16_t vgprs;
    uint16_t agprs;
    uint16_t sgprs;             /* without the reserved ones */
    uint16_t min_abi_occupancy; /* the lowest that any of the code is built for; or 0 */
    uint32_t flags;
};

/* The lower of two ABI occupancies, of which 0 is none. */
static inline uint16_t lower_occupancy(uint16_t a, uint16_t b) {
    return a && b ? MIN(a, b) : MAX(a, b);
}

static inline uint32_t add_stacks(uint32_t a, uint32_t b) {
    return (uint32_t)MIN((uint64_t)a + b, UINT32_MAX);
}

#endif
