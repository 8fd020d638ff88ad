#include "lto/run/probe.h"

struct probed_library {
    struct hashed_file file; /* without its content */
    struct buffer fault;
    struct job job; /* reports to `fault` */
    struct workers *workers;
};

static void keep_message(void *user, enum objlink_message_kind kind, const char *text) {
    (void)kind;
    buffer_puts(user, text);
}

/* Returns why it has failed; or NULL, with "MAJOR.MINOR" in `release`. */
static const char *load_in_worker(struct arena *arena, struct probed_library *probe,
                                  const char *path, struct bytes *release) {
    probe->fault.arena = arena;
    probe->job = (struct job){.arena = arena,
                              .handler = keep_message,
                              .user = &probe->fault,
                              .threads = 1,
                              .threads_are_fixed = true};
    probe->workers = workers_create(&probe->job, false);
    struct compiler compiler = {.job = &probe->job, .libllvm = path, .workers = probe->workers};
    struct request request = {.head.arena = arena};
    struct reply reply = {.log = ""};
    request_start(&compiler, &request.head, TASK_NAME_LIBRARY);
    bool has_answered = compiler_ask(&compiler, &request, &reply);
    if (has_answered && reply.succeeded) {
        size_t start = MIN(strlen((const char *)reply.output.data) + 1, reply.output.size);
        *release = bytes_of(reply.output.data + start, reply.output.size - start);
        return NULL;
    }
    workers_stop(probe->workers);
    if (!has_answered)
        return buffer_string(&probe->fault);
    return *reply.log ? arena_copy(arena, reply.log, strcspn(reply.log, "\n"))
                      : arena_format(arena, "%s does not load", path);
}

static struct probe usable(struct arena *arena, struct bytes release) {
    char *rest;
    unsigned long major = strtoul(arena_copy(arena, release.data, release.size), &rest, 10);
    return (struct probe){NULL, (unsigned)major,
                          (unsigned)strtoul(rest + (*rest == '.'), NULL, 10)};
}

struct probe probe_library(struct job *job, const struct codegen_options *options,
                           const char *path) {
    struct cache cache = cache_open(job->arena, options->cache_folder, options->cache_size);
    struct job quiet = {.arena = job->arena};
    struct probed_library *probe = ARENA_NEW(job->arena, struct probed_library);
    /* The loader searches for a bare name. */
    bool has_key = strchr(path, '/') && hashed_file_open(&quiet, path, &probe->file);
    struct fingerprint key =
        fingerprint_of(bytes_of(&probe->file.version, sizeof probe->file.version));
    fingerprint_add(&key, bytes_of_string("release, for " OBJLINK_VERSION));
    struct bytes release = {0};
    if (has_key && cache_load(job->arena, &cache, key, &release))
        return usable(job->arena, release);
    const char *fault = load_in_worker(job->arena, probe, path, &release);
    if (has_key && !fault) {
        if (job->probed)
            workers_stop(job->probed->workers);
        job->probed = probe;
        /* The link says so itself if the cache cannot be written. */
        cache_store(&quiet, &cache, key, release);
    } else {
        workers_stop(probe->workers);
    }
    return fault ? (struct probe){.fault = fault} : usable(job->arena, release);
}

/* The file must be unchanged from before the worker loaded it until after the compiler hashed it.
 */
void adopt_probed_worker(struct compiler *compiler) {
    struct job *job = compiler->job;
    const struct probed_library *probe = job->probed;
    if (!probe)
        return;
    job->probed = NULL;
    if (strcmp(probe->file.path, compiler->libllvm) == 0 &&
        hashed_file_check(&(struct job){.arena = job->arena}, &probe->file))
        workers_adopt(compiler->workers, probe->workers);
    workers_stop(probe->workers);
}
