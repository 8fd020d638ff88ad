/* Makes up for what LLVM cannot know of LDS under object linking. */
#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "lto/protocol/protocol.h"
#include "lto/worker/compilation.h"
#include "support/map.h"

/* The functions and variables that name a value, directly or within a constant. */
static value_vector users_of(struct arena *arena, LLVMValueRef value) {
    value_vector users = {0};
    value_vector constants = {0};
    VECTOR_PUSH(arena, &constants, value);
    while (constants.count) {
        for (LLVMUseRef use = llvm.GetFirstUse(constants.items[--constants.count]); use;
             use = llvm.GetNextUse(use)) {
            LLVMValueRef user = llvm.GetUser(use);
            if (llvm.IsAInstruction(user))
                user = llvm.GetBasicBlockParent(llvm.GetInstructionParent(user));
            if (llvm.IsAGlobalValue(user))
                VECTOR_PUSH(arena, &users, user);
            else
                VECTOR_PUSH(arena, &constants, user);
        }
    }
    return users;
}

static bool only_kernels_use(struct arena *arena, LLVMValueRef variable) {
    value_vector users = users_of(arena, variable);
    for (size_t i = 0; i < users.count; i++)
        if (!is_kernel(users.items[i]))
            return false;
    return true;
}

static bool is_dynamic_lds(LLVMModuleRef module, LLVMValueRef variable) {
    return is_lds(variable) && llvm.IsDeclaration(variable) &&
           llvm.ABISizeOfType(llvm.GetModuleDataLayout(module),
                              llvm.GlobalGetValueType(variable)) == 0;
}

/* Kernels whose callees name one dynamic array must all have one fixed size, and LLVM turns an
 * argument into such a name. All dynamic arrays start at the same place, so this piece's callees
 * can just as well name one that no other piece has. */
void untie_dynamic_lds(const struct compilation *unit) {
    struct arena *arena = unit->task->arena;
    LLVMValueRef kernel = llvm.GetFirstFunction(unit->module);
    while (kernel && (!is_kernel(kernel) || llvm.IsDeclaration(kernel)))
        kernel = llvm.GetNextFunction(kernel);
    for (LLVMValueRef variable = llvm.GetFirstGlobal(unit->module); kernel && variable;
         variable = llvm.GetNextGlobal(variable))
        if (is_dynamic_lds(unit->module, variable) && !only_kernels_use(arena, variable))
            set_name(variable, arena_format(arena, "%.*s.%.*s", (int)name_of(variable).size,
                                            name_of(variable).data, (int)name_of(kernel).size,
                                            name_of(kernel).data));
}

/* LDS lasts for one launch. So where a kernel's own code is the only user, and no call leaves its
 * piece, the compiler can lay it out as in a whole program: with constant addresses, and knowing
 * the size as it schedules. Dynamic LDS, which is only declared, needs the records of object
 * linking. */
bool lay_out_own_lds(const struct compilation *unit) {
    struct arena *arena = unit->task->arena;
    value_vector variables = {0};
    for (LLVMValueRef variable = llvm.GetFirstGlobal(unit->module); variable;
         variable = llvm.GetNextGlobal(variable)) {
        if (!is_lds(variable))
            continue;
        if (llvm.IsDeclaration(variable) || !only_kernels_use(arena, variable))
            return true;
        VECTOR_PUSH(arena, &variables, variable);
    }
    for (size_t i = 0; i < variables.count; i++)
        llvm.SetLinkage(variables.items[i], LLVMInternalLinkage);
    if (variables.count == 0)
        return true;
    set_option(unit, BACKEND_OBJECT_LINKING, false);
    bool lowered = run_passes(
        unit->task, &unit->machine, unit->module,
        "globalopt,amdgpu-lower-module-lds,function(infer-address-spaces),amdgpu-attributor");
    set_option(unit, BACKEND_OBJECT_LINKING, true);
    set_option(unit, BACKEND_LDS_LOWERING, false); /* code generation would do it again */
    return lowered;
}

/* Only the linker knows the size. It is where dynamic LDS starts, so the address of a variable
 * without a size stands for it. */
