#include "wrapper/registration/host_module.h"

#include "wrapper/command/triple.h"
#include "llvm/init_arrays.h"

enum { LEAST_RELEASE = 19 }; /* for constants of more than 4 GiB */

static void dispose(void *resource) {
    const struct host_module *host = resource;
    host->LLVMDisposeBuilder(host->builder);
    host->LLVMContextDispose(host->context);
    host->LLVMDisposeTargetMachine(host->machine);
}

static bool load_llvm(struct job *job, const char *libllvm, const char *triple,
                      struct host_module *api) {
    struct llvm_library *library = &api->library;
    if (!llvm_open(job, libllvm, LEAST_RELEASE, "registering device code", library) ||
        !llvm_initialize_target(job, library, triple_host_backend(triple)))
        return false;
    HOST_MODULE_FUNCTIONS(LLVM_BIND)
    return job_ok(job);
}

static void keep_first_line(void *user, enum objlink_message_kind kind, const char *text) {
    struct buffer *fault = user;
    if (kind == OBJLINK_ERROR && fault->size == 0)
        buffer_append(fault, text, strcspn(text, ";\n"));
}

const char *host_module_fault(struct arena *arena, const char *libllvm, const char *triple) {
    struct buffer fault = {.arena = arena};
    struct job job = {.arena = arena, .handler = keep_first_line, .user = &fault};
    return load_llvm(&job, libllvm, triple, ARENA_NEW(arena, struct host_module))
               ? NULL
               : buffer_string(&fault);
}

static bool report(const struct host_module *host, char *fault) {
    job_error(host->job, "cannot compile the registration module: %s", fault);
    host->LLVMDisposeMessage(fault);
    return false;
}

struct host_module *host_module_create(struct job *job, const char *libllvm, const char *triple) {
    struct host_module *host = ARENA_NEW(job->arena, struct host_module);
    host->job = job;
    LLVMTargetRef target;
    char *fault;
    if (!load_llvm(job, libllvm, triple, host) ||
        (host->LLVMGetTargetFromTriple(triple, &target, &fault) && !report(host, fault)))
        return NULL;
    /* RISC-V and LoongArch linkers refuse an object whose floating-point ABI differs. */
    const char *features = starts_with(triple, "riscv") || starts_with(triple, "loong") ? "+d" : "";
    host->machine = host->LLVMCreateTargetMachine(
        target, triple, "", features, LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelDefault);
    host->context = host->LLVMContextCreate();
    host->builder = host->LLVMCreateBuilderInContext(host->context);
    arena_defer(job->arena, dispose, host);
    host->module = host->LLVMModuleCreateWithNameInContext("offload.wrapper.module", host->context);
    host->LLVMSetTarget(host->module, triple);
    LLVMTargetDataRef layout = host->LLVMCreateTargetDataLayout(host->machine);
    host->LLVMSetModuleDataLayout(host->module, layout);
    host->LLVMDisposeTargetData(layout);
    host->none = host->LLVMVoidTypeInContext(host->context);
    host->pointer = host->LLVMPointerTypeInContext(host->context, 0);
    host->null = host->LLVMConstNull(host->pointer);
    return host;
}

bool host_module_emit(const struct host_module *host, enum module_format format,
                      struct bytes *output) {
    struct arena *arena = host->job->arena;
    if (format == MODULE_TEXT) {
        char *text = host->LLVMPrintModuleToString(host->module);
        *output = bytes_of_string(arena_copy(arena, text, strlen(text)));
        host->LLVMDisposeMessage(text);
        return true;
    }
    LLVMMemoryBufferRef buffer;
    char *fault;
    if (format == MODULE_BITCODE)
        buffer = host->LLVMWriteBitcodeToMemoryBuffer(host->module);
    else if (!llvm_use_init_arrays(host->job, &host->library, host->module))
        return false;
    else if (host->LLVMTargetMachineEmitToMemoryBuffer(host->machine, host->module, LLVMObjectFile,
                                                       &fault, &buffer))
        return report(host, fault);
    size_t size = host->LLVMGetBufferSize(buffer);
    *output = bytes_of(arena_copy(arena, host->LLVMGetBufferStart(buffer), size), size);
    host->LLVMDisposeMemoryBuffer(buffer);
    return true;
}

