/* TASK_COMPILE: optimizes a piece or a unit, and generates its object. */
#include "amdgpu/abi/backend.h"
#include "lto/protocol/protocol.h"
#include "lto/worker/compilation.h"
#include "lto/worker/remarks.h"
#include "llvm/init_arrays.h"

/* Who calls whom in a module. */
struct calls {
    bool any;
    bool indirect;
    bool leave_module;
};

static void note_call(void *argument, LLVMValueRef instruction) {
    struct calls *calls = argument;
    LLVMValueRef callee = called_code(instruction);
    if (!callee)
        return;
    calls->any = true;
    calls->indirect |= !llvm.IsAGlobalValue(callee);
    calls->leave_module |= !llvm.IsAFunction(callee) || llvm.IsDeclaration(callee);
}

static struct calls calls_in(LLVMModuleRef module) {
    struct calls calls = {0};
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function))
        for_each_instruction(function, note_call, &calls);
    return calls;
}

static bool run(const struct compilation *unit, const char *passes) {
    return run_passes(unit->task, &unit->machine, unit->module, passes);
}

/* LLVM would run a constructor at compile time, ahead of another unit's that must run before it.
 * Under another name the list only keeps its functions alive. */
static void rename_structors(const struct compilation *unit, const char *from_prefix,
                             const char *to_prefix) {
    struct arena *arena = unit->task->arena;
    for (size_t i = 0; i < COUNT_OF(STRUCTOR_LISTS); i++) {
        LLVMValueRef list = llvm.GetNamedGlobal(
            unit->module, arena_format(arena, "%s%s", from_prefix, STRUCTOR_LISTS[i]));
        if (list)
            set_name(list, arena_format(arena, "%s%s", to_prefix, STRUCTOR_LISTS[i]));
    }
}

/* Clang leaves the target's last passes to the link. This is what it runs under -fno-offload-lto.
 */
static bool optimize_unit(const struct compilation *unit) {
    rename_structors(unit, "", "later.");
    bool optimized =
        run(unit, arena_format(unit->task->arena, "default<O%u>", unit->machine.level));
    rename_structors(unit, "later.", "");
    return optimized;
}

/* Without the attribute, a function takes half its registers as VGPRs and half as AGPRs. */
static void split_registers(LLVMModuleRef module) {
    bool has_calls = calls_in(module).any;
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function))
        if (has_calls || !is_kernel(function))
            llvm.RemoveStringAttributeAtIndex(function, FUNCTION_INDEX, BACKEND_AGPR_ATTRIBUTE,
                                              strlen(BACKEND_AGPR_ATTRIBUTE));
}

/* The pipeline for link time inlines once. This goes round again where a call has become direct. */
#define DEVIRTUALIZE                                                                               \
    "cgscc(devirt<4>(inline,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"      \
    "simplifycfg))),"

static bool optimize_piece(const struct compilation *unit) {
    bool devirtualizes = unit->machine.level > 0 && calls_in(unit->module).indirect;
    const char *passes =
        arena_format(unit->task->arena, "always-inline,%slto<O%u>,elim-avail-extern,globaldce",
                     devirtualizes ? DEVIRTUALIZE : "", unit->machine.level);
    if (!is_for_amdgpu(unit->module))
        return run(unit, passes);
    set_option(unit, BACKEND_LDS_LOWERING, false);
    bool optimized = run(unit, passes);
    set_option(unit, BACKEND_LDS_LOWERING, true);
    if (unit->flags & COMPILE_SPLIT_AGPRS)
        split_registers(unit->module);
    if (!optimized || !(unit->flags & COMPILE_MAY_OWN_LDS))
        return optimized;
    untie_dynamic_lds(unit);
    return calls_in(unit->module).leave_module || lay_out_own_lds(unit);
}

/* As -ffunction-sections, for which the C API has no switch. Without it, --gc-sections would keep
 * all of a library for the sake of one function. */
static void separate_functions(struct arena *arena, LLVMModuleRef module) {
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        struct bytes name = name_of(function);
        const char *section = llvm.GetSection(function);
        if (name.size && !llvm.IsDeclaration(function) && !(section && *section))
            llvm.SetSection(function, arena_format(arena, ".text.%.*s", (int)name.size, name.data));
    }
}

static bool emit(const struct compilation *unit) {
    struct task *task = unit->task;
    if (is_for_amdgpu(unit->module) &&
        !(run(unit, BACKEND_STARTUP_PASS) && promote_arrays_where_safe(unit)))
        return false;
    separate_functions(task->arena, unit->module);
    if (!llvm_use_init_arrays(task->job, &llvm.library, unit->module))
        return false;
    LLVMMemoryBufferRef buffer;
    char *fault;
    if (llvm.TargetMachineEmitToMemoryBuffer(unit->machine.handle, unit->module, LLVMObjectFile,
                                             &fault, &buffer))
        return job_error(task->job, "%s", fault);
    output_buffer(task, buffer);
    return true;
}

bool compile(struct task *task) {
    struct compilation unit = {task, .machine = take_machine(task)};
    unit.flags = take_number(&task->request);
    const char *remark_passes = take_string(&task->request);
    unit.module = parse_module(task, take_bytes(&task->request));
    set_option(&unit, BACKEND_LDS_LOWERING, true); /* an earlier task may have turned it off */
    if (!unit.module || !start_machine(task, &unit.machine, unit.module) ||
        (*remark_passes && !record_remarks(task, remark_passes)))
        return false;
    leave_lds_size_to_linker(&unit);
    if (((unit.flags & COMPILE_AS_PIECE) && !optimize_piece(&unit)) ||
        ((unit.flags & COMPILE_AS_UNIT) && !optimize_unit(&unit)) || !emit(&unit))
        return false;
    llvm.DisposeTargetMachine(unit.machine.handle);
    return !*remark_passes || finish_remarks(task);
}
