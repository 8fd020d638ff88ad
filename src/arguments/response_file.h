/* @FILE arguments, with the quoting of GNU tools. */
#ifndef ARGUMENTS_RESPONSE_FILE_H
#define ARGUMENTS_RESPONSE_FILE_H

#include "support/job.h"
#include "support/vector.h"

enum {
    RESPONSE_MAX_DEPTH = 32,
    RESPONSE_MAX_FILES = 10000,
    RESPONSE_MAX_BYTES = 64 << 20, /* of all the files of one command */
};

/* Appends copies of `arguments` to `words`, with the words of FILE in the place of each @FILE. */
bool response_expand(struct job *job, size_t count, const char *const *arguments,
                     string_vector *words);

/* The same, and appends each FILE to `paths`. */
bool response_expand_and_list(struct job *job, size_t count, const char *const *arguments,
                              string_vector *words, string_vector *paths);

/* Appends the words of the file `name`, which holds `content`. Leaves @FILE words as they are. */
bool response_split(struct job *job, const char *name, struct bytes content, string_vector *words);

/* `word` as response_split reads it back. */
const char *response_quote(struct arena *arena, const char *word);

#endif
