#include "support/output_file.h"

#include "support/folder.h"
#include "support/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_RESERVED_SIZE = 2 << 20 };

struct output_file {
    const char *path;   /* as the user gave it; NULL for a file in memory */
    const char *target; /* with symbolic links followed */
    const char *draft;  /* the name that the file has just before the rename */
    bool draft_exists;
    bool is_disposable;
    atomic_bool failed; /* so that a full disk is reported once */
    int descriptor;
    uint8_t *held; /* the content, if it is for memory, or for a pipe or a device, which take it
                      only in order */
    uint64_t size;
};

static bool cannot_write(struct job *job, const struct output_file *file) {
    return job_cannot(job, "write", file->path, errno);
}

static void discard(void *resource) {
    struct output_file *file = resource;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->draft_exists)
        unlink(file->draft);
}

/* A file without a name leaves nothing behind even if we are killed. Naming it needs /proc, and
 * not every file system has such files; then the draft has its name from the start. */
static void open_draft(struct arena *arena, struct output_file *file, enum output_mode mode) {
    const char *folder = path_folder(arena, file->target);
    uint64_t unique = (uint64_t)getpid();
    if (getrandom(&unique, sizeof unique, GRND_NONBLOCK) < 0)
        unique ^= (uintptr_t)file;
    file->draft = arena_format(arena, "%s/.objlink-%016" PRIx64, folder, unique);
    mode_t permissions = mode == OUTPUT_EXECUTABLE ? 0777 : 0666;
    if (access("/proc/self/fd", X_OK) == 0)
        file->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, permissions);
    if (file->descriptor < 0) {
        file->descriptor = open(file->draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, permissions);
        file->draft_exists = file->descriptor >= 0;
    }
}

static bool is_open_at(int descriptor, const struct stat *file) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

/* A descriptor that we were started with, or that the path itself names, has an owner who would go
 * on writing to a file that is gone. A program that links through our library may hold the output
 * open for reasons of its own, and so may one that locks it. */
static bool must_be_kept(int descriptor, const char *path) {
    bool is_named = starts_with(path, "/dev/std") || strstr(path, "/fd/");
    return is_named || (fcntl(descriptor, F_GETFD) == 0 &&
                        (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY);
}

/* The descriptor to write a regular file through, or -1. */
static int descriptor_of(struct arena *arena, const char *path, const struct stat *file) {
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (is_open_at(descriptor, file) && must_be_kept(descriptor, path))
            return descriptor;
    struct arena *scratch = arena_child(arena);
    DIR *folder = open_folder(scratch, "/proc/self/fd");
    int found = -1;
    for (struct dirent *entry; found < 0 && folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (is_open_at(descriptor, file) && must_be_kept(descriptor, path))
            found = descriptor;
    }
    arena_release(scratch);
    return found;
}

struct destination {
    const char *target; /* the regular file to make or replace; or NULL */
    int descriptor;     /* else the one to write through; -1 for a pipe or a device to open */
};

static struct destination destination_of(struct arena *arena, const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0)
        return (struct destination){NULL, STDOUT_FILENO};
    if (stat(path, &status) != 0)
        return (struct destination){path, -1};
    if (!S_ISREG(status.st_mode) && !S_ISSOCK(status.st_mode))
        return (struct destination){NULL, -1};
    int descriptor = descriptor_of(arena, path, &status);
    if (descriptor >= 0 || !S_ISREG(status.st_mode))
        return (struct destination){NULL, descriptor};
    char resolved[PATH_MAX];
    return (struct destination){
        realpath(path, resolved) ? arena_format(arena, "%s", resolved) : path, -1};
}

const char *output_file_target(struct arena *arena, const char *path) {
    const char *target = destination_of(arena, path).target;
    char folder[PATH_MAX];
    if (!target || !realpath(path_folder(arena, target), folder))
        return target;
    return arena_format(arena, "%s/%s", folder, basename(target));
}

struct output_file *output_file_open(struct job *job, const char *path, uint64_t size,
                                     enum output_mode mode) {
    struct output_file *file = ARENA_NEW(job->arena, struct output_file);
    struct destination destination = destination_of(job->arena, path);
    *file =
        (struct output_file){path, destination.target, .is_disposable = mode == OUTPUT_DISPOSABLE,
                             .descriptor = -1, .size = size};
    arena_defer(job->arena, discard, file);
    if (destination.target) {
        open_draft(job->arena, file, mode);
    } else {
        file->held = ARENA_ARRAY(job->arena, uint8_t, size);
        file->descriptor = destination.descriptor < 0
                               ? open(path, O_WRONLY | O_CLOEXEC)
                               : fcntl(destination.descriptor, F_DUPFD_CLOEXEC, 0);
    }
    if (file->descriptor < 0) {
        cannot_write(job, file);
        return NULL;
    }
    /* Blocks that are there already make writes cheaper. If they cannot be had, the writes will
     * tell. */
    if (!file->held && size >= SMALLEST_RESERVED_SIZE)
        (void)!fallocate(file->descriptor, 0, 0, (off_t)size);
    return file;
}

