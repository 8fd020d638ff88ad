#include "lto/worker/llvm_api.h"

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
