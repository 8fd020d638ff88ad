/* Each module compiled on its own. Its object defines every symbol that the module does. */
#include "amdgpu/abi/backend.h"
#include "lto/modules/modules.h"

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

piece_vector pieces_for_units(struct arena *arena, const struct lto_modules *modules) {
    VECTOR(const struct piece_source *) controls = {0};
    for (size_t i = 0; i < modules->count; i++)
        if (is_control(modules->items[i].object->module))
            VECTOR_PUSH(arena, &controls, &modules->items[i].source);
    struct buffer recipe = {.arena = arena};
    put_number(&recipe, MERGE_AS_UNIT);
    put_number(&recipe, modules->code_object_version);
    piece_vector pieces = {0};
    for (const struct lto_module *module = modules->items; module < modules->items + modules->count;
         module++) {
        struct piece *piece = ARENA_NEW(arena, struct piece);
        *piece = (struct piece){module->source.name, .recipe = buffer_bytes(&recipe),
                                .machine = machine_for_module(arena, modules, module),
                                .flags = COMPILE_AS_UNIT};
        for (size_t i = 0; i < module->summary.values.count; i++)
            piece->weight += module->summary.values.items[i].kind == VALUE_FUNCTION
                                 ? module->summary.values.items[i].size
                                 : 0;
        VECTOR_PUSH(arena, &piece->sources, &module->source);
        for (size_t i = needs_controls(module->object->module) ? 0 : SIZE_MAX; i < controls.count;
             i++)
            VECTOR_PUSH(arena, &piece->sources, controls.items[i]);
        VECTOR_PUSH(arena, &pieces, piece);
    }
    return pieces;
}
