#include "lto/run/probe.h"

#include "lto/run/compiler.h"

#include <sys/stat.h>

static bool key_of_file(const char *path, struct fingerprint *key) {
    struct stat status;
    if (!strchr(path, '/') || stat(path, &status) != 0) /* the loader searches for a bare name */
        return false;
    const uint64_t file[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                             (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    *key = fingerprint_of(bytes_of(file, sizeof file));
    fingerprint_add(key, bytes_of_string("loads in " OBJLINK_VERSION));
    return true;
}

static void keep_message(void *user, enum objlink_message_kind kind, const char *text) {
    (void)kind;
    buffer_puts(user, text);
}

static const char *load_in_worker(struct arena *arena, const char *path) {
    struct buffer fault = {.arena = arena};
    struct job job = {.arena = arena, .handler = keep_message, .user = &fault, .threads = 1};
    struct compiler compiler = {
        .job = &job, .libllvm = path, .workers = workers_create(&job, false)};
    struct request request = {.head.arena = arena};
    struct reply reply = {.log = ""};
    request_start(&compiler, &request.head, TASK_NAME_LIBRARY);
    bool has_answered = compiler_ask(&compiler, &request, &reply);
    workers_stop(compiler.workers);
    if (!has_answered)
        return buffer_string(&fault);
    if (reply.succeeded)
        return NULL;
    return *reply.log ? arena_copy(arena, reply.log, strcspn(reply.log, "\n"))
                      : arena_format(arena, "%s does not load", path);
}

const char *probe_library(struct job *job, const struct codegen_options *options,
                          const char *path) {
    struct cache cache = cache_open(job->arena, options->cache_folder, options->cache_size);
    struct fingerprint key;
    bool has_key = key_of_file(path, &key);
    if (has_key && cache_load(job->arena, &cache, key, &(struct bytes){0}))
        return NULL;
    const char *fault = load_in_worker(job->arena, path);
    if (has_key && !fault) /* the link says so itself if the cache cannot be written */
        cache_store(&(struct job){.arena = job->arena}, &cache, key, bytes_of_string(path));
    return fault;
}
