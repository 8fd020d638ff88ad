/* Reads a module without the functions that have lost to another's, as far as nothing else in it
 * refers to them. Most of a unit is often templates and helpers that an earlier unit has too. */
#ifndef LTO_SUMMARIZE_PREVAILING_H
#define LTO_SUMMARIZE_PREVAILING_H

#include "lto/ir/ir.h"

/* `lost` are the names of those functions. NULL after an error. */
LLVMModuleRef parse_prevailing(const struct task *task, struct bytes bitcode,
                               const string_vector *lost);

#endif
