/* TASK_COMPILE, TASK_COMPILE_UNIT and TASK_EMIT: optimize, and generate code. */
#include "amdgpu/abi/backend.h"
#include "lto/dwarf/describe.h"
#include "lto/object/bind.h"
#include "lto/object/split.h"
#include "lto/worker/compilation.h"
#include "lto/worker/remarks.h"
#include "lto/worker/tasks.h"
#include "llvm/init_arrays.h"

static struct compilation take_settings(struct task *task) {
    struct compilation unit = {task, .machine = take_machine(task)};
    unit.flags = take_number(&task->request);
    unit.remark_passes = take_string(&task->request);
    return unit;
}

/* This becomes a line of .comment, after the compiler's. */
static void name_code_generator(const struct compilation *unit) {
    LLVMContextRef context = unit->task->context;
    const char *text = arena_format(unit->task->arena, "LLVM %u.%u.%u", llvm.library.major,
                                    llvm.library.minor, llvm.library.patch);
    LLVMMetadataRef name = llvm.MDStringInContext2(context, text, strlen(text));
    llvm.AddNamedMetadataOperand(
        unit->module, "llvm.ident",
        llvm.MetadataAsValue(context, llvm.MDNodeInContext2(context, &name, 1)));
}

/* LLVM takes a printf that is only declared for OpenCL's. A name that starts with "\1" gives the
 * symbol without that character. */
static void hide_printf(const struct compilation *unit) {
    LLVMValueRef print = llvm.GetNamedFunction(unit->module, "printf");
    if (print && llvm.IsDeclaration(print))
        set_name(print, "\1printf");
}

