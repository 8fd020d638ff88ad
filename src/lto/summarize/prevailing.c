/* LLVM's linker reads the body of a linkonce function only if it is referred to, and always that of
 * a weak one. The summary makes no difference between the two. */
#include "lto/summarize/prevailing.h"

/* A COMDAT would bring its other members along. Only one with a local member is of use later. */
static void leave_behind(LLVMValueRef function) {
    if (!function || llvm.IsDeclaration(function) || !is_repeated(function))
        return;
    llvm.SetComdat(function, NULL);
    llvm.SetLinkage(function, LLVMLinkOnceAnyLinkage);
}

LLVMModuleRef parse_prevailing(const struct task *task, struct bytes bitcode,
                               const string_vector *lost) {
    if (lost->count == 0)
        return parse_module(task, bitcode);
    LLVMModuleRef source = parse_lazily(task, bitcode);
    if (!source)
        return NULL;
    value_vector values = global_values(task->arena, source);
    for (size_t i = 0; i < values.count; i++)
        if (is_repeated(values.items[i]))
            llvm.SetLinkage(values.items[i], LLVMWeakAnyLinkage);
    for (size_t i = 0; i < lost->count; i++)
        leave_behind(llvm.GetNamedFunction(source, lost->items[i]));
    LLVMModuleRef module = llvm.ModuleCreateWithNameInContext("module", task->context);
    return llvm.LinkModules2(module, source) ? NULL : verified(module);
}
