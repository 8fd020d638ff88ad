/* `struct __tgt_offload_entry`, which ties the host address of a kernel or a variable to its name
 * on the device. The host linker gathers the entries of all objects into an array. */
#ifndef WRAPPER_REGISTRATION_ENTRY_FORMAT_H
#define WRAPPER_REGISTRATION_ENTRY_FORMAT_H

#include <stdint.h>

/* The entries of all languages share this section. */
#define ENTRY_SECTION "llvm_offload_entries"

/* Up to this release, clang gave each language a section of its own. */
enum { LAST_EARLY_RELEASE = 20 };
#define EARLY_CUDA_ENTRY_SECTION "cuda_offloading_entries"
#define EARLY_OPENMP_ENTRY_SECTION "omp_offloading_entries"
#define EARLY_HIP_ENTRY_SECTION "hip_offloading_entries"

/* Each entry is also a symbol, of this prefix and its name. */
#define ENTRY_SYMBOL_PREFIX ".offloading.entry."

struct offload_entry {
    uint64_t reserved; /* zero, which tells it from a short entry */
    uint16_t version;
    uint16_t kind;
    uint32_t flags;
    uint64_t address;
    uint64_t name;
    uint64_t size; /* 0 for a kernel */
    uint64_t data;
    uint64_t auxiliary; /* the pointer of a managed variable */
};

/* The form of clang 19 and older, which occurs only in a language's own section. */
struct short_offload_entry {
    uint64_t address;
    uint64_t name;
    uint64_t size;
    uint32_t flags;
    uint32_t data;
};

/* The flags of HIP and CUDA. */
enum {
    ENTRY_VARIABLE = 0,
    ENTRY_MANAGED = 1,
    ENTRY_SURFACE = 2,
    ENTRY_TEXTURE = 3,
    ENTRY_TYPE_MASK = 7,
    ENTRY_EXTERN = 8,
    ENTRY_CONSTANT = 16,
    ENTRY_NORMALIZED = 32,
};

#endif
