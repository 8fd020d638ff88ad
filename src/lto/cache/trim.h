/* Keeps a cache within its bound, at a cost that follows what is added and not what is there. */
#ifndef LTO_CACHE_TRIM_H
#define LTO_CACHE_TRIM_H

#include "lto/cache/layout.h"

struct trim_request {
    const char *folder;
    uint64_t size_limit;
    uint64_t added[SHARD_COUNT]; /* bytes that the usage file does not have yet */
    uint64_t refused;            /* bytes for which the disk had no room */
};

/* Removes entries that have long been unused, until the rest is within the limit. */
void trim_shards(struct arena *arena, const struct trim_request *request);

#endif
