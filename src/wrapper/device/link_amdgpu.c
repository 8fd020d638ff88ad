/* Links AMDGPU code with our own library, from memory to memory. */
#include "driver/api.h"
#include "lto/modules/lto.h"
#include "support/input_file.h"
#include "wrapper/device/clang_options.h"
#include "wrapper/device/device_link.h"
#include "wrapper/device/unused_definitions.h"

#include <stdio.h>

/* In a --device-linker value, so that each link can write a report of its own. */
#define TARGET_PLACEHOLDER "{target}"

struct amdgpu_link {
    struct job *job;
    const struct job *command; /* of the whole wrapper */
    const struct wrapper_options *options;
    const struct host_files *files;
    struct device_link *link;
    string_vector words; /* a command line of amdgpu-objlink, without the units */
    size_t before_units; /* how many of the words precede the units */
};

static void add(struct amdgpu_link *amdgpu, const char *word) {
    struct arena *arena = amdgpu->job->arena;
    const char *mark = strstr(word, TARGET_PLACEHOLDER);
    if (mark)
        word = arena_format(arena, "%.*s%s%s", (int)(mark - word), word, amdgpu->link->arch,
                            mark + strlen(TARGET_PLACEHOLDER));
    VECTOR_PUSH(arena, &amdgpu->words, word);
}

static void add_joined(struct amdgpu_link *amdgpu, const char *option, const char *value) {
    if (value)
        add(amdgpu, arena_format(amdgpu->job->arena, "%s%s", option, value));
}

static void add_each(struct amdgpu_link *amdgpu, string_vector words) {
    for (size_t i = 0; i < words.count; i++)
        add(amdgpu, words.items[i]);
}

static void list_words(struct amdgpu_link *amdgpu, unsigned threads) {
    struct arena *arena = amdgpu->job->arena;
    const struct wrapper_options *options = amdgpu->options;
    const struct device_link *link = amdgpu->link;
    const char *features = target_name_features(arena, &link->name);
    add(amdgpu, "amdgpu-objlink");
    add(amdgpu, "-shared");
    add(amdgpu, "--no-undefined");
    add(amdgpu, "--gc-sections"); /* what LTO would have dropped */
    add(amdgpu, arena_format(arena, "--threads=%u", threads));
    add_joined(amdgpu, "-plugin-opt=mcpu=", *link->name.processor ? link->name.processor : NULL);
    add_joined(amdgpu, "-plugin-opt=-mattr=", *features ? features : NULL);
    add_joined(amdgpu, "--libllvm=", options->libllvm);
    add_each(amdgpu, options->bitcode_options);
    add_joined(amdgpu, "--verbose", options->verbose ? "" : NULL);
    add_joined(amdgpu, "--verify", options->verify ? "" : NULL);
    for (size_t i = 0; i < options->llvm_options.count; i++)
        add_joined(amdgpu, "-mllvm=", options->llvm_options.items[i]);
    for (size_t i = 0; i < options->remark_options.count; i++)
        add_joined(amdgpu, "-mllvm=", options->remark_options.items[i]);
}

static void forward_message(void *user, enum objlink_message_kind kind, const char *text) {
    const struct amdgpu_link *amdgpu = user;
    /* Verbose lines and remarks go where clang's do, and say which link they are of. */
    if (kind == OBJLINK_OUTPUT && (amdgpu->options->verbose || strstr(text, ": remark: ")))
        (void)fprintf(stderr, "%s: %s\n", amdgpu->link->arch, text);
    else if (kind == OBJLINK_OUTPUT)
        job_message(amdgpu->job, kind, text);
    else
        job_report(amdgpu->job, kind, "%s: %s", amdgpu->link->arch, text);
}

/* Each link reports from its own thread, which the command's console allows. */
static void forward_progress(void *user, const char *step, size_t done, size_t total) {
    const struct amdgpu_link *amdgpu = user;
    const struct job *command = amdgpu->command;
    if (command->progress && !amdgpu->options->verbose)
        command->progress(command->user,
                          arena_format(amdgpu->job->arena, "%s: %s", amdgpu->link->arch, step),
                          done, total);
}

static void destroy_linker(void *linker) {
    objlink_linker_destroy(linker);
}

static bool add_units(struct objlink_linker *linker, const unit_list *units) {
    for (size_t i = 0; i < units->count; i++)
        if (!objlink_linker_add_memory(linker, units->items[i]->origin,
                                       units->items[i]->image.content.data,
                                       units->items[i]->image.content.size))
            return false;
    return true;
}

/* A library, or an option such as --wrap or -u, may need a member that no unit needs. Otherwise the
 * linker is spared the reading of their symbols. */
