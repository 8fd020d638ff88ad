/* Release 19 lays out LDS wrongly in three cases, in its own full LTO too:
 *
 * - it overlooks the callees of a function that is called through a pointer;
 * - it overlooks such a call unless the kernel or one of its direct callees makes it;
 * - a callee looks dynamic LDS up by its kernel's id, which the kernel is not made to pass.
 *
 * It does follow direct calls. So while its pass runs, each call through a pointer stands beside a
 * direct call of a stand-in, which calls all that a pointer can lead to. */
#include "amdgpu/abi/backend.h"
#include "lto/worker/compilation.h"
#include "support/id_map.h"

struct mender {
    struct arena *arena;
    LLVMBuilderRef builder;
    LLVMValueRef stand_in;
};

/* As in LLVM's call graph, a call with another type than its callee's is not. */
static bool is_direct_call(LLVMValueRef instruction) {
    LLVMValueRef callee = called_value(instruction);
    return callee && llvm.IsAFunction(callee) &&
           llvm.GetCalledFunctionType(instruction) == llvm.GlobalGetValueType(callee);
}

static bool is_only_kept_alive(struct arena *arena, LLVMValueRef constant) {
    value_vector users = users_of(arena, constant);
    for (size_t i = 0; i < users.count; i++)
        if (!bytes_equal(name_of(users.items[i]), bytes_of_string("llvm.used")))
            return false;
    return true;
}

/* The callee is the last operand of a call. */
static bool takes_address(struct arena *arena, LLVMUseRef use) {
    LLVMValueRef user = llvm.GetUser(use);
    if (llvm.IsAInstruction(user))
        return !is_direct_call(user) ||
               use != llvm.GetOperandUse(user, (unsigned)llvm.GetNumOperands(user) - 1);
    return llvm.IsAGlobalValue(user) || !is_only_kept_alive(arena, user);
}

static bool is_address_taken(struct arena *arena, LLVMValueRef function) {
    LLVMUseRef use = llvm.GetFirstUse(function);
    while (use && !takes_address(arena, use))
        use = llvm.GetNextUse(use);
    return use != NULL;
}

static void build_call(const struct mender *mender, LLVMValueRef function) {
    unsigned count = llvm.CountParams(function);
    LLVMValueRef *arguments = ARENA_ARRAY(mender->arena, LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = llvm.GetPoison(llvm.TypeOf(llvm.GetParam(function, i)));
    llvm.BuildCall2(mender->builder, llvm.GlobalGetValueType(function), function, arguments, count,
                    "");
}

static void call_stand_in_beside(void *argument, LLVMValueRef instruction) {
    const struct mender *mender = argument;
    if (!called_code(instruction) || is_direct_call(instruction))
        return;
    llvm.PositionBuilderBefore(mender->builder, instruction);
    build_call(mender, mender->stand_in);
}

static LLVMValueRef add_stand_in(const struct compilation *unit) {
    LLVMContextRef context = unit->task->context;
    LLVMTypeRef type = llvm.FunctionType(llvm.VoidTypeInContext(context), NULL, 0, false);
    struct mender mender = {unit->task->arena, llvm.CreateBuilderInContext(context),
                            llvm.AddFunction(unit->module, "", type)};
    llvm.PositionBuilderAtEnd(mender.builder,
                              llvm.AppendBasicBlockInContext(context, mender.stand_in, ""));
    for (LLVMValueRef function = llvm.GetFirstFunction(unit->module); function;
         function = llvm.GetNextFunction(function))
        if (!is_kernel(function) && is_address_taken(mender.arena, function))
            build_call(&mender, function);
    llvm.BuildRetVoid(mender.builder);
    for (LLVMValueRef function = llvm.GetFirstFunction(unit->module); function;
         function = llvm.GetNextFunction(function))
        for_each_instruction(function, call_stand_in_beside, &mender);
    llvm.DisposeBuilder(mender.builder);
    return mender.stand_in;
}

static void remove_stand_in(LLVMValueRef stand_in) {
    for (LLVMUseRef use; (use = llvm.GetFirstUse(stand_in));)
        llvm.InstructionEraseFromParent(llvm.GetUser(use));
    llvm.DeleteFunction(stand_in);
}

/* All that leads to a use of the id takes back its promise to do without. */
static void pass_kernel_id(const struct compilation *unit) {
    struct arena *arena = unit->task->arena;
    LLVMValueRef intrinsic = llvm.GetNamedFunction(unit->module, BACKEND_KERNEL_ID);
    value_vector pending = intrinsic ? users_of(arena, intrinsic) : (value_vector){0};
    struct id_map seen = {0};
    while (pending.count) {
        LLVMValueRef user = pending.items[--pending.count];
        if (!llvm.IsAFunction(user) || !id_map_add(arena, &seen, (uintptr_t)user))
            continue;
        llvm.RemoveStringAttributeAtIndex(user, FUNCTION_INDEX, BACKEND_NO_KERNEL_ID_ATTRIBUTE,
                                          strlen(BACKEND_NO_KERNEL_ID_ATTRIBUTE));
        value_vector callers = users_of(arena, user);
        for (size_t i = 0; i < callers.count; i++)
            VECTOR_PUSH(arena, &pending, callers.items[i]);
    }
}

bool has_lds_faults(void) {
    return llvm.library.major <= BACKEND_LAST_RELEASE_WITH_LDS_FAULTS;
}

bool lower_lds_around_faults(const struct compilation *unit) {
    LLVMValueRef stand_in = add_stand_in(unit);
    if (!run_passes(unit->task, &unit->machine, unit->module, BACKEND_LDS_PASS))
        return false;
    pass_kernel_id(unit);
    remove_stand_in(stand_in);
    return true;
}
