#include "driver/code_generator.h"

#include "amdgpu/abi/backend.h"
#include "lto/run/probe.h"
#include "llvm/choice.h"

/* What the inputs ask of a libLLVM. */
struct needs {
    const char *module; /* the first of the newest producer */
    unsigned producer;
    unsigned producer_minor;
    unsigned least;
    const char *cause; /* of `least`, if that is object linking: " for ..."; or "" */
};

static const char *cause_of_object_linking(struct arena *arena, const struct resolution *resolution,
                                           const struct lto_options *options) {
    if (options->product != LTO_OBJECTS)
        return "";
    if (options->mode == LTO_UNITS)
        return " for -r and --lto-mode=units";
    for (size_t i = 0; i < resolution->objects.count; i++)
        if (resolution->objects.items[i]->scope_count)
            return arena_format(arena, " to go with the records of %s",
                                resolution->objects.items[i]->name);
    return "";
}

static struct needs needs_of(struct arena *arena, const struct resolution *resolution,
                             const struct lto_options *options, const char *why_object_linking) {
    struct needs needs = {.cause = ""};
    for (size_t i = 0; i < resolution->objects.count; i++) {
        const struct bitcode_module *module = resolution->objects.items[i]->module;
        if (module && (!needs.module || module->producer > needs.producer))
            needs =
                (struct needs){module->name, module->producer, module->producer_minor, .cause = ""};
    }
    if (needs.producer < BACKEND_OBJECT_LINKING_RELEASE)
        needs.cause = cause_of_object_linking(arena, resolution, options);
    if (why_object_linking)
        needs.cause = arena_format(arena, " (%s)", why_object_linking);
    needs.least =
        *needs.cause ? BACKEND_OBJECT_LINKING_RELEASE : MAX(needs.producer, BACKEND_LEAST_RELEASE);
    return needs;
}

/* A clang would itself compile the bitcode of an earlier release with its own. */
static const char *notice_of(struct arena *arena, const struct needs *needs,
                             const struct llvm_library_file *file, struct probe probe) {
    bool is_compilers =
        probe.major == needs->producer ? probe.minor == needs->producer_minor : file->is_callers;
    if (is_compilers || !needs->producer)
        return NULL;
    return arena_format(
        arena,
        "LLVM %u.%u wrote %s, but LLVM %u.%u (%s) generates its code%s, so kernels may "
        "differ from those of the compiler's own link",
        needs->producer, needs->producer_minor, needs->module, probe.major, probe.minor, file->path,
        needs->cause);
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

/* One whose name shows it to be too old is not loaded. */
static struct probe examine(struct job *job, const struct codegen_options *options,
                            const struct needs *needs, const struct llvm_library_file *file) {
    struct probe probe = {.major = file->release};
    if (file->release == 0 || file->release >= needs->least)
        probe = probe_library(job, options, file->path);
    if (!probe.fault && probe.major < needs->least)
        probe.fault = arena_format(job->arena,
                                   "compiling it needs libLLVM %u or later%s, but %s is release %u",
                                   needs->least, needs->cause, file->path, probe.major);
    return probe;
}

/* LLVM's C interface reads only a file with one module. */
static const char *first_split_module(const struct resolution *resolution) {
    for (size_t i = 0; i < resolution->objects.count; i++) {
        const struct bitcode_module *module = resolution->objects.items[i]->module;
        if (module && module->is_split)
            return module->name;
    }
    return NULL;
}

struct code_generator choose_code_generator(struct job *job, const struct resolution *resolution,
                                            const struct lto_options *options,
                                            const char *why_object_linking) {
    struct arena *arena = job->arena;
    const struct needs needs = needs_of(arena, resolution, options, why_object_linking);
    const struct lto_obstacle *obstacle = &options->obstacle;
    if (obstacle->option)
        return (struct code_generator){
            .refusal = {arena_format(arena, "amdgpu-objlink does not support '%s', which %s",
                                     obstacle->option, obstacle->effect),
                        "leave that option out", needs.producer}};
    const char *split = first_split_module(resolution);
    if (split)
        return (struct code_generator){
            .refusal = {arena_format(arena, "%s holds several modules of bitcode", split),
                        "compile it with -fno-split-lto-unit", needs.producer}};
    llvm_library_files files =
        llvm_rank_libraries(arena, options->codegen.libllvm, needs.least, needs.producer);
    const char *first_fault = NULL;
    for (size_t i = 0; i < files.count; i++) {
        struct probe probe = examine(job, &options->codegen, &needs, &files.items[i]);
        if (!probe.fault)
            return (struct code_generator){
                files.items[i].path, .notice = notice_of(arena, &needs, &files.items[i], probe)};
        first_fault = first_fault ? first_fault : probe.fault;
    }
    if (!first_fault)
        first_fault =
            arena_format(arena, "compiling it needs libLLVM %u or later%s, but none was found",
                         needs.least, needs.cause);
    return (struct code_generator){
        .refusal = {arena_format(arena, "%s is LLVM bitcode, and %s", needs.module, first_fault),
                    remedy_for(arena, &options->codegen, needs.least), needs.producer}};
}
