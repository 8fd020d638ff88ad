#include "lto/protocol/hashed_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000000)

static uint64_t nanoseconds_of(struct timespec time) {
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static bool read_version(const char *path, struct file_version *version) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *version = (struct file_version){status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                     nanoseconds_of(status.st_ctim)};
    return true;
}

/* Two writes within one tick of the file system's clock leave the same time. Some count only whole
 * seconds. A time further ahead is from another machine's clock, and no wait would help. */
static void outwait_tick(uint64_t changed) {
    uint64_t end = changed + (changed % SECOND ? 1 : SECOND);
    struct timespec now;
    while (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && nanoseconds_of(now) < end &&
           changed < nanoseconds_of(now) + SECOND / 50)
        usleep(1000);
}

bool hashed_file_open(struct job *job, const char *path, struct hashed_file *file) {
    *file = (struct hashed_file){.path = path};
    if (!read_version(path, &file->version))
        return job_error(job, "cannot read %s: %s", path, strerror(errno));
    outwait_tick(file->version.changed);
    return true;
}

bool hashed_file_read(struct job *job, const char *path, struct hashed_file *file) {
    return hashed_file_open(job, path, file) && fingerprint_file(job, path, &file->content) &&
           hashed_file_check(job, file);
}

bool hashed_file_check(struct job *job, const struct hashed_file *file) {
    struct file_version now;
    return (read_version(file->path, &now) && memcmp(&now, &file->version, sizeof now) == 0) ||
           job_error(job, "%s changed during the link", file->path);
}
