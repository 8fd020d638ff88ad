#include "amdgpu/abi/backend.h"
#include "lto/worker/compilation.h"

/* Parsing an option takes as long as optimizing a small kernel, so it is done only for a change. */
void set_switch(const struct compilation *unit, enum llvm_switch which, bool is_on) {
    static const char *const WORDS[SWITCH_COUNT][2] = {
        [SWITCH_OBJECT_LINKING] = {"-" BACKEND_OBJECT_LINKING "=0", "-" BACKEND_OBJECT_LINKING},
        [SWITCH_LDS_LOWERING] = {"-" BACKEND_LDS_LOWERING "=0", "-" BACKEND_LDS_LOWERING},
        [SWITCH_NO_LDS_PROMOTION] = {"-" BACKEND_NO_LDS_PROMOTION "=0",
                                     "-" BACKEND_NO_LDS_PROMOTION},
        [SWITCH_NO_OPENMP_OPT] = {"-" BACKEND_NO_OPENMP_OPT "=0", "-" BACKEND_NO_OPENMP_OPT},
        [SWITCH_INLINE_ANY_FEATURES] = {"-" BACKEND_INLINE_ANY_FEATURES "=0",
                                        "-" BACKEND_INLINE_ANY_FEATURES},
        [SWITCH_VARIADIC_LOWERING] = {"-" BACKEND_VARIADICS "=disable",
                                      "-" BACKEND_VARIADICS "=lowering"}};
    const char *word = WORDS[which][is_on];
    bool exists =
        which != SWITCH_OBJECT_LINKING || llvm.library.major >= BACKEND_OBJECT_LINKING_RELEASE;
    if (exists && llvm.switches[which] != word)
        set_llvm_options(unit->task->arena, &word, 1);
    llvm.switches[which] = word;
}
