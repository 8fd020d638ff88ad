/* The options that -mllvm passes on. */
#include "amdgpu/abi/backend.h"
#include "arguments/response_file.h"
#include "lto/run/compiler.h"
#include "support/input_file.h"

/* A value may name a file that LLVM reads, such as a profile. */
static const char *file_named_by(const char *word) {
    const char *equals = strchr(word, '=');
    const char *value = word[0] == '-' ? equals ? equals + 1 : "" : word;
    return is_regular_file(value) ? value : NULL;
}

string_vector files_named_by_options(struct arena *arena, const struct codegen_options *options) {
    string_vector files = {0};
    string_vector words = {0};
    response_expand_and_list(&(struct job){.arena = arena}, options->llvm_options.count,
                             options->llvm_options.items, &words, &files);
    for (size_t i = 0; i < words.count; i++)
        if (file_named_by(words.items[i]))
            VECTOR_PUSH(arena, &files, file_named_by(words.items[i]));
    if (options->libllvm)
        VECTOR_PUSH(arena, &files, options->libllvm);
    return files;
}

static bool add_meaning(struct compiler *compiler, const char *word) {
    const char *path = file_named_by(word);
    struct hashed_file file = {0};
    if (path) {
        if (!hashed_file_read(compiler->job, path, &file))
            return false;
        VECTOR_PUSH(compiler->job->arena, &compiler->named_files, file);
    }
    fingerprint_add(&compiler->identity, bytes_of_string(word));
    fingerprint_add(&compiler->identity, fingerprint_bytes(&file.content));
    return true;
}

bool read_llvm_options(struct compiler *compiler) {
    const string_vector *given = &compiler->options->llvm_options;
    if (!response_expand(compiler->job, given->count, given->items, &compiler->user_options))
        return false;
    compiler->llvm_options = backend_options(compiler->job->arena, &compiler->user_options);
    for (size_t i = 0; i < compiler->llvm_options.count; i++)
        if (!add_meaning(compiler, compiler->llvm_options.items[i]))
            return false;
    return true;
}

/* An option that takes any text never complains, so only LLVM's help shows that it exists. */
static bool is_listed(struct compiler *compiler, const char **help, const char *word) {
    struct arena *arena = compiler->job->arena;
    if (!*help) {
        struct request request = {.head.arena = arena};
        struct reply reply = {.log = ""};
        request_start(compiler, &request.head, TASK_LIST_OPTIONS);
        put_string(&request.head, "-help-list-hidden");
        compiler_ask(compiler, &request, &reply);
        *help = reply.log;
    }
    const char *name = word + strspn(word, "-");
    for (const char *end = " =["; *end && name != word; end++)
        if (strstr(*help, arena_format(arena, " --%.*s%c", (int)strcspn(name, "="), name, *end)))
            return true;
    return false;
}

bool check_llvm_options(struct compiler *compiler) {
    struct job *job = compiler->job;
    const string_vector *words = &compiler->llvm_options;
    struct request request = {.head.arena = job->arena};
    struct reply reply = {.log = ""};
    request_start(compiler, &request.head, TASK_CHECK_OPTIONS);
    put_strings(&request.head, words);
    if (words->count && !compiler_ask(compiler, &request, &reply))
        return false;
    if (words->count && (!reply.succeeded || reply.output.size != words->count))
        return job_error(job, "LLVM refuses its options: %.*s", (int)strcspn(reply.log, "\n"),
                         reply.log);
    const char *help = NULL;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (reply.output.data[i] == OPTION_NOT_RECOGNIZED && !is_listed(compiler, &help, word))
            job_error(job, "-mllvm: LLVM has no option '%s'", word);
        if (reply.output.data[i] != OPTION_NEEDS_VALUE || strchr(word, '='))
            continue;
        i++;
        if (i < words->count && words->items[i][0] == '-')
            job_error(job, "-mllvm: '%s' needs a value; write %s=VALUE", word, word);
    }
    /* The checks have spoiled the options of the worker that ran them. */
    if (words->count)
        workers_stop(compiler->workers);
    return job_ok(job);
}
