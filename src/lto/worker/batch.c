/* A batch is several pieces in one module, so that LLVM's pipelines start once for them all. The
 * members share no function and no variable, not even a declaration. */
#include "lto/protocol/placeholder.h"
#include "lto/worker/compilation.h"

static void tag_values(struct arena *arena, LLVMModuleRef piece, uint32_t member) {
    value_vector values = global_values(arena, piece);
    for (size_t i = 0; i < values.count; i++) {
        struct bytes name = name_of(values.items[i]);
        if (bytes_start_with(name, PLACEHOLDER_PREFIX))
            set_name(values.items[i],
                     tag_placeholder(arena, arena_copy(arena, name.data, name.size), member));
    }
}

/* Linking changes the order of functions and of their uses, so a lone member is linked too. */
bool read_batch(struct compilation *unit) {
    struct task *task = unit->task;
    if (!(unit->flags & COMPILE_SEPARABLE)) {
        unit->member_count = 1;
        unit->module = parse_text(task, take_text(&task->request));
        return unit->module;
    }
    unit->module = llvm.ModuleCreateWithNameInContext("piece", task->context);
    while (task->request.rest.size) {
        LLVMModuleRef piece = parse_text(task, take_text(&task->request));
        if (!piece)
            return false;
        tag_values(task->arena, piece, unit->member_count++);
        if (llvm.LinkModules2(unit->module, piece))
            return false;
    }
    return true;
}

static bool is_emitted_variable(LLVMValueRef value) {
    return llvm.IsAGlobalVariable(value) && !llvm.IsDeclaration(value) && !is_lds(value) &&
           llvm.GetLinkage(value) != LLVMAppendingLinkage;
}

/* The optimizer merges the tables that it makes for different functions. Where LLVM lays out LDS or
 * adds up resources, it decides for all callees of the module at once. */
bool members_are_independent(const struct compilation *unit) {
    value_vector values = global_values(unit->task->arena, unit->module);
    for (size_t i = 0; (unit->flags & COMPILE_OPTIMIZED) && i < values.count; i++) {
        LLVMValueRef value = values.items[i];
        bool is_callee = llvm.IsAFunction(value) && !llvm.IsDeclaration(value) && !is_kernel(value);
        if (is_emitted_variable(value) ||
            (is_callee && (unit->flags & (COMPILE_CLOSED | COMPILE_OWNS_LDS))))
            return false;
    }
    return true;
}

/* The C API has no switch for -fdata-sections, but a COMDAT has the same effect. */
void separate_variables(const struct compilation *unit) {
    for (LLVMValueRef variable = llvm.GetFirstGlobal(unit->module); variable;
         variable = llvm.GetNextGlobal(variable))
        if (is_emitted_variable(variable) && llvm.GetLinkage(variable) != LLVMCommonLinkage)
            llvm.SetComdat(variable, llvm.GetOrInsertComdat(unit->module,
                                                            (const char *)name_of(variable).data));
}
