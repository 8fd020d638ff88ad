/* Finds the programs and libraries of the LLVM installations on this machine. */
#ifndef LLVM_INSTALLATION_H
#define LLVM_INSTALLATION_H

#include "support/vector.h"

struct llvm_library_file {
    const char *path;
    unsigned release; /* as the file's name states it; 0 if it does not */
    bool is_callers;  /* it belongs to the clang that started this process */
};

typedef VECTOR(struct llvm_library_file) llvm_library_files;

/* The clang that started this process, or NULL if another program did. */
const char *llvm_calling_driver(struct arena *arena);

/* The programs on PATH that are called `name`, and then those called `name`-RELEASE, newest first.
 */
string_vector llvm_programs_on_path(struct arena *arena, const char *name);

/* The release that a path states, once links are followed, as /usr/lib/llvm-22/bin/lld, clang-22
 * and libLLVM.so.22.1 do. 0 if it states none. */
unsigned llvm_program_release(const char *path);
unsigned llvm_library_release(const char *path);

/* Every libLLVM that can be found, newest release first. Those of one release come in this order:
 * beside the calling clang, beside $CLANG23, beside the compilers on PATH, in $ROCM_PATH or
 * /opt/rocm, in $LD_LIBRARY_PATH, and in the cache of the system's loader. One that
 * amdgpu-make-libllvm has made counts as lying in the folder of its archives. */
llvm_library_files llvm_find_libraries(struct arena *arena);

#endif