static bool offer_spare_units(const struct amdgpu_link *amdgpu, struct objlink_linker *linker) {
    bool may_be_needed = false;
    for (size_t i = amdgpu->before_units; i < amdgpu->words.count; i++)
        may_be_needed |= !starts_with(amdgpu->words.items[i], "-plugin-opt=") &&
                         !starts_with(amdgpu->words.items[i], "-mllvm=");
    return !may_be_needed ||
           (objlink_linker_add_arguments(linker, 1, (const char *[]){"--start-lib"}) &&
            add_units(linker, &amdgpu->link->spare_units) &&
            objlink_linker_add_arguments(linker, 1, (const char *[]){"--end-lib"}));
}

static void keep_results(const struct amdgpu_link *amdgpu, const struct objlink_linker *linker,
                         struct bytes image) {
    struct arena *arena = amdgpu->job->arena;
    amdgpu->link->image = bytes_of(arena_copy(arena, image.data, image.size), image.size);
    input_file_vector files = linker_files(linker);
    for (size_t i = 0; i < files.count; i++)
        VECTOR_PUSH(arena, &amdgpu->link->libraries,
                    arena_format(arena, "%s", files.items[i]->path));
}

static bool run_linker(struct amdgpu_link *amdgpu) {
    size_t split = amdgpu->before_units;
    struct device_link *link = amdgpu->link;
    struct objlink_linker *linker = objlink_linker_create(forward_message, amdgpu);
    if (!linker)
        arena_exhausted(amdgpu->job->arena);
    struct arena *scope = arena_child(amdgpu->job->arena);
    arena_defer(scope, destroy_linker, linker);
    objlink_linker_on_progress(linker, forward_progress);
    struct unused_definitions unused = {.files = amdgpu->files, .link = link};
    linker_set_undefined_hint(linker, explain_unused_definition, &unused);
    const void *image;
    size_t size;
    bool linked = objlink_linker_add_arguments(linker, split - 1, amdgpu->words.items + 1) &&
                  add_units(linker, &link->units) && offer_spare_units(amdgpu, linker) &&
                  objlink_linker_add_arguments(linker, amdgpu->words.count - split,
                                               amdgpu->words.items + split) &&
                  objlink_link_to_memory(linker, &image, &size);
    if (linked)
        keep_results(amdgpu, linker, bytes_of(image, size));
    arena_release(scope);
    return linked;
}

static bool names_input(const char *word) {
    return starts_with(word, "-l") || strcmp(word, "--library") == 0 ||
           starts_with(word, "--library=") || is_regular_file(word);
}

static bool merge_bitcode(const struct amdgpu_link *amdgpu) {
    struct job *job = amdgpu->job;
    struct device_link *link = amdgpu->link;
    for (size_t i = amdgpu->before_units; i < amdgpu->words.count; i++)
        if (names_input(amdgpu->words.items[i]))
            return job_error(job, "--embed-bitcode cannot link %s without --amdgpu-lto",
                             amdgpu->words.items[i]);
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
    return merge_bitcode_modules(job, amdgpu->options->libllvm, modules, link->units.count,
                                 &link->image);
}

/* The command that would do the same, with the files that --save-temps keeps. */
static bool show(const struct amdgpu_link *amdgpu, const struct wrapper *wrapper) {
    size_t split = amdgpu->before_units;
    struct job *job = amdgpu->job;
    string_vector shown = {0};
    for (size_t i = 0; i < split; i++)
        VECTOR_PUSH(job->arena, &shown, amdgpu->words.items[i]);
    if (wrapper->options.save_temps && !write_units(job, wrapper, amdgpu->link, &shown))
        return false;
    for (size_t i = 0; i < amdgpu->link->units.count && !wrapper->options.save_temps; i++)
        VECTOR_PUSH(job->arena, &shown, amdgpu->link->units.items[i]->origin);
    for (size_t i = split; i < amdgpu->words.count; i++)
        VECTOR_PUSH(job->arena, &shown, amdgpu->words.items[i]);
    workspace_show(job, wrapper->workspace, &shown);
    return true;
}

bool link_amdgpu(struct job *job, const struct wrapper *wrapper, struct device_link *link,
                 unsigned threads) {
    const struct wrapper_options *options = &wrapper->options;
    struct amdgpu_link amdgpu = {.job = job,
                                 .command = wrapper->job,
                                 .options = options,
                                 .files = wrapper->files,
                                 .link = link};
    list_words(&amdgpu, threads);
    amdgpu.before_units = amdgpu.words.count;
    add_each(&amdgpu, amdgpu_linker_options(job, wrapper, link));
    if (!job_ok(job) || !show(&amdgpu, wrapper))
        return false;
    if (options->dry_run)
        return true;
    if (!(options->embed_bitcode ? merge_bitcode(&amdgpu) : run_linker(&amdgpu)))
        return false;
    return !options->save_temps ||
           workspace_write(job, wrapper->workspace, image_name(job->arena, wrapper, link),
                           link->image);
}
