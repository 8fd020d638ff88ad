#include "lto/cache/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LOCK_ATTEMPTS = 100, LOCK_PAUSE = 1000 /* microseconds */ };

struct usage_file {
    struct cache_usage usage;
    struct fingerprint hash;
};

/* A link that was stopped with the lock must hold up no other, so in the end this goes on without.
 * That can lose an addition, or damage the file, which is then made again. */
static int open_locked(const char *folder, int flags) {
    struct cache_path path;
    path_of_file(&path, folder, USAGE_FILE);
    int file = open(path.text, flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    for (unsigned i = 0; file >= 0 && i < LOCK_ATTEMPTS; i++) {
        if (fcntl(file, F_OFD_SETLK, &lock) == 0 || errno != EAGAIN)
            break;
        usleep(LOCK_PAUSE);
    }
    return file;
}

static bool read_usage(int file, struct usage_file *content) {
    struct bytes unused;
    return pread(file, content, sizeof *content, 0) == sizeof *content &&
           unseal((struct fingerprint){{0}}, bytes_of(content, sizeof *content), &unused);
}

static bool write_usage(int file, struct usage_file *content) {
    content->hash = fingerprint_of(bytes_of(&content->usage, sizeof content->usage));
    return pwrite(file, content, sizeof *content, 0) == sizeof *content;
}

bool usage_add(const char *folder, const uint64_t added[SHARD_COUNT], struct cache_usage *usage) {
    int file = open_locked(folder, 0);
    if (file < 0)
        return false;
    struct usage_file content;
    bool is_known = read_usage(file, &content);
    for (unsigned i = 0; is_known && i < SHARD_COUNT; i++)
        content.usage.shards[i].added += added[i];
    is_known = is_known && write_usage(file, &content);
    if (is_known)
        *usage = content.usage;
    close(file);
    return is_known;
}

/* If the write fails, the next link counts again. */
void usage_correct(const char *folder, const bool is_counted[SHARD_COUNT],
                   const struct cache_usage *usage) {
    int file = open_locked(folder, O_CREAT);
    if (file < 0)
        return;
    struct usage_file content;
    bool is_known = read_usage(file, &content);
    for (unsigned i = 0; i < SHARD_COUNT; i++)
        if (is_counted[i] || !is_known)
            content.usage.shards[i] = usage->shards[i];
    write_usage(file, &content);
    close(file);
}
