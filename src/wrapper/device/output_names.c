#include "wrapper/device/output_names.h"

#include "support/map.h"
#include "support/output_file.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/clang_options.h"

enum { REPORT_KINDS = 8 };

struct report_paths {
    const char **items[REPORT_KINDS];
};

struct claim {
    const char *path;
    const struct device_link *link; /* NULL for a file of the wrapper's or the host linker's */
};

struct names {
    struct job *job;
    const struct wrapper *wrapper;
    const struct host_files *files;
    struct map claims; /* by output_file_target */
};

static struct report_paths reports_of(struct link_options *options) {
    struct report_options *report = &options->report;
    return (struct report_paths){{&report->json, &report->map, &report->call_graph,
                                  &report->why_extract, &report->dependency_file,
                                  &report->time_trace, &report->reproduce,
                                  &options->lto.remarks_file}};
}

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == other->st_dev &&
           status.st_ino == other->st_ino;
}

static bool is_given_image(const string_vector *values, const struct stat *file) {
    for (size_t i = 0; i < values->count; i++)
        if (strchr(values->items[i], '=') && is_same_file(strchr(values->items[i], '=') + 1, file))
            return true;
    return false;
}

static bool is_response_file(const struct wrapper_options *options, const struct stat *file) {
    for (size_t i = 0; i < options->response_files.count; i++)
        if (is_same_file(options->response_files.items[i], file))
            return true;
    return false;
}

static bool is_input(const struct names *names, const struct stat *file) {
    const struct wrapper *wrapper = names->wrapper;
    for (size_t i = 0; i < wrapper->host.inputs.count; i++)
        if (wrapper->host.inputs.items[i].form != INPUT_BY_LIBRARY &&
            is_same_file(wrapper->host.inputs.items[i].name, file))
            return true;
    for (size_t i = 0; i < names->files->count; i++)
        if (names->files->items[i].listed->kind == HOST_SHARED_OBJECT &&
            is_same_file(names->files->items[i].listed->name, file))
            return true;
    const file_stamp_vector *stamps = names->files->count ? &names->files->listed->stamps : NULL;
    for (size_t i = 0; stamps && i < stamps->count; i++)
        if (stamps->items[i].status.st_dev == file->st_dev &&
            stamps->items[i].status.st_ino == file->st_ino)
            return true;
    return is_response_file(&wrapper->options, file) ||
           is_given_image(&wrapper->options.override_images, file) ||
           is_given_image(&wrapper->options.embed_images, file);
}

/* NULL for a report that is not asked for, and for a stream, which is only added to. */
static const char *target_of(const struct names *names, const char *path) {
    return path && *path ? output_file_target(names->job->arena, path) : NULL;
}

static void refuse_input(const struct names *names, const char *path) {
    struct stat status;
    if (target_of(names, path) && stat(path, &status) == 0 && is_input(names, &status))
        job_error(names->job, "cannot write %s, which is an input of the link",
                  job_path(names->job, path));
}

/* Returns true if another link has claimed the file. */
static bool claim(struct names *names, const char *path, const struct device_link *link) {
    struct arena *arena = names->job->arena;
    const char *target = target_of(names, path);
    if (!target)
        return false;
    void **slot = map_slot(arena, &names->claims, bytes_of_string(target));
    const struct claim *earlier = *slot;
    if (earlier && earlier->link && earlier->link != link)
        return true;
    if (earlier)
        return job_error(names->job, "cannot write %s, since another output goes to %s",
                         job_path(names->job, path), job_path(names->job, earlier->path));
    struct claim *added = *slot = ARENA_NEW(arena, struct claim);
    *added = (struct claim){path, link};
    return false;
}

static string_vector claim_reports(struct names *names, const struct device_link *link) {
    struct arena *arena = names->job->arena;
    struct job quiet = {.arena =
                            arena}; /* the link itself reports what is wrong with its options */
    struct link_task task = {names->wrapper, names->files, link,
                             .image_name =
                                 image_name(arena, names->wrapper, link->triple, link->arch)};
    struct amdgpu_request request = translate_amdgpu_options(&quiet, &task);
    link_options_parse(&quiet, &request.options, request.words.count, request.words.items);
    struct report_paths reports = reports_of(&request.options);
    string_vector taken = {0};
    for (size_t i = 0; i < REPORT_KINDS; i++) {
        const char *path = *reports.items[i];
        bool is_taken = claim(names, path, link);
        if (is_taken) {
            VECTOR_PUSH(arena, &taken, path);
            path = arena_format(arena, "%s.%s", path, link->arch);
            claim(names, path, link);
        }
        refuse_input(names, path);
    }
    return taken;
}

const struct report_plan *check_output_names(struct job *job, const struct wrapper *wrapper,
                                             const struct host_files *files,
                                             const device_link_vector *links) {
    const struct wrapper_options *options = &wrapper->options;
    struct names names = {job, wrapper, .files = files};
    /* Whether the program may replace an input is for the host linker to say, but that never sees
     * our response files. */
    struct stat output;
    if (options->fatbin_only || options->embed_images.count ||
        (stat(wrapper->host.output, &output) == 0 && is_response_file(options, &output)))
        refuse_input(&names, wrapper->host.output);
    claim(&names, wrapper->host.output, NULL);
    const char *others[] = {wrapper->host.dependency_file, options->time_trace};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        refuse_input(&names, others[i]);
        claim(&names, others[i], NULL);
    }
    string_vector *taken = ARENA_ARRAY(job->arena, string_vector, links->count);
    for (size_t i = 0; i < links->count && job_ok(job); i++)
        if (triple_family(links->items[i].triple) == TRIPLE_AMDGPU)
            taken[i] = claim_reports(&names, &links->items[i]);
    struct report_plan *plan = ARENA_NEW(job->arena, struct report_plan);
    plan->taken = taken;
    return plan;
}

void rename_taken_reports(struct job *job, const struct link_task *task,
                          struct link_options *options) {
    struct report_paths reports = reports_of(options);
    for (size_t t = 0; t < task->taken_reports.count; t++) {
        const char *path = task->taken_reports.items[t];
        const char *own = arena_format(job->arena, "%s.%s", path, task->link->arch);
        for (size_t i = 0; i < REPORT_KINDS; i++)
            if (*reports.items[i] && strcmp(*reports.items[i], path) == 0)
                *reports.items[i] = own;
        job_warning(job,
                    "%s: the link for another target writes %s, so this one writes %s; {target} in "
                    "the name gives each a file",
                    task->link->arch, job_path(job, path), job_path(job, own));
    }
}
