/* Links AMDGPU code with our own library, from memory to memory. */
#include "driver/api.h"
#include "driver/option_words.h"
#include "lto/modules/lto.h"
#include "support/input_file.h"
#include "wrapper/device/clang_options.h"
#include "wrapper/device/output_names.h"
#include "wrapper/device/unused_definitions.h"

#include <stdio.h>

struct amdgpu_link {
    struct job *job;
    const struct link_task *task;
    const struct wrapper_options *options;
    const struct device_link *link;
    struct amdgpu_request request;
    struct device_image *image;
    struct refusal *declined;
};

/* Remarks and verbose lines go where clang's do, and say which link they are of. */
static void print_remark(void *user, enum objlink_message_kind kind, const char *text) {
    (void)kind;
    const struct amdgpu_link *amdgpu = user;
    (void)fprintf(stderr, "%s: %s\n", amdgpu->link->arch, text);
}

static void forward_message(void *user, enum objlink_message_kind kind, const char *text) {
    const struct amdgpu_link *amdgpu = user;
    if (kind == OBJLINK_OUTPUT && amdgpu->options->verbose)
        print_remark(user, kind, text);
    else if (kind == OBJLINK_OUTPUT)
        job_message(amdgpu->job, kind, text);
    else
        job_report(amdgpu->job, kind, "%s: %s", amdgpu->link->arch, text);
}

/* Each link reports from its own thread, which the command's console allows. */
static void forward_progress(void *user, const char *step, size_t done, size_t total) {
    const struct amdgpu_link *amdgpu = user;
    const struct job *command = amdgpu->task->command;
    if (command->progress && !amdgpu->options->verbose)
        command->progress(command->user,
                          arena_format(amdgpu->job->arena, "%s: %s", amdgpu->link->arch, step),
                          done, total);
}

static void destroy_linker(void *linker) {
    objlink_linker_destroy(linker);
}

static bool add_units(struct objlink_linker *linker, const unit_list *units, bool lazy) {
    for (size_t i = 0; i < units->count; i++)
        if (!linker_add_unit(linker, units->items[i]->origin, units->items[i]->image.content, lazy))
            return false;
    return true;
}

static bool give_inputs(const struct amdgpu_link *amdgpu, struct objlink_linker *linker) {
    const struct link_task *task = amdgpu->task;
    const string_vector *words = &amdgpu->request.words;
    if (!linker_set_options(linker, &amdgpu->request.options, task->threads,
                            workspace_jobserver(task->wrapper->workspace)) ||
        !add_units(linker, &task->link->units, false) ||
        !add_units(linker, &task->link->spare_units, true) ||
        !objlink_linker_add_arguments(linker, words->count, words->items))
        return false;
    struct link_options *options = linker_options(linker);
    options->report.remark_handler = print_remark;
    options->keeps_generator_notice = true;
    rename_taken_reports(amdgpu->job, task, options);
    return true;
}

static void keep_results(const struct amdgpu_link *amdgpu, const struct objlink_linker *linker,
                         struct bytes image) {
    struct arena *arena = amdgpu->job->arena;
    amdgpu->image->content = bytes_of(arena_copy(arena, image.data, image.size), image.size);
    input_file_vector files = linker_files(linker);
    for (size_t i = 0; i < files.count; i++)
        VECTOR_PUSH(arena, &amdgpu->image->libraries,
                    arena_format(arena, "%s", files.items[i]->path));
}

static void keep_refusal(const struct amdgpu_link *amdgpu, const struct refusal *refusal) {
    struct arena *arena = amdgpu->job->arena;
    *amdgpu->declined =
        (struct refusal){arena_format(arena, "%s", refusal->reason),
                         arena_format(arena, "%s", refusal->remedy), refusal->producer};
}

