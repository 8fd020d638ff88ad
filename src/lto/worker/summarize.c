/* TASK_SUMMARIZE. */
#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/metadata.h"
#include "lto/protocol/protocol.h"
#include "lto/protocol/summary.h"
#include "lto/worker/inputs.h"
#include "lto/worker/ir.h"
#include "lto/worker/variables.h"
#include "support/map.h"

struct summarizer {
    struct arena *arena;
    LLVMModuleRef module;
    uint64_t flags;
    unsigned always_inline; /* the kind of that attribute */
    value_vector handles;
    struct map by_handle; /* to its entry in `values` */
    struct summary_value *values;
    struct buffer strings;
    struct map string_offsets;
    VECTOR(struct summary_reference) references;
    VECTOR(struct summary_promise) promises;
    VECTOR(struct summary_structor) structors;

    /* For the value whose references are being listed: */
    struct summary_value *current;
    uint32_t *last_reference; /* by value: its latest place in `references`, from 1 */
    struct map visited;       /* constants, to the last value that has used them */
    value_vector pending;
};

static uint32_t add_string(struct summarizer *summarizer, struct bytes text) {
    const char *copy = arena_copy(summarizer->arena, text.data, text.size);
    void **slot =
        map_slot(summarizer->arena, &summarizer->string_offsets, bytes_of(copy, text.size));
    if (!*slot) {
        uint32_t *offset = *slot = ARENA_NEW(summarizer->arena, uint32_t);
        *offset = (uint32_t)summarizer->strings.size;
        buffer_append(&summarizer->strings, copy, text.size + 1);
    }
    return *(uint32_t *)*slot;
}

static uint32_t index_of(const struct summarizer *summarizer, LLVMValueRef handle) {
    const struct summary_value *value =
        map_find(&summarizer->by_handle, bytes_of((const void *)&handle, sizeof(LLVMValueRef)));
    return value ? (uint32_t)(value - summarizer->values) : NO_VALUE;
}

static void add_reference(struct summarizer *summarizer, LLVMValueRef target, bool is_call) {
    uint32_t index = index_of(summarizer, target);
    if (index == NO_VALUE)
        return;
    if (summarizer->last_reference[index] <= summarizer->current->first_reference) {
        VECTOR_PUSH(summarizer->arena, &summarizer->references,
                    (struct summary_reference){.value = index});
        summarizer->last_reference[index] = (uint32_t)summarizer->references.count;
        summarizer->current->reference_count++;
    }
    struct summary_reference *reference =
        &summarizer->references.items[summarizer->last_reference[index] - 1];
    reference->calls += is_call;
    reference->takes_address |= !is_call;
}

static bool is_first_visit(struct summarizer *summarizer, LLVMValueRef constant) {
    const char *key = arena_copy(summarizer->arena, (const void *)&constant, sizeof(LLVMValueRef));
    void **user =
        map_slot(summarizer->arena, &summarizer->visited, bytes_of(key, sizeof(LLVMValueRef)));
    bool is_first = *user != summarizer->current;
    *user = summarizer->current;
    return is_first;
}

/* Adds each global value whose address is a part of `operand`. */
static void add_addresses(struct summarizer *summarizer, LLVMValueRef operand) {
    VECTOR_PUSH(summarizer->arena, &summarizer->pending, operand);
    while (summarizer->pending.count) {
        LLVMValueRef value = summarizer->pending.items[--summarizer->pending.count];
        if (!value || !llvm.IsAConstant(value))
            continue;
        if (llvm.IsABlockAddress(value))
            value = llvm.GetBlockAddressFunction(value);
        if (llvm.IsAGlobalValue(value))
            add_reference(summarizer, value, false);
        else if (llvm.GetNumOperands(value) > 0 && is_first_visit(summarizer, value))
            for (int i = llvm.GetNumOperands(value); i-- > 0;)
                VECTOR_PUSH(summarizer->arena, &summarizer->pending,
                            llvm.GetOperand(value, (unsigned)i));
    }
}

/* The constraint for an AGPR is "a", "VA" or a register's name. Any other "a" does no harm. */
static bool may_name_agprs(LLVMValueRef callee) {
    if (!llvm.IsAInlineAsm(callee))
        return bytes_start_with(name_of(callee), "llvm.read_") ||
               bytes_start_with(name_of(callee), "llvm.write_register");
    size_t size;
    const char *constraints = llvm.GetInlineAsmConstraintString(callee, &size);
    return size && (memchr(constraints, 'a', size) || memchr(constraints, 'A', size));
}

