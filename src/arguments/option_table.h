/* Command lines in the manner of ld: a long option takes one dash or two, and its value after
 * "=" or as the next word; a one-letter option takes its value joined or as the next word.
 * getopt_long keeps global state and prints, which a library must not. */
#ifndef ARGUMENTS_OPTION_TABLE_H
#define ARGUMENTS_OPTION_TABLE_H

#include "support/job.h"

enum option_arity {
    OPTION_FLAG,
    OPTION_VALUE,
    OPTION_OPTIONAL_VALUE, /* only after "=" */
    OPTION_PREFIX,         /* the value is whatever follows the name */
};

struct option_spec {
    int id;
    char letter;      /* or 0 */
    const char *name; /* without dashes; or NULL */
    enum option_arity arity;
    const char *value_name;
    const char *help; /* NULL keeps the option out of --help and the man page */
};

/* An entry that is no option, but the title of those that follow. */
#define OPTION_HEADING(title) {.help = (title)}

struct option_table {
    const struct option_spec *specs;
    size_t count;
};

struct option_use {
    const struct option_spec *spec; /* NULL for a word that is no option of the table */
    const char *word;
    const char *value; /* NULL where none was given */
};

/* Reads the option at `words[*at]` and moves `*at` past it. Fails if its value is missing. */
bool option_read(struct job *job, struct option_table table, const char *const *words, size_t count,
                 size_t *at, struct option_use *use);

/* Reports `word` as unknown, with the nearest option if one is near. Returns false. */
bool option_reject(struct job *job, struct option_table table, const char *word);

/* A decimal or 0x number from `least` to `most`. `option` is for the error. */
bool option_number(struct job *job, const char *option, const char *text, uint64_t least,
                   uint64_t most, uint64_t *number);

/* One line for each option that has a help text. */
const char *option_help(struct arena *arena, struct option_table table);

#endif
