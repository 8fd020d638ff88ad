/* Objects of the older HIP driver (--no-offload-new-driver) register their own kernels. Each refers
 * to the program's bundle as FATBIN_SYMBOL, and to the runtime's handle for it as HANDLE_SYMBOL.
 * Both names end in "_" and the id of the unit, except in objects of older compilers. The first
 * constructor that finds the handle null registers the bundle. */
#ifndef WRAPPER_SCAN_OLDER_DRIVER_H
#define WRAPPER_SCAN_OLDER_DRIVER_H

#include "wrapper/scan/host_files.h"

#define FATBIN_SYMBOL "__hip_fatbin"
#define HANDLE_SYMBOL "__hip_gpubin_handle"

enum older_object {
    OLDER_OBJECT_UNLINKED,
    OLDER_OBJECT_FINISHED, /* that driver's own -r has linked its device code */
    OLDER_OBJECT_MERGED,   /* the sections of several units have been run together */
};

enum older_object older_object_state(const struct object *host);

/* The different endings of the FATBIN_SYMBOLs that the files refer to. */
string_vector older_driver_suffixes(struct job *job, const struct host_files *files);

#endif
