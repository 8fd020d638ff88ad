#include "lto/ir/llvm_api.h"

#include "amdgpu/abi/backend.h"

struct llvm_api llvm;

#define BIND(name)                                                                                 \
    llvm.name = (__typeof__(LLVM##name) *)llvm_function(job, &llvm.library, "LLVM" #name);

void set_llvm_options(struct arena *arena, const char *const *words, size_t count) {
    string_vector line = {0};
    VECTOR_PUSH(arena, &line, "-mllvm");
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(arena, &line, words[i]);
    llvm.ParseCommandLineOptions((int)line.count, line.items, NULL);
}

/* Parsing an option takes as long as optimizing a small kernel, so it is done only for a change. */
void set_llvm_switch(struct arena *arena, enum llvm_switch which, bool is_on) {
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
        set_llvm_options(arena, &word, 1);
    llvm.switches[which] = word;
}

static bool load_llvm(struct job *job, const char *path) {
    if (!llvm_open(job, *path ? path : NULL, BACKEND_LEAST_RELEASE, "compiling it",
                   &llvm.library) ||
        !llvm_initialize_target(job, &llvm.library, "AMDGPU"))
        return false;
    WORKER_FUNCTIONS(BIND)
    return job_ok(job);
}

bool start_llvm(struct job *job, const char *path, const string_vector *options) {
    if (!llvm.library.handle && !load_llvm(job, path))
        return false;
    if (options->count && !llvm.has_options)
        set_llvm_options(job->arena, options->items, options->count);
    llvm.has_options |= options->count > 0;
    return true;
}
