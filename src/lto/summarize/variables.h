/* What a summary says of a variable: whether it may be written, folded or merged, and whether it is
 * LDS. */
#ifndef LTO_SUMMARIZE_VARIABLES_H
#define LTO_SUMMARIZE_VARIABLES_H

#include "lto/ir/ir.h"
#include "lto/protocol/summary.h"

void describe_variable(struct arena *arena, LLVMModuleRef module, LLVMValueRef variable,
                       struct summary_value *value);

#endif