struct output_file *output_file_in_memory(struct arena *arena, uint64_t size) {
    struct output_file *file = ARENA_NEW(arena, struct output_file);
    *file = (struct output_file){
        .descriptor = -1, .held = ARENA_ARRAY(arena, uint8_t, size), .size = size};
    return file;
}

struct bytes output_file_content(const struct output_file *file) {
    return bytes_of(file->held, file->held ? file->size : 0);
}

/* Whoever shares a pipe with us may have made it non-blocking. */
static bool may_write_again(int descriptor) {
    if (errno == EAGAIN && poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1) >= 0)
        return true;
    return errno == EINTR;
}

static bool write_all(const struct output_file *file, uint64_t offset, struct bytes data) {
    for (size_t done = 0; done < data.size;) {
        const uint8_t *rest = data.data + done;
        ssize_t count =
            file->held ? write(file->descriptor, rest, data.size - done)
                       : pwrite(file->descriptor, rest, data.size - done, (off_t)(offset + done));
        if (count == 0)
            errno = EIO;
        if (count <= 0 && !may_write_again(file->descriptor))
            return false;
        done += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

bool output_file_write(struct job *job, struct output_file *file, uint64_t offset,
                       struct bytes data) {
    if (file->held && data.size)
        memcpy(file->held + offset, data.data, data.size);
    if (file->held || (!file->failed && write_all(file, offset, data)))
        return true;
    return !atomic_exchange(&file->failed, true) && cannot_write(job, file);
}

bool output_file_read(struct job *job, const struct output_file *file, struct bytes *content) {
    uint8_t *data = file->held ? file->held : ARENA_ARRAY(job->arena, uint8_t, file->size);
    for (uint64_t done = 0; done < file->size && !file->held;) {
        ssize_t count = pread(file->descriptor, data + done, file->size - done, (off_t)done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return job_cannot(job, "read back", file->path, count ? errno : EIO);
        done += count < 0 ? 0 : (uint64_t)count;
    }
    *content = bytes_of(data, file->size);
    return true;
}

static bool name_draft(struct arena *arena, struct output_file *file) {
    if (!file->draft_exists) {
        const char *nameless = arena_format(arena, "/proc/self/fd/%d", file->descriptor);
        file->draft_exists =
            linkat(AT_FDCWD, nameless, AT_FDCWD, file->draft, AT_SYMLINK_FOLLOW) == 0;
    }
    return file->draft_exists;
}

/* A name can reach the disk before the content does. After a power cut the output would then be
 * empty or zeros, and new enough for make. Some file systems cannot flush, and say so. */
static bool flush(const struct output_file *file) {
    while (!file->is_disposable && fdatasync(file->descriptor) != 0)
        if (errno != EINTR)
            return errno == EINVAL || errno == ENOSYS;
    return true;
}

/* Before ext4 renames a file over another, it starts to write it to the disk. It does not when the
 * two change places. */
static bool replace_target(struct output_file *file) {
    if (file->is_disposable &&
        renameat2(AT_FDCWD, file->draft, AT_FDCWD, file->target, RENAME_EXCHANGE) == 0)
        unlink(file->draft);
    else if (rename(file->draft, file->target) != 0)
        return false;
    file->draft_exists = false;
    return true;
}

bool output_file_commit(struct job *job, struct output_file *file) {
    if (!file->path)
        return true;
    bool complete = file->held ? write_all(file, 0, bytes_of(file->held, file->size))
                               : flush(file) && name_draft(job->arena, file);
    if (!complete)
        return cannot_write(job, file);
    int descriptor = file->descriptor;
    file->descriptor = -1;
    /* A network file system may report a failed write only at the close. */
    if (close(descriptor) != 0 || (!file->held && !replace_target(file)))
        return cannot_write(job, file);
    return true;
}

bool output_file_save(struct job *job, const char *path, struct bytes content,
                      enum output_mode mode) {
    struct output_file *file = output_file_open(job, path, content.size, mode);
    return file && output_file_write(job, file, 0, content) && output_file_commit(job, file);
}
