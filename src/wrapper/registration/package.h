/* Puts linked images into the container that each language's runtime takes. */
#ifndef WRAPPER_REGISTRATION_PACKAGE_H
#define WRAPPER_REGISTRATION_PACKAGE_H

#include "wrapper/device/images.h"

/* A container as a runtime takes it. */
struct package {
    struct bytes content;
    uint64_t image_offset; /* OpenMP's runtime takes the bounds of the image in the container */
    uint64_t image_size;
};

typedef VECTOR(struct package) package_vector;

/* Packs the images of one kind. OpenMP gets a package for each; HIP and CUDA get one for all. */
bool package_images(struct job *job, const struct wrapper *wrapper,
                    const device_image_vector *images, enum offload_kind kind,
                    package_vector *packages);

#endif
