/* The space that each shard takes, in a file, so that no link has to look at all entries. The
 * figures are estimates: a link that is killed has not added its last entries. */
#ifndef LTO_CACHE_USAGE_H
#define LTO_CACHE_USAGE_H

#include "lto/cache/layout.h"

struct shard_usage {
    uint64_t counted; /* bytes, when its files were last looked at */
    uint64_t added;   /* since then */
};

struct cache_usage {
    struct shard_usage shards[SHARD_COUNT];
};

/* Adds to the file's figures, and gives the sums. False if the file is missing or damaged. */
bool usage_add(const char *folder, const uint64_t added[SHARD_COUNT], struct cache_usage *usage);

/* Writes the figures of the shards that have been counted. */
void usage_correct(const char *folder, const bool is_counted[SHARD_COUNT],
                   const struct cache_usage *usage);

#endif
