#include "driver/destinations.h"

#include "format/file_kind.h"
#include "support/output_file.h"

#include <sys/stat.h>

struct destination {
    const char *option;
    const char *path; /* NULL unless it is asked for */
    const char *target;
};

static bool check_input(struct job *job, const struct destination *destination, const char *input) {
    const char *target = output_file_target(job->arena, input);
    return !target || strcmp(target, destination->target) != 0 ||
           job_error(job, "%s %s would replace the input %s", destination->option,
                     job_path(job, destination->path), job_path(job, input));
}

/* `others` are the paths of files that are read for an option. */
static bool check_inputs(struct job *job, const struct destination *destination,
                         const input_file_vector *inputs, const string_vector *others) {
    struct stat status;
    if (stat(destination->target, &status) != 0)
        return true;
    for (size_t i = 0; i < inputs->count; i++)
        if (inputs->items[i]->content.size == (size_t)status.st_size &&
            !check_input(job, destination, inputs->items[i]->path))
            return false;
    for (size_t i = 0; i < others->count; i++)
        if (!check_input(job, destination, others->items[i]))
            return false;
    return true;
}

/* In "--report a.o b.o", a.o was meant to be an input. */
static bool check_report(struct job *job, const struct destination *report) {
    struct job scratch = job_scratch(job);
    const struct input_file *earlier =
        is_regular_file(report->target) ? input_file_open(&scratch, report->target) : NULL;
    enum file_kind kind = earlier ? file_kind_of(earlier->content) : FILE_EMPTY;
    arena_release(scratch.arena);
    return kind == FILE_EMPTY || kind == FILE_UNKNOWN ||
           job_error(job, "%s would replace %s, which holds code; name another file for it",
                     report->option, job_path(job, report->path));
}

bool check_destinations(struct job *job, const struct link_options *options, bool to_memory,
                        const input_file_vector *inputs) {
    const struct report_options *report = &options->report;
    struct destination all[] = {
        {"-o", .path = to_memory ? NULL : options->output.path},
        {"--Map", .path = report->map},
        {"--report", .path = report->json},
        {"--callgraph", .path = report->call_graph},
        {"--why-extract", .path = report->why_extract},
        {"--dependency-file", .path = report->dependency_file},
        {"--reproduce", .path = report->reproduce},
        {"--time-trace", .path = time_trace_path(job->arena, options->output.path, report)},
        {"--opt-remarks-filename", .path = options->lto.remarks_file},
    };
    string_vector others = files_named_by_options(job->arena, &options->lto.codegen);
    strings_append(job->arena, &others, options->response_files);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i].target = all[i].path ? output_file_target(job->arena, all[i].path) : NULL;
        if (!all[i].target)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (all[earlier].target && strcmp(all[earlier].target, all[i].target) == 0)
                return job_error(job, "%s and %s would both write %s", all[earlier].option,
                                 all[i].option, job_path(job, all[i].path));
        if (!check_inputs(job, &all[i], inputs, &others) || (i > 0 && !check_report(job, &all[i])))
            return false;
    }
    return true;
}