LLVMTypeRef ir_integer_type(const struct host_module *host, unsigned bits) {
    return host->LLVMIntTypeInContext(host->context, bits);
}

LLVMValueRef ir_integer(const struct host_module *host, unsigned bits, uint64_t value) {
    return host->LLVMConstInt(ir_integer_type(host, bits), value, false);
}

LLVMValueRef ir_bytes(const struct host_module *host, struct bytes content) {
    return host->LLVMConstStringInContext2(host->context, (const char *)content.data, content.size,
                                           true);
}

LLVMValueRef ir_struct(const struct host_module *host, LLVMValueRef *fields, unsigned count) {
    return host->LLVMConstStructInContext(host->context, fields, count, false);
}

LLVMValueRef ir_offset(const struct host_module *host, LLVMValueRef global, uint64_t offset) {
    return host->LLVMConstGEP2(ir_integer_type(host, 8), global,
                               VALUES(ir_integer(host, 64, offset)));
}

LLVMValueRef ir_variable(const struct host_module *host, const char *name, LLVMValueRef value) {
    LLVMValueRef global = host->LLVMAddGlobal(host->module, host->LLVMTypeOf(value), name);
    host->LLVMSetInitializer(global, value);
    host->LLVMSetLinkage(global, LLVMInternalLinkage);
    return global;
}

LLVMValueRef ir_constant(const struct host_module *host, const char *name, LLVMValueRef value,
                         const char *section, unsigned alignment) {
    LLVMValueRef global = ir_variable(host, name, value);
    host->LLVMSetGlobalConstant(global, true);
    host->LLVMSetAlignment(global, alignment);
    if (section)
        host->LLVMSetSection(global, section);
    return global;
}

void ir_list(const struct host_module *host, const char *name, LLVMValueRef *items,
             unsigned count) {
    LLVMValueRef list =
        ir_variable(host, name, host->LLVMConstArray2(host->LLVMTypeOf(items[0]), items, count));
    host->LLVMSetLinkage(list, LLVMAppendingLinkage);
    if (ends_with(name, ".used"))
        host->LLVMSetSection(list, "llvm.metadata");
}

/* LLVM would rename the function, and the program would call something else. */
static void check_name_is_free(const struct host_module *host, const char *name) {
    if (host->LLVMGetNamedGlobal(host->module, name) ||
        host->LLVMGetNamedFunction(host->module, name))
        job_error(host->job, "the name '%s' is needed twice; choose an --embed-prefix", name);
}

LLVMValueRef ir_function(struct host_module *host, const char *name) {
    check_name_is_free(host, name);
    host->function = host->LLVMAddFunction(host->module, name,
                                           host->LLVMFunctionType(host->none, NULL, 0, false));
    host->LLVMSetLinkage(host->function, LLVMInternalLinkage);
    host->LLVMPositionBuilderAtEnd(host->builder, ir_block(host, "start"));
    return host->function;
}

LLVMBasicBlockRef ir_block(const struct host_module *host, const char *name) {
    return host->LLVMAppendBasicBlockInContext(host->context, host->function, name);
}

LLVMValueRef ir_compare(const struct host_module *host, LLVMIntPredicate predicate,
                        LLVMValueRef left, LLVMValueRef right) {
    return host->LLVMBuildICmp(host->builder, predicate, left, right, "");
}

void ir_continue_if(const struct host_module *host, LLVMValueRef condition, const char *name,
                    LLVMBasicBlockRef otherwise) {
    LLVMBasicBlockRef then = ir_block(host, name);
    host->LLVMBuildCondBr(host->builder, condition, then, otherwise);
    host->LLVMPositionBuilderAtEnd(host->builder, then);
}

LLVMValueRef ir_call(const struct host_module *host, LLVMTypeRef result, const char *name,
                     LLVMValueRef *arguments, unsigned count) {
    LLVMTypeRef *types = ARENA_ARRAY(host->job->arena, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = host->LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = host->LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = host->LLVMGetNamedFunction(host->module, name);
    if (!function || !host->LLVMIsDeclaration(function)) {
        check_name_is_free(host, name);
        function = host->LLVMAddFunction(host->module, name, type);
    }
    return host->LLVMBuildCall2(host->builder, type, function, arguments, count, "");
}
