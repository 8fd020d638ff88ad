#include "lto/summarize/variables.h"

static bool is_only_loaded(struct arena *arena, LLVMValueRef variable) {
    value_vector pointers = {0};
    VECTOR_PUSH(arena, &pointers, variable);
    while (pointers.count) {
        LLVMValueRef pointer = pointers.items[--pointers.count];
        for (LLVMUseRef use = llvm.GetFirstUse(pointer); use; use = llvm.GetNextUse(use)) {
            LLVMValueRef user = llvm.GetUser(use);
            if (llvm.IsAGetElementPtrInst(user) || llvm.IsAAddrSpaceCastInst(user) ||
                llvm.IsAConstantExpr(user))
                VECTOR_PUSH(arena, &pointers, user);
            else if (!llvm.IsALoadInst(user) || llvm.GetVolatile(user) ||
                     llvm.GetOrdering(user) != LLVMAtomicOrderingNotAtomic)
                return false;
        }
    }
    return true;
}

static bool is_barrier(LLVMValueRef variable) {
    LLVMTypeRef type = llvm.GlobalGetValueType(variable);
    for (LLVMTypeKind kind; (kind = llvm.GetTypeKind(type)) != LLVMTargetExtTypeKind;) {
        if (kind == LLVMArrayTypeKind)
            type = llvm.GetElementType(type);
        else if (kind == LLVMStructTypeKind && llvm.CountStructElementTypes(type))
            type = llvm.StructGetTypeAtIndex(type, 0);
        else
            return false;
    }
    return true;
}

static bool is_mergeable(LLVMValueRef variable) {
    LLVMValueRef initializer = llvm.GetInitializer(variable);
    return initializer && has_local_linkage(variable) && llvm.IsGlobalConstant(variable) &&
           llvm.GetUnnamedAddress(variable) == LLVMGlobalUnnamedAddr &&
           llvm.IsAConstantDataSequential(initializer) && llvm.IsConstantString(initializer);
}

void describe_variable(struct arena *arena, LLVMModuleRef module, LLVMValueRef variable,
                       struct summary_value *value) {
    value->flags |= (is_mergeable(variable) ? VALUE_MERGEABLE : 0) |
                    (llvm.IsGlobalConstant(variable) ? VALUE_CONSTANT : 0) |
                    (llvm.IsExternallyInitialized(variable) ? VALUE_SET_BY_HOST : 0) |
                    (is_only_loaded(arena, variable) ? 0 : VALUE_MAY_BE_WRITTEN);
    value->alignment = llvm.GetAlignment(variable);
    if (is_lds(variable))
        value->flags |= VALUE_LDS | (is_barrier(variable) ? VALUE_BARRIER : 0);
    if (llvm.TypeIsSized(llvm.GlobalGetValueType(variable)))
        value->size =
            llvm.ABISizeOfType(llvm.GetModuleDataLayout(module), llvm.GlobalGetValueType(variable));
}
