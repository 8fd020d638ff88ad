/* Only clang knows where its libraries are and which runtime a set of sanitizers needs, so we have
 * it print a link command with -###. */
#include "arguments/response_file.h"
#include "support/input_file.h"
#include "support/split.h"
#include "wrapper/command/programs.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/clang_options.h"

#define PLACEHOLDER_INPUT "/dev/null"

/* The environment of a triple, as in amdgcn-amd-amdhsa-llvm, is part of a folder's name. */
static const char *triple_for_clang(struct arena *arena, const struct device_link *link) {
    const char *triple = link->units.items[0]->image.triple;
    return *triple_processor(arena, triple) ? AMDGPU_TRIPLE : triple;
}

static string_vector list_question(struct arena *arena, const struct wrapper *wrapper,
                                   const struct device_link *link, string_vector options) {
    string_vector command = {0};
    VECTOR_PUSH(arena, &command, find_clang(arena, &wrapper->options, NULL));
    VECTOR_PUSH(arena, &command, "--no-default-config");
    VECTOR_PUSH(arena, &command, "-###");
    VECTOR_PUSH(arena, &command, arena_format(arena, "--target=%s", triple_for_clang(arena, link)));
    if (options.count && *link->arch)
        VECTOR_PUSH(arena, &command, arena_format(arena, "-mcpu=%s", link->arch));
    strings_append(arena, &command, options);
    VECTOR_PUSH(arena, &command, PLACEHOLDER_INPUT);
    return command;
}

/* Clang indents each command by one space, and quotes its words. */
static string_vector words_of_last_command(struct job *job, const char *answer) {
    string_vector lines = split_at(job->arena, answer, '\n');
    string_vector words = {0};
    while (lines.count && !starts_with(lines.items[lines.count - 1], " \""))
        lines.count--;
    if (lines.count)
        response_split(job, "clang -###", bytes_of_string(lines.items[lines.count - 1]), &words);
    return words;
}

static bool is_in_every_link(const char *word) {
    return strcmp(word, "-shared") == 0 || strcmp(word, "--no-undefined") == 0 ||
           strcmp(word, PLACEHOLDER_INPUT) == 0 || starts_with(word, "-plugin-opt=mcpu=") ||
           starts_with(word, "-plugin-opt=-mattr=");
}

void add_clang_libraries(struct job *job, const struct wrapper *wrapper,
                         const struct device_link *link, string_vector options,
                         string_vector *words) {
    string_vector question = list_question(job->arena, wrapper, link, options);
    const char *answer;
    if (!workspace_ask(job->arena, wrapper->workspace, &question, &answer)) {
        /* Without the folders, the linker says which library it lacks. */
        const char *error = strstr(answer, "error: ");
        error = error ? error + strlen("error: ") : answer;
        if (options.count)
            job_error(job, "%s: cannot ask %s which libraries %s needs: %.*s", link->arch,
                      question.items[0], options.items[0], (int)strcspn(error, "\n"), error);
        return;
    }
    string_vector command = words_of_last_command(job, answer);
    if (command.count == 0 && options.count)
        job_error(job, "%s: %s does not say which libraries %s needs", link->arch,
                  question.items[0], options.items[0]);
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.items[i];
        if (strcmp(word, "-o") == 0)
            i++;
        else if (ends_with(word, ".a") && word[0] != '-' && !is_regular_file(word))
            job_warning(job, "%s: clang would link the runtime %s, which is not installed",
                        link->arch, word);
        else if (!is_in_every_link(word))
            VECTOR_PUSH(job->arena, words, word);
    }
}