static bool run_linker(struct amdgpu_link *amdgpu) {
    struct objlink_linker *linker = objlink_linker_create(forward_message, amdgpu);
    if (!linker)
        arena_exhausted(amdgpu->job->arena);
    struct arena *scope = arena_child(amdgpu->job->arena);
    arena_defer(scope, destroy_linker, linker);
    objlink_linker_on_progress(linker, forward_progress);
    struct unused_definitions unused = {.files = amdgpu->task->files, .link = amdgpu->link};
    linker_set_undefined_hint(linker, explain_unused_definition, &unused);
    const void *image;
    size_t size;
    bool linked = give_inputs(amdgpu, linker) && objlink_link_to_memory(linker, &image, &size);
    if (linked)
        keep_results(amdgpu, linker, bytes_of(image, size));
    else if (linker_declined(linker))
        keep_refusal(amdgpu, linker_declined(linker));
    if (linker_generator_notice(linker))
        amdgpu->image->generator_notice =
            arena_format(amdgpu->job->arena, "%s", linker_generator_notice(linker));
    arena_release(scope);
    return linked;
}

static bool names_input(const char *word) {
    return starts_with(word, "-l") || strcmp(word, "--library") == 0 ||
           starts_with(word, "--library=") || is_regular_file(word);
}

/* Merging resolves no symbols, so it cannot search a library, such as OpenMP's runtime. */
static bool decline_other_inputs(const struct amdgpu_link *amdgpu) {
    const string_vector *words = &amdgpu->request.words;
    for (size_t i = 0; i < words->count; i++) {
        if (!names_input(words->items[i]))
            continue;
        const char *reason =
            arena_format(amdgpu->job->arena, "--embed-bitcode cannot link %s", words->items[i]);
        if (amdgpu->task->wrapper->stands_in)
            *amdgpu->declined = (struct refusal){reason, .remedy = "embed machine code"};
        else
            job_report(amdgpu->job, OBJLINK_ERROR, "%s without --amdgpu-lto", reason);
        return true;
    }
    return false;
}

static bool merge_bitcode(const struct amdgpu_link *amdgpu) {
    struct job *job = amdgpu->job;
    const struct device_link *link = amdgpu->link;
    struct bitcode_module *modules =
        ARENA_ARRAY(job->arena, struct bitcode_module, link->units.count);
    for (size_t i = 0; i < link->units.count; i++) {
        const struct device_unit *unit = link->units.items[i];
        if (file_kind_of(unit->image.content) != FILE_BITCODE)
            return job_error(job,
                             "%s: --embed-bitcode needs bitcode, but its code for %s is an object",
                             unit->origin, link->arch);
        if (!bitcode_read(job, unit->origin, unit->image.content, &modules[i]))
            return false;
    }
    return !decline_other_inputs(amdgpu) &&
           merge_bitcode_modules(job, amdgpu->options->libllvm, modules, link->units.count,
                                 &amdgpu->image->content);
}

/* The command that would do the same, with the files that --save-temps keeps. */
static bool show(const struct amdgpu_link *amdgpu) {
    struct job *job = amdgpu->job;
    const struct link_task *task = amdgpu->task;
    string_vector shown = {0};
    VECTOR_PUSH(job->arena, &shown, "amdgpu-objlink");
    VECTOR_PUSH(job->arena, &shown, arena_format(job->arena, "--threads=%u", task->threads));
    strings_append(job->arena, &shown,
                   option_words(job->arena, &amdgpu->request.options, WORDS_FOR_HERE));
    if (amdgpu->options->save_temps && !write_units(job, task, &shown))
        return false;
    for (size_t i = 0; i < task->link->units.count && !amdgpu->options->save_temps; i++)
        VECTOR_PUSH(job->arena, &shown, task->link->units.items[i]->origin);
    strings_append(job->arena, &shown, amdgpu->request.words);
    workspace_show(job, task->wrapper->workspace, &shown);
    return true;
}

void link_amdgpu(struct job *job, const struct link_task *task, struct device_image *image,
                 struct refusal *declined) {
    const struct wrapper_options *options = &task->wrapper->options;
    struct amdgpu_link amdgpu = {
        job, task, options, task->link, make_amdgpu_request(job, task), image, declined};
    bool is_shown = options->dry_run || options->verbose || options->save_temps;
    if (!job_ok(job) || (is_shown && !show(&amdgpu)) || options->dry_run)
        return;
    bool is_linked = options->embed_bitcode ? merge_bitcode(&amdgpu) : run_linker(&amdgpu);
    if (is_linked && options->save_temps)
        workspace_write(job, task->wrapper->workspace, task->image_name, image->content);
}
