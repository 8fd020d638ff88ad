/* Results on disk, one file each. A file appears whole or not at all and carries a hash of itself,
 * so links share a folder without locks, and a damaged file is merely made again. */
#ifndef LTO_CACHE_CACHE_H
#define LTO_CACHE_CACHE_H

#include "support/fingerprint.h"

struct cache {
    const char *folder; /* NULL holds nothing */
    uint64_t size_limit;
    bool chosen; /* by the user, who then wants to hear that it cannot be written */
    bool grown;
};

/* `folder` is as in codegen_options. */
struct cache cache_open(struct arena *arena, const char *folder, uint64_t size_limit);

/* Any thread may call it. */
bool cache_load(struct arena *arena, const struct cache *cache, struct fingerprint key,
                struct bytes *content);

/* A cache that cannot be written fails no link. */
void cache_store(struct job *job, struct cache *cache, struct fingerprint key,
                 struct bytes content);

/* Removes the entries that were used longest ago, until the rest is within the limit. */
void cache_trim(struct arena *arena, const struct cache *cache);

#endif
