/* The linker is a library and handles no signal, so workers outlive it to undo what it has begun.
 * Each has a session of its own, which no signal to the linker's process group reaches. */
#ifndef LTO_WORKER_SUPERVISE_H
#define LTO_WORKER_SUPERVISE_H

/* Runs `command` and returns its status. At SIGTERM, or when the process with the id `linker` ends,
 * however it does, the command's processes get SIGTERM, at which srun cancels its job. */
int supervise(const char *linker, char **command);

/* Removes `folder` once the other end of WORKER_SOCKET is closed. The linker and each supervisor
 * hold that end, so by then nothing writes to the folder. */
int clean_up(const char *folder);

/* Standard input is the pipe with the tokens that the linker holds. Once the linker has gone, this
 * gives them back to the jobserver, which is WORKER_SOCKET. */
int keep_tokens(void);

#endif
