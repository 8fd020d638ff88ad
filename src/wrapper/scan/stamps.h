/* Tells whether a file is still the one that the wrapper has read. The host linker reads it anew,
 * so a file that is replaced would give the program new host code and old kernels. */
#ifndef WRAPPER_SCAN_STAMPS_H
#define WRAPPER_SCAN_STAMPS_H

#include "support/job.h"
#include "support/vector.h"

#include <sys/stat.h>

struct file_stamp {
    const char *path;
    struct stat status;
};

typedef VECTOR(struct file_stamp) file_stamp_vector;

/* Take it before the file is read. */
struct file_stamp stamp_file(const char *path);

/* Reports each file that has been written to, replaced or removed. */
bool check_stamps(struct job *job, const file_stamp_vector *stamps);

#endif
