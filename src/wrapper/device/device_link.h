/* One device link, which runs on a thread of its own and makes one image. */
#ifndef WRAPPER_DEVICE_DEVICE_LINK_H
#define WRAPPER_DEVICE_DEVICE_LINK_H

#include "driver/refusal.h"
#include "wrapper/device/images.h"

struct link_task {
    const struct wrapper *wrapper;
    const struct host_files *files;
    const struct device_link *link;
    const char *image_name;
    const struct job *command; /* of the whole wrapper, for its progress handler */
    unsigned threads;
    string_vector taken_reports; /* its reports whose files an earlier link writes */
};

/* link_amdgpu.c: sets the image's content and libraries. If the linker declines, it sets `declined`
 * instead, and reports nothing. */
void link_amdgpu(struct job *job, const struct link_task *task, struct device_image *image,
                 struct refusal *declined);

/* link_clang.c: sets the image's content. `refusal` is NULL, or why our linker has declined. */
bool link_with_clang(struct job *job, const struct link_task *task, const struct refusal *refusal,
                     struct device_image *image);

/* device_link.c: writes each unit to an intermediate file, and appends its path. */
bool write_units(struct job *job, const struct link_task *task, string_vector *paths);

#endif
