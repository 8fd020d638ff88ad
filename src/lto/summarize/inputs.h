/* A caller passes each callee the work-item ids, the dispatch packet and a dozen other inputs,
 * unless an attribute "amdgpu-no-INPUT" says that the callee does not use one. For a callee in
 * another piece the planner must supply those attributes, from what each function uses itself. */
#ifndef LTO_SUMMARIZE_INPUTS_H
#define LTO_SUMMARIZE_INPUTS_H

#include "lto/ir/ir.h"
#include "lto/protocol/summary.h"

/* Sets `names` to the attributes, and the `unused_inputs` of each function among `handles`. The
 * module is of no use afterwards. */
bool find_unused_inputs(const struct task *task, const struct machine *machine,
                        LLVMModuleRef module, const value_vector *handles,
                        struct summary_value *values, string_vector *names);

#endif
