#include "lto/worker/ir.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/target_id.h"

const char *const STRUCTOR_LISTS[2] = {"llvm.global_ctors", "llvm.global_dtors"};

static LLVMMemoryBufferRef buffer_over(struct bytes bitcode) {
    return llvm.CreateMemoryBufferWithMemoryRange((const char *)bitcode.data, bitcode.size,
                                                  "bitcode", false);
}

/* LLVM's passes trust their input, so it is verified first. */
LLVMModuleRef parse_module(const struct task *task, struct bytes bitcode) {
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef buffer = buffer_over(bitcode);
    bool failed = llvm.ParseBitcodeInContext2(task->context, buffer, &module);
    llvm.DisposeMemoryBuffer(buffer);
    return failed || llvm.VerifyModule(module, LLVMPrintMessageAction, NULL) ? NULL : module;
}

LLVMModuleRef parse_lazily(const struct task *task, struct bytes bitcode) {
    LLVMModuleRef module = NULL;
    return llvm.GetBitcodeModuleInContext2(task->context, buffer_over(bitcode), &module) ? NULL
                                                                                         : module;
}

void output_buffer(struct task *task, LLVMMemoryBufferRef buffer) {
    size_t size = llvm.GetBufferSize(buffer);
    task->output = bytes_of(arena_copy(task->arena, llvm.GetBufferStart(buffer), size), size);
    llvm.DisposeMemoryBuffer(buffer);
}

void output_bitcode(struct task *task, LLVMModuleRef module) {
    output_buffer(task, llvm.WriteBitcodeToMemoryBuffer(module));
}

value_vector global_values(struct arena *arena, LLVMModuleRef module) {
    value_vector values = {0};
    for (LLVMValueRef value = llvm.GetFirstFunction(module); value;
         value = llvm.GetNextFunction(value))
        VECTOR_PUSH(arena, &values, value);
    for (LLVMValueRef value = llvm.GetFirstGlobal(module); value; value = llvm.GetNextGlobal(value))
        VECTOR_PUSH(arena, &values, value);
    for (LLVMValueRef value = llvm.GetFirstGlobalAlias(module); value;
         value = llvm.GetNextGlobalAlias(value))
        VECTOR_PUSH(arena, &values, value);
    return values;
}

void name_values(struct arena *arena, const value_vector *values) {
    for (size_t i = 0, count = 0; i < values->count; i++)
        if (name_of(values->items[i]).size == 0)
            set_name(values->items[i], arena_format(arena, "unnamed.%zu", count++));
}

struct bytes name_of(LLVMValueRef value) {
    size_t size = 0;
    const char *name = llvm.GetValueName2(value, &size);
    return bytes_of(name, size);
}

void set_name(LLVMValueRef value, const char *name) {
    llvm.SetValueName2(value, name, strlen(name));
}

LLVMValueRef find_value(LLVMModuleRef module, const char *name) {
    LLVMValueRef value = llvm.GetNamedFunction(module, name);
    value = value ? value : llvm.GetNamedGlobal(module, name);
    return value ? value : llvm.GetNamedGlobalAlias(module, name, strlen(name));
}

bool has_local_linkage(LLVMValueRef value) {
    LLVMLinkage linkage = llvm.GetLinkage(value);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool is_kernel(LLVMValueRef value) {
    unsigned convention = llvm.IsAFunction(value) ? llvm.GetFunctionCallConv(value) : LLVMCCallConv;
    return convention == LLVMAMDGPUKERNELCallConv || convention == LLVMSPIRKERNELCallConv;
}

bool is_for_amdgpu(LLVMModuleRef module) {
    return triple_is_amdgpu(llvm.GetTarget(module));
}

bool is_lds(LLVMValueRef value) {
    return llvm.IsAGlobalVariable(value) &&
           llvm.GetPointerAddressSpace(llvm.TypeOf(value)) == AMDGPU_LDS_ADDRESS_SPACE;
}

const char *string_attribute(struct arena *arena, LLVMValueRef function, const char *key) {
    LLVMAttributeRef attribute =
        llvm.GetStringAttributeAtIndex(function, FUNCTION_INDEX, key, (unsigned)strlen(key));
    unsigned length = 0;
    const char *text = attribute ? llvm.GetStringAttributeValue(attribute, &length) : "";
    return length ? arena_copy(arena, text, length) : "";
}

unsigned attribute_kind(const char *name) {
    return llvm.GetEnumAttributeKindForName(name, strlen(name));
}

attribute_vector attributes_at(struct arena *arena, LLVMValueRef function,
                               LLVMAttributeIndex index) {
    attribute_vector attributes = {.count = llvm.GetAttributeCountAtIndex(function, index)};
    attributes.items = ARENA_ARRAY(arena, LLVMAttributeRef, attributes.count);
    llvm.GetAttributesAtIndex(function, index, attributes.items);
    return attributes;
}

void for_each_instruction(LLVMValueRef function, void (*visit)(void *, LLVMValueRef),
                          void *argument) {
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block))
        for (LLVMValueRef instruction = llvm.GetFirstInstruction(block); instruction;
             instruction = llvm.GetNextInstruction(instruction))
            visit(argument, instruction);
}

