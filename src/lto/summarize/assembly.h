/* What a summary says of assembly, which LLVM does not read before it generates code. */
#ifndef LTO_SUMMARIZE_ASSEMBLY_H
#define LTO_SUMMARIZE_ASSEMBLY_H

#include "lto/ir/ir.h"
#include "support/map.h"

/* The words that may be names of symbols. Start one with its arena. */
struct assembly_words {
    struct arena *arena;
    string_vector list;
    struct map seen;
};

/* Returns value_flags for the function that has `assembly`. */
uint32_t read_inline_assembly(struct assembly_words *words, LLVMValueRef assembly);

/* Returns module_flags. */
uint64_t read_module_assembly(struct assembly_words *words, LLVMModuleRef module);

#endif
