/* A version script (GNU ld's manual, "VERSION Command"). A code object has no symbol versions, so a
 * script only says which symbols are exported. */
#ifndef INPUT_VERSION_SCRIPT_H
#define INPUT_VERSION_SCRIPT_H

#include "support/input_file.h"
#include "support/vector.h"

/* A match of a later kind overrides one of an earlier kind. */
enum pattern_kind { PATTERN_NONE, PATTERN_EVERYTHING, PATTERN_GLOB, PATTERN_EXACT };

struct version_pattern {
    const char *text;
    enum pattern_kind kind;
    bool is_local;
    bool is_demangled; /* it is in an extern "C++" block */
    const char *path;  /* for messages */
    size_t line;
};

typedef VECTOR(struct version_pattern) version_pattern_vector;

/* Appends the patterns of `file`. */
bool version_script_read(struct job *job, const struct input_file *file,
                         version_pattern_vector *patterns);

#endif
