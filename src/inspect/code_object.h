/* What one code object says of its kernels, whichever compiler and linker made it. */
#ifndef INSPECT_CODE_OBJECT_H
#define INSPECT_CODE_OBJECT_H

#include "amdgpu/kernel/occupancy.h"
#include "inspect/figures.h"
#include "offload/device_files.h"

enum code_kind { CODE_IMAGE, CODE_OBJECT, CODE_BITCODE, CODE_SPIRV };

struct listed_kernel {
    const struct code_object *owner;
    struct bytes symbol;
    int64_t figures[FIGURE_COUNT];
    enum occupancy_limit limit; /* where the occupancy is known */
    uint32_t wave_size;
    uint32_t name; /* its number in the inventory's index of names */
    bool selected;
};

struct code_object {
    struct device_file file;
    const char *input; /* the path that the user gave */
    size_t number;     /* among the code objects of all inputs */
    enum code_kind kind;
    const char *target;    /* "gfx90a:xnack+", or "unknown" */
    const char *processor; /* "gfx90a" */
    unsigned version; /* 0 for bitcode and SPIR-V, and for code that is not for the HSA runtime */
    bool awaits_link; /* it has records, so its kernels have not been given their callees' needs */
    bool has_unknown_processor;
    bool selected;
    VECTOR(struct listed_kernel) kernels;
};

/* Reads `object->file`. What is kept goes to `arena`; the job's own may be released afterwards. */
bool code_object_read(struct job *job, struct arena *arena, struct code_object *object);

const char *code_kind_name(enum code_kind kind);

/* Only machine code has kernels with figures. */
static inline bool is_machine_code(const struct code_object *object) {
    return object->kind == CODE_IMAGE || object->kind == CODE_OBJECT;
}

/* The order in which the inputs hold two kernels. */
static inline int compare_positions(const struct listed_kernel *a, const struct listed_kernel *b) {
    return a->owner == b->owner ? (a > b) - (a < b)
                                : compare_numbers(a->owner->number, b->owner->number);
}

#endif
