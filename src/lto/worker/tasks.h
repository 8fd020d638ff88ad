/* The tasks of lto/protocol/protocol.h. Each reads its request, and sets its output. */
#ifndef LTO_WORKER_TASKS_H
#define LTO_WORKER_TASKS_H

#include "lto/ir/ir.h"

/* options.c */
bool check_options(struct task *task);

/* compile.c */
bool compile_batch(struct task *task);
bool compile_unit(struct task *task);
bool emit_whole(struct task *task);

/* merge.c. The last takes what is left of the request, as for TASK_MERGE. */
bool assemble(struct task *task);
bool merge_modules(struct task *task);
LLVMModuleRef take_merged_modules(struct task *task);

#endif
