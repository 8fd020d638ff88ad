/* What a link tells of itself. Reports read the results of the phases, and change none. Each does
 * nothing unless an option asks for it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "output/layout.h"
#include "support/time_trace.h"

struct report_options {
    /* Where each of these goes: a path, "-" for the handler, or NULL. */
    const char *map;
    const char *json;
    const char *call_graph;
    const char *why_extract;
    const char *dependency_file;
    const char *reproduce;
    const char *time_trace; /* "" for beside the output */

    string_vector explained;
    bool print_resources;
    bool full_names;
    bool trace_files;
    objlink_handler *remark_handler; /* gets LLVM's remarks in the place of the job's; or NULL */
    string_vector replay;            /* the options again, for a folder with no other files */
};

void report_resolution(struct job *job, const struct resolution *resolution,
                       const struct report_options *options);
void report_kernels(struct job *job, const struct resources *resources,
                    const struct report_options *options);
void report_map(struct job *job, const struct layout *layout, const struct report_options *options);
void report_dependencies(struct job *job, const struct layout *layout,
                         const struct report_options *options);
/* `resolution` is NULL if the link has not got that far. */
void report_reproducer(struct job *job, const struct inputs *inputs,
                       const struct resolution *resolution, const struct report_options *options);
void report_times(struct job *job, const time_trace *times, const char *output,
                  const struct report_options *options);

/* Where report_times writes, or NULL. */
const char *time_trace_path(struct arena *arena, const char *output,
                            const struct report_options *options);

/* The parts of report_kernels. */
void print_resource_table(struct job *job, const struct resources *resources, bool full_names);
void print_explanations(struct path_finder *paths, const struct resources *resources,
                        id_vector kernels);
void save_json_report(struct path_finder *paths, const struct resources *resources,
                      const char *file);
void save_call_graph(struct path_finder *paths, const char *file);

/* Writes `text`, which ends with a newline, to `path`; or to the handler if that is "-". */
void report_save(struct job *job, const char *path, const struct buffer *text);

#endif
