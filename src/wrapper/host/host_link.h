/* Links the host program. */
#ifndef WRAPPER_HOST_HOST_LINK_H
#define WRAPPER_HOST_HOST_LINK_H

#include "wrapper/device/images.h"

struct host_link {
    int status;            /* of the host linker */
    bool overwrites_input; /* so the output is not ours to remove */
};

/* Runs the host linker with `objects` added, which register `images`. */
struct host_link link_host(struct job *job, const struct wrapper *wrapper,
                           const struct host_files *files, const device_image_vector *images,
                           const string_vector *objects);

/* For when the host linker has succeeded, and a later step has not. */
void discard_host_output(struct job *job, const struct wrapper *wrapper, struct host_link link);

#endif
