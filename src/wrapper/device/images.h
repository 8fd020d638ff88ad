/* The finished images of a program, one for each target. */
#ifndef WRAPPER_DEVICE_IMAGES_H
#define WRAPPER_DEVICE_IMAGES_H

#include "wrapper/plan/targets.h"

struct device_image {
    const char *triple;
    const char *arch;
    unsigned offload_kinds;
    struct bytes content;
    const char *origin; /* the file that gave it; NULL if it was linked, and the rest is set */

    const struct device_link *link;
    string_vector libraries;      /* the files that the link has read, apart from its units */
    const char *generator_notice; /* of linker_generator_notice */
    uint64_t started;             /* both from time_now */
    uint64_t ended;
};

typedef VECTOR(struct device_image) device_image_vector;

struct report_plan;

/* device_link.c: runs the links side by side. */
const device_image_vector *link_devices(struct job *job, const struct wrapper *wrapper,
                                        const struct host_files *files,
                                        const device_link_vector *links,
                                        const struct report_plan *reports);

/* given_image.c: reads the files of "KIND=FILE" values, as if they had been linked. */
const device_image_vector *read_given_images(struct job *job, const struct wrapper *wrapper,
                                             const string_vector *values);

/* The sum of their offload kinds. */
unsigned offload_kinds_of(const device_image_vector *images);

/* The name of an image's file, such as "app.amdgcn.gfx90a.img". */
const char *image_name(struct arena *arena, const struct wrapper *wrapper, const char *triple,
                       const char *arch);

#endif
