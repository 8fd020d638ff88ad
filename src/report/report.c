#include "report/report.h"

#include "amdgpu/facts/kernel_names.h"
#include "support/output_file.h"

void report_save(struct job *job, const char *path, const struct buffer *text) {
    if (strcmp(path, "-") == 0)
        job_message(job, OBJLINK_OUTPUT, arena_copy(job->arena, text->data, text->size - 1));
    else
        output_file_save(job, path, buffer_bytes(text), OUTPUT_PLAIN);
}

void report_kernels(struct job *job, const struct resources *resources,
                    const struct report_options *options) {
    struct path_finder paths = {.job = job, .totals = resources->totals};
    struct kernel_names names = {.kernels = &resources->totals->graph->selection->kernels};
    if (options->print_resources)
        print_resource_table(job, resources, options->full_names);
    for (size_t p = 0; p < options->explained.count; p++) {
        id_vector kernels = kernels_matching(job, &names, "--explain", options->explained.items[p]);
        print_explanations(&paths, resources, kernels);
    }
    if (options->json)
        save_json_report(&paths, resources, options->json);
    if (options->call_graph)
        save_call_graph(&paths, options->call_graph);
}

const char *time_trace_path(struct arena *arena, const char *output,
                            const struct report_options *options) {
    const char *path = options->time_trace;
    return path && !*path ? arena_format(arena, "%s.time-trace", output) : path;
}

void report_times(struct job *job, const time_trace *times, const char *output,
                  const struct report_options *options) {
    if (options->time_trace)
        time_trace_save(job, times, time_trace_path(job->arena, output, options));
}
