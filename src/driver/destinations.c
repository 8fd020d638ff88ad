#include "driver/destinations.h"

#include "format/file_kind.h"
#include "support/output_file.h"

#include <sys/stat.h>

struct destination {
    const char *option;
    const char *path; /* NULL unless it is asked for */
    const char *target;
};

static bool check_inputs(struct job *job, const struct destination *destination,
                         const input_file_vector *inputs) {
    struct stat status;
    if (stat(destination->target, &status) != 0)
        return true;
    for (size_t i = 0; i < inputs->count; i++) {
        const struct input_file *input = inputs->items[i];
        const char *target = input->content.size == (size_t)status.st_size
                                 ? output_file_target(job->arena, input->path)
                                 : NULL;
        if (target && strcmp(target, destination->target) == 0)
            return job_error(job, "%s %s would replace the input %s", destination->option,
                             destination->path, input->path);
    }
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
                     report->option, report->path);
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
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i].target = all[i].path ? output_file_target(job->arena, all[i].path) : NULL;
        if (!all[i].target)
            continue;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (all[earlier].target && strcmp(all[earlier].target, all[i].target) == 0)
                return job_error(job, "%s and %s would both write %s", all[earlier].option,
                                 all[i].option, all[i].path);
        if (!check_inputs(job, &all[i], inputs) || (i > 0 && !check_report(job, &all[i])))
            return false;
    }
    return true;
}
