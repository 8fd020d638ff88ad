/* Writes the contents of a piece as a recipe. */
#include "amdgpu/abi/backend.h"
#include "lto/plan/contents.h"

#include <inttypes.h>

struct recipe_writer {
    struct arena *arena;
    struct arena *scratch;
    const struct plan *plan;
    const struct program *program;
    const struct group *group;
    const struct contents *contents;
    uint64_t flags; /* of enum compile_flag */
    bool has_mixed_features;
    bool has_private_callees;
    struct recipe recipe;
    struct id_map sources;  /* by module: its place in the recipe, from 1 */
    struct id_map bindings; /* by entity: likewise */
};

static uint32_t source_for(struct recipe_writer *writer, uint32_t module) {
    uint32_t *place = id_map_slot(writer->scratch, &writer->sources, module);
    if (!*place) {
        VECTOR_PUSH(writer->arena, &writer->recipe.sources, module);
        *place = (uint32_t)writer->recipe.sources.count;
    }
    return *place - 1;
}

/* A function that only this piece sees has the bounds of the piece's head. */
static void put_bounds(const struct recipe_writer *writer, struct buffer *text) {
    const struct assumptions *known =
        assumptions_of(writer->plan->assumptions, writer->group->head);
    if (known->largest_workgroup)
        buffer_printf(text, "\"" BACKEND_WORKGROUP_ATTRIBUTE "\"=\"%u,%u\" ",
                      known->smallest_workgroup, known->largest_workgroup);
    if (known->least_waves)
        buffer_printf(text, "\"" BACKEND_WAVES_ATTRIBUTE "\"=\"%" PRIu64 "\" ", known->least_waves);
}

static void put_unused_inputs(const struct recipe_writer *writer, uint32_t id,
                              struct buffer *text) {
    const string_vector *inputs = writer->plan->assumptions->input_names;
    for (size_t i = 0; i < inputs->count; i++)
        if (assumptions_of(writer->plan->assumptions, id)->unused_inputs >> i & 1)
            buffer_printf(text, "\"%s\" ", inputs->items[i]);
}

/* In a closed piece LLVM finds all this itself. */
static void put_assumptions(const struct recipe_writer *writer, struct content_item item,
                            struct buffer *text) {
    if (writer->program->modules->family->unified_agprs && !(writer->flags & COMPILE_SPLIT_AGPRS))
        buffer_puts(text, "\"" BACKEND_AGPR_ATTRIBUTE "\"=\"0\" ");
    if (has_flag(&writer->program->entities[item.entity], VALUE_KERNEL))
        return;
    if (item.action == CUT_IMPORT || item.action == CUT_DECLARE)
        put_unused_inputs(writer, item.entity, text);
    else if (writer->group->head != OUTSIDE)
        put_bounds(writer, text);
}

/* One copy cannot have two wave sizes, so it must be gone before anything depends on that. */
static void put_features(const struct assumptions *known, struct buffer *text) {
    if (known->runs_in_both_waves)
        buffer_puts(text, "alwaysinline \"" BOTH_WAVES_ATTRIBUTE "\"=\"true\" ");
    else
        buffer_printf(text, "\"" FEATURES_ATTRIBUTE "\"=\"%s\" ", known->features);
}

static const char *attributes_for(const struct recipe_writer *writer, struct content_item item) {
    const struct entity *function = &writer->program->entities[item.entity];
    struct buffer text = {.arena = writer->scratch};
    if (!is_live_function(function) || !holds_code(writer->group))
        return NULL;
    if (!writer->contents->is_closed)
        put_assumptions(writer, item, &text);
    if (writer->has_mixed_features && !has_flag(function, VALUE_NAMES_PROCESSOR))
        put_features(assumptions_of(writer->plan->assumptions, item.entity), &text);
    return text.size ? arena_copy(writer->arena, text.data, text.size) : NULL;
}

static uint32_t visibility_flags(const struct symbol *symbol, bool is_exported) {
    if (!symbol || !is_exported || !symbol_is_visible(symbol))
        return STEP_HIDDEN;
    return symbol->visibility == STV_PROTECTED ? STEP_PROTECTED : 0;
}

