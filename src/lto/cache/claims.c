#include "lto/cache/claims.h"

#include "lto/cache/layout.h"
#include "support/time_trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum { SHORTEST_PAUSE = 500, LONGEST_PAUSE = 10000 }; /* in microseconds */

struct claims {
    atomic_int file; /* -1 until the first claim */
};

void claims_drop_all(struct claims *claims) {
    int file = atomic_exchange(&claims->file, -1);
    if (file >= 0)
        close(file);
}

static void close_claims(void *claims) {
    claims_drop_all(claims);
}

struct claims *claims_create(struct arena *arena) {
    struct claims *claims = ARENA_NEW(arena, struct claims);
    claims->file = -1;
    arena_defer(arena, close_claims, claims);
    return claims;
}

static int file_of(struct claims *claims, const char *folder) {
    if (claims->file >= 0)
        return claims->file;
    struct cache_path path;
    path_of_file(&path, folder, CLAIMS_FILE);
    int opened = open(path.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    int none = -1;
    if (opened >= 0 && !atomic_compare_exchange_strong(&claims->file, &none, opened))
        close(opened);
    return claims->file;
}

static struct flock lock_for(struct fingerprint key, short type) {
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(key.words[0] >> 2), .l_len = 1};
}

bool claims_take(struct claims *claims, const char *folder, struct fingerprint key) {
    struct flock lock = lock_for(key, F_WRLCK);
    int file = file_of(claims, folder);
    return file < 0 || fcntl(file, F_OFD_SETLK, &lock) == 0 || errno != EAGAIN;
}

/* If this fails, the others wait until their time is up, or until this link ends. */
void claims_drop(struct claims *claims, struct fingerprint key) {
    struct flock lock = lock_for(key, F_UNLCK);
    if (claims->file >= 0)
        fcntl(claims->file, F_OFD_SETLK, &lock);
}

/* Only a signal could put a time limit on a wait for the lock itself. */
void claims_await(struct claims *claims, struct fingerprint key, uint64_t most_microseconds) {
    uint64_t start = time_now();
    for (uint64_t pause = SHORTEST_PAUSE;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
        struct flock lock = lock_for(key, F_WRLCK);
        uint64_t waited = time_now() - start;
        if (waited >= most_microseconds || fcntl(claims->file, F_OFD_GETLK, &lock) != 0 ||
            lock.l_type == F_UNLCK)
            return;
        usleep((useconds_t)MIN(pause, most_microseconds - waited));
    }
}
