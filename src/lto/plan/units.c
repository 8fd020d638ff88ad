/* Each module compiled on its own. Its object defines every symbol that the module does. */
#include "amdgpu/abi/backend.h"
#include "lto/plan/plan.h"

static bool is_control_symbol(const struct bitcode_symbol *symbol) {
    return starts_with(symbol->name, BACKEND_CONTROL_PREFIX);
}

/* AMD's device libraries branch on control constants, each of which is a module of its own. */
static bool is_control(const struct bitcode_module *module) {
    for (size_t i = 0; i < module->symbols.count; i++)
        if (!module->symbols.items[i].defined || !is_control_symbol(&module->symbols.items[i]))
            return false;
    return module->symbols.count > 0;
}

static bool needs_controls(const struct bitcode_module *module) {
    for (size_t i = 0; i < module->symbols.count; i++)
        if (!module->symbols.items[i].defined && is_control_symbol(&module->symbols.items[i]))
            return true;
    return false;
}

static bool uses_printf_of_the_link(const struct object *object) {
    for (uint32_t i = 0; i < object->module->symbols.count; i++)
        if (strcmp(object->module->symbols.items[i].name, "printf") == 0)
            return object->symbols[i + 1]->kind != SYMBOL_UNDEFINED;
    return false;
}

static struct piece_plan plan_unit(struct arena *arena, const struct lto_modules *modules,
                                   uint32_t index, const id_vector *controls) {
    const struct lto_module *module = &modules->items[index];
    struct piece_plan piece = {
        module->name, .recipe.code_object_version = modules->code_object_version,
        .machine = machine_for_module(arena, modules, module), .flags = COMPILE_MAY_HIDE_LDS,
        .reads_files = module->summary.flags & MODULE_READS_FILES};
    piece.flags |= uses_printf_of_the_link(module->object) ? COMPILE_PLAIN_PRINTF : 0;
    for (size_t i = 0; i < module->summary.values.count; i++) {
        const struct summary_value *value = &module->summary.values.items[i];
        piece.weight += value->kind == VALUE_FUNCTION ? value->size : 0;
        piece.reads_files |= (value->flags & VALUE_READS_FILES) != 0;
    }
    VECTOR_PUSH(arena, &piece.recipe.sources, index);
    for (size_t i = needs_controls(module->object->module) ? 0 : SIZE_MAX; i < controls->count; i++)
        VECTOR_PUSH(arena, &piece.recipe.sources, controls->items[i]);
    return piece;
}

struct piece_plan *plan_units(struct arena *arena, const struct lto_modules *modules) {
    id_vector controls = {0};
    for (uint32_t i = 0; i < modules->count; i++)
        if (is_control(modules->items[i].object->module))
            VECTOR_PUSH(arena, &controls, i);
    struct piece_plan *pieces = ARENA_ARRAY(arena, struct piece_plan, modules->count);
    for (uint32_t i = 0; i < modules->count; i++)
        pieces[i] = plan_unit(arena, modules, i, &controls);
    return pieces;
}

struct piece_plan plan_declarations(struct arena *arena, const struct lto_modules *modules,
                                    uint32_t index) {
    enum { WEIGHT = 200 };
    const struct lto_module *module = &modules->items[index];
    struct piece_plan piece = {module->name,
                               "debug information",
                               .recipe = {.code_object_version = modules->code_object_version,
                                          .keeps_lines = modules->wants_remarks,
                                          .holds_declarations = true},
                               .machine = machine_for_module(arena, modules, module),
                               .flags = COMPILE_CLOSED,
                               .weight = WEIGHT};
    VECTOR_PUSH(arena, &piece.recipe.sources, index);
    return piece;
}
