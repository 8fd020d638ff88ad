/* libamdgpu-objlink: link and verify AMDGPU code objects, from memory to memory.
 *
 * The library prints no message and never exits. Handles share nothing, so each may be used on a
 * thread of its own; one handle takes one call at a time. A function that fails returns false
 * after it has told the handler why. Whatever a handle returns lives until it is destroyed. */
#ifndef AMDGPU_OBJLINK_H
#define AMDGPU_OBJLINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OBJLINK_VERSION "0.1.0"
#define OBJLINK_API __attribute__((visibility("default")))

/* The version of the library that is running. */
OBJLINK_API const char *objlink_version(void);

enum objlink_message_kind {
    OBJLINK_ERROR,
    OBJLINK_WARNING,
    OBJLINK_OUTPUT, /* text that an option asked for, such as --help or --explain */
};

/* Gets each message whole, without a final newline, on the thread that called the library and in
 * the same order at any thread count. `text` is valid during the call. */
typedef void objlink_handler(void *user, enum objlink_message_kind kind, const char *text);

/* Hears how far a step has come once it has run for a second, on the thread that called the
 * library. The last call for a step has `done` equal to `total`. */
typedef void objlink_progress_handler(void *user, const char *step, size_t done, size_t total);

/* Has the last word before the output replaces an earlier file, as for a caller whose handler
 * buffers what it prints. Returning false fails the link, and the earlier file stays. */
typedef bool objlink_commit_handler(void *user);

/* ---- Linking ---- */

struct objlink_linker;

/* What one kernel of the image is given. Later versions only append fields. */
struct objlink_kernel {
    const char *name;   /* the symbol, without ".kd" */
    const char *object; /* the input that defines it */
    uint32_t vgprs;     /* as .vgpr_count: with the AGPRs, where both share one file */
    uint32_t agprs;
    uint32_t sgprs;       /* as .sgpr_count: with VCC and the other reserved ones */
    uint32_t stack_bytes; /* per work-item */
    uint32_t lds_bytes;   /* per workgroup, without dynamic LDS */
    uint32_t named_barriers;
    uint32_t wavefront_size;
    uint32_t max_workgroup_size;
    uint32_t occupancy; /* waves per SIMD */
    bool dynamic_stack;
};

/* Returns NULL when out of memory. `handler` may be NULL. */
OBJLINK_API struct objlink_linker *objlink_linker_create(objlink_handler *handler, void *user);

/* `progress` gets the `user` of objlink_linker_create. */
OBJLINK_API void objlink_linker_on_progress(struct objlink_linker *linker,
                                            objlink_progress_handler *progress);

/* `may_commit` gets the `user` of objlink_linker_create. */
OBJLINK_API void objlink_linker_on_commit(struct objlink_linker *linker,
                                          objlink_commit_handler *may_commit);

/* Appends options and file names, as amdgpu-objlink takes them (without argv[0]). They are
 * copied. Files are mapped: one that shrinks or is rewritten during the link may raise SIGBUS or
 * SIGSEGV. */
OBJLINK_API bool objlink_linker_add_arguments(struct objlink_linker *linker, size_t count,
                                              const char *const *arguments);

/* Appends an object, an archive or a bitcode module, as if it were a file called `name`. The
 * bytes are not copied: they must stay as they are until the linker is destroyed. */
OBJLINK_API bool objlink_linker_add_memory(struct objlink_linker *linker, const char *name,
                                           const void *data, size_t size);

/* A linker links once, through one of these two. The first replaces the file that -o names, or
 * leaves it whole on failure. After --help or --version they link nothing; the image is empty. */
OBJLINK_API bool objlink_link_to_file(struct objlink_linker *linker);
OBJLINK_API bool objlink_link_to_memory(struct objlink_linker *linker, const void **image,
                                        size_t *size);

/* The kernels of a successful link, in the order of the metadata. NULL past the last. */
OBJLINK_API const struct objlink_kernel *objlink_linker_kernel(const struct objlink_linker *linker,
                                                               size_t index);

OBJLINK_API void objlink_linker_destroy(struct objlink_linker *linker);

/* ---- Verifying ---- */

struct objlink_verifier;

enum objlink_verify_flag {
    OBJLINK_VERIFY_EXACT = 1, /* a field that is needlessly large is a fault, not a note */
    OBJLINK_VERIFY_DUMP = 2,  /* the handler gets the records of each object, as OBJLINK_OUTPUT */
};

/* From best to worst. A kernel's is the worst of its findings', and at best OBJLINK_UNDECIDED if
 * its file has a fault that is about no kernel. */
enum objlink_verdict { OBJLINK_PASS, OBJLINK_UNDECIDED, OBJLINK_FAULT };

/* One fault, one thing that could not be decided, or one note. Later versions only append fields,
 * here and to objlink_verified_kernel. */
struct objlink_finding {
    enum objlink_verdict verdict; /* OBJLINK_PASS for a note */
    const char *check;            /* a lasting name, such as "vgprs" or "relocation" */
    const char *file;             /* "libm.a(sin.o)" for a part of an input */
    const char *symbol;           /* the kernel or function; NULL if it is about the file */
    const char *message;
};

struct objlink_resources {
    uint64_t vgprs; /* with the AGPRs, where both share one file */
    uint64_t sgprs; /* with the reserved ones */
    uint64_t stack_bytes;
    uint64_t lds_bytes;
    bool dynamic_stack;
};

struct objlink_verified_kernel {
    const char *name; /* the symbol, without ".kd" */
    const char *file;
    enum objlink_verdict verdict;
    struct objlink_resources given;  /* by the descriptor, so registers come in whole blocks */
    struct objlink_resources needed; /* at least; without objects, what the machine code shows */
};

/* Returns NULL when out of memory. `handler` may be NULL. */
OBJLINK_API struct objlink_verifier *objlink_verifier_create(objlink_handler *handler, void *user);

/* `progress` gets the `user` of objlink_verifier_create. */
OBJLINK_API void objlink_verifier_on_progress(struct objlink_verifier *verifier,
                                              objlink_progress_handler *progress);

/* Append an object, an archive, an image, a bundle or a host file that holds device code. Each
 * image is compared with the objects of its processor, which should be in link order. Files are
 * mapped and bytes are borrowed, as for the linker. */
OBJLINK_API bool objlink_verifier_add_file(struct objlink_verifier *verifier, const char *path);
OBJLINK_API bool objlink_verifier_add_memory(struct objlink_verifier *verifier, const char *name,
                                             const void *data, size_t size);

/* A verifier runs once; it loads libLLVM, which then stays in the process. `flags` is a sum of
 * objlink_verify_flag. Sets `*verdict` to the worst finding's. Returns false if something could
 * not be checked; the findings of the checks that did run still hold. */
OBJLINK_API bool objlink_verify(struct objlink_verifier *verifier, unsigned flags,
                                enum objlink_verdict *verdict);

/* In an order that depends on the inputs alone. NULL past the last. They and their strings last
 * until the verifier is destroyed. */
OBJLINK_API const struct objlink_finding *
objlink_verifier_finding(const struct objlink_verifier *verifier, size_t index);
OBJLINK_API const struct objlink_verified_kernel *
objlink_verifier_kernel(const struct objlink_verifier *verifier, size_t index);

OBJLINK_API void objlink_verifier_destroy(struct objlink_verifier *verifier);

#ifdef __cplusplus
}
#endif

#endif
