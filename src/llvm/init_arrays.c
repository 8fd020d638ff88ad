#include "llvm/init_arrays.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(LLVMAddGlobalInAddressSpace) X(LLVMConstIntGetZExtValue) X(LLVMDeleteGlobal) \
    X(LLVMGetAggregateElement) X(LLVMGetComdat) X(LLVMGetInitializer) X(LLVMGetNamedGlobal) \
    X(LLVMGetPointerAddressSpace) X(LLVMIsAGlobalObject) X(LLVMIsNull) X(LLVMSetAlignment) \
    X(LLVMSetComdat) X(LLVMSetInitializer) X(LLVMSetLinkage) X(LLVMSetSection) X(LLVMTypeOf)
/* clang-format on */

struct api {
    FUNCTIONS(LLVM_DECLARE)
};

/* The fields of an item, from the language reference. */
enum { PRIORITY, FUNCTION, OWNER };
enum { DEFAULT_PRIORITY = 65535, POINTER_ALIGNMENT = 8 };

static void move_list(struct arena *arena, const struct api *llvm, LLVMModuleRef module,
                      const char *name, const char *section) {
    LLVMValueRef list = llvm->LLVMGetNamedGlobal(module, name);
    LLVMValueRef items = list ? llvm->LLVMGetInitializer(list) : NULL;
    if (!items)
        return;
    unsigned address_space = llvm->LLVMGetPointerAddressSpace(llvm->LLVMTypeOf(list));
    LLVMValueRef item;
    for (unsigned i = 0; (item = llvm->LLVMGetAggregateElement(items, i)); i++) {
        LLVMValueRef function = llvm->LLVMGetAggregateElement(item, FUNCTION);
        if (llvm->LLVMIsNull(function))
            break;
        unsigned long long priority =
            llvm->LLVMConstIntGetZExtValue(llvm->LLVMGetAggregateElement(item, PRIORITY));
        LLVMValueRef pointer = llvm->LLVMAddGlobalInAddressSpace(module, llvm->LLVMTypeOf(function),
                                                                 "", address_space);
        llvm->LLVMSetInitializer(pointer, function);
        llvm->LLVMSetLinkage(pointer, LLVMPrivateLinkage);
        llvm->LLVMSetAlignment(pointer, POINTER_ALIGNMENT);
        llvm->LLVMSetSection(pointer, priority >= DEFAULT_PRIORITY
                                          ? section
                                          : arena_format(arena, "%s.%llu", section, priority));
        /* The constructor of an inline variable runs only for the copy that is kept. */
        LLVMValueRef owner = llvm->LLVMGetAggregateElement(item, OWNER);
        if (owner && llvm->LLVMIsAGlobalObject(owner))
            llvm->LLVMSetComdat(pointer, llvm->LLVMGetComdat(owner));
    }
    llvm->LLVMDeleteGlobal(list);
}

bool llvm_use_init_arrays(struct job *job, const struct llvm_library *library,
                          LLVMModuleRef module) {
    struct api *api = ARENA_NEW(job->arena, struct api);
    FUNCTIONS(LLVM_BIND)
    if (!job_ok(job))
        return false;
    move_list(job->arena, api, module, "llvm.global_ctors", ".init_array");
    move_list(job->arena, api, module, "llvm.global_dtors", ".fini_array");
    return true;
}
