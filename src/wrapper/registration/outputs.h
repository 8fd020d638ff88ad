/* What becomes of the images: objects for the host link, or a file of their own. */
#ifndef WRAPPER_REGISTRATION_OUTPUTS_H
#define WRAPPER_REGISTRATION_OUTPUTS_H

#include "support/output_file.h"
#include "support/time_trace.h"
#include "wrapper/device/images.h"

/* Writes an object for each language that registers its images, and returns their paths. */
const string_vector *write_registration_objects(struct job *job, const struct wrapper *wrapper,
                                                const struct host_files *files,
                                                const device_image_vector *images,
                                                time_trace *trace);

/* For --emit-fatbin-only and --embed-image. The file is complete, but not yet committed. It is NULL
 * under --dry-run, and after an error. */
struct output_file *write_fatbin(struct job *job, const struct wrapper *wrapper,
                                 const device_image_vector *images, time_trace *trace);
struct output_file *write_jit_module(struct job *job, const struct wrapper *wrapper,
                                     const device_image_vector *images, time_trace *trace);

#endif
