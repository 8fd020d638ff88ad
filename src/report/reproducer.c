/* --reproduce: as with ld.lld, NAME.tar unpacks to a folder NAME, in which
 * `amdgpu-objlink @response.txt` runs the link again. */
#include "arguments/response_file.h"
#include "format/tar.h"
#include "report/report.h"
#include "support/output_file.h"

#include <limits.h>
#include <unistd.h>

struct reproducer {
    struct arena *arena;
    const char *folder;
    struct buffer tar;
    struct map stored;
};

/* The absolute path without "." and "..", and without its first slash, so it stays in the folder.
 */
static const char *path_inside(struct arena *arena, const char *path) {
    char current[PATH_MAX];
    if (path[0] != '/' && getcwd(current, sizeof current))
        path = arena_format(arena, "%s/%s", current, path);
    struct buffer inside = {.arena = arena};
    for (const char *rest = path; *rest; rest += *rest == '/') {
        struct bytes step = bytes_of(rest, strcspn(rest, "/"));
        if (bytes_equal(step, bytes_of_string("..")))
            inside.size =
                inside.size
                    ? (size_t)((uint8_t *)memrchr(inside.data, '/', inside.size) - inside.data)
                    : 0;
        else if (step.size && !bytes_equal(step, bytes_of_string(".")))
            buffer_printf(&inside, "/%.*s", (int)step.size, rest);
        rest += step.size;
    }
    return inside.size ? arena_copy(arena, inside.data + 1, inside.size - 1) : "input";
}

static void store(struct reproducer *reproducer, const char *path, struct bytes content) {
    if (map_add(reproducer->arena, &reproducer->stored, bytes_of_string(path)))
        tar_add_file(&reproducer->tar,
                     arena_format(reproducer->arena, "%s/%s", reproducer->folder, path), content);
}

static void put_word(struct buffer *response, const char *word) {
    buffer_printf(response, "%s\n", response_quote(response->arena, word));
}

static void put_input(struct reproducer *reproducer, struct buffer *response,
                      const struct input *input, size_t index) {
    const struct input_request *request = input->request;
    if (!input->path) {
        put_word(response, arena_format(reproducer->arena, "-l%s", request->name));
        return;
    }
    const char *path = path_inside(reproducer->arena, input->path);
    if (request->source == INPUT_MEMORY) {
        path = arena_format(reproducer->arena, "memory/%zu/%s", index, basename(path));
        store(reproducer, path, input->content);
    }
    if (request->whole_archive)
        put_word(response, "--whole-archive");
    if (request->lazy)
        put_word(response, "--start-lib");
    put_word(response,
             strchr("-@", path[0]) ? arena_format(reproducer->arena, "./%s", path) : path);
    if (request->lazy)
        put_word(response, "--end-lib");
    if (request->whole_archive)
        put_word(response, "--no-whole-archive");
}

static const char *folder_for(struct arena *arena, const char *tar_path) {
    const char *name = basename(tar_path);
    const char *extension = strrchr(name, '.');
    size_t length = extension ? (size_t)(extension - name) : strlen(name);
    return length > strspn(name, ".") ? arena_copy(arena, name, length) : "reproduce";
}

void report_reproducer(struct job *job, const struct inputs *inputs,
                       const struct resolution *resolution, const struct report_options *options) {
    if (!options->reproduce)
        return;
    struct arena *arena = job->arena;
    struct reproducer reproducer = {arena, folder_for(arena, options->reproduce),
                                    .tar.arena = arena};
    struct buffer response = {.arena = arena};
    for (size_t i = 0; i < options->replay.count; i++)
        put_word(&response, options->replay.items[i]);
    for (size_t i = 0; i < inputs->version_scripts.count; i++)
        put_word(&response, arena_format(arena, "--version-script=%s",
                                         path_inside(arena, inputs->version_scripts.items[i])));
    for (size_t i = 0; i < inputs->count; i++)
        put_input(&reproducer, &response, &inputs->items[i], i);
    for (size_t i = 0; resolution && i < resolution->dependent_libraries.count; i++)
        put_input(&reproducer, &response, resolution->dependent_libraries.items[i], 0);
    if (resolution && resolution->dependent_libraries.count)
        put_word(&response, "--no-dependent-libraries");
    store(&reproducer, "response.txt", buffer_bytes(&response));
    store(&reproducer, "version.txt",
          bytes_of_string(arena_format(arena, "amdgpu-objlink %s\n", objlink_version())));
    const input_file_vector *files = resolution ? &resolution->files : &inputs->files;
    for (size_t i = 0; i < files->count; i++)
        store(&reproducer, path_inside(arena, files->items[i]->path), files->items[i]->content);
    tar_finish(&reproducer.tar);
    output_file_save(job, options->reproduce, buffer_bytes(&reproducer.tar), OUTPUT_PLAIN);
}
