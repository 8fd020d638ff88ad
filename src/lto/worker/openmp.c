/* The compiler's own run of OpenMPOpt may have marked a kernel as free of nested parallel regions,
 * though it calls through a pointer. The runtime would then share out an inner loop too. */
#include "lto/worker/compilation.h"

/* KernelEnvironmentTy starts with a ConfigurationEnvironmentTy, whose second member is
 * MayUseNestedParallelism (offload/include/Shared/Environment.h). */
enum { CONFIGURATION = 0, MAY_NEST = 1 };

static LLVMValueRef with_member(struct arena *arena, LLVMValueRef aggregate, unsigned index,
                                LLVMValueRef member) {
    unsigned count = llvm.CountStructElementTypes(llvm.TypeOf(aggregate));
    LLVMValueRef *members = ARENA_ARRAY(arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        members[i] = i == index ? member : llvm.GetAggregateElement(aggregate, i);
    return llvm.ConstNamedStruct(llvm.TypeOf(aggregate), members, count);
}

static void allow_nesting(struct arena *arena, LLVMValueRef environment) {
    LLVMValueRef old = llvm.GetInitializer(environment);
    LLVMValueRef configuration = old ? llvm.GetAggregateElement(old, CONFIGURATION) : NULL;
    LLVMValueRef flag = configuration ? llvm.GetAggregateElement(configuration, MAY_NEST) : NULL;
    if (!flag || !llvm.IsAConstantInt(flag))
        return;
    configuration =
        with_member(arena, configuration, MAY_NEST, llvm.ConstInt(llvm.TypeOf(flag), 1, false));
    llvm.SetInitializer(environment, with_member(arena, old, CONFIGURATION, configuration));
}

void allow_nested_parallelism(const struct compilation *unit) {
    LLVMValueRef start = llvm.GetNamedFunction(unit->module, OPENMP_RUNTIME_PREFIX "target_init");
    for (LLVMUseRef use = start ? llvm.GetFirstUse(start) : NULL; use; use = llvm.GetNextUse(use)) {
        LLVMValueRef call = llvm.GetUser(use);
        LLVMValueRef environment = called_value(call) == start ? llvm.GetOperand(call, 0) : NULL;
        while (environment && llvm.IsAConstantExpr(environment))
            environment = llvm.GetOperand(environment, 0);
        if (environment && llvm.IsAGlobalVariable(environment))
            allow_nesting(unit->task->arena, environment);
    }
}
