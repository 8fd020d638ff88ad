/* An LLVM module for the host, and helpers that build the IR which registration needs. */
#ifndef WRAPPER_REGISTRATION_HOST_MODULE_H
#define WRAPPER_REGISTRATION_HOST_MODULE_H

#include "llvm/library.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* clang-format off */
#define HOST_MODULE_FUNCTIONS(X) \
    X(LLVMAddAlias2) X(LLVMAddCase) X(LLVMAddFunction) X(LLVMAddGlobal) X(LLVMAddIncoming) \
    X(LLVMAppendBasicBlockInContext) X(LLVMArrayType2) X(LLVMBuildAnd) X(LLVMBuildBr) \
    X(LLVMBuildCall2) X(LLVMBuildCondBr) X(LLVMBuildGEP2) X(LLVMBuildICmp) X(LLVMBuildLoad2) \
    X(LLVMBuildOr) X(LLVMBuildPhi) X(LLVMBuildRetVoid) X(LLVMBuildSelect) X(LLVMBuildStore) \
    X(LLVMBuildSwitch) X(LLVMBuildZExt) X(LLVMConstArray2) X(LLVMConstGEP2) \
    X(LLVMConstInt) X(LLVMConstNamedStruct) X(LLVMConstNull) X(LLVMConstStringInContext2) \
    X(LLVMConstStructInContext) X(LLVMContextCreate) X(LLVMContextDispose) \
    X(LLVMCreateBuilderInContext) X(LLVMCreateTargetDataLayout) X(LLVMCreateTargetMachine) \
    X(LLVMDisposeBuilder) X(LLVMDisposeMemoryBuffer) X(LLVMDisposeMessage) \
    X(LLVMDisposeTargetData) X(LLVMDisposeTargetMachine) X(LLVMFunctionType) X(LLVMGetBufferSize) \
    X(LLVMGetBufferStart) X(LLVMGetInsertBlock) X(LLVMGetNamedFunction) X(LLVMGetNamedGlobal) \
    X(LLVMGetTargetFromTriple) X(LLVMIntTypeInContext) X(LLVMIsDeclaration) \
    X(LLVMModuleCreateWithNameInContext) \
    X(LLVMPointerTypeInContext) X(LLVMPositionBuilderAtEnd) X(LLVMPrintModuleToString) \
    X(LLVMSetAlignment) X(LLVMSetGlobalConstant) X(LLVMSetInitializer) X(LLVMSetLinkage) \
    X(LLVMSetModuleDataLayout) X(LLVMSetSection) X(LLVMSetTarget) X(LLVMSetVisibility) \
    X(LLVMStructCreateNamed) X(LLVMStructSetBody) \
    X(LLVMTargetMachineEmitToMemoryBuffer) X(LLVMTypeOf) X(LLVMVoidTypeInContext) \
    X(LLVMWriteBitcodeToMemoryBuffer)
/* clang-format on */

struct host_module {
    HOST_MODULE_FUNCTIONS(LLVM_DECLARE)
    struct llvm_library library;
    struct job *job;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    LLVMValueRef function; /* the one being built */
    LLVMTypeRef none;
    LLVMTypeRef pointer;
    LLVMValueRef null;
};

enum module_format { MODULE_OBJECT, MODULE_BITCODE, MODULE_TEXT };

/* Why no libLLVM can write registration code for the host; NULL if one can. */
const char *host_module_fault(struct arena *arena, const char *libllvm, const char *triple);

/* It lasts as long as the job's arena. NULL after an error. */
struct host_module *host_module_create(struct job *job, const char *libllvm, const char *triple);

/* Making an object changes the module, so ask for that last. */
bool host_module_emit(const struct host_module *host, enum module_format format,
                      struct bytes *output);

/* Passes its arguments as an array and a count. */
#define VALUES(...)                                                                                \
    (LLVMValueRef[]){__VA_ARGS__}, (unsigned)COUNT_OF(((LLVMValueRef[]){__VA_ARGS__}))

LLVMTypeRef ir_integer_type(const struct host_module *host, unsigned bits);
LLVMValueRef ir_integer(const struct host_module *host, unsigned bits, uint64_t value);
LLVMValueRef ir_bytes(const struct host_module *host, struct bytes content);
LLVMValueRef ir_struct(const struct host_module *host, LLVMValueRef *fields, unsigned count);

/* The address `offset` bytes into a global. */
LLVMValueRef ir_offset(const struct host_module *host, LLVMValueRef global, uint64_t offset);

/* A global that only this module sees. `section` may be NULL. */
LLVMValueRef ir_constant(const struct host_module *host, const char *name, LLVMValueRef value,
                         const char *section, unsigned alignment);
LLVMValueRef ir_variable(const struct host_module *host, const char *name, LLVMValueRef value);

/* One of LLVM's own arrays, such as llvm.global_ctors. */
void ir_list(const struct host_module *host, const char *name, LLVMValueRef *items, unsigned count);

/* Starts an internal `void name(void)`, into which the builder then writes. */
LLVMValueRef ir_function(struct host_module *host, const char *name);
LLVMBasicBlockRef ir_block(const struct host_module *host, const char *name);

LLVMValueRef ir_compare(const struct host_module *host, LLVMIntPredicate predicate,
                        LLVMValueRef left, LLVMValueRef right);

/* Goes on in a new block called `name` if `condition` holds, and jumps to `otherwise` if not. */
void ir_continue_if(const struct host_module *host, LLVMValueRef condition, const char *name,
                    LLVMBasicBlockRef otherwise);

/* Calls an external function. The first call declares it, with the types of the arguments. */
LLVMValueRef ir_call(const struct host_module *host, LLVMTypeRef result, const char *name,
                     LLVMValueRef *arguments, unsigned count);

#endif
