/* Makes up for what LLVM cannot know of LDS. */
#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "lto/protocol/protocol.h"
#include "lto/worker/compilation.h"
#include "support/id_map.h"

/* Under object linking, LLVM would either lay the LDS out again or inline each callee that uses it,
 * however that is marked. Then the piece is better off without records. */
bool must_be_closed(const struct compilation *unit) {
    struct arena *arena = unit->task->arena;
    if (!(unit->flags & COMPILE_OWNS_LDS))
        return false;
    bool callee_uses_lds = false;
    value_vector values = global_values(arena, unit->module);
    for (size_t v = 0; v < values.count; v++) {
        if (llvm.IsAFunction(values.items[v]) && calls_out(values.items[v]))
            return false;
        value_vector users =
            is_lds(values.items[v]) ? users_of(arena, values.items[v]) : (value_vector){0};
        for (size_t i = 0; i < users.count; i++)
            callee_uses_lds |= llvm.IsAFunction(users.items[i]) && !is_kernel(users.items[i]);
    }
    return callee_uses_lds;
}

/* The calls for the size of static LDS that LLVM would answer with too little. In a closed piece it
 * knows the size in a kernel's own code; else only the linker does. */
static value_vector calls_for_unknown_size(const struct compilation *unit) {
    LLVMValueRef intrinsic = llvm.GetNamedFunction(unit->module, BACKEND_STATIC_LDS_SIZE);
    value_vector calls = {0};
    for (LLVMUseRef use = intrinsic ? llvm.GetFirstUse(intrinsic) : NULL; use;
         use = llvm.GetNextUse(use)) {
        LLVMValueRef call = llvm.GetUser(use);
        if (!(unit->flags & COMPILE_CLOSED) ||
            !is_kernel(llvm.GetBasicBlockParent(llvm.GetInstructionParent(call))))
            VECTOR_PUSH(unit->task->arena, &calls, call);
    }
    return calls;
}

/* That size is where dynamic LDS starts, so the address of a variable without a size stands for it.
 */
void defer_lds_size(const struct compilation *unit) {
    value_vector calls = calls_for_unknown_size(unit);
    if (calls.count == 0)
        return;
    LLVMTypeRef no_bytes = llvm.ArrayType2(llvm.Int8TypeInContext(unit->task->context), 0);
    LLVMValueRef end = llvm.AddGlobalInAddressSpace(unit->module, no_bytes, "static.lds.end",
                                                    AMDGPU_LDS_ADDRESS_SPACE);
    llvm.SetVisibility(end, LLVMHiddenVisibility);
    for (size_t i = 0; i < calls.count; i++) {
        llvm.ReplaceAllUsesWith(calls.items[i],
                                llvm.ConstPtrToInt(end, llvm.TypeOf(calls.items[i])));
        llvm.InstructionEraseFromParent(calls.items[i]);
    }
}

/* The values that may lead a kernel to LDS which its own code does not name. */
struct hidden_lds {
    struct arena *arena;
    struct id_map found;
    value_vector pending;
};

static void note_hidden_lds(struct hidden_lds *hidden, LLVMValueRef value) {
    if (id_map_add(hidden->arena, &hidden->found, (uintptr_t)value))
        VECTOR_PUSH(hidden->arena, &hidden->pending, value);
}

static struct id_map find_hidden_lds(struct arena *arena, const value_vector *values) {
    struct hidden_lds hidden = {.arena = arena};
    for (size_t i = 0; i < values->count; i++) {
        if (llvm.IsAFunction(values->items[i]) && calls_out(values->items[i]))
            note_hidden_lds(&hidden, values->items[i]);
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
    bool is_forbidden = (unit->flags & COMPILE_HIDES_LDS) ||
                        backend_option_is_on(&task->options, BACKEND_NO_LDS_PROMOTION);
    set_switch(unit, SWITCH_NO_LDS_PROMOTION, is_forbidden);
    if (is_forbidden || !(unit->flags & COMPILE_MAY_HIDE_LDS) ||
        unit->machine.generation_level == 0)
        return true;
    value_vector values = global_values(task->arena, unit->module);
    struct id_map unsafe = find_hidden_lds(task->arena, &values);
    value_vector safe = {0};
    bool all_are_safe = true;
    for (size_t i = 0; i < values.count; i++) {
        if (!is_kernel(values.items[i]) || llvm.IsDeclaration(values.items[i]))
            continue;
        if (id_map_find(&unsafe, (uintptr_t)values.items[i]))
            all_are_safe = false;
        else
            VECTOR_PUSH(task->arena, &safe, values.items[i]);
    }
    if (all_are_safe)
        return true;
    for (size_t i = 0; i < safe.count; i++)
        if (!run_function_passes(task, &unit->machine, safe.items[i], BACKEND_PROMOTION_PASS))
            return false;
    set_switch(unit, SWITCH_NO_LDS_PROMOTION, true);
    return true;
}