LLVMValueRef called_value(LLVMValueRef instruction) {
    return llvm.IsACallInst(instruction) || llvm.IsAInvokeInst(instruction)
               ? llvm.GetCalledValue(instruction)
               : NULL;
}

void add_version(const struct task *task, LLVMModuleRef module, uint64_t version) {
    size_t size = strlen(BACKEND_VERSION_FLAG);
    if (version && !llvm.GetModuleFlag(module, BACKEND_VERSION_FLAG, size))
        llvm.AddModuleFlag(
            module, LLVMModuleFlagBehaviorError, BACKEND_VERSION_FLAG, size,
            llvm.ValueAsMetadata(llvm.ConstInt(llvm.Int32TypeInContext(task->context),
                                               version * BACKEND_VERSION_SCALE, false)));
}

struct machine take_machine(struct task *task) {
    struct machine machine = {.processor = take_string(&task->request)};
    machine.features = take_string(&task->request);
    machine.level = (unsigned)take_number(&task->request);
    return machine;
}

/* A device library's functions name no processor. Their own features would replace the machine's,
 * among which is the wave size. */
static void adapt_library_functions(struct arena *arena, const struct machine *machine,
                                    LLVMModuleRef module) {
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        const char *own = string_attribute(arena, function, "target-features");
        if (*own && *machine->features && !*string_attribute(arena, function, "target-cpu"))
            llvm.AddTargetDependentFunctionAttr(
                function, "target-features", arena_format(arena, "%s,%s", machine->features, own));
    }
}

bool start_machine(const struct task *task, struct machine *machine, LLVMModuleRef module) {
    const char *triple = llvm.GetTarget(module);
    if (!is_for_amdgpu(module) &&
        !llvm_initialize_target(task->job, &llvm.library,
                                starts_with(triple, "x86") ? "X86" : "AArch64"))
        return false;
    LLVMTargetRef target;
    char *fault;
    if (llvm.GetTargetFromTriple(triple, &target, &fault))
        return job_error(task->job, "%s", fault);
    machine->handle = llvm.CreateTargetMachine(
        target, triple, machine->processor, machine->features, (LLVMCodeGenOptLevel)machine->level,
        LLVMRelocPIC, LLVMCodeModelDefault);
    /* As in any link-time optimization, the machine's layout holds, whatever a module says. */
    LLVMTargetDataRef layout = llvm.CreateTargetDataLayout(machine->handle);
    llvm.SetModuleDataLayout(module, layout);
    llvm.DisposeTargetData(layout);
    adapt_library_functions(task->arena, machine, module);
    return true;
}

bool run_passes(const struct task *task, const struct machine *machine, LLVMModuleRef module,
                const char *passes) {
    LLVMPassBuilderOptionsRef options = llvm.CreatePassBuilderOptions();
    llvm.PassBuilderOptionsSetLoopVectorization(options, machine && machine->level > 1);
    llvm.PassBuilderOptionsSetSLPVectorization(options, machine && machine->level > 1);
    LLVMErrorRef fault = llvm.RunPasses(module, passes, machine ? machine->handle : NULL, options);
    llvm.DisposePassBuilderOptions(options);
    return !fault || job_error(task->job, "%s", llvm.GetErrorMessage(fault));
}

bool run_function_passes(const struct task *task, const struct machine *machine,
                         LLVMValueRef function, const char *passes) {
    LLVMPassBuilderOptionsRef options = llvm.CreatePassBuilderOptions();
    LLVMErrorRef fault = llvm.RunPassesOnFunction(function, passes, machine->handle, options);
    llvm.DisposePassBuilderOptions(options);
    return !fault || job_error(task->job, "%s", llvm.GetErrorMessage(fault));
}
