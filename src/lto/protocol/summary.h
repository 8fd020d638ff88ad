/* What the planner must know of a module. */
#ifndef LTO_PROTOCOL_SUMMARY_H
#define LTO_PROTOCOL_SUMMARY_H

#include "lto/protocol/message.h"

enum module_flag {
    /* Each of these means that the module can be optimized only with the whole program. */
    MODULE_HAS_ASSEMBLY = 1 << 0,
    MODULE_IS_SANITIZED = 1 << 1,
    MODULE_TESTS_TYPES = 1 << 2,
    MODULE_HAS_LOWERED_LDS = 1 << 3,
    MODULE_TAKES_LABELS = 1 << 4,     /* their addresses */
    MODULE_ENQUEUES_KERNELS = 1 << 5, /* metadata ties each such kernel to its handle */

    MODULE_USES_OPENMP = 1 << 6,
    MODULE_READS_FILES = 1 << 7, /* its assembly outside functions does */
    MODULE_HAS_DEBUG_INFO = 1 << 8,
};

enum value_kind { VALUE_FUNCTION, VALUE_VARIABLE, VALUE_ALIAS };

enum value_flag {
    VALUE_DEFINED = 1 << 0,
    VALUE_LOCAL = 1 << 1,
    VALUE_ONLY_A_COPY = 1 << 2, /* available_externally */
    VALUE_REPEATED = 1 << 3,    /* other modules may define it too, as they do a template */
    VALUE_USED = 1 << 4,        /* by llvm.used or llvm.compiler.used */
    VALUE_RETAINED = 1 << 5,    /* by the first */
    VALUE_IN_SECTION = 1 << 6,

    VALUE_KERNEL = 1 << 7,
    VALUE_NEVER_INLINED = 1 << 8,
    VALUE_ALWAYS_INLINED = 1 << 9, /* it asks for that, or a call of it does */
    VALUE_UNOPTIMIZED = 1 << 10,
    VALUE_CALLS_INDIRECTLY = 1 << 11,
    VALUE_NAMES_AGPRS = 1 << 12,
    VALUE_NAMES_PROCESSOR = 1 << 13, /* a function of a device library does not */
    VALUE_ASKS_LDS_SIZE = 1 << 14,
    VALUE_HAS_DIRECTIVES = 1 << 15, /* its assembly may define a symbol or data */
    VALUE_READS_FILES = 1 << 16,    /* by .incbin or .include */

    VALUE_CONSTANT = 1 << 17,
    VALUE_SET_BY_HOST = 1 << 18,    /* externally_initialized */
    VALUE_MAY_BE_WRITTEN = 1 << 19, /* this module does more than load through its address */
    VALUE_LDS = 1 << 20,
    VALUE_BARRIER = 1 << 21,
    VALUE_MERGEABLE = 1 << 22, /* a string that any equal one can stand for */

    VALUE_PLAIN_ALIAS = 1 << 23, /* of its first reference, with no offset */

    VALUE_HANDLE = 1 << 24, /* of an enqueued kernel; it is local, but the runtime looks it up */
};

enum { MOST_INPUT_NAMES = 64 };

/* Strings are offsets into the summary's strings. */
struct summary_value {
    uint64_t size;          /* in instructions, or bytes */
    uint64_t unused_inputs; /* a bit for each name of an input that it does not use itself */
    uint32_t name;
    uint32_t features; /* those that it must share with its callers, such as the wave size */
    uint32_t comdat;   /* of a local value, if it is named after the value; or "" */
    uint32_t flags;
    uint32_t kind;
    uint32_t first_reference;
    uint32_t reference_count;
    uint32_t smallest_workgroup; /* these three of a kernel */
    uint32_t largest_workgroup;
    uint32_t alignment;   /* of a variable; or 0 */
    uint64_t least_waves; /* or 0 */
};

/* A function that is handed straight to the OpenMP runtime counts as called. */
struct summary_reference {
    uint32_t value;
    uint32_t calls;
    uint32_t takes_address;
};

enum { CONSTRUCTORS, DESTRUCTORS, STRUCTOR_LIST_COUNT };

extern const char *const STRUCTOR_LISTS[STRUCTOR_LIST_COUNT];

#define NO_VALUE UINT32_MAX

struct summary_structor {
    uint32_t list;
    uint32_t priority;
    uint32_t function;
    uint32_t owner; /* it runs only if this value prevails; or NO_VALUE */
};

struct module_summary {
    uint64_t flags;
    uint64_t release;             /* of the libLLVM that has read the module */
    uint64_t code_object_version; /* or 0 */
    string_vector inputs;
    string_vector assembly_words; /* all that its assembly might mean as the name of a symbol */
    struct bytes strings;
    VECTOR(struct summary_value) values;
    VECTOR(struct summary_reference) references;
    VECTOR(struct summary_structor) structors;
};

struct bytes summary_write(struct arena *arena, const struct module_summary *summary);

/* `message` is our own worker's, and the summary borrows from it. False if it is damaged. */
bool summary_read(struct arena *arena, struct bytes message, struct module_summary *summary);

static inline const char *summary_string(const struct module_summary *summary, uint32_t offset) {
    return (const char *)summary->strings.data + offset;
}

#endif
