/* What the planner must know of a module. A summary is a message of the module's flags, its code
 * object version, the names of the inputs, the strings, and then each array below. */
#ifndef LTO_PROTOCOL_SUMMARY_H
#define LTO_PROTOCOL_SUMMARY_H

#include "support/fingerprint.h"

enum module_flag {
    /* Each of these means that the module can be optimized only with the whole program. */
    MODULE_HAS_ASSEMBLY = 1,
    MODULE_USES_OPENMP = 2,
    MODULE_IS_SANITIZED = 4,
    MODULE_TESTS_TYPES = 8,
    MODULE_HAS_LOWERED_LDS = 16,

    /* Metadata ties an enqueued kernel to a local handle, which only code generation exports. */
    MODULE_ENQUEUES_KERNELS = 32,
};

enum value_kind { VALUE_FUNCTION, VALUE_VARIABLE, VALUE_ALIAS };

enum value_flag {
    VALUE_DEFINED = 1 << 0,
    VALUE_LOCAL = 1 << 1,
    VALUE_ONLY_A_COPY = 1 << 2, /* available_externally */
    VALUE_USED = 1 << 3,        /* by llvm.used or llvm.compiler.used */
    VALUE_RETAINED = 1 << 4,    /* by the first */
    VALUE_IN_SECTION = 1 << 5,

    VALUE_KERNEL = 1 << 6,
    VALUE_NEVER_INLINED = 1 << 7,
    VALUE_ALWAYS_INLINED = 1 << 8, /* it asks for that, or a call of it does */
    VALUE_CALLS_INDIRECTLY = 1 << 9,
    VALUE_NAMES_AGPRS = 1 << 10,
    VALUE_NAMES_PROCESSOR = 1 << 11, /* a function of a device library does not */
    VALUE_VARIADIC = 1 << 12,

    VALUE_CONSTANT = 1 << 13,
    VALUE_SET_BY_HOST = 1 << 14,    /* externally_initialized */
    VALUE_MAY_BE_WRITTEN = 1 << 15, /* this module does more than load through its address */
    VALUE_LDS = 1 << 16,
    VALUE_BARRIER = 1 << 17,

    VALUE_MERGEABLE = 1 << 18, /* a string that any equal one can stand for */

    VALUE_PLAIN_ALIAS = 1 << 19, /* of its first reference, with no offset */

    /* A function that is not optimized, or whose assembly may define a symbol or data. */
    VALUE_NEVER_COPIED = 1 << 20,
};

enum { MOST_INPUT_NAMES = 64 };

/* Strings are offsets into the summary's strings. */
struct summary_value {
    uint64_t size;              /* in instructions, or bytes */
    struct fingerprint content; /* of a VALUE_MERGEABLE */
    uint64_t unused_inputs;     /* a bit for each name of an input that it does not use itself */
    uint32_t name;
    uint32_t features; /* those that it must share with its callers, such as the wave size */
    uint32_t comdat;   /* of a local value, if it is named after the value; or "" */
    uint32_t padding;  /* named, so that it is stored as zeros */
    uint32_t flags;
    uint32_t kind;
    uint32_t first_reference;
    uint32_t reference_count;
    uint32_t first_promise;
    uint32_t promise_count;
    uint32_t smallest_workgroup; /* these three of a kernel */
    uint32_t largest_workgroup;
    uint64_t least_waves; /* or 0 */
};

struct summary_reference {
    uint32_t value;
    uint32_t calls;
    uint32_t takes_address;
};

/* An attribute such as `nounwind`, which callers in other pieces may rely on. */
struct summary_promise {
    uint32_t index; /* LLVM's, of the function, its result or a parameter */
    uint32_t kind;
    uint64_t value;
};

enum { CONSTRUCTORS, DESTRUCTORS, STRUCTOR_LIST_COUNT };

#define NO_VALUE UINT32_MAX

struct summary_structor {
    uint32_t list;
    uint32_t position; /* in that */
    uint32_t function;
    uint32_t owner; /* it runs only if this value prevails; or NO_VALUE */
};

#endif
