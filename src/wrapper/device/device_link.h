/* One device link, which runs on a thread of its own and makes one image. */
#ifndef WRAPPER_DEVICE_DEVICE_LINK_H
#define WRAPPER_DEVICE_DEVICE_LINK_H

#include "wrapper/device/images.h"

struct link_task {
    const struct wrapper *wrapper;
    const struct host_files *files;
    const struct device_link *link;
    const char *image_name;
    const struct job *command; /* of the whole wrapper, for its progress handler */
    unsigned threads;
};

/* link_amdgpu.c and link_clang.c: each sets the image's content and libraries. */
bool link_amdgpu(struct job *job, const struct link_task *task, struct device_image *image);
bool link_with_clang(struct job *job, const struct link_task *task, struct device_image *image);

/* device_link.c: writes each unit to an intermediate file, and appends its path. */
bool write_units(struct job *job, const struct link_task *task, string_vector *paths);

#endif
