#include "driver/code_generator.h"

#include "amdgpu/abi/backend.h"
#include "lto/run/probe.h"
#include "llvm/choice.h"

/* What the inputs ask of a libLLVM. */
struct needs {
    const struct bitcode_module *newest; /* the first module of the newest producer */
    unsigned least;
    const char *cause; /* of `least`, if that is object linking: ", since ..."; or "" */
};

static struct needs needs_of(struct arena *arena, const struct resolution *resolution,
                             const struct lto_options *options) {
    struct needs needs = {.least = BACKEND_LEAST_RELEASE, .cause = ""};
    const struct object *with_records = NULL;
    for (size_t i = 0; i < resolution->objects.count; i++) {
        const struct object *object = resolution->objects.items[i];
        if (object->module && (!needs.newest || object->module->producer > needs.newest->producer))
            needs.newest = object->module;
        if (object->scope_count && !with_records)
            with_records = object;
    }
    needs.least = MAX(needs.least, needs.newest ? needs.newest->producer : 0);
    if (needs.least >= BACKEND_OBJECT_LINKING_RELEASE)
        return needs;
    if (options->mode == LTO_UNITS)
        needs.cause = " for -r and --lto-mode=units";
    else if (with_records)
        needs.cause = arena_format(arena, " to go with the records of %s", with_records->name);
    if (*needs.cause)
        needs.least = BACKEND_OBJECT_LINKING_RELEASE;
    return needs;
}

static const char *notice_of(struct arena *arena, const struct needs *needs,
                             const struct llvm_library_file *file) {
    unsigned producer = needs->newest->producer;
    if (file->is_callers || !file->release || !producer || file->release == producer)
        return NULL;
    return arena_format(arena,
                        "LLVM %u wrote %s, but LLVM %u (%s) generates its code%s, so kernels may "
                        "differ from those of the compiler's own link",
                        producer, needs->newest->name, file->release, file->path, needs->cause);
}

static const char *remedy_for(struct arena *arena, const struct codegen_options *options,
                              unsigned least) {
    if (llvm_chosen_by_user(options->libllvm))
        return arena_format(arena, "name a libLLVM %u with %s", least,
                            options->libllvm ? "--libllvm" : LLVM_LIBRARY_VARIABLE);
    return arena_format(arena,
                        "install libLLVM %u, or make one from the toolchain's static libraries "
                        "with amdgpu-make-libllvm",
                        least);
}

/* NULL if the library will do. */
static const char *fault_of(struct job *job, const struct codegen_options *options,
                            const struct needs *needs, const struct llvm_library_file *file) {
    if (file->release && file->release < needs->least)
        return arena_format(job->arena,
                            "compiling it needs libLLVM %u or later%s, but %s is release %u",
                            needs->least, needs->cause, file->path, file->release);
    return probe_library(job, options, file->path);
}

struct code_generator choose_code_generator(struct job *job, const struct resolution *resolution,
                                            const struct lto_options *options) {
    struct arena *arena = job->arena;
    const struct needs needs = needs_of(arena, resolution, options);
    unsigned producer = needs.newest->producer;
    const struct lto_obstacle *obstacle = &options->obstacle;
    if (obstacle->option)
        return (struct code_generator){
            .refusal = {arena_format(arena, "amdgpu-objlink does not support '%s', which %s",
                                     obstacle->option, obstacle->effect),
                        "leave that option out", producer}};
    llvm_library_files files =
        llvm_rank_libraries(arena, options->codegen.libllvm, needs.least, producer);
    const char *first_fault = NULL;
    for (size_t i = 0; i < files.count; i++) {
        const char *fault = fault_of(job, &options->codegen, &needs, &files.items[i]);
        if (!fault)
            return (struct code_generator){files.items[i].path,
                                           .notice = notice_of(arena, &needs, &files.items[i])};
        first_fault = first_fault ? first_fault : fault;
    }
    if (!first_fault)
        first_fault =
            arena_format(arena, "compiling it needs libLLVM %u or later%s, but none was found",
                         needs.least, needs.cause);
    return (struct code_generator){.refusal = {arena_format(arena, "%s is LLVM bitcode, and %s",
                                                            needs.newest->name, first_fault),
                                               remedy_for(arena, &options->codegen, needs.least),
                                               producer}};
}
