#include "wrapper/command/context.h"

#include "wrapper/command/programs.h"

const struct wrapper *read_command(struct job *job, size_t count, const char *const *arguments) {
    struct wrapper *wrapper = ARENA_NEW(job->arena, struct wrapper);
    if (!wrapper_options_parse(job, count, arguments, &wrapper->options))
        return NULL;
    if (wrapper->options.only_inform)
        return wrapper;
    if (!host_line_parse(job, wrapper->options.host_words, &wrapper->host))
        return NULL;
    wrapper->stands_in = calling_compiler(job->arena) != NULL;
    wrapper->workspace = workspace_open(job, &wrapper->options);
    return wrapper->workspace ? wrapper : NULL;
}

const char *intermediate_name(struct arena *arena, const struct wrapper *wrapper,
                              const char *suffix) {
    const char *slash = strrchr(wrapper->host.output, '/');
    return arena_format(arena, "%s.%s", slash ? slash + 1 : wrapper->host.output, suffix);
}
