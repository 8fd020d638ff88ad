/* The wrapper's phases, in order. Each returns a result that later ones only read, and the run
 * stops after the first that has reported an error. */
#include "wrapper/driver/wrapper.h"

#include "wrapper/check/entry_check.h"
#include "wrapper/device/output_names.h"
#include "wrapper/driver/hand_over.h"
#include "wrapper/host/host_link.h"
#include "wrapper/host/relocatable.h"
#include "wrapper/registration/outputs.h"

struct run {
    struct job *job;
    size_t count;
    const char *const *arguments;
    time_trace trace;
    struct output_file *output;  /* complete but not committed; NULL if a host linker writes it */
    string_vector stock_command; /* if the link is handed over */
    int failure_status;
};

/* Returns from the calling function, if the phase has reported an error. */
#define PHASE(type, result, phase, ...)                                                            \
    type result = phase(run->job, __VA_ARGS__);                                                    \
    if (!job_ok(run->job))                                                                         \
    return false

static void end_step(struct run *run, const char *name, uint64_t start) {
    time_trace_add(run->job->arena, &run->trace, name, start);
}

static void trace_links(struct run *run, const device_image_vector *images) {
    struct arena *arena = run->job->arena;
    for (size_t i = 0; i < images->count; i++) {
        const struct device_image *image = &images->items[i];
        const char *name = arena_format(arena, "Link %s %s", image->triple, image->arch);
        VECTOR_PUSH(arena, &run->trace,
                    (struct time_span){name, image->started, image->ended, 1 + i});
    }
}

/* clang-format off */
static bool make_images(struct run *run, const struct wrapper *wrapper, struct program *program) {
    uint64_t start = time_now();
    PHASE(const struct listed_files *, listed,  list_files,           wrapper);
    PHASE(const struct host_files *,   files,   extract_device_code,  listed);
    PHASE(const struct host_members *, members, predict_host_members, wrapper, files);
    if (wrapper->options.override_images.count) {
        check_output_names(run->job, wrapper, files, &(device_link_vector){0});
        PHASE(const device_image_vector *, given, read_given_images, wrapper, &wrapper->options.override_images);
        *program = (struct program){wrapper, files, members, given};
        return true;
    }
    PHASE(const device_link_vector *,  links,   plan_device_links,    wrapper, files, members);
    end_step(run, "Extract device code", start);
    run->stock_command = plan_hand_over(run->job, wrapper, files, links);
    if (run->stock_command.count || !job_ok(run->job))
        return job_ok(run->job);
    PHASE(const struct report_plan *,  reports, check_output_names,   wrapper, files, links);
    const device_image_vector *images = link_devices(run->job, wrapper, files, links, reports);
    if (!check_stamps(run->job, &listed->stamps)) /* also after an error, of which it may be the cause */
        return false;
    trace_links(run, images);
    *program = (struct program){wrapper, files, members, images};
    return true;
}
/* clang-format on */

static bool link_program(struct run *run, const struct program *program) {
    struct job *job = run->job;
    const struct wrapper *wrapper = program->wrapper;
    PHASE(const string_vector *, objects, write_registration_objects, wrapper, program->files,
          program->images, &run->trace);
    uint64_t start = time_now();
    if (!check_older_objects(job, program))
        return false;
    struct host_link link = link_host(job, wrapper, program->files, program->images, objects);
    if (link.status != 0) {
        run->failure_status = link.status;
        return false;
    }
    bool needs_seal = wrapper->host.relocatable && objects->count;
    if (!link.overwrites_input)
        check_stamps(job, &program->files->listed->stamps);
    if (!job_ok(job) || !check_linked_entries(job, program) ||
        (needs_seal && !seal_relocatable_output(job, wrapper))) {
        discard_host_output(job, wrapper, link);
        return false;
    }
    end_step(run, "Execute host linker", start);
    return true;
}

static bool hand_over(struct run *run, const struct wrapper *wrapper) {
    int status = workspace_run(run->job, wrapper->workspace, &run->stock_command);
    if (status != 0)
        run->failure_status = status;
    return status == 0;
}

static bool write_output(struct run *run, const struct wrapper *wrapper) {
    const struct wrapper_options *options = &wrapper->options;
    if (options->embed_images.count) {
        check_output_names(run->job, wrapper, &(struct host_files){0}, &(device_link_vector){0});
        PHASE(const device_image_vector *, given, read_given_images, wrapper,
              &options->embed_images);
        run->output = write_jit_module(run->job, wrapper, given, &run->trace);
        return job_ok(run->job);
    }
    struct program program = {0};
    if (!make_images(run, wrapper, &program))
        return false;
    if (run->stock_command.count)
        return hand_over(run, wrapper);
    if (!options->fatbin_only)
        return link_program(run, &program);
    run->output = write_fatbin(run->job, wrapper, program.images, &run->trace);
    return job_ok(run->job);
}

static bool save_trace(const struct run *run, const struct wrapper *wrapper) {
    const char *path = wrapper->options.time_trace;
    time_trace kept = {0};
    for (size_t i = 0; i < run->trace.count; i++) {
        struct time_span span = run->trace.items[i];
        /* The last one is the whole run. */
        if (span.end - span.start >= wrapper->options.time_granularity || i + 1 == run->trace.count)
            VECTOR_PUSH(run->job->arena, &kept, span);
    }
    if (!*path)
        path = arena_format(run->job->arena, "%s.time-trace", wrapper->host.output);
    return time_trace_save(run->job, &kept, path);
}

/* The last step, so that any failure leaves the earlier output. */
static bool commit(struct run *run, const struct wrapper *wrapper) {
    if (!job_may_commit(run->job))
        return false;
    workspace_accept_output(wrapper->workspace);
    return !run->output || output_file_commit(run->job, run->output);
}

static bool run_phases(void *argument) {
    struct run *run = argument;
    uint64_t start = time_now();
    PHASE(const struct wrapper *, wrapper, read_command, run->count, run->arguments);
    if (wrapper->options.only_inform)
        return true;
    if (!write_output(run, wrapper))
        return false;
    end_step(run, "Execute linker wrapper", start);
    bool is_traced = wrapper->options.time_trace && !run->stock_command.count;
    return (!is_traced || save_trace(run, wrapper)) && commit(run, wrapper);
}

int wrapper_main(struct job *job, size_t count, const char *const *arguments) {
    struct run run = {job, count, arguments, .failure_status = EXIT_FAILURE};
    bool succeeded = job_run(job, run_phases, &run);
    arena_release(job->arena); /* the workspace closes here */
    return succeeded ? EXIT_SUCCESS : run.failure_status;
}