static bool prepare(struct compilation *unit) {
    struct task *task = unit->task;
    if (!start_machine(task, &unit->machine, unit->module) ||
        (*unit->remark_passes && !record_remarks(task, unit->remark_passes)))
        return false;
    adapt_library_functions(task->arena, &unit->machine, unit->module);
    mend_unprototyped_calls(unit);
    if (unit->flags & COMPILE_PLAIN_PRINTF)
        hide_printf(unit);
    name_code_generator(unit);
    if (unit->flags & COMPILE_WITHOUT_OPENMP_OPT)
        allow_nested_parallelism(unit);
    defer_lds_size(unit);
    return true;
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

static bool generate(const struct compilation *unit, LLVMCodeGenFileType type, struct bytes *code) {
    struct task *task = unit->task;
    set_switch(unit, SWITCH_OBJECT_LINKING, !(unit->flags & COMPILE_CLOSED));
    set_switch(unit, SWITCH_LDS_LOWERING, !(unit->flags & COMPILE_OWNS_LDS));
    set_switch(unit, SWITCH_VARIADIC_LOWERING, true);
    bool needs_startup = has_structors(unit);
    if ((needs_startup && !run_passes(task, &unit->machine, unit->module, BACKEND_STARTUP_PASS)) ||
        (has_lds_faults() && !lower_lds_around_faults(unit)) || !promote_arrays_where_safe(unit))
        return false;
    separate_functions(task->arena, unit->module);
    if (needs_startup && !llvm_use_init_arrays(task->job, &llvm.library, unit->module))
        return false;
    LLVMMemoryBufferRef buffer;
    char *fault;
    if (llvm.TargetMachineEmitToMemoryBuffer(unit->machine.handle, unit->module, type, &fault,
                                             &buffer))
        return job_error(task->job, "%s", fault);
    *code = take_buffer(task->arena, buffer);
    return !*unit->remark_passes || finish_remarks(task);
}

static bool emit(const struct compilation *unit, struct bytes *object) {
    return generate(unit, LLVMObjectFile, object);
}

static void add_result(struct buffer *results, uint64_t flags, struct bytes object) {
    put_number(results, flags);
    put_bytes(results, object);
}

/* Replaces the DWARF in the object of one piece. Returns flags of the result. */
static uint64_t describe_alone(struct task *task, struct bytes *object) {
    struct draft draft;
    if (!draft_read(task->job, "a piece", *object, &draft) ||
        !describe_members(task->arena, &draft, 1))
        return RESULT_NEEDS_TRUE_LINES;
    *object = draft_write(task->arena, task->arena, &draft);
    return 0;
}

static bool emit_as_one(const struct compilation *unit) {
    struct buffer results = {.arena = unit->task->arena};
    uint64_t flags = *describe_calls(unit);
    struct bytes object;
    if (!emit(unit, &object))
        return false;
    if (unit->flags & COMPILE_WITH_TOKENS)
        flags |= describe_alone(unit->task, &object);
    add_result(&results, flags, object);
    unit->task->output = buffer_bytes(&results);
    return job_ok(unit->task->job);
}

/* What keeps a batch from being split keeps one of its members from it when that is alone. So a
 * lone member's object can then stay whole, and is still the same in every link. */
static bool emit_members(const struct compilation *unit) {
    struct task *task = unit->task;
    bool are_independent = members_are_independent(unit);
    if (!are_independent && unit->member_count > 1)
        return true;
    const uint64_t *flags = describe_calls(unit);
    struct bytes object;
    struct draft batch;
    separate_variables(unit);
    if (!emit(unit, &object) || !draft_read(task->job, "a batch", object, &batch))
        return false;
    bool has_tokens = unit->flags & COMPILE_WITH_TOKENS;
    struct buffer results = {.arena = task->arena};
    if (has_tokens && !describe_members(task->arena, &batch, unit->member_count)) {
        if (unit->member_count == 1)
            add_result(&results, *flags | RESULT_NEEDS_TRUE_LINES, object);
        task->output = buffer_bytes(&results);
        return true;
    }
    struct draft *members =
        are_independent ? split_batch(task->job, &batch, unit->member_count, has_tokens) : NULL;
    if (!members && unit->member_count == 1 &&
        edit_names(task->job, "a batch", &batch, untag_name, NULL))
        members = &batch;
    for (uint32_t i = 0; members && i < unit->member_count; i++)
        add_result(&results, flags[i], draft_write(task->arena, task->arena, &members[i]));
    task->output = buffer_bytes(&results);
    return job_ok(task->job);
}

bool compile_batch(struct task *task) {
    struct compilation unit = take_settings(task);
    if (!read_batch(&unit) || !prepare(&unit) || !optimize_pieces(&unit))
        return false;
    if (must_be_closed(&unit))
        unit.flags = (unit.flags & ~(uint64_t)COMPILE_OWNS_LDS) | COMPILE_CLOSED;
    return unit.flags & COMPILE_SEPARABLE ? emit_members(&unit) : emit_as_one(&unit);
}

bool compile_unit(struct task *task) {
    struct compilation unit = take_settings(task);
    unit.module = take_merged_modules(task);
    unit.member_count = 1;
    return unit.module && prepare(&unit) && optimize_unit(&unit) && emit_as_one(&unit);
}

static LLVMModuleRef take_joined_texts(struct task *task) {
    LLVMModuleRef whole = parse_text(task, take_text(&task->request));
    while (whole && task->request.rest.size) {
        LLVMModuleRef piece = parse_text(task, take_text(&task->request));
        if (!piece || llvm.LinkModules2(whole, piece))
            return NULL;
    }
    return whole;
}

bool emit_whole(struct task *task) {
    struct compilation unit = take_settings(task);
    bool is_assembly = take_number(&task->request);
    unit.module = take_number(&task->request) == EMIT_TEXTS ? take_joined_texts(task)
                                                            : take_merged_modules(task);
    unit.member_count = 1;
    if (!unit.module || !prepare(&unit) || !optimize_pieces(&unit))
        return false;
    if (is_assembly) {
        llvm.SetTargetMachineAsmVerbosity(unit.machine.handle, true);
        return generate(&unit, LLVMAssemblyFile, &task->output);
    }
    output_bitcode(task, unit.module);
    return !*unit.remark_passes || finish_remarks(task);
}
