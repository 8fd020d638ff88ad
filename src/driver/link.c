/* The whole link, in order. A phase reports all the errors that it finds, and the link stops after
 * the first phase that has reported one. */
#include "driver/link.h"

#include "driver/code_generator.h"
#include "driver/destinations.h"
#include "driver/verification.h"
#include "output/write_output.h"
#include "report/resource_remarks.h"

#define TIMED(name, statement)                                                                     \
    do {                                                                                           \
        uint64_t start = time_now();                                                               \
        statement;                                                                                 \
        time_trace_add(link->job->arena, &link->times, name, start);                               \
    } while (0)

/* Both return from the calling function instead, if there has been an error. */
#define PHASE(type, result, phase, ...)                                                            \
    type result;                                                                                   \
    if (!job_ok(link->job))                                                                        \
        return NULL;                                                                               \
    TIMED(#phase, (result) = phase(link->job, __VA_ARGS__))

#define STEP(step, ...)                                                                            \
    if (!job_ok(link->job))                                                                        \
        return NULL;                                                                               \
    TIMED(#step, step(link->job, __VA_ARGS__))

static void pass_remarks_on(const struct link *link, const struct resources *resources) {
    if (link->compiled)
        report_remarks(link->job, &link->compiled->remarks, resources,
                       link->options.report.remark_handler, link->options.lto.remarks_file);
}

/* clang-format off */
static const struct layout *plan_final_link(struct link *link, const struct resolution *resolution) {
    const struct link_options *options = &link->options;
    PHASE(const struct facts *,         facts,     read_facts,       resolution, options->allow_undefined, options->indirect_calls);
    PHASE(const struct selection *,     selection, select_live,      facts, &options->select);
    PHASE(const struct dynamic_needs *, needs,     scan_relocations, selection, options->allow_undefined, &link->undefined_help);
    PHASE(const struct call_graph *,    graph,     connect_calls,    selection, needs);
    PHASE(const struct totals *,        totals,    propagate_usage,  graph);
    STEP(check_callees, totals);
    PHASE(const struct lds_reach *,     reach,     find_lds_reach,   totals);
    PHASE(const struct lds_layout *,    lds,       lay_out_lds,      reach);
    PHASE(const struct resources *,     resources, assign_resources, lds, &options->stack_sizes);
    report_kernels(link->job, resources, &options->report); /* also of kernels that do not fit */
    pass_remarks_on(link, resources);
    STEP(check_budgets, resources, &options->budgets);
    if (link->compiled)
        check_occupancy_targets(link->job, resources, &link->compiled->wanted_waves);
    PHASE(const struct layout *,        layout,    plan_image,       resources, needs, &options->output);
    return layout;
}

/* The list for -r, which keeps everything and allocates nothing. */
static const struct layout *plan_partial_link(struct link *link, const struct resolution *resolution) {
    PHASE(const struct facts *,      facts,     read_facts,       resolution, false, INDIRECT_CALLS_TYPE_ID);
    PHASE(const struct selection *,  selection, select_live,      facts, &(struct select_options){0});
    PHASE(const struct call_graph *, graph,     connect_calls,    selection, NULL);
    PHASE(const struct totals *,     totals,    propagate_usage,  graph);
    STEP(check_kernels_without_records, totals, link->options.indirect_calls);
    pass_remarks_on(link, NULL);
    PHASE(const struct layout *,     layout,    plan_relocatable, selection, &link->options.output);
    return layout;
}
/* clang-format on */

static const struct layout *plan_link(struct link *link, const struct resolution *resolution) {
    const struct layout *layout = link->options.resolve.relocatable
                                      ? plan_partial_link(link, resolution)
                                      : plan_final_link(link, resolution);
    STEP(report_map, layout, &link->options.report);
    STEP(report_dependencies, layout, &link->options.report);
    return layout;
}

static struct lto_options lto_options_of(const struct link_options *options) {
    struct lto_options lto = options->lto;
    lto.mode = lto.product == LTO_OBJECTS ? lto.mode : LTO_WHOLE;
    lto.mode = options->resolve.relocatable ? LTO_UNITS : lto.mode;
    lto.kernels_used = options->select.kernels_used;
    lto.codegen.remark_passes = !lto.remarks_file           ? NULL
                                : lto.codegen.remark_passes ? lto.codegen.remark_passes
                                                            : ".*";
    if (lto.codegen.temporaries && !*lto.codegen.temporaries)
        lto.codegen.temporaries = options->output.path;
    return lto;
}

static void refuse(struct link *link, const struct inputs *inputs, struct refusal refusal) {
    if (refuse_link(link->job, &link->options, inputs, &refusal))
        link->declined = refusal;
}

/* The inputs are opened only to look for records: the option's value may be among them. */
static void refuse_foreign_option(struct link *link) {
    struct arena *arena = link->job->arena;
    const char *option = link->options.foreign_option;
    refuse(link,
           open_inputs(&(struct job){.arena = arena, .threads = 1, .threads_are_fixed = true},
                       &link->options.input),
           (struct refusal){arena_format(arena, "amdgpu-objlink has no option '%s'", option),
                            .remedy = "leave that option out"});
}

/* NULL if the link is refused, and after any other error. */
static const struct compiled_bitcode *compile(struct link *link, const struct inputs *inputs,
                                              const struct resolution *resolution,
                                              const string_vector *roots, struct lto_options lto,
                                              const struct code_generator *generator) {
    if (!generator->libllvm) {
        refuse(link, inputs, generator->refusal);
        return NULL;
    }
    lto.codegen.libllvm = generator->libllvm;
    PHASE(const struct compiled_bitcode *, compiled, compile_bitcode, resolution, roots, &lto,
          &link->times);
    return compiled;
}

/* Bitcode is resolved on its symbols, and compiled. It all starts over where the calls that code
 * generation adds need more of the inputs, or where the program needs a later libLLVM. */
static const struct resolution *resolve_and_compile(struct link *link,
                                                    const struct inputs *inputs) {
    struct job *job = link->job;
    const struct lto_options lto = lto_options_of(&link->options);
    struct resolve_options options = link->options.resolve;
    for (const char *why_object_linking = NULL;;) {
        const struct resolution *resolution;
        TIMED("resolve_symbols", resolution = resolve_symbols(job, inputs, &options));
        link->compiled = NULL;
        if (!job_ok(job) || resolution->module_count == 0)
            return resolution;
        struct code_generator generator =
            choose_code_generator(job, resolution, &lto, why_object_linking);
        link->compiled = compile(link, inputs, resolution, &options.undefined, lto, &generator);
        if (!link->compiled ||
            (!link->compiled->why_object_linking && !link->compiled->missing.count)) {
            link->generator_notice = generator.notice;
            if (generator.notice && !link->options.keeps_generator_notice)
                job_notice(job, generator.notice);
            return resolution;
        }
        if (link->compiled->why_object_linking)
            why_object_linking = link->compiled->why_object_linking;
        strings_append(job->arena, &options.undefined, link->compiled->missing);
    }
}

static const struct resolution *resolve(struct link *link, const struct inputs *inputs) {
    struct job *job = link->job;
    const struct resolution *resolution = resolve_and_compile(link, inputs);
    if (link->declined.reason)
        return resolution;
    report_resolution(job, resolution, &link->options.report); /* it helps most after an error */
    if (!link->compiled || link->options.lto.product != LTO_OBJECTS)
        return resolution;
    link->undefined_help.with_bitcode = resolution;
    TIMED("resolve_compiled", resolution = resolve_compiled(job, inputs, &link->options.resolve,
                                                            resolution, link->compiled->members));
    return resolution;
}

static void verify_output(struct job *job, const struct link *link, const struct layout *layout,
                          const struct output_file *file) {
    struct verification verification = {link->to_memory ? "the image" : link->options.output.path,
                                        .resolution = layout->resolution,
                                        .libllvm = link->options.lto.codegen.libllvm};
    if (output_file_read(job, file, &verification.image))
        verify_image(job, &verification);
}

static struct output_file *write_link(struct link *link, const struct layout *layout) {
    PHASE(struct output_file *, file, write_output, layout, link->to_memory);
    if (link->options.verify) {
        STEP(verify_output, link, layout, file);
    }
    return file;
}

/* Everything else that can fail has come before, so a link that fails leaves the earlier output. */
static bool commit_link(struct link *link, const struct layout *layout, struct output_file *file) {
    link->resources = layout->resources;
    if (link->to_memory)
        link->image = output_file_content(file);
    else if (job_may_commit(link->job))
        commit_output(link->job, file, &layout->resolution->files);
    return job_ok(link->job);
}

/* The files have the names that ld.lld gives them. */
static bool commit_emitted(struct link *link) {
    struct job *job = link->job;
    const char *path = link->options.output.path;
    if (!link->compiled)
        return job_error(job,
                         "--lto-emit-llvm and --lto-emit-asm need bitcode, but the link has none");
    pass_remarks_on(link, NULL);
    if (link->options.lto.product == LTO_ASSEMBLY && strcmp(path, "-") != 0)
        path = arena_format(job->arena, "%s.lto.s", path);
    if (link->to_memory)
        link->image = link->compiled->emitted;
    else if (job_may_commit(job))
        output_file_save(job, path, link->compiled->emitted, OUTPUT_PLAIN);
    return job_ok(job);
}

bool link_run(struct link *link) {
    struct job *job = link->job;
    const struct link_options *options = &link->options;
    uint64_t link_start = time_now();
    const struct inputs *inputs = &(struct inputs){0};
    bool makes_image = !options->resolve.relocatable && options->lto.product == LTO_OBJECTS;
    const char *conflict = makes_image ? NULL : link_option_for_images(options);
    if (options->foreign_option)
        refuse_foreign_option(link);
    else if (conflict)
        job_error(job,
                  options->resolve.relocatable
                      ? "%s needs the whole program, so it cannot go with -r"
                      : "%s needs an image, so it cannot go with --lto-emit-llvm or --lto-emit-asm",
                  conflict);
    else
        TIMED("open_inputs", inputs = open_inputs(job, &options->input));
    if (!check_destinations(job, options, link->to_memory, &inputs->files))
        return false;
    const struct resolution *resolution = job_ok(job) ? resolve(link, inputs) : NULL;
    if (resolution && resolution->files.count > inputs->files.count &&
        !check_destinations(job, options, link->to_memory, &resolution->files))
        return false;
    if (link->declined.reason)
        return false;
    bool is_emitted = options->lto.product != LTO_OBJECTS;
    const struct layout *layout = is_emitted ? NULL : plan_link(link, resolution);
    link->files = resolution ? resolution->files : inputs->files;
    report_reproducer(job, inputs, resolution, &options->report);
    if (!job_ok(job)) /* an input that has changed may be the true cause */
        check_inputs_unchanged(job, &link->files);
    struct output_file *file = is_emitted ? NULL : write_link(link, layout);
    time_trace_add(job->arena, &link->times, "link", link_start);
    report_times(job, &link->times, options->output.path, &options->report);
    return job_ok(job) && (is_emitted ? commit_emitted(link) : commit_link(link, layout, file));
}
