/* Which entries the links that share a folder are making. A claim is a lock on one byte of an empty
 * file, so the system ends it with its process. The locks are those of an open file description,
 * which also hold between the threads of a process. */
#ifndef LTO_CACHE_CLAIMS_H
#define LTO_CACHE_CLAIMS_H

#include "support/fingerprint.h"

/* The claims end with the arena. */
struct claims *claims_create(struct arena *arena);

bool claims_take(struct claims *claims, const char *folder, struct fingerprint key);
void claims_drop(struct claims *claims, struct fingerprint key);
void claims_drop_all(struct claims *claims);
void claims_await(struct claims *claims, struct fingerprint key, uint64_t most_microseconds);

#endif
