/* The linking half of the public interface. */
#include "driver/api.h"
#include "driver/link.h"
#include "driver/option_words.h"

struct objlink_linker {
    struct arena arena;
    struct job job;
    struct link link;
    bool has_run;
    bool succeeded;
};

struct addition {
    struct objlink_linker *linker;
    size_t count;
    const char *const *arguments;
    const char *name;
    struct bytes memory;
    bool lazy;
};

struct objlink_linker *objlink_linker_create(objlink_handler *handler, void *user) {
    struct objlink_linker *linker = calloc(1, sizeof *linker);
    if (!linker)
        return NULL;
    linker->arena = arena_for_megabytes();
    linker->job = (struct job){.arena = &linker->arena, .handler = handler, .user = user};
    linker->link = (struct link){.job = &linker->job};
    link_options_init(&linker->link.options);
    return linker;
}

void objlink_linker_on_progress(struct objlink_linker *linker, objlink_progress_handler *progress) {
    linker->job.progress = progress;
}

void linker_set_undefined_hint(struct objlink_linker *linker, undefined_symbol_hint *hint,
                               void *user) {
    linker->link.undefined_help = (struct undefined_help){.hint = hint, .user = user};
}

input_file_vector linker_files(const struct objlink_linker *linker) {
    return linker->link.files;
}

void linker_allow_declining(struct objlink_linker *linker) {
    linker->link.options.may_decline = true;
}

const struct refusal *linker_declined(const struct objlink_linker *linker) {
    return linker->link.declined.reason ? &linker->link.declined : NULL;
}

const char *linker_generator_notice(const struct objlink_linker *linker) {
    return linker_is_quiet(linker) ? NULL : linker->link.generator_notice;
}

bool linker_is_quiet(const struct objlink_linker *linker) {
    return linker->job.no_warnings;
}

void objlink_linker_on_commit(struct objlink_linker *linker, objlink_commit_handler *may_commit) {
    linker->job.may_commit = may_commit;
}

static bool is_unused(struct objlink_linker *linker) {
    if (linker->has_run)
        job_message(&linker->job, OBJLINK_ERROR, "this linker has linked already; create another");
    return !linker->has_run;
}

static bool note_options_for_replay(void *argument) {
    struct link *link = argument;
    link->options.report.replay = option_words(link->job->arena, &link->options, WORDS_FOR_REPLAY);
    return true;
}

bool linker_set_options(struct objlink_linker *linker, const struct link_options *options,
                        unsigned threads, struct jobserver *jobserver) {
    linker->link.options = *options;
    linker->job.threads = threads;
    linker->job.threads_are_fixed = true;
    linker->job.jobserver = jobserver;
    return job_run(&linker->job, note_options_for_replay, &linker->link);
}

struct link_options *linker_options(struct objlink_linker *linker) {
    return &linker->link.options;
}

static bool add_arguments(void *argument) {
    const struct addition *addition = argument;
    struct link *link = &addition->linker->link;
    return link_options_parse(link->job, &link->options, addition->count, addition->arguments);
}

bool objlink_linker_add_arguments(struct objlink_linker *linker, size_t count,
                                  const char *const *arguments) {
    struct addition addition = {linker, .count = count, .arguments = arguments};
    return is_unused(linker) && job_run(&linker->job, add_arguments, &addition);
}

static bool add_memory(void *argument) {
    const struct addition *addition = argument;
    struct link *link = &addition->linker->link;
    struct input_request request = {INPUT_MEMORY,
                                    arena_format(link->job->arena, "%s", addition->name),
                                    addition->memory, link->options.whole_archive, addition->lazy};
    VECTOR_PUSH(link->job->arena, &link->options.input.requests, request);
    return true;
}

bool linker_add_unit(struct objlink_linker *linker, const char *name, struct bytes content,
                     bool lazy) {
    struct addition addition = {linker, .name = name, .memory = content, .lazy = lazy};
    return is_unused(linker) && job_run(&linker->job, add_memory, &addition);
}

bool objlink_linker_add_memory(struct objlink_linker *linker, const char *name, const void *data,
                               size_t size) {
    return linker_add_unit(linker, name ? name : "<memory>", bytes_of(data, size),
                           linker->link.options.lazy);
}

static bool run(void *argument) {
    struct link *link = argument;
    const struct link_options *options = &link->options;
    if (options->only_inform || (options->printed_version && options->input.requests.count == 0))
        return job_ok(link->job);
    return link_run(link);
}

static bool link_once(struct objlink_linker *linker, bool to_memory) {
    if (!is_unused(linker))
        return false;
    linker->has_run = true;
    linker->link.to_memory = to_memory;
    linker->succeeded = job_ok(&linker->job) && job_run(&linker->job, run, &linker->link);
    return linker->succeeded;
}

bool objlink_link_to_file(struct objlink_linker *linker) {
    return link_once(linker, false);
}

bool objlink_link_to_memory(struct objlink_linker *linker, const void **image, size_t *size) {
    bool linked = link_once(linker, true);
    *image = linked ? linker->link.image.data : NULL;
    *size = linked ? linker->link.image.size : 0;
    return linked;
}

const struct objlink_kernel *objlink_linker_kernel(const struct objlink_linker *linker,
                                                   size_t index) {
    const struct resources *resources = linker->succeeded ? linker->link.resources : NULL;
    return resources && index < resources->count ? &resources->kernels[index].given : NULL;
}

void objlink_linker_destroy(struct objlink_linker *linker) {
    if (!linker)
        return;
    arena_release(&linker->arena);
    free(linker);
}
