#include "lto/summarize/summarize.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/metadata.h"
#include "lto/protocol/protocol.h"
#include "lto/protocol/summary.h"
#include "lto/summarize/assembly.h"
#include "lto/summarize/inputs.h"
#include "lto/summarize/prevailing.h"
#include "lto/summarize/print.h"
#include "lto/summarize/variables.h"
#include "support/id_map.h"
#include "support/map.h"

struct summarizer {
    struct arena *arena;
    LLVMModuleRef module;
    struct module_summary result;
    unsigned always_inline; /* the kind of that attribute */
    value_vector handles;
    struct id_map by_handle; /* to its place among the values, from 1 */
    struct buffer strings;
    struct map string_offsets;
    struct assembly_words words;

    /* For the value whose references are being listed: */
    struct summary_value *current;
    uint32_t *last_reference; /* by value: its latest place in `references`, from 1 */
    struct id_map visited;    /* constants, to the last value that has used them, from 1 */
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
    return id_map_find(&summarizer->by_handle, (uintptr_t)handle) - 1;
}

static void add_reference(struct summarizer *summarizer, LLVMValueRef target, bool is_call) {
    uint32_t index = index_of(summarizer, target);
    if (index == NO_VALUE)
        return;
    if (summarizer->last_reference[index] <= summarizer->current->first_reference) {
        VECTOR_PUSH(summarizer->arena, &summarizer->result.references,
                    (struct summary_reference){.value = index});
        summarizer->last_reference[index] = (uint32_t)summarizer->result.references.count;
        summarizer->current->reference_count++;
    }
    struct summary_reference *reference =
        &summarizer->result.references.items[summarizer->last_reference[index] - 1];
    reference->calls += is_call;
    reference->takes_address |= !is_call;
}

static bool is_first_visit(struct summarizer *summarizer, LLVMValueRef constant, bool for_runtime) {
    uint32_t current = (uint32_t)(summarizer->current - summarizer->result.values.items) + 1;
    uint32_t *user =
        id_map_slot(summarizer->arena, &summarizer->visited, (uintptr_t)constant + for_runtime);
    bool is_first = *user != current;
    *user = current;
    return is_first;
}

/* Adds each global value whose address is a part of `operand`. `for_runtime` says that it is an
 * argument for the OpenMP runtime. */
static void add_addresses(struct summarizer *summarizer, LLVMValueRef operand, bool for_runtime) {
    VECTOR_PUSH(summarizer->arena, &summarizer->pending, operand);
    while (summarizer->pending.count) {
        LLVMValueRef value = summarizer->pending.items[--summarizer->pending.count];
        if (!value || !llvm.IsAConstant(value))
            continue;
        if (llvm.IsABlockAddress(value)) {
            summarizer->result.flags |= MODULE_TAKES_LABELS;
            value = llvm.GetBlockAddressFunction(value);
        }
        if (llvm.IsAGlobalValue(value))
            add_reference(summarizer, value, for_runtime && llvm.IsAFunction(value));
        else if (llvm.GetNumOperands(value) > 0 && is_first_visit(summarizer, value, for_runtime))
            for (int i = llvm.GetNumOperands(value); i-- > 0;)
                VECTOR_PUSH(summarizer->arena, &summarizer->pending,
                            llvm.GetOperand(value, (unsigned)i));
    }
}

static uint32_t flags_for_intrinsic(struct bytes name) {
    bool names_register =
        bytes_start_with(name, "llvm.read_") || bytes_start_with(name, "llvm.write_register");
    return (names_register ? VALUE_NAMES_AGPRS : 0) |
           (bytes_start_with(name, BACKEND_STATIC_LDS_SIZE) ? VALUE_ASKS_LDS_SIZE : 0);
}

static void read_direct_call(struct summarizer *summarizer, LLVMValueRef call,
                             LLVMValueRef callee) {
    uint32_t index = index_of(summarizer, callee);
    add_reference(summarizer, callee, true);
    if (index == NO_VALUE)
        summarizer->current->flags |= flags_for_intrinsic(name_of(callee));
    else if (llvm.GetCallSiteEnumAttribute(call, FUNCTION_INDEX, summarizer->always_inline))
        summarizer->result.values.items[index].flags |= VALUE_ALWAYS_INLINED;
}

static void read_instruction(void *argument, LLVMValueRef instruction) {
    struct summarizer *summarizer = argument;
    LLVMValueRef callee = called_value(instruction);
    bool is_direct = callee && llvm.IsAGlobalValue(callee);
    summarizer->current->size++;
    if (is_direct)
        read_direct_call(summarizer, instruction, callee);
    else if (callee && llvm.IsAInlineAsm(callee))
        summarizer->current->flags |= read_inline_assembly(&summarizer->words, callee);
    else if (callee)
        summarizer->current->flags |= VALUE_CALLS_INDIRECTLY;
    bool for_runtime = is_direct && bytes_start_with(name_of(callee), OPENMP_RUNTIME_PREFIX);
    /* The callee is the last operand. */
    for (int i = 0, count = llvm.GetNumOperands(instruction) - is_direct; i < count; i++)
        add_addresses(summarizer, llvm.GetOperand(instruction, (unsigned)i), for_runtime);
}

