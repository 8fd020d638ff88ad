#include "lto/plan/strategy.h"

#include "amdgpu/abi/backend.h"
#include "lto/plan/lds.h"

/* These passes of LLVM take a module for the whole program, or tie its functions together. It
 * numbers the format strings of OpenCL's printf through a module. */
static const char *reason_for_whole(struct arena *arena, const struct program *program,
                                    const string_vector *llvm_options) {
    static const struct {
        enum module_flag flag;
        const char *text;
    } REASONS[] = {{MODULE_IS_SANITIZED, "uses AddressSanitizer"},
                   {MODULE_HAS_ASSEMBLY, "has assembly outside functions"},
                   {MODULE_TESTS_TYPES, "uses whole-program vtables"},
                   {MODULE_HAS_LOWERED_LDS, "has its LDS laid out already"},
                   {MODULE_ENQUEUES_KERNELS, "uses enqueue_kernel"},
                   {MODULE_TAKES_LABELS, "takes the address of a label"}};
    const struct lto_modules *modules = program->modules;
    for (size_t m = 0; m < modules->count; m++)
        for (size_t i = 0; i < COUNT_OF(REASONS); i++)
            if (modules->items[m].summary.flags & REASONS[i].flag)
                return arena_format(arena, "%s %s", modules->items[m].name, REASONS[i].text);
    for (uint32_t id = 0; !(program->module_flags & MODULE_USES_OPENMP) && id < program->count;
         id++)
        if (is_opencl_printf(&program->entities[id]))
            return arena_format(arena, "%s uses OpenCL's printf",
                                program->entities[id].module->name);
    return backend_option_is_on(llvm_options, BACKEND_STDPAR) ? "it uses --hipstdpar" : NULL;
}

static bool has_section(const struct object *object, uint64_t flags, uint32_t type) {
    for (uint32_t i = 0; i < object->elf.section_count; i++) {
        const struct elf_section *section = &object->elf.sections[i];
        if ((section->flags & flags) == flags && section->type == type && section->size)
            return true;
    }
    return false;
}

static bool has_undefined_symbols(const struct object *object) {
    return object->definitions.count < object->entries.count - object->entries.first_global;
}

/* An object without records that shares no symbol keeps to itself, as the link rules have it. */
static const struct object *object_whose_code_mingles(struct arena *arena,
                                                      const struct program *program) {
    const object_vector *objects = &program->modules->resolution->objects;
    bool *is_named = ARENA_ARRAY(arena, bool, objects->count);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct symbol *symbol = program->entities[id].symbol;
        if (symbol && symbol->kind == SYMBOL_IN_SECTION)
            is_named[symbol->object->index] = true;
    }
    for (size_t i = 0; i < objects->count; i++) {
        const struct object *object = objects->items[i];
        if (!object->module && has_section(object, SHF_EXECINSTR, SHT_PROGBITS) &&
            (object->scope_count || is_named[i] || has_undefined_symbols(object) ||
             has_section(object, 0, SHT_INIT_ARRAY) || has_section(object, 0, SHT_FINI_ARRAY)))
            return object;
    }
    return NULL;
}

/* The ELF object that defines a function or an LDS variable which `user` refers to; or NULL. */
static const struct object *object_used_by(const struct program *program,
                                           const struct entity *user) {
    for (uint32_t i = 0; i < user->value->reference_count; i++) {
        const struct entity *used = &program->entities[referent(reference_of(program, user, i))];
        const struct symbol *symbol = used->symbol;
        if (symbol && symbol->kind != SYMBOL_UNDEFINED && symbol->object &&
            !symbol->object->module && (is_function(used) || has_flag(used, VALUE_LDS)))
            return symbol->object;
    }
    return NULL;
}

/* Why only object linking can make the program work; or NULL. */
static const char *obstacle_to_closing(struct job *job, const struct program *program) {
    const struct object *with_code = object_whose_code_mingles(job->arena, program);
    for (const struct entity *entity = program->entities;
         entity < program->entities + program->count; entity++) {
        if (!entity->live)
            continue;
        const struct object *used = object_used_by(program, entity);
        bool is_callee = is_function(entity) && !has_flag(entity, VALUE_KERNEL);
        const char *what = NULL;
        if (used)
            what = arena_format(job->arena, "uses code or LDS of %s", used->name);
        else if (entity->seen_by_object && (is_callee || has_flag(entity, VALUE_LDS)))
            what = "is used by an ELF object";
        else if (entity->in_data && has_flag(entity, VALUE_LDS))
            what = "is LDS that data points to";
        else if (with_code &&
                 ((is_callee && entity->address_taken) || has_flag(entity, VALUE_CALLS_INDIRECTLY)))
            what =
                arena_format(job->arena, "may meet code of %s through a pointer", with_code->name);
        if (what)
            return arena_format(job->arena, "'%s' in %s %s", display_name(job, source_name(entity)),
                                entity->module->name, what);
    }
    return NULL;
}

static bool callees_use_lds(const struct calls *calls) {
    for (uint32_t id = 0; id < calls->program->count; id++)
        if (calls->of[id].reaches_lds && !has_flag(&calls->program->entities[id], VALUE_KERNEL))
            return true;
    return false;
}

/* Under object linking a function has one address for an LDS variable, so kernels may pay for each
 * other. Copies mend that, but not where the function is called through a pointer, or where there
 * is only one piece. OpenMPOpt needs to see all callers. */
bool choose_strategy(struct job *job, const struct calls *calls, const string_vector *llvm_options,
                     struct strategy *strategy) {
    const struct program *program = calls->program;
    const struct lto_modules *modules = program->modules;
    bool uses_openmp = program->module_flags & MODULE_USES_OPENMP;
    if (!strategy->why_whole)
        strategy->why_whole = reason_for_whole(job->arena, program, llvm_options);
    strategy->is_whole = strategy->why_whole || modules->options->mode == LTO_WHOLE;
    bool wants_closing = !has_object_linking(modules) || uses_openmp ||
                         (strategy->is_whole ? callees_use_lds(calls)
                                             : pointers_lead_to_dynamic_lds(job->arena, calls));
    const char *obstacle = wants_closing ? obstacle_to_closing(job, program) : NULL;
    strategy->is_closed = wants_closing && !obstacle;
    if (obstacle && !has_object_linking(modules))
        return ask_for_object_linking(modules, obstacle);
    if (obstacle && uses_openmp && !strategy->is_whole) {
        strategy->is_whole = true;
        strategy->why_whole = arena_format(job->arena, "it uses OpenMP, and %s", obstacle);
    }
    return true;
}
