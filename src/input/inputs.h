/* The first phase: finds and opens the files that the command line names. */
#ifndef INPUT_INPUTS_H
#define INPUT_INPUTS_H

#include "input/version_script.h"

enum input_source { INPUT_PATH, INPUT_LIBRARY, INPUT_MEMORY };

struct input_request {
    enum input_source source;
    const char *name;
    struct bytes memory;
    bool whole_archive;
    bool lazy; /* an object that is linked only if needed, as if it were in an archive */
};

struct input_options {
    VECTOR(struct input_request) requests;
    string_vector library_folders;
    const char *sysroot;
    string_vector version_scripts;
    bool allows_empty_files;
    bool ignores_dependent_libraries;
};

struct input {
    const struct input_request *request;
    size_t position;  /* on the command line; the libraries that objects name come after it */
    const char *path; /* NULL for a library that was not found */
    struct input_file *file;
    struct bytes content;
    bool is_archive;
};

typedef VECTOR(const struct input *) input_vector;

struct inputs {
    const struct input_options *options;
    const struct input *items; /* in the order of the command line */
    size_t count;
    input_file_vector files;
    string_vector version_scripts; /* the paths of those that were found */
    version_pattern_vector version_patterns;
};

const struct inputs *open_inputs(struct job *job, const struct input_options *options);

/* An error, unless the options allow it. */
void report_empty_input(struct job *job, const struct input_options *options, const char *name);

/* A library that `user` names with #pragma comment(lib). NULL if it cannot be had. */
const struct input *open_dependent_library(struct job *job, const struct input_options *options,
                                           const char *user, const char *name, size_t position);

#endif
