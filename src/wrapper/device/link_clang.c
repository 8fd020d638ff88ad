/* Links device code by running clang, which knows each target's own linker. */
#include "support/input_file.h"
#include "system/jobserver.h"
#include "wrapper/command/programs.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/stock_link.h"

struct command {
    struct arena *arena;
    string_vector words;
};

static void add(struct command *command, const char *word) {
    VECTOR_PUSH(command->arena, &command->words, word);
}

/* Adds each of `values`, joined to `prefix`, after the word `flag` if that is not NULL. */
static void add_each(struct command *command, const char *flag, const char *prefix,
                     string_vector values) {
    for (size_t i = 0; i < values.count; i++) {
        if (flag)
            add(command, flag);
        add(command, without_object_linking(command->arena, arena_format(command->arena, "%s%s",
                                                                         prefix, values.items[i])));
    }
}

static bool has_bitcode(const struct device_link *link) {
    for (size_t i = 0; i < link->units.count; i++)
        if (file_kind_of(link->units.items[i]->image.content) == FILE_BITCODE)
            return true;
    return false;
}

struct input_contents {
    bool is_library; /* an archive or a shared object, or a script that names one */
    bool has_device_code;
};

static struct input_contents *survey_inputs(struct arena *arena, const struct link_task *task) {
    const struct wrapper *wrapper = task->wrapper;
    struct input_contents *contents =
        ARENA_ARRAY(arena, struct input_contents, wrapper->host.inputs.count);
    for (size_t i = 0; i < task->files->count; i++) {
        const struct host_file *file = &task->files->items[i];
        struct input_contents *of_input =
            &contents[file->listed->input - wrapper->host.inputs.items];
        of_input->is_library |= file->listed->archive || file->listed->kind == HOST_SHARED_OBJECT;
        of_input->has_device_code |= file->unit_count > 0;
    }
    return contents;
}

/* A CPU image is a shared object that may call whatever the host program can. */
static void add_host_libraries(struct command *command, const struct link_task *task) {
    const struct host_line *host = &task->wrapper->host;
    const struct input_contents *contents = survey_inputs(command->arena, task);
    add(command, "-Wl,-Bsymbolic");
    add(command, "-shared");
    if (*host->sysroot)
        add(command, arena_format(command->arena, "--sysroot=%s", host->sysroot));
    add_each(command, NULL, "-L", host->library_folders);
    add_each(command, "-Xlinker", "-rpath=", host->run_paths);
    for (size_t i = 0; i < host->inputs.count; i++) {
        const struct host_input *input = &host->inputs.items[i];
        bool by_library = input->form == INPUT_BY_LIBRARY;
        if (!by_library && (!contents[i].is_library || input->form == INPUT_BY_SCRIPT))
            continue;
        /* An archive's host code would clash with its device code, which is among the units. */
        bool whole = input->mode.whole_archive && !contents[i].has_device_code;
        if (whole)
            add(command, "-Wl,--whole-archive");
        add(command, arena_format(command->arena, "%s%s", by_library ? "-l" : "", input->name));
        if (whole)
            add(command, "-Wl,--no-whole-archive");
    }
}

static void add_target(struct command *command, const struct device_link *link) {
    enum triple_family family = triple_family(link->triple);
    add(command, arena_format(command->arena, "--target=%s", link->triple));
    if (*link->arch)
        add(command, arena_format(command->arena, "-m%s=%s",
                                  family == TRIPLE_AMDGPU ? "cpu" : "arch", link->arch));
    if (family == TRIPLE_AMDGPU || (family == TRIPLE_CPU && has_bitcode(link)))
        add(command, "-flto");
    if (family == TRIPLE_AMDGPU || family == TRIPLE_CPU)
        add(command, "-Wl,--no-undefined");
}

static void add_options(struct command *command, const struct wrapper_options *options,
                        const struct device_link *link) {
    enum triple_family family = triple_family(link->triple);
    if (family != TRIPLE_CPU || has_bitcode(link)) {
        add_each(command, "-Xlinker", "--plugin-opt=", options->llvm_options);
        add_each(command, "-Xlinker", "--plugin-opt=", options->remark_options);
    }
    if (options->save_temps && (family == TRIPLE_AMDGPU || family == TRIPLE_NVPTX))
        add(command, "-Wl,--save-temps");
    if (options->embed_bitcode)
        add(command, "-Wl,--lto-emit-llvm");
    if (options->verbose)
        add(command, "-v");
    if (family == TRIPLE_NVPTX && options->cuda_path)
        add(command, arena_format(command->arena, "--cuda-path=%s", options->cuda_path));
    if (family == TRIPLE_NVPTX)
        add_each(command, "-Xcuda-ptxas", "", options->ptxas_options);
    string_vector for_linker = options_for_link(command->arena, &options->device_linker, link);
    add_each(command, "-Xlinker", "",
             family == TRIPLE_AMDGPU ? words_for_lld(command->arena, for_linker) : for_linker);
    add_each(command, NULL, "", options_for_link(command->arena, &options->device_compiler, link));
}

static const char *linker_that_clang_needs(enum triple_family family) {
    return family == TRIPLE_AMDGPU  ? "ld.lld"
           : family == TRIPLE_NVPTX ? "clang-nvlink-wrapper"
                                    : NULL;
}

/* Other links run beside this one, and their workers take slots too. */
static bool run_in_slot(struct job *job, struct workspace *workspace,
                        const string_vector *command) {
    enum { PATIENCE_MILLISECONDS = 10 }; /* nothing signals that our own slot has come free */
    struct jobserver *jobserver = workspace_jobserver(workspace);
    while (!jobserver_try(jobserver))
        jobserver_await(jobserver, PATIENCE_MILLISECONDS);
    int status = workspace_run(job, workspace, command);
    jobserver_give(jobserver);
    return status == 0;
}

bool link_with_clang(struct job *job, const struct link_task *task, const struct refusal *refusal,
                     struct device_image *image) {
    const struct wrapper *wrapper = task->wrapper;
    const struct device_link *link = task->link;
    enum triple_family family = triple_family(link->triple);
    const char *name = task->image_name;
    const char *path = workspace_path(job, wrapper->workspace, name);
    if (!path)
        return false;
    struct command command = {.arena = job->arena};
    add(&command, find_clang(job->arena, &wrapper->options, linker_that_clang_needs(family)));
    if (refusal)
        job_warning(job, "%s: %s", link->arch,
                    describe_hand_over(job->arena, command.words.items[0], refusal));
    add(&command, "--no-default-config");
    add(&command, "-o");
    add(&command, path);
    add(&command, "-dumpdir"); /* remarks and the like go beside the program */
    add(&command,
        arena_format(job->arena, "%s/%s.", path_folder(job->arena, wrapper->host.output), name));
    add_target(&command, link);
    if (!write_units(job, task, &command.words))
        return false;
    if (family == TRIPLE_CPU)
        add_host_libraries(&command, task);
    add_options(&command, &wrapper->options, link);
    return run_in_slot(job, wrapper->workspace, &command.words) &&
           workspace_read(job, wrapper->workspace, command.words.items[0], path, &image->content);
}
