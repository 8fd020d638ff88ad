/* The functions of LLVM's C API that a worker calls, as `llvm.Name`. */
#ifndef LTO_IR_LLVM_API_H
#define LTO_IR_LLVM_API_H

#include "support/fingerprint.h"
#include "support/vector.h"
#include "llvm/library.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

/* Opcodes and value kinds are left out on purpose: their numbers differ between releases. */
/* clang-format off */
#define WORKER_FUNCTIONS(X) \
    X(ABISizeOfType) X(AddFunction) X(AddGlobalInAddressSpace) X(AddModuleFlag) \
    X(AddNamedMetadataOperand) X(AddTargetDependentFunctionAttr) X(AliasGetAliasee) \
    X(AppendBasicBlockInContext) X(ArrayType2) X(BasicBlockAsValue) X(BuildCall2) X(BuildRetVoid) \
    X(ConstInt) X(ConstIntGetZExtValue) X(ConstNamedStruct) X(ConstPointerCast) X(ConstPtrToInt) \
    X(ContextCreate) X(ContextDispose) X(ContextSetDiscardValueNames) X(CountParams) \
    X(CountStructElementTypes) X(CreateBuilderInContext) X(CreateMemoryBufferWithMemoryRange) \
    X(CreatePassBuilderOptions) X(CreateTargetDataLayout) X(CreateTargetMachine) X(DeleteFunction) \
    X(DisposeBuilder) X(DisposeMemoryBuffer) X(DisposeMessage) X(DisposePassBuilderOptions) \
    X(DisposeTargetData) X(DisposeTargetMachine) X(FunctionType) X(GetAggregateElement) \
    X(GetAlignment) X(GetAttributeCountAtIndex) X(GetAttributesAtIndex) X(GetBasicBlockParent) \
    X(GetBitcodeModuleInContext2) X(GetBlockAddressFunction) X(GetBufferSize) X(GetBufferStart) \
    X(GetCallSiteEnumAttribute) X(GetCalledFunctionType) X(GetCalledValue) X(GetComdat) \
    X(GetElementType) X(GetEnumAttributeAtIndex) X(GetEnumAttributeKindForName) X(GetErrorMessage) \
    X(GetFirstBasicBlock) X(GetFirstFunction) X(GetFirstGlobal) X(GetFirstGlobalAlias) \
    X(GetFirstGlobalIFunc) X(GetFirstInstruction) X(GetFirstUse) X(GetFunctionCallConv) \
    X(GetGEPSourceElementType) X(GetInitializer) X(GetInlineAsmAsmString) \
    X(GetInlineAsmConstraintString) X(GetInstructionParent) X(GetLinkage) X(GetMDKindIDInContext) \
    X(GetMDString) X(GetMetadata) X(GetModuleDataLayout) X(GetModuleFlag) X(GetModuleInlineAsm) \
    X(GetNamedFunction) X(GetNamedGlobal) X(GetNextBasicBlock) X(GetNextFunction) X(GetNextGlobal) \
    X(GetNextGlobalAlias) X(GetNextInstruction) X(GetNextUse) X(GetNumOperands) X(GetOperand) \
    X(GetOperandUse) X(GetOrInsertComdat) X(GetOrdering) X(GetParam) X(GetPointerAddressSpace) \
    X(GetPoison) X(GetSection) X(GetStringAttributeAtIndex) X(GetStringAttributeKind) \
    X(GetStringAttributeValue) X(GetStructName) X(GetTarget) X(GetTargetFromTriple) X(GetTypeKind) \
    X(GetUnnamedAddress) X(GetUser) X(GetValueName2) X(GetVisibility) X(GetVolatile) \
    X(GlobalGetValueType) X(InstructionEraseFromParent) X(Int32TypeInContext) X(Int8TypeInContext) \
    X(IsAAddrSpaceCastInst) X(IsABlockAddress) X(IsACallInst) X(IsAConstant) \
    X(IsAConstantDataSequential) X(IsAConstantExpr) X(IsAConstantInt) X(IsAFunction) \
    X(IsAGetElementPtrInst) X(IsAGlobalObject) X(IsAGlobalValue) X(IsAGlobalVariable) \
    X(IsAInlineAsm) X(IsAInstruction) X(IsAInvokeInst) X(IsALoadInst) X(IsAMDNode) \
    X(IsConstantString) X(IsDeclaration) X(IsExternallyInitialized) X(IsFunctionVarArg) \
    X(IsGlobalConstant) X(IsLiteralStruct) X(IsStringAttribute) X(LinkModules2) \
    X(MDNodeInContext2) X(MDStringInContext2) X(MetadataAsValue) X(ModuleCreateWithNameInContext) \
    X(ParseBitcodeInContext2) X(ParseCommandLineOptions) X(ParseIRInContext) \
    X(PassBuilderOptionsSetLoopVectorization) X(PassBuilderOptionsSetSLPVectorization) \
    X(PositionBuilderAtEnd) X(PositionBuilderBefore) X(PrintModuleToString) \
    X(RemoveStringAttributeAtIndex) X(ReplaceAllUsesWith) X(RunPasses) X(SetComdat) \
    X(SetInitializer) X(SetLinkage) X(SetModuleDataLayout) X(SetSection) X(SetTarget) \
    X(SetTargetMachineAsmVerbosity) X(SetValueName2) X(SetVisibility) X(StructGetTypeAtIndex) \
    X(TargetMachineEmitToMemoryBuffer) X(TypeIsSized) X(TypeOf) X(ValueAsMetadata) X(VerifyModule) \
    X(VoidTypeInContext) X(WriteBitcodeToMemoryBuffer)
/* clang-format on */

#define WORKER_DECLARE(name) __typeof__(LLVM##name) *(name);

/* Options that change from task to task. */
enum llvm_switch {
    SWITCH_OBJECT_LINKING,
    SWITCH_LDS_LOWERING,
    SWITCH_NO_LDS_PROMOTION,
    SWITCH_NO_OPENMP_OPT,
    SWITCH_VARIADIC_LOWERING,
    SWITCH_INLINE_ANY_FEATURES,
    SWITCH_COUNT,
};

struct llvm_api {
    WORKER_FUNCTIONS(WORKER_DECLARE)
    struct llvm_library library;
    bool has_options;                   /* all requests that have any have the same */
    const char *switches[SWITCH_COUNT]; /* the last word for each */
    LLVMTargetMachineRef last_machine;
    struct fingerprint last_machine_key;
};

/* A worker is a process with one libLLVM, and no part of our library. */
extern struct llvm_api llvm;

/* Loads libLLVM and sets its options, unless that is done. */
bool start_llvm(struct job *job, const char *path, const string_vector *options);

void set_llvm_switch(struct arena *arena, enum llvm_switch which, bool is_on);
void set_llvm_options(struct arena *arena, const char *const *words, size_t count);

#endif
