#include "wrapper/host/dependency_file.h"

#include "support/input_file.h"
#include "support/make_rule.h"
#include "support/output_file.h"

/* Our own file names have no spaces. A path before a colon is the target of an empty rule, which
 * goes with it; any other takes the separator before it. */
static const char *without_folder(struct arena *arena, const char *text, const char *folder) {
    struct buffer kept = {.arena = arena};
    const char *prefix = arena_format(arena, "%s/", folder);
    for (const char *path; (path = strstr(text, prefix));) {
        const char *start = path;
        const char *end = path + strlen(prefix);
        end += strcspn(end, " \n");
        while (start > text && strchr(end[-1] == ':' ? "\n" : " \\\n", start[-1]))
            start--;
        buffer_append(&kept, text, (size_t)(start - text));
        text = end;
    }
    buffer_puts(&kept, text);
    return buffer_string(&kept);
}

/* The first rule ends at the first line break that no backslash escapes. */
static const char *with_inputs(struct arena *arena, const char *text, string_vector inputs) {
    const char *end = strchrnul(text, '\n');
    while (*end && end > text && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    struct buffer rules = {.arena = arena};
    buffer_append(&rules, text, (size_t)(end - text));
    for (size_t i = 0; i < inputs.count; i++)
        buffer_printf(&rules, " \\\n %s", make_escape(arena, inputs.items[i]));
    buffer_puts(&rules, end);
    for (size_t i = 0; i < inputs.count; i++)
        buffer_printf(&rules, "\n%s:\n", make_escape(arena, inputs.items[i]));
    return buffer_string(&rules);
}

bool correct_dependency_file(struct job *job, const char *path, const char *temporary_folder,
                             string_vector inputs) {
    if (!is_regular_file(path) || !output_file_target(job->arena, path))
        return true;
    const struct input_file *file = input_file_open(job, path);
    if (!file)
        return false;
    const char *text = arena_copy(job->arena, file->content.data, file->content.size);
    if (temporary_folder) {
        /* ld.lld escapes a path, and the other linkers do not. */
        text = without_folder(job->arena, text, make_escape(job->arena, temporary_folder));
        text = without_folder(job->arena, text, temporary_folder);
    }
    text = with_inputs(job->arena, text, inputs);
    return output_file_save(job, path, bytes_of_string(text), OUTPUT_PLAIN);
}
