/* HIP code that is compiled for profiling needs a second host runtime, which copies the counters
 * from the device. Clang adds it together with libamdhip64, and so leaves it out under -no-hip-rt.
 */
#ifndef WRAPPER_HOST_PROFILE_RUNTIME_H
#define WRAPPER_HOST_PROFILE_RUNTIME_H

#include "wrapper/scan/host_files.h"

struct added_library {
    const char *path; /* NULL if none is to be added */
    size_t before_word;
};

/* That runtime, if the link needs it and lacks it, and it lies beside the ordinary one. */
struct added_library missing_profile_runtime(struct job *job, const struct host_files *files);

#endif
