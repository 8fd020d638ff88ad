/* What the calls of a module need, and what the linker must know of them. */
#include "lto/protocol/placeholder.h"
#include "lto/worker/compilation.h"

static LLVMValueRef plain_call_of(LLVMValueRef function) {
    for (LLVMUseRef use = llvm.GetFirstUse(function); use; use = llvm.GetNextUse(use)) {
        LLVMValueRef user = llvm.GetUser(use);
        if (called_value(user) == function &&
            !llvm.IsFunctionVarArg(llvm.GetCalledFunctionType(user)))
            return user;
    }
    return NULL;
}

/* Clang declares `int f();` as variadic, though it calls it as any other function. LLVM would go by
 * the declaration, and pass the arguments in memory. */
void mend_unprototyped_calls(const struct compilation *unit) {
    for (LLVMValueRef function = llvm.GetFirstFunction(unit->module), next; function;
         function = next) {
        next = llvm.GetNextFunction(function);
        bool may_lack_prototype = llvm.IsDeclaration(function) && !llvm.CountParams(function) &&
                                  llvm.IsFunctionVarArg(llvm.GlobalGetValueType(function));
        LLVMValueRef call = may_lack_prototype ? plain_call_of(function) : NULL;
        if (!call)
            continue;
        struct bytes name = name_of(function);
        const char *kept = arena_copy(unit->task->arena, name.data, name.size);
        LLVMValueRef mended = llvm.AddFunction(unit->module, "", llvm.GetCalledFunctionType(call));
        llvm.SetLinkage(mended, llvm.GetLinkage(function));
        llvm.SetVisibility(mended, llvm.GetVisibility(function));
        llvm.ReplaceAllUsesWith(function, mended);
        llvm.DeleteFunction(function);
        set_name(mended, kept);
    }
}

static void note_call(void *found, LLVMValueRef instruction) {
    *(bool *)found |= called_code(instruction) != NULL;
}

bool makes_calls(LLVMValueRef function) {
    bool found = false;
    for_each_instruction(function, note_call, &found);
    return found;
}

static void note_unseen_callee(void *found, LLVMValueRef instruction) {
    LLVMValueRef callee = called_code(instruction);
    *(bool *)found |= callee && (!llvm.IsAFunction(callee) || llvm.IsDeclaration(callee));
}

bool calls_out(LLVMValueRef function) {
    bool found = false;
    for_each_instruction(function, note_unseen_callee, &found);
    return found;
}

struct call_search {
    unsigned alias_tag; /* the kind of that metadata */
    bool found;
};

/* Clang tags the load of an object's vtable: !{!{!"vtable pointer", ...}, ...}. */
static bool loads_vtable(const struct call_search *search, LLVMValueRef value) {
    LLVMValueRef tag = llvm.IsALoadInst(value) ? llvm.GetMetadata(value, search->alias_tag) : NULL;
    LLVMValueRef type = tag ? llvm.GetOperand(tag, 0) : NULL;
    unsigned size = 0;
    const char *name = type && llvm.IsAMDNode(type) && llvm.GetNumOperands(type) > 0
                           ? llvm.GetMDString(llvm.GetOperand(type, 0), &size)
                           : NULL;
    return name && bytes_equal(bytes_of(name, size), bytes_of_string("vtable pointer"));
}

/* A call through a pointer to a member has a variable offset, and may have been cast. */
static bool is_virtual(const struct call_search *search, LLVMValueRef callee) {
    if (!llvm.IsALoadInst(callee))
        return false;
    LLVMValueRef slot = llvm.GetOperand(callee, 0);
    if (llvm.IsAGetElementPtrInst(slot) && llvm.GetNumOperands(slot) == 2 &&
        llvm.IsAConstantInt(llvm.GetOperand(slot, 1)))
        slot = llvm.GetOperand(slot, 0);
    return loads_vtable(search, slot);
}

static void note_unknown_callee(void *argument, LLVMValueRef instruction) {
    struct call_search *search = argument;
    LLVMValueRef callee = called_code(instruction);
    search->found |= callee && !llvm.IsAGlobalValue(callee) && !is_virtual(search, callee);
}

uint64_t *describe_calls(const struct compilation *unit) {
    struct task *task = unit->task;
    uint64_t *flags = ARENA_ARRAY(task->arena, uint64_t, unit->member_count);
    for (uint32_t i = 0; i < unit->member_count; i++)
        flags[i] = unit->flags & COMPILE_CLOSED ? RESULT_CLOSED : 0;
    unsigned alias_tag = llvm.GetMDKindIDInContext(task->context, "tbaa", strlen("tbaa"));
    for (LLVMValueRef function = llvm.GetFirstFunction(unit->module); function;
         function = llvm.GetNextFunction(function)) {
        struct call_search search = {.alias_tag = alias_tag};
        for_each_instruction(function, note_unknown_callee, &search);
        if (!search.found)
            continue;
        uint32_t member = member_of_name((const char *)name_of(function).data);
        flags[member < unit->member_count ? member : 0] |= RESULT_CALLS_ANY_FUNCTION;
    }
    return flags;
}
