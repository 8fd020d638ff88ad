#include "driver/lld_line.h"

#include "amdgpu/abi/backend.h"
#include "arguments/response_file.h"
#include "driver/option_list.h"

static bool is_withheld(const struct option_use *use) {
    switch (use->spec ? use->spec->id : OPT_IGNORED) {
    case OPT_CACHE_DIR:
    case OPT_CACHE_SIZE:
    case OPT_FULL_NAMES:
    case OPT_INDIRECT_CALLS:
    case OPT_LAUNCHER:
    case OPT_LAUNCHER_JOBS:
    case OPT_LIBLLVM:
    case OPT_LTO_MODE:
    case OPT_WORK_DIR:
        return true;
    case OPT_SAVE_TEMPS: /* its value means something else there */
        return use->value != NULL;
    case OPT_MLLVM:
    case OPT_PLUGIN_OPT:
        return starts_with(use->value + strspn(use->value, "-"), BACKEND_OBJECT_LINKING);
    default:
        return false;
    }
}

bool append_lld_arguments(struct job *job, size_t count, const char *const *arguments,
                          string_vector *line) {
    string_vector words = {0};
    string_vector kept = {0};
    if (!response_expand(job, count, arguments, &words))
        return false;
    for (size_t at = 0; at < words.count;) {
        size_t first = at;
        struct option_use use;
        if (!option_read(job, link_option_table(), words.items, words.count, &at, &use))
            return false;
        for (; first < at && !is_withheld(&use); first++)
            VECTOR_PUSH(job->arena, &kept, words.items[first]);
    }
    if (kept.count < words.count) {
        strings_append(job->arena, line, kept);
        return true;
    }
    for (size_t i = 0; i < count; i++) /* a response file may hold more than a command line can */
        VECTOR_PUSH(job->arena, line, arguments[i]);
    return true;
}
