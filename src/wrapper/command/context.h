/* The first phase's result: what the command line asks for, and where its work is done. */
#ifndef WRAPPER_COMMAND_CONTEXT_H
#define WRAPPER_COMMAND_CONTEXT_H

#include "wrapper/command/host_line.h"
#include "wrapper/command/options.h"
#include "wrapper/command/workspace.h"

struct wrapper {
    struct wrapper_options options;
    struct host_line host;
    bool stands_in;              /* clang has started us in the place of its own wrapper */
    struct workspace *workspace; /* NULL if there is nothing to link */
};

/* `arguments` are without argv[0]. NULL after an error. */
const struct wrapper *read_command(struct job *job, size_t count, const char *const *arguments);

/* The name of an intermediate file: "app.hipfb" for the output "bin/app" and the suffix "hipfb". */
const char *intermediate_name(struct arena *arena, const struct wrapper *wrapper,
                              const char *suffix);

#endif
