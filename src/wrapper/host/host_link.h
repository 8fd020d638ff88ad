/* Links the host program. */
#ifndef WRAPPER_HOST_HOST_LINK_H
#define WRAPPER_HOST_HOST_LINK_H

#include "wrapper/device/images.h"

struct host_link {
    int status;            /* of the host linker */
    bool overwrites_input; /* so that input is expected to change */
};

/* Runs the host linker with `objects` added, which register `images`. */
struct host_link link_host(struct job *job, const struct wrapper *wrapper,
                           const struct host_files *files, const device_image_vector *images,
                           const string_vector *objects);

#endif
