#include "lto/ir/ir.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "lto/protocol/protocol.h"

LLVMModuleRef verified(LLVMModuleRef module) {
    return llvm.VerifyModule(module, LLVMPrintMessageAction, NULL) ? NULL : module;
}

LLVMModuleRef parse_module(const struct task *task, struct bytes bitcode) {
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef buffer = llvm.CreateMemoryBufferWithMemoryRange(
        (const char *)bitcode.data, bitcode.size, "bitcode", false);
    llvm.ContextSetDiscardValueNames(task->context, true);
    bool failed = llvm.ParseBitcodeInContext2(task->context, buffer, &module);
    llvm.DisposeMemoryBuffer(buffer);
    return failed ? NULL : verified(module);
}

LLVMModuleRef parse_lazily(const struct task *task, struct bytes bitcode) {
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef buffer = llvm.CreateMemoryBufferWithMemoryRange(
        (const char *)bitcode.data, bitcode.size, "bitcode", false);
    llvm.ContextSetDiscardValueNames(task->context, true);
    return llvm.GetBitcodeModuleInContext2(task->context, buffer, &module) ? NULL : module;
}

/* The parser insists on keeping the names of values, which would only slow the passes down. */
LLVMModuleRef parse_text(const struct task *task, struct bytes text) {
    LLVMModuleRef module = NULL;
    char *fault = NULL;
    llvm.ContextSetDiscardValueNames(task->context, false);
    bool failed = llvm.ParseIRInContext(
        task->context,
        llvm.CreateMemoryBufferWithMemoryRange((const char *)text.data, text.size, "piece", true),
        &module, &fault);
    llvm.ContextSetDiscardValueNames(task->context, true);
    if (failed)
        job_error(task->job, "%s", fault);
    return failed ? NULL : verified(module);
}

struct bytes take_buffer(struct arena *arena, LLVMMemoryBufferRef buffer) {
    size_t size = llvm.GetBufferSize(buffer);
    struct bytes content = bytes_of(arena_copy(arena, llvm.GetBufferStart(buffer), size), size);
    llvm.DisposeMemoryBuffer(buffer);
    return content;
}

void output_bitcode(struct task *task, LLVMModuleRef module) {
    task->output = take_buffer(task->arena, llvm.WriteBitcodeToMemoryBuffer(module));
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

value_vector users_of(struct arena *arena, LLVMValueRef value) {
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

bool has_local_linkage(LLVMValueRef value) {
    LLVMLinkage linkage = llvm.GetLinkage(value);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage;
}

bool is_repeated(LLVMValueRef value) {
    LLVMLinkage linkage = llvm.GetLinkage(value);
    return linkage == LLVMLinkOnceAnyLinkage || linkage == LLVMLinkOnceODRLinkage ||
           linkage == LLVMWeakAnyLinkage || linkage == LLVMWeakODRLinkage;
}

bool is_kernel(LLVMValueRef value) {
    unsigned convention = llvm.IsAFunction(value) ? llvm.GetFunctionCallConv(value) : LLVMCCallConv;
    return convention == LLVMAMDGPUKERNELCallConv || convention == LLVMSPIRKERNELCallConv;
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
    machine.generation_level = (unsigned)take_number(&task->request);
    return machine;
}

/* Their own features would replace the machine's, among which is the wave size. */
void adapt_library_functions(struct arena *arena, const struct machine *machine,
                             LLVMModuleRef module) {
    for (LLVMValueRef function = llvm.GetFirstFunction(module); function;
         function = llvm.GetNextFunction(function)) {
        if (llvm.IsDeclaration(function) || *string_attribute(arena, function, "target-cpu"))
            continue;
        const char *own = string_attribute(arena, function, "target-features");
        const char *given = string_attribute(arena, function, FEATURES_ATTRIBUTE);
        if (*given || (*own && *machine->features))
            llvm.AddTargetDependentFunctionAttr(
                function, "target-features",
                backend_join_features(arena, backend_join_features(arena, machine->features, given),
                                      own));
    }
}

/* A machine keeps the tables of each subtarget, which take a third of a small kernel's time to
 * build. So the last one serves again. */
static LLVMTargetMachineRef find_machine(const struct task *task, const struct machine *machine,
                                         const char *triple) {
    struct fingerprint key = fingerprint_of(
        bytes_of_string(arena_format(task->arena, "%s %s %s %u", triple, machine->processor,
                                     machine->features, machine->generation_level)));
    if (llvm.last_machine && memcmp(&key, &llvm.last_machine_key, sizeof key) == 0)
        return llvm.last_machine;
    LLVMTargetRef target;
    char *fault;
    if (llvm.GetTargetFromTriple(triple, &target, &fault)) {
        job_error(task->job, "%s", fault);
        return NULL;
    }
    if (llvm.last_machine)
        llvm.DisposeTargetMachine(llvm.last_machine);
    llvm.last_machine_key = key;
    llvm.last_machine = llvm.CreateTargetMachine(
        target, triple, machine->processor, machine->features,
        (LLVMCodeGenOptLevel)machine->generation_level, LLVMRelocPIC, LLVMCodeModelDefault);
    return llvm.last_machine;
}

bool start_machine(const struct task *task, struct machine *machine, LLVMModuleRef module) {
    machine->handle = find_machine(task, machine, llvm.GetTarget(module));
    if (!machine->handle)
        return false;
    /* As in any link-time optimization, the machine's layout holds, whatever a module says. */
    LLVMTargetDataRef layout = llvm.CreateTargetDataLayout(machine->handle);
    llvm.SetModuleDataLayout(module, layout);
    llvm.DisposeTargetData(layout);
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
    /* Releases with object linking have it, and no others need it. */
    __typeof__(LLVMRunPassesOnFunction) *run =
        llvm_function(task->job, &llvm.library, "LLVMRunPassesOnFunction");
    if (!run)
        return false;
    LLVMPassBuilderOptionsRef options = llvm.CreatePassBuilderOptions();
    LLVMErrorRef fault = run(function, passes, machine->handle, options);
    llvm.DisposePassBuilderOptions(options);
    return !fault || job_error(task->job, "%s", llvm.GetErrorMessage(fault));
}
