/* The calls and their arguments are those that clang's own code makes without -fgpu-rdc. */
#include "wrapper/registration/entry_loop.h"

/* A number that depends on the form of the current entry. */
static LLVMValueRef by_form(const struct entry_loop *loop, uint64_t full, uint64_t in_short) {
    const struct host_module *host = loop->host;
    if (!loop->is_short)
        return ir_integer(host, 64, full);
    return host->LLVMBuildSelect(host->builder, loop->is_short, ir_integer(host, 64, in_short),
                                 ir_integer(host, 64, full), "");
}

static LLVMValueRef address_in_entry(const struct entry_loop *loop, LLVMValueRef offset) {
    const struct host_module *host = loop->host;
    return host->LLVMBuildGEP2(host->builder, ir_integer_type(host, 8), loop->entry, &offset, 1,
                               "");
}

static LLVMValueRef load_at(const struct entry_loop *loop, LLVMTypeRef type, uint64_t full,
                            uint64_t in_short, const char *name) {
    const struct host_module *host = loop->host;
    return host->LLVMBuildLoad2(host->builder, type,
                                address_in_entry(loop, by_form(loop, full, in_short)), name);
}

#define LOAD_FIELD(loop, type, field)                                                              \
    load_at(loop, type, offsetof(struct offload_entry, field),                                     \
            offsetof(struct short_offload_entry, field), #field)

/* For a field that a short entry lacks. */
#define LOAD_FULL_FIELD(loop, type, field)                                                         \
    load_at(loop, type, offsetof(struct offload_entry, field), 0, #field)

/* 0 or 1, as an int. */
static LLVMValueRef test_flag(const struct host_module *host, LLVMValueRef flags, unsigned flag,
                              const char *name) {
    LLVMValueRef bit = host->LLVMBuildAnd(host->builder, flags, ir_integer(host, 32, flag), "");
    LLVMValueRef set = ir_compare(host, LLVMIntNE, bit, ir_integer(host, 32, 0));
    return host->LLVMBuildZExt(host->builder, set, ir_integer_type(host, 32), name);
}

static void call_and_go_on(const struct entry_loop *loop, LLVMTypeRef result, const char *name,
                           LLVMValueRef *arguments, unsigned count) {
    const struct host_module *host = loop->host;
    ir_call(host, result, arena_format(host->job->arena, "%s%s", loop->prefix, name), arguments,
            count);
    host->LLVMBuildBr(host->builder, loop->next);
}

/* One case of the switch over the types of variable. */
static void register_type(const struct entry_loop *loop, LLVMValueRef choice, unsigned type,
                          const char *function, LLVMValueRef *arguments, unsigned count) {
    const struct host_module *host = loop->host;
    LLVMBasicBlockRef block = ir_block(host, function);
    host->LLVMAddCase(choice, ir_integer(host, 32, type), block);
    host->LLVMPositionBuilderAtEnd(host->builder, block);
    call_and_go_on(loop, host->none, function, arguments, count);
}

static void register_variable(const struct entry_loop *loop, LLVMValueRef address,
                              LLVMValueRef name, LLVMValueRef size) {
    const struct host_module *host = loop->host;
    LLVMValueRef handle = loop->handle;
    LLVMValueRef flags = LOAD_FIELD(loop, ir_integer_type(host, 32), flags);
    LLVMValueRef data = LOAD_FIELD(loop, ir_integer_type(host, 32), data);
    LLVMValueRef pointer = LOAD_FULL_FIELD(loop, host->pointer, auxiliary);
    LLVMValueRef external = test_flag(host, flags, ENTRY_EXTERN, "extern");
    LLVMValueRef constant = test_flag(host, flags, ENTRY_CONSTANT, "constant");
    LLVMValueRef normalized = test_flag(host, flags, ENTRY_NORMALIZED, "normalized");
    LLVMValueRef type =
        host->LLVMBuildAnd(host->builder, flags, ir_integer(host, 32, ENTRY_TYPE_MASK), "type");
    LLVMValueRef choice = host->LLVMBuildSwitch(host->builder, type, loop->next, 0);
    register_type(
        loop, choice, ENTRY_VARIABLE, "RegisterVar",
        VALUES(handle, address, name, name, external, size, constant, ir_integer(host, 32, 0)));
    register_type(loop, choice, ENTRY_MANAGED, "RegisterManagedVar",
                  VALUES(handle, pointer, address, name, size, data));
    if (loop->kind != OFFLOAD_HIP) /* CUDA 12 dropped the other two */
        return;
    register_type(loop, choice, ENTRY_SURFACE, "RegisterSurface",
                  VALUES(handle, address, name, name, data, external));
    register_type(loop, choice, ENTRY_TEXTURE, "RegisterTexture",
                  VALUES(handle, address, name, name, data, normalized, external));
}

static void skip_other_languages(const struct entry_loop *loop) {
    const struct host_module *host = loop->host;
    LLVMValueRef kind = LOAD_FULL_FIELD(loop, ir_integer_type(host, 16), kind);
    LLVMValueRef is_ours = ir_compare(host, LLVMIntEQ, kind, ir_integer(host, 16, loop->kind));
    if (loop->kind == OFFLOAD_HIP)
        is_ours = host->LLVMBuildOr(
            host->builder, is_ours,
            ir_compare(host, LLVMIntEQ, kind, ir_integer(host, 16, OFFLOAD_EARLY_HIP)), "");
    ir_continue_if(host, is_ours, "ours", loop->next);
}

static void register_entry(const struct entry_loop *loop) {
    const struct host_module *host = loop->host;
    LLVMValueRef address = LOAD_FIELD(loop, host->pointer, address);
    LLVMValueRef name = LOAD_FIELD(loop, host->pointer, name);
    LLVMValueRef size = LOAD_FIELD(loop, ir_integer_type(host, 64), size);
    LLVMBasicBlockRef variable = ir_block(host, "variable");
    ir_continue_if(host, ir_compare(host, LLVMIntEQ, size, ir_integer(host, 64, 0)), "kernel",
                   variable);
    LLVMValueRef no_thread_limit = ir_integer(host, 32, UINT32_MAX);
    call_and_go_on(loop, ir_integer_type(host, 32), "RegisterFunction",
                   VALUES(loop->handle, address, name, name, no_thread_limit, host->null,
                          host->null, host->null, host->null, host->null));
    host->LLVMPositionBuilderAtEnd(host->builder, variable);
    register_variable(loop, address, name, size);
}

void register_entries(struct entry_loop loop, struct entry_array array,
                      enum entry_contents contents) {
    const struct host_module *host = loop.host;
    LLVMBasicBlockRef before = host->LLVMGetInsertBlock(host->builder);
    LLVMBasicBlockRef test = ir_block(host, "test");
    LLVMBasicBlockRef done = ir_block(host, "done");
    loop.next = ir_block(host, "next");
    host->LLVMBuildBr(host->builder, test);

    host->LLVMPositionBuilderAtEnd(host->builder, test);
    loop.entry = host->LLVMBuildPhi(host->builder, host->pointer, "entry");
    ir_continue_if(host, ir_compare(host, LLVMIntNE, loop.entry, array.end), "body", done);
    if (contents == ENTRIES_OF_EARLY_HIP)
        loop.is_short = ir_compare(host, LLVMIntNE, LOAD_FULL_FIELD(&loop, host->pointer, reserved),
                                   host->null);
    else
        skip_other_languages(&loop);
    register_entry(&loop);

    host->LLVMPositionBuilderAtEnd(host->builder, loop.next);
    LLVMValueRef following = address_in_entry(
        &loop, by_form(&loop, sizeof(struct offload_entry), sizeof(struct short_offload_entry)));
    host->LLVMBuildBr(host->builder, test);
    host->LLVMAddIncoming(loop.entry, (LLVMValueRef[]){array.begin, following},
                          (LLVMBasicBlockRef[]){before, loop.next}, 2);
    host->LLVMPositionBuilderAtEnd(host->builder, done);
}
