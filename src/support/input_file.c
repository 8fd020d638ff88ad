#include "support/input_file.h"

#include "support/unmapping.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Smaller files are read: a process may hold only about 65,000 mappings. */
enum { SMALLEST_MAPPED_SIZE = 16 << 10 };
enum { SMALLEST_EVICTION = 16 << 10 }; /* that is worth a system call */

static void close_descriptor(void *descriptor) {
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
    *(int *)descriptor = -1;
}

void input_file_close(struct input_file *file) {
    if (file->mapped)
        munmap((void *)file->content.data, file->content.size);
    file->mapped = false;
}

static int by_address(const void *left, const void *right) {
    return compare_numbers((uintptr_t)(*(struct input_file *const *)left)->content.data,
                           (uintptr_t)(*(struct input_file *const *)right)->content.data);
}

/* The system maps most files side by side, and each munmap interrupts the other threads. */
void input_files_close(input_file_vector *files) {
    VECTOR_SORT(files, by_address);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct bytes run = {0};
    for (size_t i = 0; i < files->count; i++) {
        struct input_file *file = files->items[i];
        if (!file->mapped)
            continue;
        if (run.size && file->content.data != run.data + run.size) {
            munmap((void *)run.data, run.size);
            run.size = 0;
        }
        run.data = run.size ? run.data : file->content.data;
        run.size += align_up(file->content.size, page);
        file->mapped = false;
    }
    if (run.size)
        munmap((void *)run.data, run.size);
}

static void unmap(void *file) {
    input_file_close(file);
}

static bool too_large(struct job *job, const char *path, uint64_t limit) {
    return job_error(job, "%s: larger than the limit of %" PRIu64 " GiB", job_path(job, path),
                     limit >> 30);
}

static bool read_to_end(struct job *job, struct input_file *file, int descriptor, size_t expected) {
    VECTOR(uint8_t) content = {0};
    VECTOR_RESERVE(job->arena, &content, expected + 1);
    for (;;) {
        ssize_t count =
            read(descriptor, content.items + content.count, content.capacity - content.count);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return job_cannot(job, "read", file->path, errno);
        content.count += (size_t)count;
        if (count == 0 || content.count == expected)
            break;
        if (content.count >= MAX(expected, INPUT_STREAM_MAX_SIZE))
            return too_large(job, file->path, INPUT_STREAM_MAX_SIZE);
        VECTOR_RESERVE(job->arena, &content, 1);
    }
    file->content = bytes_of(content.items, content.count);
    return true;
}

static bool load(struct job *job, struct input_file *file, int descriptor) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return job_cannot(job, "open", file->path, errno);
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (size > INPUT_FILE_MAX_SIZE)
        return too_large(job, file->path, INPUT_FILE_MAX_SIZE);
    void *mapping = size < SMALLEST_MAPPED_SIZE
                        ? MAP_FAILED
                        : mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED)
        return read_to_end(job, file, descriptor, size);
    *file = (struct input_file){file->path, bytes_of(mapping, size), true, status.st_ino,
                                status.st_mtim};
    arena_defer(job->arena, unmap, file);
    return true;
}

struct input_file *input_file_open(struct job *job, const char *path) {
    struct input_file *file = ARENA_NEW(job->arena, struct input_file);
    file->path = path;
    int *descriptor = ARENA_NEW(job->arena, int);
    *descriptor = -1;
    arena_defer(job->arena, close_descriptor, descriptor);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool loaded = load(job, file, *descriptor);
    close_descriptor(descriptor);
    return loaded ? file : NULL;
}

bool input_file_changed(const struct input_file *file) {
    struct stat status;
    /* A file that was replaced or removed lives on, unchanged, in our mapping. */
    if (!file->mapped || stat(file->path, &status) != 0 || status.st_ino != file->inode)
        return false;
    return (size_t)status.st_size != file->content.size ||
           status.st_mtim.tv_sec != file->modified.tv_sec ||
           status.st_mtim.tv_nsec != file->modified.tv_nsec;
}

void input_file_evict(const struct input_file *file, struct bytes part, struct unmap_queue *queue) {
    uintptr_t offset = (uintptr_t)part.data - (uintptr_t)file->content.data;
    if (!file->mapped || part.size < SMALLEST_EVICTION ||
        !range_fits(offset, part.size, file->content.size))
        return;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t start = align_up(offset, page);
    size_t end = (offset + part.size) / page * page;
    if (start < end)
        unmap_pages(queue, bytes_of(file->content.data + start, end - start));
}

bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *path_folder(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_copy(arena, path, MAX((size_t)(slash - path), 1)) : ".";
}
