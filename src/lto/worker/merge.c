/* The tasks that give bitcode. TASK_MERGE links whole modules, without optimizing. For a unit, the
 * first is the unit, and the rest are the control constants of AMD's device libraries, of which it
 * takes those that it uses.
 */
#include "lto/protocol/protocol.h"
#include "lto/worker/tasks.h"

/* Whole-program LTO would not export a device library's function, and --gc-sections keeps all that
 * is exported. */
static bool is_library_function(struct arena *arena, LLVMValueRef value) {
    return llvm.IsAFunction(value) && !is_kernel(value) &&
           llvm.GetLinkage(value) == LLVMLinkOnceODRLinkage &&
           llvm.GetUnnamedAddress(value) != LLVMNoUnnamedAddr &&
           !*string_attribute(arena, value, "target-cpu");
}

/* LLVM drops a linkonce definition that its own module does not use, but a library is made of
 * nothing else. Weak ones stay, and give the same symbols. */
static void keep_definitions(struct arena *arena, LLVMModuleRef module, bool is_unit) {
    value_vector values = global_values(arena, module);
    for (size_t i = 0; i < values.count; i++) {
        LLVMValueRef value = values.items[i];
        LLVMLinkage linkage = llvm.GetLinkage(value);
        if (is_unit && is_library_function(arena, value))
            llvm.SetVisibility(value, LLVMHiddenVisibility);
        if (linkage == LLVMLinkOnceODRLinkage)
            llvm.SetLinkage(value, LLVMWeakODRLinkage);
        else if (linkage == LLVMLinkOnceAnyLinkage)
            llvm.SetLinkage(value, LLVMWeakAnyLinkage);
    }
}

LLVMModuleRef take_merged_modules(struct task *task) {
    bool is_unit = take_number(&task->request) == MERGE_AS_UNIT;
    uint64_t version = take_number(&task->request);
    LLVMModuleRef merged = NULL;
    while (task->request.rest.size) {
        LLVMModuleRef module = parse_module(task, take_bytes(&task->request));
        if (!module)
            return NULL;
        if (!merged || !is_unit)
            keep_definitions(task->arena, module, is_unit);
        else
            llvm.SetModuleDataLayout(module, llvm.GetModuleDataLayout(merged));
        if (merged && llvm.LinkModules2(merged, module))
            return NULL;
        merged = merged ? merged : module;
    }
    add_version(task, merged, version);
    return merged;
}

bool merge_modules(struct task *task) {
    LLVMModuleRef merged = take_merged_modules(task);
    if (merged)
        output_bitcode(task, merged);
    return merged;
}

bool assemble(struct task *task) {
    LLVMModuleRef piece = parse_text(task, take_text(&task->request));
    if (piece)
        output_bitcode(task, piece);
    return piece;
}
