#include "lto/cache/layout.h"

#include <inttypes.h>
#include <stdio.h>

#define SUFFIX ".objlink"

enum { KEY_DIGITS = 32, NAME_SIZE = 64, BLOCK_UNIT = 512 };

void path_of_file(struct cache_path *path, const char *folder, const char *name) {
    if (snprintf(path->text, sizeof path->text, "%s/%s", folder, name) >= PATH_MAX)
        path->text[0] = '\0';
}

void path_of_shard(struct cache_path *path, const char *folder, unsigned shard) {
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%02x", shard);
    path_of_file(path, folder, name);
}

void path_of_entry(struct cache_path *path, const char *folder, struct fingerprint key) {
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%02x/%016" PRIx64 "%016" PRIx64 SUFFIX, shard_of(key),
                   key.words[0], key.words[1]);
    path_of_file(path, folder, name);
}

bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strcmp(name + KEY_DIGITS, SUFFIX) == 0;
}

/* Some file systems count a new file's blocks only once it is on the disk. */
uint64_t space_taken(const struct stat *status) {
    return MAX((uint64_t)status->st_blocks * BLOCK_UNIT,
               align_up((uint64_t)status->st_size, BLOCK_UNIT));
}
