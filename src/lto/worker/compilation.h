/* What the steps of compiling a batch or a unit share. */
#ifndef LTO_WORKER_COMPILATION_H
#define LTO_WORKER_COMPILATION_H

#include "lto/ir/ir.h"
#include "lto/protocol/protocol.h"

struct compilation {
    struct task *task;
    struct machine machine;
    uint64_t flags; /* of enum compile_flag */
    const char *remark_passes;
    LLVMModuleRef module;
    uint32_t member_count;
};

/* What an instruction calls, unless that is assembly or an intrinsic; or NULL. */
static inline LLVMValueRef called_code(LLVMValueRef instruction) {
    LLVMValueRef callee = called_value(instruction);
    bool is_code =
        callee && !llvm.IsAInlineAsm(callee) && !bytes_start_with(name_of(callee), "llvm.");
    return is_code ? callee : NULL;
}

static inline bool has_structors(const struct compilation *unit) {
    return llvm.GetNamedGlobal(unit->module, STRUCTOR_LISTS[CONSTRUCTORS]) ||
           llvm.GetNamedGlobal(unit->module, STRUCTOR_LISTS[DESTRUCTORS]);
}

/* An option lasts beyond the task, so each task sets all that it depends on. */
static inline void set_switch(const struct compilation *unit, enum llvm_switch which, bool is_on) {
    set_llvm_switch(unit->task->arena, which, is_on);
}

/* optimize.c */
bool optimize_pieces(const struct compilation *unit);
bool optimize_unit(const struct compilation *unit);

/* openmp.c */
void allow_nested_parallelism(const struct compilation *unit);

/* calls.c: this comes before the optimizer. */
void mend_unprototyped_calls(const struct compilation *unit);

/* calls.c: the result_flags of each member. */
uint64_t *describe_calls(const struct compilation *unit);
bool makes_calls(LLVMValueRef function);
bool calls_out(LLVMValueRef function); /* of the module, or through a pointer */

/* lds.c. The first step comes before the optimizer, and the others after it. */
void defer_lds_size(const struct compilation *unit);
bool must_be_closed(const struct compilation *unit);
bool promote_arrays_where_safe(const struct compilation *unit);

/* lds_faults.c: the second lays out LDS, if the first says that LLVM would get it wrong. */
bool has_lds_faults(void);
bool lower_lds_around_faults(const struct compilation *unit);

/* batch.c: sets the module and the count of members from what is left of the request. */
bool read_batch(struct compilation *unit);

/* batch.c: whether each member of the optimized module gets the code that it would get alone. */
bool members_are_independent(const struct compilation *unit);
void separate_variables(const struct compilation *unit);

#endif
