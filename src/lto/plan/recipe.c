/* Writes the contents of a piece as a recipe for a worker (lto/protocol/protocol.h). */
#include "amdgpu/abi/backend.h"
#include "lto/plan/contents.h"

#include <inttypes.h>

/* What a piece costs beyond its instructions, in instructions. */
enum { FIXED_WEIGHT = 50 };

struct recipe_writer {
    struct arena *arena; /* for what does not outlast the writing */
    const struct program_assumptions *assumptions;
    const struct program *program;
    const struct cluster *cluster;
    bool splits_registers;
    struct buffer recipe;
};

static void add_attribute(const struct recipe_writer *writer, string_vector *attributes,
                          const char *key, const char *value) {
    VECTOR_PUSH(writer->arena, attributes, key);
    VECTOR_PUSH(writer->arena, attributes, value);
}

/* Within the whole program LLVM finds the bounds itself. A function that only this piece sees has
 * those of the piece's head. */
static void add_bounds(const struct recipe_writer *writer, string_vector *attributes) {
    if (writer->cluster->head == OUTSIDE)
        return;
    const struct assumptions *known = assumptions_of(writer->assumptions, writer->cluster->head);
    if (known->largest_workgroup)
        add_attribute(writer, attributes, BACKEND_WORKGROUP_ATTRIBUTE,
                      arena_format(writer->arena, "%u,%u", known->smallest_workgroup,
                                   known->largest_workgroup));
    if (known->least_waves)
        add_attribute(writer, attributes, BACKEND_WAVES_ATTRIBUTE,
                      arena_format(writer->arena, "%" PRIu64, known->least_waves));
}

static string_vector attributes_for(const struct recipe_writer *writer, uint32_t id,
                                    enum cut_action action) {
    const struct entity *function = &writer->program->entities[id];
    const struct family *family = writer->program->modules->family;
    string_vector attributes = {0};
    if (!family || !is_function(function))
        return attributes;
    if (family->unified_agprs && !writer->splits_registers)
        add_attribute(writer, &attributes, BACKEND_AGPR_ATTRIBUTE, "0");
    if (has_flag(function, VALUE_KERNEL))
        return attributes;
    if (action == CUT_DEFINE || action == CUT_INTERNAL) {
        add_bounds(writer, &attributes);
        return attributes;
    }
    const struct assumptions *known = assumptions_of(writer->assumptions, id);
    if (!known->names_lds && !known->calls_indirectly)
        add_attribute(writer, &attributes, WITHOUT_LDS_ATTRIBUTE, "true");
    const string_vector *inputs = writer->assumptions->input_names;
    for (size_t i = 0; i < inputs->count; i++)
        if (known->unused_inputs >> i & 1)
            add_attribute(writer, &attributes, inputs->items[i], "");
    return attributes;
}

static uint64_t visibility_flags(const struct symbol *symbol, bool is_exported) {
    if (!symbol || !is_exported || !symbol_is_visible(symbol))
        return STEP_HIDDEN;
    return symbol->visibility == STV_PROTECTED ? STEP_PROTECTED : 0;
}

static uint64_t flags_for(const struct entity *entity, enum cut_action action) {
    bool is_common = entity->symbol && entity->symbol->kind == SYMBOL_COMMON;
    return visibility_flags(entity->symbol,
                            entity->exported || has_flag(entity, VALUE_ONLY_A_COPY)) |
           (is_read_only(entity) ? STEP_CONSTANT : 0) |
           (action == CUT_DEFINE && is_common ? STEP_COMMON : 0) |
           (action == CUT_DEFINE && has_flag(entity, VALUE_RETAINED) ? STEP_RETAINED : 0);
}

static void put_step(struct recipe_writer *writer, struct content_item item) {
    const struct entity *entities = writer->program->entities;
    const struct entity *named = &entities[item.entity];
    uint32_t id = item.action == CUT_DECLARE ? named->target : item.entity;
    const struct entity *entity = id == OUTSIDE ? NULL : &entities[id];
    struct buffer *recipe = &writer->recipe;
    put_number(recipe, item.action);
    put_string(recipe, source_name(named));
    put_string(recipe, entity ? entity->name : named->symbol->name);
    put_number(recipe, entity
                           ? flags_for(entity, item.action)
                           : visibility_flags(named->symbol, true) |
                                 (named->symbol->kind == SYMBOL_UNDEFINED && !named->symbol->needed
                                      ? STEP_WEAK
                                      : 0));
    bool is_plain_alias = item.action != CUT_DECLARE && has_flag(named, VALUE_PLAIN_ALIAS) &&
                          named->value->reference_count;
    put_string(recipe, is_plain_alias
                           ? source_name(&entities[reference_of(writer->program, named, 0).target])
                           : "");
    string_vector attributes =
        entity ? attributes_for(writer, id, item.action) : (string_vector){0};
    put_strings(recipe, &attributes);
    bool has_promises = entity && item.action == CUT_DECLARE && entity->value->promise_count;
    put_bytes(recipe,
              has_promises
                  ? bytes_of(&entity->module->summary.promises[entity->value->first_promise],
                             entity->value->promise_count * sizeof(struct summary_promise))
                  : bytes_of("", 0));
}