static bool may_hold_directives(LLVMValueRef callee) {
    size_t size = 0;
    const char *text = llvm.IsAInlineAsm(callee) ? llvm.GetInlineAsmAsmString(callee, &size) : NULL;
    return size && memchr(text, '.', size);
}

static void read_instruction(void *argument, LLVMValueRef instruction) {
    struct summarizer *summarizer = argument;
    LLVMValueRef callee = called_value(instruction);
    int operands = llvm.GetNumOperands(instruction);
    summarizer->current->size++;
    if (callee && (llvm.IsAGlobalValue(callee) || llvm.IsAInlineAsm(callee))) {
        add_reference(summarizer, callee, true);
        summarizer->current->flags |= (may_name_agprs(callee) ? VALUE_NAMES_AGPRS : 0) |
                                      (may_hold_directives(callee) ? VALUE_NEVER_COPIED : 0);
        if (index_of(summarizer, callee) != NO_VALUE &&
            llvm.GetCallSiteEnumAttribute(instruction, FUNCTION_INDEX, summarizer->always_inline))
            summarizer->values[index_of(summarizer, callee)].flags |= VALUE_ALWAYS_INLINED;
        operands--; /* the callee is the last */
    } else if (callee) {
        summarizer->current->flags |= VALUE_CALLS_INDIRECTLY;
    }
    for (int i = 0; i < operands; i++)
        add_addresses(summarizer, llvm.GetOperand(instruction, (unsigned)i));
}

static bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    unsigned kind = attribute_kind(name);
    return kind && llvm.GetEnumAttributeAtIndex(function, index, kind);
}

static void add_promises(struct summarizer *summarizer, LLVMValueRef function,
                         LLVMAttributeIndex index) {
    static const char *const OF_FUNCTIONS[] = {"nounwind", "memory", "willreturn",
                                               "nosync",   "nofree", "norecurse",
                                               "noreturn", "cold",   NULL};
    static const char *const OF_POINTERS[] = {"captures", "readonly", "readnone", "writeonly",
                                              NULL};
    for (const char *const *name = index == FUNCTION_INDEX ? OF_FUNCTIONS : OF_POINTERS; *name;
         name++) {
        if (!has_attribute(function, index, *name))
            continue;
        unsigned kind = attribute_kind(*name);
        VECTOR_PUSH(
            summarizer->arena, &summarizer->promises,
            (struct summary_promise){
                index, kind,
                llvm.GetEnumAttributeValue(llvm.GetEnumAttributeAtIndex(function, index, kind))});
        summarizer->current->promise_count++;
    }
}

static void read_kernel_bounds(struct arena *arena, struct summary_value *value,
                               LLVMValueRef function) {
    char *rest;
    uint64_t smallest =
        strtoul(string_attribute(arena, function, BACKEND_WORKGROUP_ATTRIBUTE), &rest, 10);
    uint64_t largest = *rest == ',' ? strtoul(rest + 1, NULL, 10) : 0;
    bool is_valid = smallest >= 1 && smallest <= largest && largest <= DEFAULT_MAX_WORKGROUP_SIZE;
    value->smallest_workgroup = is_valid ? (uint32_t)smallest : 1;
    value->largest_workgroup = is_valid ? (uint32_t)largest : DEFAULT_MAX_WORKGROUP_SIZE;
    value->least_waves =
        strtoul(string_attribute(arena, function, BACKEND_WAVES_ATTRIBUTE), NULL, 10);
}

static void read_function(struct summarizer *summarizer, LLVMValueRef function) {
    struct arena *arena = summarizer->arena;
    struct summary_value *value = summarizer->current;
    value->flags |=
        (is_kernel(function) ? VALUE_KERNEL : 0) |
        (llvm.IsFunctionVarArg(llvm.GlobalGetValueType(function)) ? VALUE_VARIADIC : 0) |
        (has_attribute(function, FUNCTION_INDEX, "noinline") ? VALUE_NEVER_INLINED : 0) |
        (has_attribute(function, FUNCTION_INDEX, "optnone") ? VALUE_NEVER_COPIED : 0) |
        (has_attribute(function, FUNCTION_INDEX, "alwaysinline") ? VALUE_ALWAYS_INLINED : 0) |
        (*string_attribute(arena, function, "target-cpu") ? VALUE_NAMES_PROCESSOR : 0);
    value->features =
        add_string(summarizer, bytes_of_string(backend_shared_features(
                                   arena, string_attribute(arena, function, "target-features"))));
    summarizer->flags |=
        has_attribute(function, FUNCTION_INDEX, "sanitize_address") ? MODULE_IS_SANITIZED : 0;
    if (is_kernel(function))
        read_kernel_bounds(arena, value, function);
    value->first_promise = (uint32_t)summarizer->promises.count;
    add_promises(summarizer, function, FUNCTION_INDEX);
    for (unsigned i = 1; i <= llvm.CountParams(function); i++)
        add_promises(summarizer, function, i);
    for_each_instruction(function, read_instruction, summarizer);
}

