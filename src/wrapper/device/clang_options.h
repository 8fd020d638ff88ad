/* The stock wrapper links AMDGPU code by running clang. We run no such link, so this works out what
 * clang would have told its linker. */
#ifndef WRAPPER_DEVICE_CLANG_OPTIONS_H
#define WRAPPER_DEVICE_CLANG_OPTIONS_H

#include "driver/options.h"
#include "wrapper/device/device_link.h"

struct amdgpu_request {
    struct link_options
        options;             /* what follows from the target, and from our and clang's options */
    string_vector words;     /* what the user or the toolchain has spelled for the linker itself */
    string_vector for_clang; /* the options that select libraries */
};

/* clang_options.c. Check job_ok afterwards. */
struct amdgpu_request make_amdgpu_request(struct job *job, const struct link_task *task);

/* The same without the toolchain's libraries, for which clang must be asked. */
struct amdgpu_request translate_amdgpu_options(struct job *job, const struct link_task *task);

/* clang_libraries.c: appends the library folders and the runtimes that clang would add to the link
 * under `options`, such as -fprofile-generate. */
void add_clang_libraries(struct job *job, const struct wrapper *wrapper,
                         const struct device_link *link, string_vector options,
                         string_vector *words);

#endif
