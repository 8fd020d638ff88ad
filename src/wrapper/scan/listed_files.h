/* Lists the objects that the host linker can see, through libraries, archives and linker scripts.
 */
#ifndef WRAPPER_SCAN_LISTED_FILES_H
#define WRAPPER_SCAN_LISTED_FILES_H

#include "support/input_file.h"
#include "wrapper/command/context.h"
#include "wrapper/scan/stamps.h"

enum host_file_kind {
    HOST_OBJECT, /* an ELF object or bitcode */
    HOST_SHARED_OBJECT,
    HOST_OFFLOAD_BINARY, /* device code alone */
    HOST_BUNDLE,         /* what the older HIP driver writes where the host code is bitcode */
};

struct listed_file {
    const char *name; /* "a.o" or "libx.a(b.o)" */
    enum host_file_kind kind;
    struct bytes content;
    const struct host_input *input; /* the argument that leads to it */
    const char *archive;            /* the path of the archive that holds it; or NULL */
    bool lazy;                      /* it is linked only if it defines a needed symbol */
};

struct listed_files {
    VECTOR(struct listed_file) all; /* in the order in which the host linker meets them */
    string_vector needed_symbols;   /* by the command line and its scripts */
    file_stamp_vector stamps;       /* of the files that may hold device code */
};

const struct listed_files *list_files(struct job *job, const struct wrapper *wrapper);

#endif
