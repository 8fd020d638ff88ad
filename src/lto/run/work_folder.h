/* The folder that a link shares with the launcher's machines: the worker, jobs and results. */
#ifndef LTO_RUN_WORK_FOLDER_H
#define LTO_RUN_WORK_FOLDER_H

#include "lto/run/compiler.h"
#include "lto/run/processes.h"

/* A zeroed struct is no folder. */
struct work_folder {
    const char *path;   /* absolute */
    const char *worker; /* the path of the program in it */
    size_t job_count;

    /* The cleaner removes the folder if the linker dies, once no process holds `in_use` open. */
    struct process cleaner;
    int in_use;
};

struct job_file {
    const char *path;
    struct fingerprint content;
};

enum result_state { RESULT_MISSING, RESULT_DAMAGED, RESULT_ENDED_WORKER, RESULT_ANSWERED };

struct job_result {
    enum result_state state;
    struct reply reply; /* of the last two states */
};

/* `program` is as for process_start. Remove the folder after a failure too. */
bool work_folder_make(const struct compiler *compiler, int *program, struct work_folder *folder);
void work_folder_remove(struct work_folder *folder);

bool work_folder_add_job(const struct compiler *compiler, struct work_folder *folder,
                         const struct request *request, struct job_file *file);

/* Has a network file system ask its server again which files there are. */
void work_folder_refresh(const struct work_folder *folder);

/* The result of any other job counts as damaged. */
struct job_result read_job_result(struct arena *arena, const struct job_file *file,
                                  const char *path);

#endif
