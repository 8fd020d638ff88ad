/* What the steps of TASK_COMPILE share. */
#ifndef LTO_WORKER_COMPILATION_H
#define LTO_WORKER_COMPILATION_H

#include "lto/worker/ir.h"

struct compilation {
    struct task *task;
    struct machine machine;
    uint64_t flags; /* of enum compile_flag */
    LLVMModuleRef module;
};

/* An option lasts beyond the task. */
static inline void set_option(const struct compilation *unit, const char *name, bool value) {
    const char *word = arena_format(unit->task->arena, "-%s=%d", name, value);
    set_llvm_options(unit->task->arena, &word, 1);
}

/* What an instruction calls, unless that is assembly or an intrinsic; or NULL. */
static inline LLVMValueRef called_code(LLVMValueRef instruction) {
    LLVMValueRef callee = called_value(instruction);
    bool is_code =
        callee && !llvm.IsAInlineAsm(callee) && !bytes_start_with(name_of(callee), "llvm.");
    return is_code ? callee : NULL;
}

/* The rest is in lds.c. This step comes before the optimizer, and the others after it. */
void leave_lds_size_to_linker(const struct compilation *unit);

/* These two take a piece with COMPILE_MAY_OWN_LDS; the second, one that no call leaves. */
void untie_dynamic_lds(const struct compilation *unit);
bool lay_out_own_lds(const struct compilation *unit);

bool promote_arrays_where_safe(const struct compilation *unit);

#endif
