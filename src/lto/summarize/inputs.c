/* LLVM's own attributor does the analysis, so that no rule of its is repeated here. It is shown a
 * module in which every callee outside the module uses nothing. */
#include "lto/summarize/inputs.h"

#include "amdgpu/abi/backend.h"

/* The names are those that it gives an empty function. */
static bool list_inputs(const struct task *task, const struct machine *machine, LLVMModuleRef like,
                        string_vector *names) {
    LLVMModuleRef module = llvm.ModuleCreateWithNameInContext("probe", task->context);
    llvm.SetTarget(module, llvm.GetTarget(like));
    llvm.SetModuleDataLayout(module, llvm.GetModuleDataLayout(like));
    LLVMValueRef function = llvm.AddFunction(
        module, "empty", llvm.FunctionType(llvm.VoidTypeInContext(task->context), NULL, 0, false));
    LLVMBuilderRef builder = llvm.CreateBuilderInContext(task->context);
    llvm.PositionBuilderAtEnd(builder, llvm.AppendBasicBlockInContext(task->context, function, ""));
    llvm.BuildRetVoid(builder);
    llvm.DisposeBuilder(builder);
    if (!run_passes(task, machine, module, "amdgpu-attributor"))
        return false;
    attribute_vector attributes = attributes_at(task->arena, function, FUNCTION_INDEX);
    for (size_t i = 0; i < attributes.count && names->count < MOST_INPUT_NAMES; i++) {
        unsigned size = 0;
        const char *name = llvm.IsStringAttribute(attributes.items[i])
                               ? llvm.GetStringAttributeKind(attributes.items[i], &size)
                               : "";
        if (bytes_start_with(bytes_of(name, size), BACKEND_UNUSED_INPUT_PREFIX))
            VECTOR_PUSH(task->arena, names, arena_copy(task->arena, name, size));
    }
    return true;
}

static void assume_unused(LLVMValueRef function, const string_vector *names) {
    for (size_t i = 0; i < names->count; i++)
        llvm.AddTargetDependentFunctionAttr(function, names->items[i], "");
}

static uint64_t unused_by(LLVMValueRef function, const string_vector *names) {
    uint64_t mask = 0;
    for (size_t i = 0; i < names->count; i++)
        if (llvm.GetStringAttributeAtIndex(function, FUNCTION_INDEX, names->items[i],
                                           (unsigned)strlen(names->items[i])))
            mask |= UINT64_C(1) << i;
    return mask;
}

static bool is_callee(LLVMValueRef value) {
    return llvm.IsAFunction(value) && !llvm.IsDeclaration(value) && !is_kernel(value);
}

/* The analysis follows the pointer to the hidden arguments into callees. It must not do that where
 * another module's body may take the callee's place. */
static void hide_from_callers(LLVMModuleRef module, LLVMValueRef value,
                              const string_vector *names) {
    LLVMTypeRef type = llvm.GlobalGetValueType(value);
    if (llvm.GetTypeKind(type) != LLVMFunctionTypeKind || is_kernel(value))
        return;
    LLVMValueRef declaration = llvm.AddFunction(module, "", type);
    assume_unused(declaration, names);
    llvm.ReplaceAllUsesWith(value, llvm.ConstPointerCast(declaration, llvm.TypeOf(value)));
}

static bool has_callee(const value_vector *handles) {
    for (size_t i = 0; i < handles->count; i++)
        if (is_callee(handles->items[i]))
            return true;
    return false;
}

bool find_unused_inputs(const struct task *task, const struct machine *machine,
                        LLVMModuleRef module, const value_vector *handles,
                        struct summary_value *values, string_vector *names) {
    if (!has_callee(handles))
        return true;
    if (!list_inputs(task, machine, module, names))
        return false;
    /* Kernels are most of a module, and nothing calls them. As copies they are dropped at once. The
     * rest become external, which keeps them, and makes even a weak body count. */
    for (size_t i = 0; i < handles->count; i++) {
        LLVMValueRef value = handles->items[i];
        if (values[i].kind == VALUE_ALIAS ||
            (values[i].flags & (VALUE_REPEATED | VALUE_ONLY_A_COPY)))
            hide_from_callers(module, value, names);
        if (!llvm.IsAFunction(value))
            continue;
        if (llvm.IsDeclaration(value))
            assume_unused(value, names);
        else
            llvm.SetLinkage(value, is_kernel(value) ? LLVMAvailableExternallyLinkage
                                                    : LLVMExternalLinkage);
    }
    adapt_library_functions(task->arena, machine, module);
    if (!run_passes(task, machine, module, "elim-avail-extern,amdgpu-attributor"))
        return false;
    for (size_t i = 0; i < handles->count; i++)
        if (values[i].kind == VALUE_FUNCTION && !(values[i].flags & VALUE_KERNEL) &&
            is_callee(handles->items[i]))
            values[i].unused_inputs = unused_by(handles->items[i], names);
    return true;
}
