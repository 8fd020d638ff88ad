/* libLLVM, loaded only when it is needed: loading it takes longer than most links. */
#ifndef LLVM_LIBRARY_H
#define LLVM_LIBRARY_H

#include "support/job.h"

struct llvm_library {
    void *handle;
    const char *path;
    unsigned major;
    unsigned minor;
    unsigned patch;
};

/* Loads `path`, or else $AMDGPU_OBJLINK_LIBLLVM, or else the first of llvm_find_libraries that
 * loads and is of release `least_major` or later. `purpose` opens the error, as in "compiling
 * a.bc". LLVM cannot be unloaded, so the library stays for the life of the process. */
bool llvm_open(struct job *job, const char *path, unsigned least_major, const char *purpose,
               struct llvm_library *library);

/* The first of llvm_rank_libraries for bitcode of any release, without loading it. NULL if there is
 * none, or if only loading it shows which file or release it is. */
const char *llvm_locate(struct arena *arena, const char *path, unsigned least_major);

/* `name` is LLVM's own for the backend, such as "AMDGPU" or "X86". */
bool llvm_initialize_target(struct job *job, const struct llvm_library *library, const char *name);

/* The address of a function, or NULL after an error. */
void *llvm_function(struct job *job, const struct llvm_library *library, const char *name);

/* For a list `#define FUNCTIONS(X) X(LLVMFoo) X(LLVMBar)`: `struct api { FUNCTIONS(LLVM_DECLARE)
 * };` declares a pointer to each, and `FUNCTIONS(LLVM_BIND)` sets them where `job`, `library` and
 * `api` are in scope. Check job_ok afterwards. */
#define LLVM_DECLARE(name) __typeof__(name) *(name);
#define LLVM_BIND(name) api->name = (__typeof__(name) *)llvm_function(job, library, #name);

#endif
