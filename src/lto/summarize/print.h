/* Has LLVM print a module, and makes its listing. */
#ifndef LTO_SUMMARIZE_PRINT_H
#define LTO_SUMMARIZE_PRINT_H

#include "lto/ir/ir.h"
#include "lto/protocol/listing.h"

/* `handles` are the values of `summary`. They lose their names and their COMDATs. */
bool print_listing(const struct task *task, LLVMModuleRef module, const value_vector *handles,
                   const struct module_summary *summary, struct listing *listing);

#endif
