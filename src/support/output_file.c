#include "support/output_file.h"

#include "support/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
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
    atomic_bool failed; /* so that a full disk is reported once */
    int descriptor;
    uint8_t *held; /* the content, if it is for memory, or for a pipe or a device, which take it
                      only in order */
    uint64_t size;
};

static bool cannot_write(struct job *job, const struct output_file *file) {
    return job_error(job, "cannot write %s: %s", file->path, strerror(errno));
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

/* /dev/stdout may lead to a regular file, which its owner is holding open: it must not be replaced.
 */
static bool leads_to_stdout(const char *path, const struct stat *target) {
    struct stat link;
    struct stat out;
    return lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && fstat(STDOUT_FILENO, &out) == 0 &&
           out.st_dev == target->st_dev && out.st_ino == target->st_ino;
}

struct output_file *output_file_open(struct job *job, const char *path, uint64_t size,
                                     enum output_mode mode) {
    struct output_file *file = ARENA_NEW(job->arena, struct output_file);
    *file = (struct output_file){.path = path, .target = path, .descriptor = -1, .size = size};
    arena_defer(job->arena, discard, file);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool is_stdout = strcmp(path, "-") == 0 || (exists && leads_to_stdout(path, &status));
    if (is_stdout || (exists && !S_ISREG(status.st_mode))) {
        file->held = ARENA_ARRAY(job->arena, uint8_t, size);
        file->descriptor =
            is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
    } else {
        char resolved[PATH_MAX];
        if (exists && realpath(path, resolved))
            file->target = arena_format(job->arena, "%s", resolved);
        open_draft(job->arena, file, mode);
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

static bool write_all(const struct output_file *file, uint64_t offset, struct bytes data) {
    for (size_t done = 0; done < data.size;) {
        const uint8_t *rest = data.data + done;
        ssize_t count =
            file->held ? write(file->descriptor, rest, data.size - done)
                       : pwrite(file->descriptor, rest, data.size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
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
            return job_error(job, "cannot read %s back: %s", file->path,
                             strerror(count ? errno : EIO));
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

/* Before ext4 renames a file over another, it starts to write it to the disk, which takes longer
 * than the rest of a small link. It does not when the two change places. */
static bool replace_target(struct output_file *file) {
    if (renameat2(AT_FDCWD, file->draft, AT_FDCWD, file->target, RENAME_EXCHANGE) == 0)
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
                               : name_draft(job->arena, file);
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
