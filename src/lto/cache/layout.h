/* Where things are in a cache's folder. An entry is FOLDER/XX/KEY.objlink, where XX starts its key.
 * So each of these shards is a fair sample of the whole, and one can be trimmed without the rest.
 */
#ifndef LTO_CACHE_LAYOUT_H
#define LTO_CACHE_LAYOUT_H

#include "support/fingerprint.h"

#include <limits.h>
#include <sys/stat.h>

enum { SHARD_COUNT = 256 };

#define CLAIMS_FILE "objlink.claims"
#define USAGE_FILE "objlink.usage"

/* It is empty, and so names no file, if it would be too long. */
struct cache_path {
    char text[PATH_MAX];
};

static inline unsigned shard_of(struct fingerprint key) {
    return (unsigned)(key.words[0] >> 56);
}

void path_of_file(struct cache_path *path, const char *folder, const char *name);
void path_of_shard(struct cache_path *path, const char *folder, unsigned shard);
void path_of_entry(struct cache_path *path, const char *folder, struct fingerprint key);

/* The folder may hold the user's files too. */
bool is_entry_name(const char *name);

/* The bytes that a file takes on its disk. */
uint64_t space_taken(const struct stat *status);

#endif
