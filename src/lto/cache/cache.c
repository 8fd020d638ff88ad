#include "lto/cache/cache.h"

#include "lto/cache/claims.h"
#include "lto/cache/trim.h"
#include "lto/cache/usage.h"
#include "support/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define FOLDER_VARIABLE "AMDGPU_OBJLINK_CACHE_DIR"

/* A link that is killed leaves at most about so many bytes out of the usage file. */
enum { MOST_UNRECORDED = 1 << 20 };

struct cache_activity {
    atomic_bool has_stored; /* or tried to */
    atomic_int fault;       /* the errno of the first that failed */
    _Atomic uint64_t refused;
    _Atomic uint64_t added[SHARD_COUNT];
    _Atomic uint64_t unrecorded; /* the sum of those */
    atomic_bool has_folder;
};

static const char *default_folder(struct arena *arena) {
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (base && *base == '/')
        return arena_format(arena, "%s/amdgpu-objlink/objects", base);
    return home && *home == '/' ? arena_format(arena, "%s/.cache/amdgpu-objlink/objects", home)
                                : NULL;
}

struct cache cache_open(struct arena *arena, const char *folder, uint64_t size_limit) {
    const char *chosen = folder ? folder : getenv(FOLDER_VARIABLE);
    struct cache cache = {chosen ? chosen : default_folder(arena), size_limit, !chosen,
                          ARENA_NEW(arena, struct cache_activity), claims_create(arena)};
    if (chosen && !*chosen)
        cache.folder = NULL;
    return cache;
}

/* A link has an entry for each piece, so each is copied and not kept mapped. */
bool cache_load(struct arena *arena, const struct cache *cache, struct fingerprint key,
                struct bytes *content) {
    if (!cache->folder)
        return false;
    struct cache_path path;
    path_of_entry(&path, cache->folder, key);
    int file = open(path.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    bool is_usable = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                     (uint64_t)status.st_size <= cache->size_limit;
    size_t size = is_usable ? (size_t)status.st_size : 0;
    uint64_t *words = ARENA_ARRAY(arena, uint64_t, size / sizeof *words + 1);
    is_usable = is_usable && read(file, words, size) == (ssize_t)size &&
                unseal(key, bytes_of(words, size), content);
    if (is_usable)
        futimens(file, NULL); /* for trimming; a cache that is only read needs none */
    close(file);
    return is_usable;
}

/* The default folder holds the user's code, so it is closed to others, whoever has made it. */
static void make_cache_folder(const struct cache *cache) {
    if (cache->activity->has_folder)
        return;
    make_folders(cache->folder, cache->is_private ? S_IRWXU : ACCESSPERMS);
    struct stat status;
    if (cache->is_private && lstat(cache->folder, &status) == 0 && S_ISDIR(status.st_mode) &&
        (status.st_mode & (S_IRWXG | S_IRWXO)))
        chmod(cache->folder, status.st_mode & S_IRWXU);
    cache->activity->has_folder = true;
}

/* An earlier entry is removed and not overwritten, since it may be another user's, or being read.
 * Another link may remove an empty shard at any time. */
static int create_entry(const struct cache *cache, struct fingerprint key, const char *path) {
    enum { ATTEMPTS = 4 };
    for (unsigned attempt = 1;; attempt++) {
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (file >= 0 || attempt == ATTEMPTS || (errno != EEXIST && errno != ENOENT))
            return file;
        if (errno == EEXIST) {
            if (unlink(path) != 0 && errno != ENOENT)
                return -1;
            continue;
        }
        struct cache_path shard;
        path_of_shard(&shard, cache->folder, shard_of(key));
        if (mkdir(shard.text, ACCESSPERMS) != 0 && errno != EEXIST)
            return -1;
    }
}

static bool write_all(int file, struct bytes data) {
    for (size_t done = 0; done < data.size;) {
        ssize_t count = write(file, data.data + done, data.size - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

/* Returns 0 or an errno. The hash comes last, so until the entry is whole it is a miss. That needs
 * neither a draft, which a kill would leave behind, nor a flush. */
static int write_entry(const struct cache *cache, struct fingerprint key, struct bytes content,
                       uint64_t *space) {
    struct cache_path path;
    path_of_entry(&path, cache->folder, key);
    int file = create_entry(cache, key, path.text);
    if (file < 0)
        return errno == EEXIST ? 0 : errno; /* then other links are storing the same */
    struct fingerprint hash = seal_of(key, content);
    struct stat status;
    bool is_written = write_all(file, content) && write_all(file, fingerprint_bytes(&hash)) &&
                      fstat(file, &status) == 0;
    int fault = is_written ? 0 : errno;
    if (close(file) != 0 && !fault)
        fault = errno;
    if (is_written && !fault)
        *space = space_taken(&status);
    else
        unlink(path.text);
    return fault;
}

static void take_additions(struct cache_activity *activity, uint64_t added[SHARD_COUNT]) {
    activity->unrecorded = 0;
    for (unsigned i = 0; i < SHARD_COUNT; i++)
        added[i] = atomic_exchange(&activity->added[i], 0);
}

/* Without a usage file, the end of the link counts everything. */
static void record_addition(const struct cache *cache, struct fingerprint key, uint64_t space) {
    cache->activity->added[shard_of(key)] += space;
    if ((cache->activity->unrecorded += space) < MOST_UNRECORDED)
        return;
    uint64_t added[SHARD_COUNT];
    struct cache_usage unused;
    take_additions(cache->activity, added);
    usage_add(cache->folder, added, &unused);
}

void cache_store(struct job *job, struct cache *cache, struct fingerprint key,
                 struct bytes content) {
    (void)job;
    if (!cache->folder)
        return;
    cache->activity->has_stored = true;
    if (content.size + sizeof key > cache->size_limit)
        return;
    make_cache_folder(cache);
    uint64_t space = 0;
    int fault = write_entry(cache, key, content, &space);
    record_addition(cache, key, space);
    if (fault == ENOSPC || fault == EDQUOT)
        cache->activity->refused += content.size + sizeof key;
    int none = 0;
    atomic_compare_exchange_strong(&cache->activity->fault, &none, fault);
}

bool cache_claim(struct cache *cache, struct fingerprint key) {
    if (!cache->folder || cache->activity->fault)
        return true;
    make_cache_folder(cache);
    return claims_take(cache->claims, cache->folder, key);
}

void cache_release(struct cache *cache, struct fingerprint key) {
    claims_drop(cache->claims, key);
}

void cache_await(struct cache *cache, struct fingerprint key, uint64_t most_microseconds) {
    claims_await(cache->claims, key, most_microseconds);
}

static void trim(struct arena *arena, const struct cache *cache) {
    struct trim_request request = {cache->folder, cache->size_limit,
                                   .refused = atomic_exchange(&cache->activity->refused, 0)};
    take_additions(cache->activity, request.added);
    trim_shards(arena, &request);
}

void cache_close(struct job *job, struct cache *cache) {
    if (!cache->folder)
        return;
    claims_drop_all(cache->claims);
    bool has_stored = atomic_exchange(&cache->activity->has_stored, false);
    struct arena *scratch = arena_child(job->arena);
    if (has_stored && faccessat(AT_FDCWD, cache->folder, W_OK, AT_EACCESS) == 0)
        trim(scratch, cache);
    arena_release(scratch);
    int fault = atomic_exchange(&cache->activity->fault, 0);
    if (fault)
        job_notice(
            job, arena_format(job->arena, "compiled bitcode is not cached: cannot write to %s: %s",
                              job_path(job, cache->folder), describe_fault(job->arena, fault)));
}