static bool has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name) {
    unsigned kind = attribute_kind(name);
    return kind && llvm.GetEnumAttributeAtIndex(function, index, kind);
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

/* A triple such as amdgpu9.0a-amd-amdhsa names the processor of all functions. */
static bool names_processor(const struct summarizer *summarizer, LLVMValueRef function) {
    const char *triple = llvm.GetTarget(summarizer->module);
    return *string_attribute(summarizer->arena, function, "target-cpu") ||
           memchr(triple, '.', strcspn(triple, "-"));
}

static void read_function(struct summarizer *summarizer, LLVMValueRef function) {
    struct arena *arena = summarizer->arena;
    struct summary_value *value = summarizer->current;
    value->flags |=
        (is_kernel(function) ? VALUE_KERNEL : 0) |
        (has_attribute(function, FUNCTION_INDEX, "noinline") ? VALUE_NEVER_INLINED : 0) |
        (has_attribute(function, FUNCTION_INDEX, "optnone") ? VALUE_UNOPTIMIZED : 0) |
        (has_attribute(function, FUNCTION_INDEX, "alwaysinline") ? VALUE_ALWAYS_INLINED : 0) |
        (names_processor(summarizer, function) ? VALUE_NAMES_PROCESSOR : 0);
    value->features =
        add_string(summarizer, bytes_of_string(backend_shared_features(
                                   arena, string_attribute(arena, function, "target-features"))));
    summarizer->result.flags |=
        has_attribute(function, FUNCTION_INDEX, "sanitize_address") ? MODULE_IS_SANITIZED : 0;
    if (is_kernel(function))
        read_kernel_bounds(arena, value, function);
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
    struct summary_value *value = summarizer->current = &summarizer->result.values.items[index];
    value->name = add_string(summarizer, name_of(handle));
    value->comdat = names_its_comdat(summarizer, handle) ? value->name : 0;
    value->first_reference = (uint32_t)summarizer->result.references.count;
    value->kind = llvm.IsAFunction(handle)         ? VALUE_FUNCTION
                  : llvm.IsAGlobalVariable(handle) ? VALUE_VARIABLE
                                                   : VALUE_ALIAS;
    const char *section = value->kind == VALUE_ALIAS ? NULL : llvm.GetSection(handle);
    value->flags |=
        (llvm.IsDeclaration(handle) ? 0 : VALUE_DEFINED) |
        (has_local_linkage(handle) ? VALUE_LOCAL : 0) |
        (llvm.GetLinkage(handle) == LLVMAvailableExternallyLinkage ? VALUE_ONLY_A_COPY : 0) |
        (is_repeated(handle) ? VALUE_REPEATED : 0) | (section && *section ? VALUE_IN_SECTION : 0);
    if (section && strcmp(section, BACKEND_HANDLE_SECTION) == 0) {
        summarizer->result.flags |= MODULE_ENQUEUES_KERNELS;
        value->flags |= VALUE_HANDLE | VALUE_USED;
    }
    if (value->kind == VALUE_VARIABLE)
        describe_variable(summarizer->arena, summarizer->module, handle, value);
    else if (value->kind == VALUE_ALIAS)
        value->flags |= llvm.IsAGlobalValue(llvm.AliasGetAliasee(handle)) ? VALUE_PLAIN_ALIAS : 0;
    else if (value->flags & VALUE_DEFINED)
        read_function(summarizer, handle);
    /* The operands are an initializer, an aliasee, or a function's personality. */
    for (int i = 0; i < llvm.GetNumOperands(handle); i++)
        add_addresses(summarizer, llvm.GetOperand(handle, (unsigned)i), false);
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
            summarizer->result.values.items[underlying_value(summarizer, item)].flags |= flags;
}

static void read_structors(struct summarizer *summarizer, uint32_t list) {
    enum { PRIORITY, FUNCTION, OWNER }; /* the fields of an item, from the language reference */
    LLVMValueRef item;
    for (unsigned i = 0; (item = list_item(summarizer->module, STRUCTOR_LISTS[list], i)); i++) {
        struct summary_structor structor = {
            list, (uint32_t)llvm.ConstIntGetZExtValue(llvm.GetAggregateElement(item, PRIORITY)),
            underlying_value(summarizer, llvm.GetAggregateElement(item, FUNCTION)),
            underlying_value(summarizer, llvm.GetAggregateElement(item, OWNER))};
        if (structor.function != NO_VALUE)
            VECTOR_PUSH(summarizer->arena, &summarizer->result.structors, structor);
    }
}

/* Intrinsics and LLVM's own lists are no values of the program. */
static void list_values(struct summarizer *summarizer) {
    struct arena *arena = summarizer->arena;
    value_vector all = global_values(arena, summarizer->module);
    name_values(arena, &all);
    for (size_t i = 0; i < all.count; i++) {
        struct bytes name = name_of(all.items[i]);
        if (bytes_start_with(name, "llvm.type.") || bytes_start_with(name, "llvm.public.type."))
            summarizer->result.flags |= MODULE_TESTS_TYPES;
        if (bytes_start_with(name, "llvm.") &&
            (llvm.IsAFunction(all.items[i]) ||
             llvm.GetLinkage(all.items[i]) == LLVMAppendingLinkage))
            continue;
        if (bytes_start_with(name, "llvm.") && is_lds(all.items[i]))
            summarizer->result.flags |= MODULE_HAS_LOWERED_LDS;
        VECTOR_PUSH(arena, &summarizer->handles, all.items[i]);
        VECTOR_PUSH(arena, &summarizer->result.values, (struct summary_value){0});
        *id_map_slot(arena, &summarizer->by_handle, (uintptr_t)all.items[i]) =
            (uint32_t)summarizer->handles.count;
    }
    summarizer->last_reference = ARENA_ARRAY(arena, uint32_t, summarizer->handles.count);
}

static uint64_t module_flag(const struct task *task, LLVMModuleRef module, const char *key) {
    LLVMMetadataRef flag = llvm.GetModuleFlag(module, key, strlen(key));
    LLVMValueRef number =
        flag ? llvm.GetOperand(llvm.MetadataAsValue(task->context, flag), 0) : NULL;
    return number && llvm.IsAConstantInt(number) ? llvm.ConstIntGetZExtValue(number) : 0;
}

/* The linker checks the producer that an object names, which for bitcode is only the front end. */
static bool check_barriers(const struct task *task, const struct summarizer *summarizer) {
    for (size_t i = 0;
         llvm.library.major > BACKEND_LAST_BARRIER_RELEASE && i < summarizer->handles.count; i++)
        if (summarizer->result.values.items[i].flags & VALUE_BARRIER)
            return job_error(
                task->job,
                "how release %u encodes a named barrier is not known; give --libllvm of release %d",
                llvm.library.major, BACKEND_LAST_BARRIER_RELEASE);
    return true;
}

static void read_module(const struct task *task, struct summarizer *summarizer) {
    struct module_summary *result = &summarizer->result;
    LLVMModuleRef module = summarizer->module;
    result->release = llvm.library.major;
    result->code_object_version =
        module_flag(task, module, BACKEND_VERSION_FLAG) / BACKEND_VERSION_SCALE;
    result->flags = read_module_assembly(&summarizer->words, module) |
                    (module_flag(task, module, "openmp-device") ? MODULE_USES_OPENMP : 0);
    add_string(summarizer, bytes_of_string(""));
    summarizer->always_inline = attribute_kind("alwaysinline");
    list_values(summarizer);
    for (uint32_t i = 0; i < summarizer->handles.count; i++)
        read_value(summarizer, i);
    mark_used(summarizer, "llvm.used", VALUE_USED | VALUE_RETAINED);
    mark_used(summarizer, "llvm.compiler.used", VALUE_USED);
    read_structors(summarizer, CONSTRUCTORS);
    read_structors(summarizer, DESTRUCTORS);
    result->assembly_words = summarizer->words.list;
    result->strings = buffer_bytes(&summarizer->strings);
}

bool summarize(struct task *task) {
    struct machine machine = take_machine(task);
    uint64_t asked_version = take_number(&task->request);
    string_vector lost = take_strings(&task->request, task->arena);
    LLVMModuleRef module = parse_prevailing(task, take_bytes(&task->request), &lost);
    if (!module || !start_machine(task, &machine, module))
        return false;
    if (llvm.GetFirstGlobalIFunc(module))
        return job_error(task->job, "it has an ifunc, which no loader of code objects resolves");
    add_version(task, module, asked_version);
    struct summarizer summarizer = {task->arena, module, .strings.arena = task->arena,
                                    .words.arena = task->arena};
    struct module_summary *summary = &summarizer.result;
    struct listing listing = {0};
    read_module(task, &summarizer);
    if (!check_barriers(task, &summarizer) ||
        !print_listing(task, module, &summarizer.handles, summary, &listing))
        return false;
    summary->flags |= listing.debug_form == DEBUG_NONE ? 0 : MODULE_HAS_DEBUG_INFO;
    if (summary->release >= BACKEND_OBJECT_LINKING_RELEASE &&
        !find_unused_inputs(task, &machine, module, &summarizer.handles, summary->values.items,
                            &summary->inputs))
        return false;
    struct buffer output = {.arena = task->arena};
    put_bytes(&output, summary_write(task->arena, summary));
    put_bytes(&output, listing_pack(task->arena, &listing));
    task->output = buffer_bytes(&output);
    return true;
}
