/* amdgpu-link-wrapper. wrapper.c lists its phases in order. */
#ifndef WRAPPER_DRIVER_WRAPPER_H
#define WRAPPER_DRIVER_WRAPPER_H

#include "support/job.h"

/* The whole command, without argv[0]. Returns its exit status. */
int wrapper_main(struct job *job, size_t count, const char *const *arguments);

#endif
