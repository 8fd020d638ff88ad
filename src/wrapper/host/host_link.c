#include "wrapper/host/host_link.h"

#include "support/input_file.h"
#include "support/output_file.h"
#include "wrapper/command/programs.h"
#include "wrapper/host/dependency_file.h"
#include "wrapper/host/profile_runtime.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

struct host_command {
    struct job *job;
    const struct wrapper *wrapper;
    const struct host_files *files;
    string_vector words;
    string_vector unseen_inputs; /* the files that the host linker does not get to read */
};

/* No host linker reads an offload binary or a bundle. Such a word gives way to a file with the host
 * code, or to NULL if there is none. */
static bool replace_containers(struct host_command *command, string_vector *words) {
    struct job *job = command->job;
    const struct wrapper *wrapper = command->wrapper;
    for (size_t i = 0; i < command->files->count; i++) {
        const struct listed_file *file = command->files->items[i].listed;
        struct bytes host_code = command->files->items[i].host_code;
        if ((file->kind != HOST_OFFLOAD_BINARY && file->kind != HOST_BUNDLE) ||
            file->name != file->input->name)
            continue;
        VECTOR_PUSH(job->arena, &command->unseen_inputs, file->name);
        const char *name =
            intermediate_name(job->arena, wrapper, arena_format(job->arena, "host.%zu.o", i));
        words->items[file->input->word] =
            host_code.size ? workspace_write(job, wrapper->workspace, name, host_code) : NULL;
    }
    return job_ok(job);
}

/* Only __start_ and __stop_ symbols refer to the entries, and by default that does not keep them
 * from ld.lld. */
static bool would_collect_entries(const struct wrapper *wrapper) {
    return wrapper->host.collects_garbage &&
           (wrapper->host.start_stop_gc || linker_is(wrapper->options.linker_path, "lld"));
}

/* The registration objects follow "-o FILE", which puts them before the libraries that they need.
 */
static bool list_words(struct host_command *command, const string_vector *objects) {
    const struct wrapper *wrapper = command->wrapper;
    struct arena *arena = command->job->arena;
    string_vector given = {0};
    strings_append(arena, &given, wrapper->host.words);
    if (!replace_containers(command, &given))
        return false;
    struct added_library profile = missing_profile_runtime(command->job, command->files);
    VECTOR_PUSH(arena, &command->words, wrapper->options.linker_path);
    for (size_t at = 0; at <= given.count; at++) {
        if (at == wrapper->host.words_to_output)
            strings_append(arena, &command->words, *objects);
        if (profile.path && at == profile.before_word)
            VECTOR_PUSH(arena, &command->words, profile.path);
        if (at < given.count && given.items[at])
            VECTOR_PUSH(arena, &command->words, given.items[at]);
    }
    if (objects->count && would_collect_entries(wrapper)) {
        VECTOR_PUSH(arena, &command->words, "-z");
        VECTOR_PUSH(arena, &command->words, "nostart-stop-gc");
    }
    return true;
}

static bool output_is_an_input(const struct host_line *host) {
    struct stat output;
    struct stat input;
    if (stat(host->output, &output) != 0)
        return false;
    for (size_t i = 0; i < host->inputs.count; i++)
        if (stat(host->inputs.items[i].name, &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return true;
    return false;
}

static void finish_dependency_file(struct host_command *command,
                                   const device_image_vector *images) {
    const struct wrapper *wrapper = command->wrapper;
    if (!wrapper->host.dependency_file || wrapper->options.dry_run)
        return;
    for (size_t i = 0; i < images->count; i++)
        strings_append(command->job->arena, &command->unseen_inputs, images->items[i].libraries);
    correct_dependency_file(command->job, wrapper->host.dependency_file,
                            workspace_folder(wrapper->workspace), command->unseen_inputs);
}

struct host_link link_host(struct job *job, const struct wrapper *wrapper,
                           const struct host_files *files, const device_image_vector *images,
                           const string_vector *objects) {
    struct host_command command = {job, wrapper, .files = files};
    if (!list_words(&command, objects))
        return (struct host_link){.status = EXIT_FAILURE};
    struct host_link link = {.overwrites_input = output_is_an_input(&wrapper->host)};
    if (!link.overwrites_input)
        workspace_protect_output(job, wrapper->workspace, wrapper->host.output);
    link.status = workspace_run(job, wrapper->workspace, &command.words);
    if (link.status == 0)
        finish_dependency_file(&command, images);
    return link;
}

/* The workspace does not protect every symbolic link. One that leads to a
 * descriptor, as /dev/stdout does, is not ours to remove. */
void discard_host_output(struct job *job, const struct wrapper *wrapper, struct host_link link) {
    if (!link.overwrites_input && !wrapper->options.dry_run &&
        is_regular_file(wrapper->host.output) &&
        output_file_target(job->arena, wrapper->host.output) && remove(wrapper->host.output) != 0)
        job_cannot(job, "remove the faulty", wrapper->host.output, errno);
}
