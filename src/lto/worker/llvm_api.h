/* The functions of LLVM's C API that a worker calls, as `llvm.Name`. */
#ifndef LTO_WORKER_LLVM_API_H
#define LTO_WORKER_LLVM_API_H

#include "support/vector.h"
#include "llvm/library.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

/* Opcodes and value kinds are left out on purpose: their numbers differ between releases. */
/* clang-format off */
#define WORKER_FUNCTIONS(X) \
    X(ABISizeOfType) X(AddAttributeAtIndex) X(AddFunction) X(AddGlobalInAddressSpace) \
    X(AddModuleFlag) X(AddTargetDependentFunctionAttr) X(AliasGetAliasee) X(AliasSetAliasee) \
    X(AppendBasicBlockInContext) X(ArrayType2) X(BuildRetVoid) X(ConstArray2) X(ConstInt) \
    X(ConstIntGetZExtValue) X(ConstNamedStruct) X(ConstNull) X(ConstPointerCast) X(ConstPtrToInt) \
    X(ContextCreate) X(ContextDispose) X(CountParams) X(CountStructElementTypes) \
    X(CreateBuilderInContext) X(CreateEnumAttribute) X(CreateMemoryBufferWithMemoryRange) \
    X(CreatePassBuilderOptions) X(CreateTargetDataLayout) X(CreateTargetMachine) X(DeleteGlobal) \
    X(DisposeBuilder) X(DisposeMemoryBuffer) X(DisposePassBuilderOptions) X(DisposeTargetData) \
    X(DisposeTargetMachine) X(FunctionType) X(GetAggregateElement) X(GetAlignment) X(GetAsString) \
    X(GetAttributeCountAtIndex) X(GetAttributesAtIndex) X(GetBasicBlockParent) \
    X(GetBitcodeModuleInContext2) X(GetBlockAddressFunction) X(GetBufferSize) X(GetBufferStart) \
    X(GetCallSiteEnumAttribute) X(GetCalledValue) X(GetComdat) X(GetElementType) \
    X(GetEnumAttributeAtIndex) X(GetEnumAttributeKindForName) X(GetEnumAttributeValue) \
    X(GetErrorMessage) X(GetFirstBasicBlock) X(GetFirstFunction) X(GetFirstGlobal) \
    X(GetFirstGlobalAlias) X(GetFirstGlobalIFunc) X(GetFirstInstruction) X(GetFirstUse) \
    X(GetFunctionCallConv) X(GetInitializer) X(GetInlineAsmAsmString) \
    X(GetInlineAsmConstraintString) X(GetInstructionParent) X(GetLinkage) X(GetMDKindIDInContext) \
    X(GetMDString) X(GetModuleDataLayout) X(GetModuleFlag) X(GetModuleInlineAsm) \
    X(GetNamedFunction) X(GetNamedGlobal) X(GetNamedGlobalAlias) X(GetNamedMetadataNumOperands) \
    X(GetNamedMetadataOperands) X(GetNextBasicBlock) X(GetNextFunction) X(GetNextGlobal) \
    X(GetNextGlobalAlias) X(GetNextInstruction) X(GetNextUse) X(GetNumOperands) X(GetOperand) \
    X(GetOrInsertComdat) X(GetOrdering) X(GetParam) X(GetPointerAddressSpace) X(GetSection) \
    X(GetStringAttributeAtIndex) X(GetStringAttributeKind) X(GetStringAttributeValue) X(GetTarget) \
    X(GetTargetFromTriple) X(GetThreadLocalMode) X(GetTypeKind) X(GetUnnamedAddress) X(GetUser) \
    X(GetValueName2) X(GetVolatile) X(GlobalEraseMetadata) X(GlobalGetValueType) \
    X(InstructionEraseFromParent) X(Int32TypeInContext) X(Int8TypeInContext) \
    X(IsAAddrSpaceCastInst) X(IsABlockAddress) X(IsACallInst) X(IsAConstant) \
    X(IsAConstantDataSequential) X(IsAConstantExpr) X(IsAConstantInt) X(IsAFunction) \
    X(IsAGetElementPtrInst) X(IsAGlobalAlias) X(IsAGlobalObject) X(IsAGlobalValue) \
    X(IsAGlobalVariable) X(IsAInlineAsm) X(IsAInstruction) X(IsAInvokeInst) X(IsALoadInst) \
    X(IsConstantString) X(IsDeclaration) X(IsExternallyInitialized) X(IsFunctionVarArg) \
    X(IsGlobalConstant) X(IsStringAttribute) X(LinkModules2) X(MetadataAsValue) \
    X(ModuleCreateWithNameInContext) X(ParseBitcodeInContext2) X(ParseCommandLineOptions) \
    X(PassBuilderOptionsSetLoopVectorization) X(PassBuilderOptionsSetSLPVectorization) \
    X(PointerTypeInContext) X(PositionBuilderAtEnd) X(RemoveStringAttributeAtIndex) \
    X(ReplaceAllUsesWith) X(ReplaceMDNodeOperandWith) X(RunPasses) X(RunPassesOnFunction) \
    X(SetAlignment) X(SetComdat) X(SetFunctionCallConv) X(SetGlobalConstant) X(SetInitializer) \
    X(SetLinkage) X(SetModuleDataLayout) X(SetModuleInlineAsm2) X(SetSection) X(SetTarget) \
    X(SetThreadLocalMode) X(SetUnnamedAddress) X(SetValueName2) X(SetVisibility) \
    X(StructGetTypeAtIndex) X(TargetMachineEmitToMemoryBuffer) X(TypeIsSized) X(TypeOf) \
    X(ValueAsMetadata) X(VerifyModule) X(VoidTypeInContext) X(WriteBitcodeToMemoryBuffer)
/* clang-format on */

#define WORKER_DECLARE(name) __typeof__(LLVM##name) *(name);

struct llvm_api {
    WORKER_FUNCTIONS(WORKER_DECLARE)
    struct llvm_library library;
    bool has_options; /* all requests that have any have the same */
};

/* A worker is a process with one libLLVM, and no part of our library. */
extern struct llvm_api llvm;

/* Loads libLLVM and sets its options, unless that is done. */
bool start_llvm(struct job *job, const char *path, const string_vector *options);

void set_llvm_options(struct arena *arena, const char *const *words, size_t count);

#endif
