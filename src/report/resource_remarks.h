/* LLVM's remarks on the resources of each kernel, for -Rpass-analysis=kernel-resource-usage. LLVM
 * sees one piece, so the link puts its own numbers in the place of those that callees can raise. */
#ifndef REPORT_RESOURCE_REMARKS_H
#define REPORT_RESOURCE_REMARKS_H

#include "amdgpu/kernel/resources.h"
#include "lto/modules/lto.h"

/* Prints the remarks, or gives them to `handler`, and writes the optimization records to `file`
 * unless that is NULL. `resources` is NULL under -r, where LLVM's numbers stay. */
void report_remarks(struct job *job, const struct compiled_remarks *remarks,
                    const struct resources *resources, objlink_handler *handler, const char *file);

#endif
