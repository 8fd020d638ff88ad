/* Runs LLVM's optimizer on pieces, or on a unit. */
#include "amdgpu/abi/backend.h"
#include "lto/worker/compilation.h"

static bool run(const struct compilation *unit, const char *passes) {
    return run_passes(unit->task, &unit->machine, unit->module, passes);
}

/* Left to itself, the optimizer splits a variadic function into one that takes a va_list and a
 * wrapper, which stores only half of that pointer. Lowering leaves no wrapper. But OpenCL's printf
 * must stay variadic until code generation has replaced it. */
static void choose_variadic_lowering(const struct compilation *unit) {
    LLVMValueRef print = llvm.GetNamedFunction(unit->module, "printf");
    set_switch(unit, SWITCH_VARIADIC_LOWERING, !print || !llvm.IsDeclaration(print));
}

/* Under object linking, LDS is lowered once, in code generation. So it is where the kernels that
 * run constructors have yet to be added, and where LLVM needs help. */
static void set_switches(const struct compilation *unit) {
    bool lays_out_lds = unit->flags & (COMPILE_CLOSED | COMPILE_OWNS_LDS);
    bool must_wait = (unit->flags & COMPILE_CLOSED) && (has_structors(unit) || has_lds_faults());
    choose_variadic_lowering(unit);
    set_switch(unit, SWITCH_OBJECT_LINKING, !lays_out_lds);
    set_switch(unit, SWITCH_LDS_LOWERING,
               (lays_out_lds && !must_wait) || !(unit->flags & COMPILE_OPTIMIZED));
    set_switch(unit, SWITCH_NO_OPENMP_OPT,
               (unit->flags & COMPILE_WITHOUT_OPENMP_OPT) ||
                   backend_option_is_on(&unit->task->options, BACKEND_NO_OPENMP_OPT));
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

static bool run_without_structors(const struct compilation *unit, const char *passes) {
    set_switches(unit);
    rename_structors(unit, "", "later.");
    bool optimized = run(unit, passes);
    rename_structors(unit, "later.", "");
    return optimized;
}

/* Clang leaves the target's last passes to the link. This is what it runs under -fno-offload-lto.
 */
bool optimize_unit(const struct compilation *unit) {
    return run_without_structors(
        unit, arena_format(unit->task->arena, "default<O%u>", unit->machine.level));
}

/* Without the attribute, a function takes half its registers as VGPRs and half as AGPRs. */
static void split_registers(LLVMModuleRef module) {
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function))
        if (!is_kernel(function) || makes_calls(function))
            llvm.RemoveStringAttributeAtIndex(function, FUNCTION_INDEX, BACKEND_AGPR_ATTRIBUTE,
                                              strlen(BACKEND_AGPR_ATTRIBUTE));
}

/* Release 23 takes a function that names no wave size for one of the default, and would inline it
 * into no other. */
static bool inline_into_both_waves(const struct compilation *unit) {
    LLVMValueRef function = llvm.GetFirstFunction(unit->module);
    while (function && !*string_attribute(unit->task->arena, function, BOTH_WAVES_ATTRIBUTE))
        function = llvm.GetNextFunction(function);
    if (!function || backend_option_is_on(&unit->task->options, BACKEND_INLINE_ANY_FEATURES))
        return true;
    set_switch(unit, SWITCH_INLINE_ANY_FEATURES, true);
    bool inlined = run(unit, "always-inline");
    set_switch(unit, SWITCH_INLINE_ANY_FEATURES, false);
    return inlined;
}

/* The pipeline for link time inlines once. This goes round again where a call has become direct. */
#define DEVIRTUALIZE                                                                               \
    "cgscc(devirt<4>(inline,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"      \
    "simplifycfg))),"

/* Inlining first would remove the calls of the runtime that OpenMPOpt looks for. */
bool optimize_pieces(const struct compilation *unit) {
    if (!(unit->flags & COMPILE_OPTIMIZED))
        return true;
    if (!inline_into_both_waves(unit))
        return false;
    bool devirtualizes = unit->machine.level > 0 && (unit->flags & COMPILE_DEVIRTUALIZED);
    if (!run_without_structors(
            unit, arena_format(unit->task->arena, "%s%slto<O%u>,elim-avail-extern,globaldce",
                               unit->flags & COMPILE_FOR_OPENMP ? "" : "always-inline,",
                               devirtualizes ? DEVIRTUALIZE : "", unit->machine.level)))
        return false;
    if (unit->flags & COMPILE_SPLIT_AGPRS)
        split_registers(unit->module);
    return true;
}
