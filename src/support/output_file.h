/* Writing a file so that its earlier content stays whole until the new one is complete, and on the
 * disk. */
#ifndef SUPPORT_OUTPUT_FILE_H
#define SUPPORT_OUTPUT_FILE_H

#include "support/job.h"

struct output_file;

enum output_mode {
    OUTPUT_PLAIN,
    OUTPUT_EXECUTABLE,
    /* For a cache entry or a temporary file. It is never flushed, so after a power cut it may be
     * there without its content. */
    OUTPUT_DISPOSABLE,
};

/* A file of `size` bytes, which must all be written. Without a commit, it is gone once the arena is
 * released. A pipe, a device, "-" for the standard output, or a file that is open as one of our
 * descriptors, is not replaced, and gets its bytes at the commit. Returns NULL after an error. */
struct output_file *output_file_open(struct job *job, const char *path, uint64_t size,
                                     enum output_mode mode);

/* The file that writing to `path` would make or replace, under one name however `path` spells it;
 * or NULL. */
const char *output_file_target(struct arena *arena, const char *path);

/* Like output_file_open, for bytes that are to stay in memory. output_file_content gives them. */
struct output_file *output_file_in_memory(struct arena *arena, uint64_t size);
struct bytes output_file_content(const struct output_file *file);

/* Several threads may write at once, each with its own job. */
bool output_file_write(struct job *job, struct output_file *file, uint64_t offset,
                       struct bytes data);

/* Reads back all that has been written, before the commit. */
bool output_file_read(struct job *job, const struct output_file *file, struct bytes *content);

bool output_file_commit(struct job *job, struct output_file *file);

/* All three at once. */
bool output_file_save(struct job *job, const char *path, struct bytes content,
                      enum output_mode mode);

#endif
