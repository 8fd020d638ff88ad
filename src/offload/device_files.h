/* Opens archives, host files and containers, down to the device code in them. */
#ifndef OFFLOAD_DEVICE_FILES_H
#define OFFLOAD_DEVICE_FILES_H

#include "support/job.h"
#include "support/vector.h"

/* An AMDGPU ELF file, or bitcode or SPIR-V for any target. */
struct device_file {
    const char *name; /* "libm.a(sin.o)(hip-amdgcn-amd-amdhsa--gfx90a)" */
    const char *id;   /* "hip-amdgcn-amd-amdhsa--gfx90a", as its container says; or "" */
    struct bytes content;
    bool is_member; /* of an archive, directly or not */
    bool is_bitcode;
    bool is_spirv;
};

typedef VECTOR(struct device_file) device_file_vector;

/* Clang has sections for device code. A listing also wants the code objects that other compilers
 * keep among a program's data, those that have been moved to kpack archives, and SPIR-V. */
enum device_search { SEARCH_OFFLOAD_SECTIONS, SEARCH_EVERYWHERE };

/* Appends the device files in `content`, which may be one itself, in their order. Finding none is
 * no error. They point into `content` or the arena. */
bool find_device_files(struct job *job, const char *name, struct bytes content,
                       enum device_search search, device_file_vector *files);

#endif
