/* Results on disk, one file each. A file carries a hash of itself, so links share a folder without
 * locks, and one that is damaged or half written is merely made again. */
#ifndef LTO_CACHE_CACHE_H
#define LTO_CACHE_CACHE_H

#include "support/fingerprint.h"

struct cache {
    const char *folder;  /* NULL holds nothing */
    uint64_t size_limit; /* in bytes of the disk */
    bool is_private;     /* as the default folder is; one that the user names follows the umask */
    struct cache_activity *activity;
    struct claims *claims;
};

/* `folder` is as in codegen_options. */
struct cache cache_open(struct arena *arena, const char *folder, uint64_t size_limit);

/* Any thread may call it. */
bool cache_load(struct arena *arena, const struct cache *cache, struct fingerprint key,
                struct bytes *content);

/* Any thread may call it, with its own job. A cache that cannot be written fails no link. */
void cache_store(struct job *job, struct cache *cache, struct fingerprint key,
                 struct bytes content);

/* Links that run at once share their work through claims. True if this link may make the entry, and
 * false while another is making it. That one may just have finished, so load the entry once more
 * after a claim. A claim ends with its link, however that ends, and where the folder cannot be
 * written or locked, each succeeds. Any thread may call these three. */
bool cache_claim(struct cache *cache, struct fingerprint key);
void cache_release(struct cache *cache, struct fingerprint key);

/* Returns when no other link claims the entry, or when the time is up. */
void cache_await(struct cache *cache, struct fingerprint key, uint64_t most_microseconds);

/* Ends the link's claims, trims the cache if the link has stored anything, and says if it could
 * not. */
void cache_close(struct job *job, struct cache *cache);

#endif
