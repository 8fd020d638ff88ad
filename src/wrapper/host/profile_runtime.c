#include "wrapper/host/profile_runtime.h"

#include "support/input_file.h"

/* The names go on with ".a" or "-x86_64.a". */
#define ORDINARY_RUNTIME "libclang_rt.profile"
#define ROCM_RUNTIME ORDINARY_RUNTIME "_rocm"
#define ROCM_RUNTIME_FUNCTION "__llvm_profile_offload_register_shadow_variable"

static const struct listed_file *member_of(const struct host_files *files, const char *archive) {
    for (size_t i = 0; i < files->count; i++) {
        const struct listed_file *file = files->items[i].listed;
        if (file->archive && starts_with(basename(file->archive), archive))
            return file;
    }
    return NULL;
}

struct added_library missing_profile_runtime(struct job *job, const struct host_files *files) {
    const struct listed_file *ordinary = member_of(files, ORDINARY_RUNTIME);
    if (!ordinary || member_of(files, ROCM_RUNTIME))
        return (struct added_library){0};
    bool is_needed = false;
    for (size_t i = 0; i < files->count && !is_needed; i++)
        is_needed =
            files->items[i].unit_count &&
            object_mentions(read_host_symbols(job, &files->items[i]), ROCM_RUNTIME_FUNCTION);
    const char *path = arena_format(job->arena, "%s/" ROCM_RUNTIME "%s",
                                    path_folder(job->arena, ordinary->archive),
                                    basename(ordinary->archive) + strlen(ORDINARY_RUNTIME));
    bool is_own_word = ordinary->archive == ordinary->input->name;
    return (struct added_library){is_needed && is_own_word && is_regular_file(path) ? path : NULL,
                                  ordinary->input->word};
}
