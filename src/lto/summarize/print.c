#include "lto/summarize/print.h"

#include "lto/protocol/protocol.h"
#include "lto/text/take_apart.h"

static struct listed_value describe(LLVMValueRef handle, const struct summary_value *value) {
    return (struct listed_value){.kind = value->kind,
                                 .attributes = NO_FRAGMENT,
                                 .promises = NO_FRAGMENT,
                                 .address_space = llvm.GetPointerAddressSpace(llvm.TypeOf(handle)),
                                 .alignment = value->alignment,
                                 .is_openmp_runtime =
                                     bytes_start_with(name_of(handle), OPENMP_RUNTIME_PREFIX)};
}

static void name_by_number(struct arena *arena, const value_vector *handles) {
    for (size_t i = 0; i < handles->count; i++) {
        set_name(handles->items[i], "");
        if (llvm.IsAGlobalObject(handles->items[i]))
            llvm.SetComdat(handles->items[i], NULL);
    }
    for (size_t i = 0; i < handles->count; i++)
        set_name(handles->items[i], arena_format(arena, LISTED_VALUE_PREFIX "%zu", i));
}

static void name_local(struct arena *arena, LLVMValueRef value, unsigned *count) {
    if (llvm.GetTypeKind(llvm.TypeOf(value)) != LLVMVoidTypeKind)
        set_name(value, arena_format(arena, LISTED_LOCAL_PREFIX "%u", (*count)++));
}

/* LLVM counts parameters, blocks, and the instructions that have a result. */
static void name_locals(struct arena *arena, LLVMValueRef function) {
    unsigned count = 0;
    for (unsigned i = 0; i < llvm.CountParams(function); i++)
        name_local(arena, llvm.GetParam(function, i), &count);
    for (LLVMBasicBlockRef block = llvm.GetFirstBasicBlock(function); block;
         block = llvm.GetNextBasicBlock(block)) {
        name_local(arena, llvm.BasicBlockAsValue(block), &count);
        for (LLVMValueRef instruction = llvm.GetFirstInstruction(block); instruction;
             instruction = llvm.GetNextInstruction(instruction))
            name_local(arena, instruction, &count);
    }
}

static void note_numbered_type(void *found, LLVMValueRef instruction) {
    LLVMTypeRef type =
        llvm.IsAGetElementPtrInst(instruction) ? llvm.GetGEPSourceElementType(instruction) : NULL;
    *(bool *)found |= type && llvm.GetTypeKind(type) == LLVMStructTypeKind &&
                      !llvm.IsLiteralStruct(type) && !llvm.GetStructName(type);
}

/* The C API cannot list types. This finds those of AMD's device libraries, which spares printing
 * most of HIP's units twice. */
static bool indexes_numbered_type(const value_vector *handles) {
    bool found = false;
    for (size_t i = 0; i < handles->count && !found; i++)
        if (llvm.IsAFunction(handles->items[i]))
            for_each_instruction(handles->items[i], note_numbered_type, &found);
    return found;
}

static void dispose_message(void *text) {
    llvm.DisposeMessage(text);
}

static const char *print(struct arena *arena, LLVMModuleRef module) {
    char *text = llvm.PrintModuleToString(module);
    arena_defer(arena, dispose_message, text);
    return text;
}

bool print_listing(const struct task *task, LLVMModuleRef module, const value_vector *handles,
                   const struct module_summary *summary, struct listing *listing) {
    for (size_t i = 0; i < handles->count; i++)
        VECTOR_PUSH(task->arena, &listing->values,
                    describe(handles->items[i], &summary->values.items[i]));
    name_by_number(task->arena, handles);
    const char *text = indexes_numbered_type(handles) ? NULL : print(task->arena, module);
    if (!text || has_numbered_types(text)) {
        llvm.ContextSetDiscardValueNames(task->context, false);
        for (size_t i = 0; i < handles->count; i++)
            if (llvm.IsAFunction(handles->items[i]) && !llvm.IsDeclaration(handles->items[i]))
                name_locals(task->arena, handles->items[i]);
        text = print(task->arena, module);
    }
    return take_apart(task->job, text, listing);
}
