/* The results of the earlier phases that the checks read. */
#ifndef WRAPPER_CHECK_PROGRAM_H
#define WRAPPER_CHECK_PROGRAM_H

#include "wrapper/device/images.h"

struct program {
    const struct wrapper *wrapper;
    const struct host_files *files;
    const struct host_members *members;
    const device_image_vector *images;
};

static inline bool program_links(const struct program *program, const struct host_file *file) {
    return program->members->is_linked[file->number];
}

#endif