static void put_structors(struct recipe_writer *writer, uint32_t module, uint32_t list) {
    id_vector positions = {0};
    for (size_t i = 0; writer->cluster->kind == CLUSTER_DATA && module == writer->cluster->module &&
                       i < writer->program->structors[module].count;
         i++)
        if (writer->program->structors[module].items[i]->list == list)
            VECTOR_PUSH(writer->arena, &positions,
                        writer->program->structors[module].items[i]->position);
    put_number(&writer->recipe, positions.count);
    for (size_t i = 0; i < positions.count; i++)
        put_number(&writer->recipe, positions.items[i]);
}

/* The modules that the items come from; and for the whole program, those with assembly. */
static id_vector list_sources(const struct recipe_writer *writer, const struct contents *contents) {
    const struct program *program = writer->program;
    id_vector modules = {0};
    VECTOR_PUSH(writer->arena, &modules, writer->cluster->module);
    for (size_t i = 0; i < contents->items.count; i++)
        VECTOR_PUSH(writer->arena, &modules,
                    module_index(program, &program->entities[contents->items.items[i].entity]));
    for (uint32_t i = 0; writer->cluster->kind == CLUSTER_PROGRAM && i < program->modules->count;
         i++)
        if (program->modules->items[i].summary.flags & MODULE_HAS_ASSEMBLY)
            VECTOR_PUSH(writer->arena, &modules, i);
    ids_sort_unique(&modules);
    return modules;
}

static void put_sources(struct recipe_writer *writer, const struct contents *contents,
                        const id_vector *modules) {
    put_number(&writer->recipe, writer->program->modules->code_object_version);
    put_number(&writer->recipe, modules->count);
    for (size_t m = 0, next = 0; m < modules->count; m++) {
        size_t end = next;
        while (end < contents->items.count &&
               contents->items.items[end].entity <
                   writer->program->first_entity[modules->items[m] + 1])
            end++;
        put_number(&writer->recipe, writer->cluster->kind == CLUSTER_PROGRAM);
        put_structors(writer, modules->items[m], CONSTRUCTORS);
        put_structors(writer, modules->items[m], DESTRUCTORS);
        put_number(&writer->recipe, end - next);
        for (; next < end; next++)
            put_step(writer, contents->items.items[next]);
    }
}

static bool splits_registers(const struct program_assumptions *assumptions,
                             const struct cluster *cluster) {
    for (size_t i = 0; i < cluster->members.count; i++)
        if (assumptions_of(assumptions, cluster->members.items[i])->splits_registers)
            return true;
    return false;
}

static uint64_t compile_flags(const struct recipe_writer *writer, const struct contents *contents) {
    enum cluster_kind kind = writer->cluster->kind;
    if (kind == CLUSTER_DATA || kind == CLUSTER_TABLE)
        return 0;
    return COMPILE_AS_PIECE |
           (kind == CLUSTER_KERNEL && !contents->shares_lds ? COMPILE_MAY_OWN_LDS : 0) |
           (writer->splits_registers ? COMPILE_SPLIT_AGPRS : 0);
}

struct piece *piece_for_cluster(struct arena *arena, const struct program_assumptions *assumptions,
                                uint32_t index) {
    static const char *const KINDS[] = {[CLUSTER_DATA] = "data",
                                        [CLUSTER_TABLE] = "variable",
                                        [CLUSTER_FUNCTION] = "function",
                                        [CLUSTER_KERNEL] = "kernel",
                                        [CLUSTER_PROGRAM] = "the whole program"};
    const struct program *program = assumptions->partition->program;
    const struct cluster *cluster = &assumptions->partition->clusters.items[index];
    const struct lto_module *home = &program->modules->items[cluster->module];
    struct arena *scratch = arena_child(arena);
    struct contents contents = choose_contents(scratch, assumptions->partition, index);
    struct recipe_writer writer = {
        scratch,           assumptions, program, cluster, splits_registers(assumptions, cluster),
        {.arena = scratch}};
    id_vector modules = list_sources(&writer, &contents);
    put_sources(&writer, &contents, &modules);
    const char *features =
        cluster->head == OUTSIDE ? NULL : assumptions_of(assumptions, cluster->head)->features;
    struct piece *piece = ARENA_NEW(arena, struct piece);
    *piece = (struct piece){
        home->source.name,
        cluster->head == OUTSIDE ? NULL : program->entities[cluster->head].name,
        KINDS[cluster->kind],
        bytes_of(arena_copy(arena, writer.recipe.data, writer.recipe.size), writer.recipe.size),
        .machine = features ? machine_for(arena, program->modules, features)
                            : machine_for_module(arena, program->modules, home),
        .flags = compile_flags(&writer, &contents),
        .weight = FIXED_WEIGHT + contents.weight};
    for (size_t i = 0; i < modules.count; i++)
        VECTOR_PUSH(arena, &piece->sources, &program->modules->items[modules.items[i]].source);
    arena_release(scratch);
    return piece;
}
