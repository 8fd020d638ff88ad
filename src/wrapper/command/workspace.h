/* Tracks what a run changes outside its own memory before it has succeeded: temporary files,
 * running tools, an earlier output that is set aside, and make's job slots. Closing the workspace
 * undoes these, and so does SIGINT, SIGTERM, SIGHUP or SIGQUIT. Any thread may call these
 * functions. */
#ifndef WRAPPER_COMMAND_WORKSPACE_H
#define WRAPPER_COMMAND_WORKSPACE_H

#include "wrapper/command/options.h"

struct workspace;

/* Call it before any thread starts. It closes with the job's arena. NULL after an error. */
struct workspace *workspace_open(struct job *job, const struct wrapper_options *options);

/* The path for the intermediate file `name`. NULL after an error. */
const char *workspace_path(struct job *job, struct workspace *workspace, const char *name);

/* Writes that file, except under --dry-run, and returns its path. */
const char *workspace_write(struct job *job, struct workspace *workspace, const char *name,
                            struct bytes content);

/* Reads a file that the program `writer` should have written. It is empty under --dry-run. */
bool workspace_read(struct job *job, const struct workspace *workspace, const char *writer,
                    const char *path, struct bytes *content);

/* Prints `command` under --wrapper-verbose and --dry-run. */
void workspace_show(struct job *job, const struct workspace *workspace,
                    const string_vector *command);

/* Shows and runs `command`, and returns its exit status. A failure is reported. */
int workspace_run(struct job *job, struct workspace *workspace, const string_vector *command);

/* Runs a command that only answers a question, even under --dry-run. `*answer` is what it printed
 * on its standard error, or why it did not start. Returns whether it succeeded, and reports
 * nothing. */
bool workspace_ask(struct arena *arena, struct workspace *workspace, const string_vector *command,
                   const char **answer);

/* The folder of the temporary files, or NULL if there have been none. */
const char *workspace_folder(const struct workspace *workspace);

/* Moves the file `path` out of the way of a tool that would overwrite it even if it then fails.
 * Unless workspace_accept_output is called, the tool's output is removed and the file is restored.
 */
void workspace_protect_output(struct job *job, struct workspace *workspace, const char *path);
void workspace_accept_output(struct workspace *workspace);

/* The one that all links of this process share. */
struct jobserver *workspace_jobserver(struct workspace *workspace);

#endif
