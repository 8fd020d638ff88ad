/* --launcher: runs tasks as plain commands on files in a shared folder, under a command of the
 * user's such as srun. Choosing a machine is that command's business. */
#ifndef LTO_RUN_LAUNCHER_H
#define LTO_RUN_LAUNCHER_H

#include "lto/run/compiler.h"

/* As workers_run. Once no more tasks are to start, the commands that still run are cancelled. */
bool launcher_run(const struct compiler *compiler, const struct tasks *tasks);

#endif
