#include "wrapper/scan/stamps.h"

#include "support/printable.h"

struct file_stamp stamp_file(const char *path) {
    struct file_stamp stamp = {.path = path};
    if (stat(path, &stamp.status) != 0)
        stamp.status = (struct stat){0};
    return stamp;
}

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool check_stamps(struct job *job, const file_stamp_vector *stamps) {
    for (size_t i = 0; i < stamps->count; i++) {
        struct file_stamp now = stamp_file(stamps->items[i].path);
        if (!is_same(&now.status, &stamps->items[i].status))
            job_report(job, OBJLINK_ERROR, "%s changed during the link",
                       printable_name(job->arena, now.path));
    }
    return job_ok(job);
}
