#include "lto/cut/recipe.h"

#include "lto/protocol/arrays.h"
#include "support/map.h"

struct fingerprint recipe_fingerprint(struct arena *arena, const struct recipe *recipe) {
    struct buffer message = {.arena = arena};
    put_number(&message, recipe->code_object_version);
    put_number(&message, recipe->is_verbatim);
    put_number(&message, recipe->keeps_lines);
    put_number(&message, recipe->holds_declarations);
    PUT_VECTOR(&message, &recipe->bindings);
    PUT_VECTOR(&message, &recipe->structors);
    for (uint32_t i = 0; i < recipe->steps.count; i++) {
        const struct step *step = &recipe->steps.items[i];
        put_bytes(&message, bytes_of(step, offsetof(struct step, attributes)));
        put_string(&message, step->attributes ? step->attributes : "");
        put_string(&message, step_is_named(recipe, i) ? recipe->names.items[i] : "");
    }
    return fingerprint_of(buffer_bytes(&message));
}

/* A private copy has the name of what it copies. LLVM takes any printf that is only declared for
 * OpenCL's. */
struct recipe recipe_with_names(struct arena *arena, const struct recipe *recipe) {
    struct recipe named = *recipe;
    named.keeps_lines = true;
    named.steps.items = ARENA_ARRAY(arena, struct step, recipe->steps.count);
    struct map taken = {0};
    for (size_t i = 0; i < recipe->steps.count; i++) {
        struct step *step = &named.steps.items[i];
        const char *name = recipe->names.items[i];
        *step = recipe->steps.items[i];
        bool is_defined = step->action == CUT_DEFINE || step->action == CUT_INTERNAL;
        if (step->action != CUT_EXPAND && map_add(arena, &taken, bytes_of_string(name)) &&
            (is_defined || strcmp(name, "printf") != 0))
            step->flags |= STEP_NAMED;
    }
    return named;
}
