#include "input/inputs.h"

#include "format/file_kind.h"

#include <sys/resource.h>

enum { OPENING_COST = 16 << 10 }; /* of one file, as the bytes that take as long to link */

static const char *find_in_folders(struct arena *arena, const struct input_options *options,
                                   const char *file) {
    for (size_t i = 0; i < options->library_folders.count; i++) {
        const char *folder = options->library_folders.items[i];
        const char *path = folder[0] == '='
                               ? arena_format(arena, "%s%s/%s", options->sysroot, folder + 1, file)
                               : arena_format(arena, "%s/%s", folder, file);
        if (is_regular_file(path))
            return path;
    }
    return NULL;
}

static const char *find_library(struct job *job, const struct input_options *options,
                                const char *name) {
    const char *file = name[0] == ':' ? name + 1 : arena_format(job->arena, "lib%s.a", name);
    const char *path = find_in_folders(job->arena, options, file);
    if (!path)
        job_error(job, "cannot find library -l%s: no folder given with -L holds %s",
                  job_path(job, name), job_path(job, file));
    return path;
}

struct opening {
    const struct input_options *options;
    struct input *inputs;
};

void report_empty_input(struct job *job, const struct input_options *options, const char *name) {
    if (!options->allows_empty_files)
        job_error(job,
                  "%s is empty, as after a crash or on a full disk; remove it and build it again",
                  job_path(job, name));
}

static void load_input(struct job *job, struct input *input) {
    if (input->request->source != INPUT_MEMORY && input->path)
        input->file = input_file_open(job, input->path);
    if (input->file)
        input->content = input->file->content;
    input->is_archive = file_kind_of(input->content) == FILE_ARCHIVE;
}

/* A device such as /dev/null is empty on purpose. */
static bool has_lost_its_content(const struct input *input) {
    return input->content.size == 0 && input->file && is_regular_file(input->path);
}

static void open_input(struct job *job, void *shared, size_t index) {
    const struct opening *opening = shared;
    struct input *input = &opening->inputs[index];
    const struct input_request *request = &opening->options->requests.items[index];
    *input = (struct input){request, index, .path = request->name, .content = request->memory};
    if (request->source == INPUT_LIBRARY)
        input->path = find_library(job, opening->options, request->name);
    load_input(job, input);
    if (has_lost_its_content(input))
        report_empty_input(job, opening->options, input->path);
}

/* ld.lld looks in the same places, in this order. */
const struct input *open_dependent_library(struct job *job, const struct input_options *options,
                                           const char *user, const char *name, size_t position) {
    static const struct input_request REQUEST = {.source = INPUT_PATH};
    const char *path =
        find_in_folders(job->arena, options, arena_format(job->arena, "lib%s.a", name));
    path = path ? path : find_in_folders(job->arena, options, name);
    if (!path && !is_regular_file(name)) {
        job_warning(job,
                    "%s names the library '%s', but no folder given with -L holds it; "
                    "--no-dependent-libraries ignores such names",
                    user, job_path(job, name));
        return NULL;
    }
    struct input *input = ARENA_NEW(job->arena, struct input);
    *input = (struct input){&REQUEST, position, .path = path ? path : name};
    load_input(job, input);
    return input->file ? input : NULL;
}

/* Each thread holds a descriptor while it opens a file, and the process needs some for itself. */
static uint64_t most_openers(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? MAX(limit.rlim_cur / 4, 1) : 1;
}

/* Like ld.lld, this also looks in the library folders. */
static void read_version_script(struct job *job, const struct input_options *options,
                                const char *name, struct inputs *inputs) {
    const char *path = is_regular_file(name) ? NULL : find_in_folders(job->arena, options, name);
    struct input_file *file = input_file_open(job, path ? path : name);
    if (!file)
        return;
    VECTOR_PUSH(job->arena, &inputs->files, file);
    VECTOR_PUSH(job->arena, &inputs->version_scripts, file->path);
    version_script_read(job, file, &inputs->version_patterns);
}

const struct inputs *open_inputs(struct job *job, const struct input_options *options) {
    size_t count = options->requests.count;
    if (count == 0)
        job_error(job, "no input files; --help shows how to call the linker");
    struct opening opening = {options, ARENA_ARRAY(job->arena, struct input, count)};
    job_expect_work(job, count * OPENING_COST);
    unsigned threads = job->threads;
    job->threads = (unsigned)MIN(job_thread_count(job), most_openers());
    job_for_each(job, count, open_input, &opening);
    job->threads = threads;
    struct inputs *inputs = ARENA_NEW(job->arena, struct inputs);
    *inputs = (struct inputs){options, opening.inputs, .count = count};
    for (size_t i = 0; i < count; i++)
        if (opening.inputs[i].file)
            VECTOR_PUSH(job->arena, &inputs->files, opening.inputs[i].file);
    for (size_t i = 0; i < options->version_scripts.count; i++)
        read_version_script(job, options, options->version_scripts.items[i], inputs);
    return inputs;
}
