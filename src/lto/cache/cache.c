#include "lto/cache/cache.h"

#include "lto/cache/claims.h"
#include "support/folder.h"
#include "support/input_file.h"
#include "support/output_file.h"
#include "support/vector.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_VARIABLE "AMDGPU_OBJLINK_CACHE_DIR"
#define SUFFIX ".objlink"

enum { KEY_DIGITS = 32 };

struct cache cache_open(struct arena *arena, const char *folder, uint64_t size_limit) {
    struct cache cache = {folder ? folder : getenv(FOLDER_VARIABLE), size_limit, .chosen = true,
                          .claims = claims_create(arena)};
    if (cache.folder) {
        cache.folder = *cache.folder ? cache.folder : NULL;
        return cache;
    }
    const char *base = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    cache.chosen = false;
    if (base && *base == '/')
        cache.folder = arena_format(arena, "%s/amdgpu-objlink/objects", base);
    else if (home && *home == '/')
        cache.folder = arena_format(arena, "%s/.cache/amdgpu-objlink/objects", home);
    return cache;
}

static const char *path_of(struct arena *arena, const struct cache *cache, struct fingerprint key) {
    return arena_format(arena, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX, cache->folder, key.words[0],
                        key.words[1]);
}

/* A link has an entry for each piece, so each is copied and not kept mapped. */
bool cache_load(struct arena *arena, const struct cache *cache, struct fingerprint key,
                struct bytes *content) {
    const char *path = cache->folder ? path_of(arena, cache, key) : NULL;
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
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
        futimens(file, NULL); /* for cache_trim */
    close(file);
    return is_usable;
}

static void warn_of_failure(void *user, enum objlink_message_kind kind, const char *text) {
    struct job *job = user;
    (void)kind;
    job_warning(job, "compiled bitcode is not cached: %s", text);
}

void cache_store(struct job *job, struct cache *cache, struct fingerprint key,
                 struct bytes content) {
    if (!cache->folder || cache->has_failed)
        return;
    struct job writer = {arena_child(job->arena), cache->chosen ? warn_of_failure : NULL,
                         .user = job};
    if (!cache->grown)
        make_folders(writer.arena, cache->folder);
    cache->grown = true;
    if (!output_file_save(&writer, path_of(writer.arena, cache, key),
                          seal(writer.arena, key, content), OUTPUT_PLAIN))
        cache->has_failed = true;
    arena_release(writer.arena);
}

bool cache_claim(struct cache *cache, struct fingerprint key) {
    return !cache->folder || cache->has_failed || claims_take(cache->claims, cache->folder, key);
}

void cache_release(struct cache *cache, struct fingerprint key) {
    claims_drop(cache->claims, key);
}

void cache_await(struct cache *cache, struct fingerprint key, uint64_t most_microseconds) {
    claims_await(cache->claims, key, most_microseconds);
}

struct stored {
    const char *name;
    uint64_t size;
    struct timespec used;
};

static int newest_first(const void *left, const void *right) {
    const struct timespec *a = &((const struct stored *)left)->used;
    const struct timespec *b = &((const struct stored *)right)->used;
    return a->tv_sec != b->tv_sec ? compare_numbers((uint64_t)b->tv_sec, (uint64_t)a->tv_sec)
                                  : compare_numbers((uint64_t)b->tv_nsec, (uint64_t)a->tv_nsec);
}

/* The folder may hold the user's files too. */
static bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && strcmp(name + KEY_DIGITS, SUFFIX) == 0;
}

void cache_trim(struct arena *arena, const struct cache *cache) {
    struct arena *scratch = arena_child(arena);
    DIR *folder = cache->folder && cache->grown ? open_folder(scratch, cache->folder) : NULL;
    if (!folder)
        return;
    int descriptor = dirfd(folder);
    VECTOR(struct stored) entries = {0};
    for (const struct dirent *found; descriptor >= 0 && (found = readdir(folder));) {
        struct stat status;
        if (is_entry_name(found->d_name) && fstatat(descriptor, found->d_name, &status, 0) == 0)
            VECTOR_PUSH(scratch, &entries,
                        (struct stored){arena_format(scratch, "%s", found->d_name),
                                        (uint64_t)status.st_size, status.st_mtim});
    }
    VECTOR_SORT(&entries, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < entries.count; i++) {
        total += entries.items[i].size;
        if (total > cache->size_limit)
            unlinkat(descriptor, entries.items[i].name, 0);
    }
    arena_release(scratch);
}
