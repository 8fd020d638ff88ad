/* TASK_SUMMARIZE: reads a module once, and gives its summary and its listing. */
#ifndef LTO_SUMMARIZE_SUMMARIZE_H
#define LTO_SUMMARIZE_SUMMARIZE_H

#include "lto/ir/ir.h"

bool summarize(struct task *task);

#endif
