#include "lto/cache/trim.h"

#include "lto/cache/usage.h"
#include "support/folder.h"
#include "support/vector.h"

#include <fcntl.h>
#include <unistd.h>

/* The oldest entries are chosen from a sample of shards, which has at least so many entries, and
 * this many times the space that must go. The same part of it again is freed beyond that, so the
 * next links need no sample. */
enum { LEAST_SAMPLE = 1024, SAMPLE_FACTOR = 8 };

/* A shard is counted again when it has grown by this part, which bounds the drift of its figure. */
enum { GROWTH_DIVISOR = 4 };

struct stored {
    const char *name;
    unsigned shard;
    uint64_t size;
    struct timespec used;
};

struct census {
    struct arena *arena;
    const char *folder;
    struct cache_usage usage;
    bool is_counted[SHARD_COUNT];
    size_t entry_counts[SHARD_COUNT];
    VECTOR(struct stored) sample; /* the entries of the shards that are counted */
    uint64_t sample_size;
    uint64_t total;
};

static uint64_t size_of(const struct census *census, unsigned shard) {
    return census->usage.shards[shard].counted + census->usage.shards[shard].added;
}

static void set_size(struct census *census, unsigned shard, uint64_t size) {
    census->total += size - size_of(census, shard);
    census->usage.shards[shard] = (struct shard_usage){.counted = size};
}

/* Returns the space of the entries, and of the folder itself if it has any. */
static uint64_t list_entries(struct census *census, unsigned shard, DIR *entries) {
    int descriptor = dirfd(entries);
    struct stat status;
    uint64_t size = 0;
    for (const struct dirent *found; descriptor >= 0 && (found = readdir(entries));) {
        if (!is_entry_name(found->d_name) ||
            fstatat(descriptor, found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        const char *name = arena_copy(census->arena, found->d_name, strlen(found->d_name));
        VECTOR_PUSH(census->arena, &census->sample,
                    (struct stored){name, shard, space_taken(&status), status.st_mtim});
        size += space_taken(&status);
        census->entry_counts[shard]++;
    }
    bool counts_itself =
        descriptor >= 0 && census->entry_counts[shard] && fstat(descriptor, &status) == 0;
    return size + (counts_itself ? space_taken(&status) : 0);
}

static void count_shard(struct census *census, unsigned shard) {
    struct cache_path path;
    path_of_shard(&path, census->folder, shard);
    struct arena *scope = arena_child(census->arena);
    DIR *entries = open_folder(scope, path.text);
    uint64_t size = entries ? list_entries(census, shard, entries) : 0;
    arena_release(scope);
    set_size(census, shard, size);
    census->sample_size += size;
    census->is_counted[shard] = true;
}

/* SHARD_COUNT if all have been counted. */
static unsigned largest_uncounted(const struct census *census) {
    unsigned largest = SHARD_COUNT;
    for (unsigned i = 0; i < SHARD_COUNT; i++)
        if (!census->is_counted[i] &&
            (largest == SHARD_COUNT || size_of(census, i) > size_of(census, largest)))
            largest = i;
    return largest;
}

static bool lacks_sample(const struct census *census, uint64_t limit) {
    return census->total > limit && (census->sample.count < LEAST_SAMPLE ||
                                     census->sample_size / SAMPLE_FACTOR < census->total - limit);
}

static int oldest_first(const void *left, const void *right) {
    const struct timespec *a = &((const struct stored *)left)->used;
    const struct timespec *b = &((const struct stored *)right)->used;
    return a->tv_sec != b->tv_sec ? compare_numbers((uint64_t)a->tv_sec, (uint64_t)b->tv_sec)
                                  : compare_numbers((uint64_t)a->tv_nsec, (uint64_t)b->tv_nsec);
}

/* An entry that cannot be removed counts as gone, or all that are newer would go in its place. The
 * shard's folder stays if it holds anything else. */
static void remove_entry(struct census *census, const struct stored *entry) {
    struct cache_path shard;
    path_of_shard(&shard, census->folder, entry->shard);
    unlink(arena_format(census->arena, "%s/%s", shard.text, entry->name));
    bool is_last = --census->entry_counts[entry->shard] == 0;
    if (is_last)
        rmdir(shard.text);
    set_size(census, entry->shard, is_last ? 0 : size_of(census, entry->shard) - entry->size);
}

static void remove_oldest(struct census *census, uint64_t limit) {
    unsigned next;
    while ((next = largest_uncounted(census)) < SHARD_COUNT && lacks_sample(census, limit))
        count_shard(census, next);
    if (census->total <= limit)
        return;
    if (next < SHARD_COUNT)
        limit -= MIN(limit, census->sample_size / SAMPLE_FACTOR);
    VECTOR_SORT(&census->sample, oldest_first);
    for (size_t i = 0; i < census->sample.count && census->total > limit; i++)
        remove_entry(census, &census->sample.items[i]);
}

void trim_shards(struct arena *arena, const struct trim_request *request) {
    struct census *census = ARENA_NEW(arena, struct census);
    census->arena = arena;
    census->folder = request->folder;
    bool is_known = usage_add(request->folder, request->added, &census->usage);
    for (unsigned i = 0; i < SHARD_COUNT; i++) {
        const struct shard_usage *shard = &census->usage.shards[i];
        census->total += size_of(census, i);
        if (!is_known || shard->added > shard->counted / GROWTH_DIVISOR)
            count_shard(census, i);
    }
    /* On a full disk, old entries make room for what the next link will want to store. */
    uint64_t room = MIN(request->refused, census->total / 2);
    remove_oldest(census, MIN(request->size_limit, room ? census->total - room : UINT64_MAX));
    usage_correct(request->folder, census->is_counted, &census->usage);
}