/* OpenMPOpt knows the runtime by its names. */
static bool is_known_to_llvm(const struct recipe_writer *writer, const char *name) {
    static const char *const OF_OPENMP[] = {OPENMP_RUNTIME_PREFIX, "omp_", "_ZN4ompx", "__omp_rtl_",
                                            "__llvm_"};
    for (size_t i = 0; (writer->flags & COMPILE_FOR_OPENMP) && i < COUNT_OF(OF_OPENMP); i++)
        if (starts_with(name, OF_OPENMP[i]))
            return true;
    return starts_with(name, "llvm.");
}

/* `entity` is only declared in its module, or has lost to an object's definition. */
static uint32_t flags_for_outside(const struct entity *entity) {
    const struct symbol *symbol = entity->symbol;
    return visibility_flags(symbol, true) | (is_opencl_printf(entity) ? STEP_NAMED : 0) |
           (symbol && symbol->kind == SYMBOL_UNDEFINED && !symbol->needed ? STEP_WEAK : 0);
}

static uint32_t flags_for_live(const struct recipe_writer *writer, struct content_item item) {
    const struct entity *entity = &writer->program->entities[item.entity];
    bool defines = item.action == CUT_DEFINE;
    bool is_held = defines && (writer->flags & COMPILE_CLOSED) && is_function(entity) &&
                   entity->address_taken && !has_flag(entity, VALUE_KERNEL);
    bool is_rewritten = defines && holds_code(writer->group);
    bool is_exported = entity->exported || has_flag(entity, VALUE_ONLY_A_COPY);
    return (has_flag(entity, VALUE_HANDLE) ? 0 : visibility_flags(entity->symbol, is_exported)) |
           (is_read_only(entity) && !is_rewritten ? STEP_CONSTANT : 0) |
           (has_flag(entity, VALUE_MERGEABLE) && !entity->root ? STEP_MERGEABLE : 0) |
           (defines && is_common(entity) ? STEP_COMMON : 0) |
           (defines && has_flag(entity, VALUE_RETAINED) ? STEP_RETAINED : 0) |
           (is_held ? STEP_HELD : 0);
}

/* Kernels whose callees name one dynamic array must all have one fixed size. All such arrays start
 * at the same place, so this piece's callees can just as well name one that no other piece has. */
static const char *name_for(const struct recipe_writer *writer, struct content_item item) {
    const struct entity *entity = &writer->program->entities[item.entity];
    const char *name = entity->live     ? entity->name
                       : entity->symbol ? entity->symbol->name
                                        : linker_name(entity);
    if (item.action != CUT_DECLARE || !item.is_private_lds || !writer->has_private_callees ||
        !is_dynamic_lds(entity) || (writer->flags & COMPILE_CLOSED))
        return name;
    return arena_format(writer->arena, "%s.%s", name,
                        writer->program->entities[writer->group->head].name);
}

static void add_step(struct recipe_writer *writer, struct content_item item) {
    const struct entity *entity = &writer->program->entities[item.entity];
    uint32_t module = module_index(writer->program, entity);
    const char *name = name_for(writer, item);
    bool is_outside = !entity->live || (item.action == CUT_DECLARE && entity->target == OUTSIDE &&
                                        is_common(entity));
    bool has_copy =
        item.action == CUT_DECLARE && id_map_find(&writer->contents->copies, item.entity);
    uint32_t flags = (is_outside ? flags_for_outside(entity) : flags_for_live(writer, item)) |
                     (is_known_to_llvm(writer, name) && !has_copy ? STEP_NAMED : 0);
    VECTOR_PUSH(writer->arena, &writer->recipe.names, name);
    VECTOR_PUSH(writer->arena, &writer->recipe.steps,
                (struct step){source_for(writer, module),
                              item.entity - writer->program->first_entity[module], item.action,
                              flags, attributes_for(writer, item)});
}

