/* --extract */
#include "inspect/output.h"

#include "support/output_file.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

enum { LONGEST_NAME_PART = 100 };

static bool make_folders(struct job *job, const char *folder) {
    char *path = arena_format(job->arena, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO) != 0 && errno != EEXIST)
            return job_cannot(job, "make the folder", path, errno);
        *slash = '/';
    }
    return true;
}

/* The target may be any text of the input, and must not lead out of the folder. */
static const char *name_part(struct arena *arena, const char *text) {
    char *part = arena_copy(arena, text, strnlen(text, LONGEST_NAME_PART));
    for (char *at = part; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("+-.", *at))
            *at = '_';
    return part;
}

bool extract_images(struct job *job, const struct inventory *inventory, const char *folder) {
    static const char *const EXTENSIONS[] = {
        [CODE_IMAGE] = "hsaco", [CODE_OBJECT] = "o", [CODE_BITCODE] = "bc", [CODE_SPIRV] = "spv"};
    struct arena *arena = job->arena;
    if (!make_folders(job, folder))
        return false;
    for (size_t i = 0; i < inventory->objects.count; i++) {
        const struct code_object *object = inventory->objects.items[i];
        if (!object->selected)
            continue;
        const char *path =
            arena_format(arena, "%s%s%s.%zu.%s.%s", folder, ends_with(folder, "/") ? "" : "/",
                         name_part(arena, basename(object->input)), object->number,
                         name_part(arena, object->target), EXTENSIONS[object->kind]);
        if (!output_file_save(job, path, object->file.content, OUTPUT_PLAIN))
            return false;
        job_print(job, "%s", path);
    }
    return true;
}
