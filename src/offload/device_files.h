/* Opens archives, host files, bundles and offload binaries, down to the device code in them. */
#ifndef OFFLOAD_DEVICE_FILES_H
#define OFFLOAD_DEVICE_FILES_H

#include "support/job.h"
#include "support/vector.h"

/* An AMDGPU ELF file, or bitcode for any target. */
struct device_file {
    const char *name; /* "libm.a(sin.o)(hip-amdgcn-amd-amdhsa--gfx90a)" */
    const char *id;   /* "hip-amdgcn-amd-amdhsa--gfx90a", as its container says; or "" */
    struct bytes content;
    bool is_member; /* of an archive, directly or not */
    bool is_bitcode;
};

typedef VECTOR(struct device_file) device_file_vector;

/* Where to look in a host file. Clang has sections for device code. Other compilers, and programs
 * that load a code object by hand, keep it among their data. */
enum device_search { SEARCH_OFFLOAD_SECTIONS, SEARCH_DATA_TOO };

/* Appends the device files in `content`, which may be one itself, in their order. Finding none is
 * no error. They point into `content` or the arena. */
bool find_device_files(struct job *job, const char *name, struct bytes content,
                       enum device_search search, device_file_vector *files);

#endif
