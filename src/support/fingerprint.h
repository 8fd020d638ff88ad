/* 128-bit hashes that stand for content. They are not cryptographic. */
#ifndef SUPPORT_FINGERPRINT_H
#define SUPPORT_FINGERPRINT_H

#include "support/job.h"

struct fingerprint {
    uint64_t words[2];
};

/* Folds `part` into `print`, which starts zeroed. */
void fingerprint_add(struct fingerprint *print, struct bytes part);

static inline struct fingerprint fingerprint_of(struct bytes content) {
    struct fingerprint print = {{0}};
    fingerprint_add(&print, content);
    return print;
}

static inline struct bytes fingerprint_bytes(const struct fingerprint *print) {
    return bytes_of(print, sizeof *print);
}

/* Of a large file, on all the job's threads, and without holding it in memory. */
bool fingerprint_file(struct job *job, const char *path, struct fingerprint *print);

/* `content`, followed by a hash of it and of `key`; so that damage, and a mix-up of two files,
 * show. */
struct bytes seal(struct arena *arena, struct fingerprint key, struct bytes content);
struct fingerprint seal_of(struct fingerprint key, struct bytes content); /* that hash alone */
bool unseal(struct fingerprint key, struct bytes sealed, struct bytes *content);

#endif
