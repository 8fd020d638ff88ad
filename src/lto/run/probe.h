/* Finds out whether a libLLVM can compile for AMDGPU, before a link has done any work. */
#ifndef LTO_RUN_PROBE_H
#define LTO_RUN_PROBE_H

#include "lto/run/compiler.h"

struct probe {
    const char *fault; /* why a worker cannot use the library; or NULL */
    unsigned major;
    unsigned minor;
};

/* The cache remembers a success for as long as the file is unchanged, so that a link which finds
 * everything loads no libLLVM. */
struct probe probe_library(struct job *job, const struct codegen_options *options,
                           const char *path);

/* Gives the compiler the worker of a probe that has succeeded, which saves it a start of LLVM. */
void adopt_probed_worker(struct compiler *compiler);

#endif