/* The C API does not give the name of a COMDAT. The planner needs it only where a local value owns
 * a constructor, and such a value gives the COMDAT its name. */
static bool names_its_comdat(const struct summarizer *summarizer, LLVMValueRef value) {
    LLVMComdatRef comdat =
        llvm.IsAGlobalObject(value) && has_local_linkage(value) ? llvm.GetComdat(value) : NULL;
    return comdat &&
           comdat == llvm.GetOrInsertComdat(summarizer->module, (const char *)name_of(value).data);
}

static void read_value(struct summarizer *summarizer, uint32_t index) {
    LLVMValueRef handle = summarizer->handles.items[index];
    struct summary_value *value = summarizer->current = &summarizer->values[index];
    value->name = add_string(summarizer, name_of(handle));
    value->comdat = names_its_comdat(summarizer, handle) ? value->name : 0;
    value->first_reference = (uint32_t)summarizer->references.count;
    value->kind = llvm.IsAFunction(handle)         ? VALUE_FUNCTION
                  : llvm.IsAGlobalVariable(handle) ? VALUE_VARIABLE
                                                   : VALUE_ALIAS;
    const char *section = value->kind == VALUE_ALIAS ? NULL : llvm.GetSection(handle);
    value->flags |=
        (llvm.IsDeclaration(handle) ? 0 : VALUE_DEFINED) |
        (has_local_linkage(handle) ? VALUE_LOCAL : 0) |
        (llvm.GetLinkage(handle) == LLVMAvailableExternallyLinkage ? VALUE_ONLY_A_COPY : 0) |
        (section && *section ? VALUE_IN_SECTION : 0);
    if (section && strcmp(section, BACKEND_HANDLE_SECTION) == 0)
        summarizer->flags |= MODULE_ENQUEUES_KERNELS;
    if (value->kind == VALUE_VARIABLE)
        describe_variable(summarizer->arena, summarizer->module, handle, value);
    else if (value->kind == VALUE_ALIAS)
        value->flags |= llvm.IsAGlobalValue(llvm.AliasGetAliasee(handle)) ? VALUE_PLAIN_ALIAS : 0;
    else if (value->flags & VALUE_DEFINED)
        read_function(summarizer, handle);
    /* The operands are an initializer, an aliasee, or a function's personality. */
    for (int i = 0; i < llvm.GetNumOperands(handle); i++)
        add_addresses(summarizer, llvm.GetOperand(handle, (unsigned)i));
}

/* The value that a cast or an offset is of, or NO_VALUE. */
static uint32_t underlying_value(const struct summarizer *summarizer, LLVMValueRef constant) {
    while (constant && llvm.IsAConstantExpr(constant))
        constant = llvm.GetOperand(constant, 0);
    return index_of(summarizer, constant);
}

static LLVMValueRef list_item(LLVMModuleRef module, const char *name, unsigned position) {
    LLVMValueRef list = llvm.GetNamedGlobal(module, name);
    LLVMValueRef items = list ? llvm.GetInitializer(list) : NULL;
    return items ? llvm.GetAggregateElement(items, position) : NULL;
}

static void mark_used(struct summarizer *summarizer, const char *list, uint32_t flags) {
    LLVMValueRef item;
    for (unsigned i = 0; (item = list_item(summarizer->module, list, i)); i++)
        if (underlying_value(summarizer, item) != NO_VALUE)
            summarizer->values[underlying_value(summarizer, item)].flags |= flags;
}

static void read_structors(struct summarizer *summarizer, uint32_t list) {
    enum { FUNCTION = 1, OWNER }; /* the fields of an item, from the language reference */
    LLVMValueRef item;
    for (unsigned i = 0; (item = list_item(summarizer->module, STRUCTOR_LISTS[list], i)); i++) {
        struct summary_structor structor = {
            list, i, underlying_value(summarizer, llvm.GetAggregateElement(item, FUNCTION)),
            underlying_value(summarizer, llvm.GetAggregateElement(item, OWNER))};
        if (structor.function != NO_VALUE)
            VECTOR_PUSH(summarizer->arena, &summarizer->structors, structor);
    }
}

