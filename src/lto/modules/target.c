/* Settles what the modules are compiled for. */
#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/target_id.h"
#include "lto/modules/modules.h"

static bool check_triple(struct job *job, const struct bitcode_module *module) {
    if (triple_is_amdgpu(module->triple))
        return true;
    return job_error(job, "%s is bitcode for %s, not for AMDGPU%s", module->name,
                     *module->triple ? module->triple : "no target",
                     module->offloading.count ? "; it is a host module with device code, so link "
                                                "it through clang and amdgpu-link-wrapper"
                                              : "");
}

/* A device library names neither a processor nor a wave size. The other modules tell, or else the
 * objects. */
static void learn_from_objects(struct arena *arena, struct lto_modules *modules,
                               struct target_name *target) {
    const object_vector *objects = &modules->resolution->objects;
    const struct target *merged = &modules->resolution->target;
    if (!*target->processor && merged->processor)
        target->processor = merged->processor->name;
    modules->code_object_version = merged->code_object_version;
    for (size_t i = 0; i < objects->count && !modules->library_features; i++)
        if (!objects->items[i]->module)
            modules->library_features = backend_wave_feature(arena, &objects->items[i]->elf);
}

/* Returns the name of what has chosen the processor. */
static const char *narrow_target(struct job *job, struct lto_modules *modules,
                                 struct target_name *target) {
    const char *origin = "the link";
    for (size_t i = 0; i < modules->count; i++) {
        const struct bitcode_module *module = modules->items[i].object->module;
        struct target_name own;
        modules->items[i].is_library =
            !target_name_parse(job->arena, module->processor, &own) || !*own.processor;
        if (!check_triple(job, module) || modules->items[i].is_library)
            continue;
        origin = *target->processor ? origin : module->name;
        if (!modules->library_features)
            modules->library_features = backend_shared_features(job->arena, module->features);
        if (!target_name_narrow(target, &own))
            job_error(job, "%s is built for %s, but %s for %s", module->name, own.processor, origin,
                      target->processor);
    }
    return origin;
}

static bool choose_target(struct job *job, struct lto_modules *modules) {
    const struct lto_options *options = modules->options;
    struct target_name target;
    if (!target_name_parse(job->arena, options->processor ? options->processor : "", &target))
        return job_error(job, "'%s' is not a target id", options->processor);
    const char *origin = narrow_target(job, modules, &target);
    learn_from_objects(job->arena, modules, &target);
    const struct processor *processor = processor_by_name(bytes_of_string(target.processor));
    if (!job_ok(job))
        return false;
    if (!*target.processor)
        return job_error(job,
                         "%s is bitcode that names no processor; give one with -plugin-opt=mcpu=",
                         modules->items[0].name);
    if (!processor)
        return job_error(job, "%s is for the unknown processor '%s'", origin, target.processor);
    modules->processor = processor->name;
    modules->family = processor->family;
    modules->features = backend_join_features(job->arena, target_name_features(job->arena, &target),
                                              options->features ? options->features : "");
    return true;
}

struct lto_modules *list_modules(struct job *job, const struct resolution *resolution,
                                 const struct lto_options *options) {
    struct lto_modules *modules = ARENA_NEW(job->arena, struct lto_modules);
    *modules =
        (struct lto_modules){ARENA_ARRAY(job->arena, struct lto_module, resolution->module_count),
                             0,
                             resolution,
                             options,
                             .processor = "",
                             .features = ""};
    for (size_t i = 0; i < resolution->objects.count; i++) {
        const struct object *object = resolution->objects.items[i];
        if (object->module)
            modules->items[modules->count++] = (struct lto_module){object, .name = object->name};
    }
    if (!choose_target(job, modules))
        return NULL;
    modules->library_features = modules->library_features
                                    ? backend_without_cu_mode(job->arena, modules->library_features)
                                    : "";
    return modules;
}

struct machine_spec machine_for(struct arena *arena, const struct lto_modules *modules,
                                const char *shared) {
    bool link_decides = *backend_shared_features(arena, modules->features);
    return (struct machine_spec){
        modules->processor,
        link_decides ? modules->features : backend_join_features(arena, modules->features, shared),
        modules->options->level, lto_generation_level(modules->options)};
}

/* A compiler does not spell out the default wave size, so a module that was built for a processor
 * must not take another module's. */
struct machine_spec machine_for_module(struct arena *arena, const struct lto_modules *modules,
                                       const struct lto_module *module) {
    return machine_for(arena, modules,
                       module->is_library
                           ? modules->library_features
                           : backend_shared_features(arena, module->object->module->features));
}

bool has_object_linking(const struct lto_modules *modules) {
    return modules->items[0].summary.release >= BACKEND_OBJECT_LINKING_RELEASE;
}

bool ask_for_object_linking(const struct lto_modules *modules, const char *cause) {
    *modules->why_object_linking = cause;
    return false;
}
