/* Optimization records. */
#ifndef LTO_WORKER_REMARKS_H
#define LTO_WORKER_REMARKS_H

#include "lto/ir/ir.h"

/* Has LLVM print a YAML record for each remark of the `passes`, a regular expression. */
bool record_remarks(const struct task *task, const char *passes);
bool finish_remarks(const struct task *task);

#endif