static struct step_binding *binding_for(struct recipe_writer *writer, uint32_t named) {
    uint32_t *place = id_map_slot(writer->scratch, &writer->bindings, named);
    if (!*place) {
        uint32_t module = module_index(writer->program, &writer->program->entities[named]);
        VECTOR_PUSH(writer->arena, &writer->recipe.bindings,
                    (struct step_binding){source_for(writer, module),
                                          named - writer->program->first_entity[module],
                                          {NO_STEP, NO_STEP, NO_STEP}});
        *place = (uint32_t)writer->recipe.bindings.count;
    }
    return &writer->recipe.bindings.items[*place - 1];
}

static void bind(struct recipe_writer *writer, struct entity_reference reference, bool by_alias) {
    struct step_binding *binding = binding_for(writer, reference.named);
    uint32_t address = item_for(writer->program, writer->contents, reference, false);
    binding->steps[by_alias ? USE_AS_ALIASEE : USE_ADDRESS] = address;
    if (!by_alias)
        binding->steps[USE_CALL] = item_for(writer->program, writer->contents, reference, true);
}

/* Metadata may mention a value that nothing in the piece refers to, such as its kernel. */
static void bind_references(struct recipe_writer *writer, struct content_item item) {
    const struct entity *user = &writer->program->entities[item.entity];
    if (item.action == CUT_DECLARE)
        return;
    if (user->target == item.entity)
        bind(writer, (struct entity_reference){item.entity, .target = item.entity}, false);
    for (uint32_t i = 0; i < user->value->reference_count; i++)
        bind(writer, reference_of(writer->program, user, i), user->value->kind == VALUE_ALIAS);
}

static void add_structors(struct recipe_writer *writer, uint32_t module) {
    for (size_t i = 0; i < writer->program->structors[module].count; i++) {
        const struct summary_structor *structor = writer->program->structors[module].items[i];
        uint32_t step = item_for(writer->program, writer->contents,
                                 structor_reference(writer->program, module, structor), false);
        VECTOR_PUSH(writer->arena, &writer->recipe.structors,
                    (struct structor_step){structor->list, structor->priority, step});
    }
}

static void add_own_structors(struct recipe_writer *writer, uint32_t group) {
    const struct partition *partition = writer->plan->partition;
    const struct lto_modules *modules = writer->program->modules;
    if (holds_structors(partition, group, writer->group->module) &&
        partition->structor_home != group)
        add_structors(writer, writer->group->module);
    for (uint32_t module = 0; partition->structor_home == group && module < modules->count;
         module++)
        add_structors(writer, module);
}

void write_recipe(struct arena *arena, struct arena *scratch, const struct plan *plan,
                  uint32_t group, const struct contents *contents, struct piece_plan *piece) {
    const struct lto_modules *modules = plan->program->modules;
    const struct group *own = &plan->partition->groups.items[group];
    struct recipe_writer writer = {arena,
                                   scratch,
                                   plan,
                                   plan->program,
                                   own,
                                   contents,
                                   piece->flags,
                                   has_mixed_features(plan, own, contents),
                                   .recipe = {.code_object_version = modules->code_object_version,
                                              .is_verbatim = own->kind == GROUP_PROGRAM}};
    source_for(&writer, own->module);
    for (uint32_t module = 0; writer.recipe.is_verbatim && module < modules->count; module++)
        source_for(&writer, module);
    for (size_t i = 0; i < contents->items.count; i++)
        writer.has_private_callees |=
            contents->items.items[i].action == CUT_INTERNAL &&
            is_function(&plan->program->entities[contents->items.items[i].entity]);
    VECTOR_RESERVE(arena, &writer.recipe.steps, contents->items.count);
    VECTOR_RESERVE(arena, &writer.recipe.names, contents->items.count);
    for (size_t i = 0; i < contents->items.count; i++)
        add_step(&writer, contents->items.items[i]);
    for (size_t i = 0; i < contents->items.count; i++)
        bind_references(&writer, contents->items.items[i]);
    add_own_structors(&writer, group);
    bool shows_names = writer.recipe.is_verbatim || modules->wants_remarks;
    piece->recipe = shows_names ? recipe_with_names(arena, &writer.recipe) : writer.recipe;
}
