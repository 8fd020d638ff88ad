/* Tells whether a file that was hashed is still the same one, without hashing it again. */
#ifndef LTO_PROTOCOL_HASHED_FILE_H
#define LTO_PROTOCOL_HASHED_FILE_H

#include "support/fingerprint.h"

/* Any write moves a file's time of change, which nobody can set back. */
struct file_version {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    uint64_t changed; /* in nanoseconds */
};

/* A file that LLVM reads by itself: libLLVM, or one that an option names. */
struct hashed_file {
    const char *path;
    struct file_version version; /* from before it was hashed */
    struct fingerprint content;
};

/* Sets the version. From then on, any change of the file gives another. */
bool hashed_file_open(struct job *job, const char *path, struct hashed_file *file);

/* Sets the content too. */
bool hashed_file_read(struct job *job, const char *path, struct hashed_file *file);

/* False, with an error, if the path has led to other bytes at any time since. */
bool hashed_file_check(struct job *job, const struct hashed_file *file);

#endif
