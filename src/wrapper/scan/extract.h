/* Finds the device code in the host linker's inputs. */
#ifndef WRAPPER_SCAN_EXTRACT_H
#define WRAPPER_SCAN_EXTRACT_H

#include "offload/offload_binary.h"
#include "wrapper/scan/host_files.h"

/* What one translation unit holds for one target. */
struct device_unit {
    const char *origin; /* "a.o" or "libx.a(b.o)" */
    struct offload_image image;
    bool optional; /* a member of an archive, linked only if it is needed */
    const struct host_file *file;
};

typedef VECTOR(struct device_unit) device_unit_vector;

/* The units come in the order of the files. */
bool extract_device_code(struct job *job, struct host_files *files, device_unit_vector *units);

#endif
