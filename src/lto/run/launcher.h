/* --launcher: runs code generation as plain commands on files in a shared folder, under a command
 * of the user's such as srun. Choosing a machine is that command's business. */
#ifndef LTO_RUN_LAUNCHER_H
#define LTO_RUN_LAUNCHER_H

#include "lto/run/pieces.h"

/* `pieces` are all that may be added. */
struct launcher *launcher_create(struct compiler *compiler, piece_vector pieces,
                                 struct progress *progress);

/* Writes the job file of a piece, and keeps the commands going. False if the link cannot succeed.
 */
bool launcher_add(struct launcher *launcher, struct piece *piece, const struct request *request);

/* Runs the jobs that are left, unless there has been an error, and removes the files. */
void launcher_finish(struct launcher *launcher);

#endif