void leave_lds_size_to_linker(const struct compilation *unit) {
    LLVMValueRef intrinsic = llvm.GetNamedFunction(unit->module, BACKEND_STATIC_LDS_SIZE);
    if (!intrinsic || !llvm.GetFirstUse(intrinsic))
        return;
    LLVMTypeRef no_bytes = llvm.ArrayType2(llvm.Int8TypeInContext(unit->task->context), 0);
    LLVMValueRef end = llvm.AddGlobalInAddressSpace(unit->module, no_bytes, "static.lds.end",
                                                    AMDGPU_LDS_ADDRESS_SPACE);
    llvm.SetVisibility(end, LLVMHiddenVisibility);
    for (LLVMUseRef use; (use = llvm.GetFirstUse(intrinsic));) {
        LLVMValueRef call = llvm.GetUser(use);
        llvm.ReplaceAllUsesWith(call, llvm.ConstPtrToInt(end, llvm.TypeOf(call)));
        llvm.InstructionEraseFromParent(call);
    }
}

/* The values that may lead a kernel to LDS which its own code does not name. */
struct hidden_lds {
    struct arena *arena;
    struct map found;
    value_vector pending;
};

static void note_hidden_lds(struct hidden_lds *hidden, LLVMValueRef value) {
    const void *key = arena_copy(hidden->arena, (const void *)&value, sizeof(void *));
    if (map_add(hidden->arena, &hidden->found, bytes_of(key, sizeof(void *))))
        VECTOR_PUSH(hidden->arena, &hidden->pending, value);
}

static void note_unseen_callee(void *hidden, LLVMValueRef instruction) {
    LLVMValueRef callee = called_code(instruction);
    if (callee && (!llvm.IsAFunction(callee) ||
                   (llvm.IsDeclaration(callee) &&
                    !llvm.GetStringAttributeAtIndex(callee, FUNCTION_INDEX, WITHOUT_LDS_ATTRIBUTE,
                                                    strlen(WITHOUT_LDS_ATTRIBUTE)))))
        note_hidden_lds(hidden, llvm.GetBasicBlockParent(llvm.GetInstructionParent(instruction)));
}

static struct map find_hidden_lds(struct arena *arena, const value_vector *values) {
    struct hidden_lds hidden = {.arena = arena};
    for (size_t i = 0; i < values->count; i++) {
        if (llvm.IsAFunction(values->items[i]))
            for_each_instruction(values->items[i], note_unseen_callee, &hidden);
        else if (is_lds(values->items[i]))
            VECTOR_PUSH(arena, &hidden.pending, values->items[i]);
    }
    while (hidden.pending.count) {
        LLVMValueRef used = hidden.pending.items[--hidden.pending.count];
        value_vector users = users_of(arena, used);
        for (size_t i = 0; i < users.count; i++)
            if (!is_lds(used) || !is_kernel(users.items[i]))
                note_hidden_lds(&hidden, users.items[i]);
    }
    return hidden.found;
}

/* Code generation moves a kernel's private arrays into the LDS that it takes to be free. It does
 * not see what callees use, even those in the same module, and has one switch for all kernels. So
 * where the switch must be off, the kernels that have nothing to fear go through that pass here. */
bool promote_arrays_where_safe(const struct compilation *unit) {
    struct task *task = unit->task;
    value_vector values = global_values(task->arena, unit->module);
    struct map unsafe = find_hidden_lds(task->arena, &values);
    value_vector safe = {0};
    bool all_are_safe = true;
    for (size_t i = 0; i < values.count; i++) {
        if (!is_kernel(values.items[i]) || llvm.IsDeclaration(values.items[i]))
            continue;
        if (map_find(&unsafe, bytes_of((const void *)&values.items[i], sizeof(void *))))
            all_are_safe = false;
        else
            VECTOR_PUSH(task->arena, &safe, values.items[i]);
    }
    bool is_forbidden = backend_option_is_on(&task->options, BACKEND_NO_LDS_PROMOTION);
    set_option(unit, BACKEND_NO_LDS_PROMOTION, is_forbidden);
    if (all_are_safe || is_forbidden || unit->machine.level == 0)
        return true;
    for (size_t i = 0; i < safe.count; i++)
        if (!run_function_passes(task, &unit->machine, safe.items[i], BACKEND_PROMOTION_PASS))
            return false;
    set_option(unit, BACKEND_NO_LDS_PROMOTION, true);
    return true;
}