/* Intrinsics and LLVM's own lists are no values of the program. */
static void list_values(struct summarizer *summarizer) {
    value_vector all = global_values(summarizer->arena, summarizer->module);
    name_values(summarizer->arena, &all);
    summarizer->values = ARENA_ARRAY(summarizer->arena, struct summary_value, all.count);
    summarizer->last_reference = ARENA_ARRAY(summarizer->arena, uint32_t, all.count);
    for (size_t i = 0; i < all.count; i++) {
        struct bytes name = name_of(all.items[i]);
        if (bytes_start_with(name, "llvm.type.") || bytes_start_with(name, "llvm.public.type."))
            summarizer->flags |= MODULE_TESTS_TYPES;
        if (bytes_start_with(name, "llvm.") && !is_lds(all.items[i]))
            continue;
        summarizer->flags |= bytes_start_with(name, "llvm.") ? MODULE_HAS_LOWERED_LDS : 0;
        *map_slot(summarizer->arena, &summarizer->by_handle,
                  bytes_of((const void *)&all.items[i], sizeof(LLVMValueRef))) =
            &summarizer->values[summarizer->handles.count];
        VECTOR_PUSH(summarizer->arena, &summarizer->handles, all.items[i]);
    }
}

static uint64_t module_flag(const struct task *task, LLVMModuleRef module, const char *key) {
    LLVMMetadataRef flag = llvm.GetModuleFlag(module, key, strlen(key));
    LLVMValueRef number =
        flag ? llvm.GetOperand(llvm.MetadataAsValue(task->context, flag), 0) : NULL;
    return number && llvm.IsAConstantInt(number) ? llvm.ConstIntGetZExtValue(number) : 0;
}

#define PUT_ARRAY(message, items, count)                                                           \
    put_bytes(message, bytes_of(items, (count) * sizeof *(items)))

/* The linker checks the producer that an object names, which for bitcode is only the front end. */
static bool check_barriers(const struct task *task, const struct summarizer *summarizer) {
    for (size_t i = 0;
         llvm.library.major > BACKEND_LAST_BARRIER_RELEASE && i < summarizer->handles.count; i++)
        if (summarizer->values[i].flags & VALUE_BARRIER)
            return job_error(
                task->job,
                "how release %u encodes a named barrier is not known; give --libllvm of release %d",
                llvm.library.major, BACKEND_LAST_BARRIER_RELEASE);
    return true;
}

bool summarize(struct task *task) {
    struct machine machine = take_machine(task);
    uint64_t asked_version = take_number(&task->request);
    LLVMModuleRef module = parse_module(task, take_bytes(&task->request));
    if (!module || !start_machine(task, &machine, module))
        return false;
    if (llvm.GetFirstGlobalIFunc(module))
        return job_error(task->job, "it has an ifunc, which no loader of code objects resolves");
    add_version(task, module, asked_version);
    struct summarizer summarizer = {task->arena, module, .strings.arena = task->arena};
    size_t assembly_size = 0;
    llvm.GetModuleInlineAsm(module, &assembly_size);
    summarizer.flags = (assembly_size ? MODULE_HAS_ASSEMBLY : 0) |
                       (module_flag(task, module, "openmp-device") ? MODULE_USES_OPENMP : 0);
    add_string(&summarizer, bytes_of_string(""));
    summarizer.always_inline = attribute_kind("alwaysinline");
    list_values(&summarizer);
    for (uint32_t i = 0; i < summarizer.handles.count; i++)
        read_value(&summarizer, i);
    mark_used(&summarizer, "llvm.used", VALUE_USED | VALUE_RETAINED);
    mark_used(&summarizer, "llvm.compiler.used", VALUE_USED);
    read_structors(&summarizer, CONSTRUCTORS);
    read_structors(&summarizer, DESTRUCTORS);
    if (!check_barriers(task, &summarizer))
        return false;
    uint64_t version = module_flag(task, module, BACKEND_VERSION_FLAG) / BACKEND_VERSION_SCALE;
    string_vector inputs = {0};
    if (is_for_amdgpu(module) && !find_unused_inputs(task, &machine, module, &summarizer.handles,
                                                     summarizer.values, &inputs))
        return false;
    struct buffer summary = {.arena = task->arena};
    put_number(&summary, summarizer.flags);
    put_number(&summary, version);
    put_strings(&summary, &inputs);
    put_bytes(&summary, buffer_bytes(&summarizer.strings));
    PUT_ARRAY(&summary, summarizer.values, summarizer.handles.count);
    PUT_ARRAY(&summary, summarizer.references.items, summarizer.references.count);
    PUT_ARRAY(&summary, summarizer.promises.items, summarizer.promises.count);
    PUT_ARRAY(&summary, summarizer.structors.items, summarizer.structors.count);
    task->output = buffer_bytes(&summary);
    llvm.DisposeTargetMachine(machine.handle);
    return true;
}
