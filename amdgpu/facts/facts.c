/* Numbers the nodes of all objects, between the steps that work on each object in parallel. */
#include "amdgpu/facts/steps.h"
#include "input/eviction.h"

#include <inttypes.h>

static bool holds_lds_addresses(const struct section *section) {
    for (size_t i = 0; section_holds_pointers(section) && i < section->relocations.count; i++)
        if (relocation_symbol(section->object, &section->relocations.items[i])->kind == SYMBOL_LDS)
            return true;
    return false;
}

static void survey_object(struct job *job, void *shared, const struct object *object) {
    struct facts_draft *draft = shared;
    struct object_draft *own = &draft->objects[object->index];
    find_kernels(job, draft, object);
    locate_functions(job->arena, draft, object);
    evict_symbol_table(job, object);
    for (uint32_t i = 0; i < object->section_count; i++) {
        own->section_node_count += section_has_node(&object->sections[i]);
        own->has_lds_tables |= draft->facts->resolution->lds_variables.count &&
                               holds_lds_addresses(&object->sections[i]);
    }
    check_static_lds(job, draft, object);
}

static struct bytes producer_of(const struct object *object) {
    const struct elf_section *comment = elf_find_section(&object->elf, ".comment");
    return comment && comment->content.size ? comment->content : bytes_of_string("");
}

/* A compiler is known to write a flag if any object with the same .comment has it set. */
static void share_mode_flags(struct arena *arena, struct facts_draft *draft) {
    const object_vector *objects = &draft->facts->resolution->objects;
    struct map by_producer = {0};
    for (size_t o = 0; o < objects->count; o++) {
        if (!draft->objects[o].mode_flags)
            continue;
        void **first = map_slot(arena, &by_producer, producer_of(objects->items[o]));
        *first = *first ? *first : &draft->objects[o].mode_flags;
        *(uint32_t *)*first |= draft->objects[o].mode_flags;
    }
    for (size_t o = 0; by_producer.count && o < objects->count; o++) {
        const uint32_t *flags = map_find(&by_producer, producer_of(objects->items[o]));
        draft->objects[o].mode_flags = flags ? *flags : 0;
    }
}

static node_id add_node(struct arena *arena, struct facts *facts, struct node node) {
    node.id = (node_id)facts->nodes.count;
    VECTOR_PUSH(arena, &facts->nodes, node);
    return node.id;
}

static void add_lds_node(struct arena *arena, struct facts *facts, const struct symbol *variable) {
    struct node node = {.kind = NODE_LDS,
                        .name = variable->name,
                        .object = variable->object,
                        .own.flags = USES_LDS};
    if (lds_space_of(variable) == SPACE_BARRIERS)
        node.own.flags |= USES_BARRIER;
    else
        node.own.largest_lds = (uint32_t)MIN(variable->size, UINT32_MAX);
    facts->node_of_symbol[variable->id] = add_node(arena, facts, node);
}

/* Functions come first, so that an id alone tells whether a node is one. */
static void number_nodes(struct arena *arena, struct facts_draft *draft) {
    struct facts *facts = draft->facts;
    const struct resolution *resolution = facts->resolution;
    node_id next = 1;
    for (size_t o = 0; o < resolution->objects.count; o++) {
        draft->objects[o].first_function = next;
        next += (uint32_t)draft->objects[o].functions.count;
    }
    facts->functions = (struct node_range){1, next - 1};
    for (size_t o = 0; o < resolution->objects.count; o++) {
        draft->objects[o].first_section_node = next;
        next += draft->objects[o].section_node_count;
        facts->has_lds_tables |= draft->objects[o].has_lds_tables;
    }
    facts->lds_variables = (struct node_range){next, (uint32_t)resolution->lds_variables.count};
    string_vector type_ids = list_type_ids(arena, draft, next + facts->lds_variables.count);
    facts->type_ids =
        (struct node_range){next + facts->lds_variables.count, (uint32_t)type_ids.count};
    VECTOR_RESERVE(arena, &facts->nodes, (size_t)facts->type_ids.first + type_ids.count);
    facts->nodes.count = next;
    for (size_t i = 0; i < resolution->lds_variables.count; i++)
        add_lds_node(arena, facts, resolution->lds_variables.items[i]);
    for (size_t i = 0; i < type_ids.count; i++)
        add_node(arena, facts,
                 (struct node){.kind = NODE_TYPE_ID,
                               .name = type_ids.items[i],
                               .own.flags = USES_INDIRECT_CALL});
    if (facts->cast_call)
        facts->nodes.items[facts->cast_call].own.flags |= USES_ANY_POINTER;
}

static void write_object_nodes(struct job *job, void *draft, const struct object *object) {
    (void)job;
    write_nodes(draft, object);
}

/* The compiler records no use of LDS that is reached through a pointer in data. In the rare link
 * that has such a pointer, each variable that holds pointers gets a node, so that a reference to it
 * reaches only the LDS that it leads to, and not all that its section does. */
static void add_variable_nodes(struct arena *arena, struct facts_draft *draft,
                               const struct object *object) {
    struct facts *facts = draft->facts;
    struct node_range *range = &draft->objects[object->index].variables;
    range->first = (node_id)facts->nodes.count;
    for (uint32_t n = 0; n < object_own_count(object); n++) {
        const struct symbol *symbol = object_definition(object, object_own_entry(object, n));
        if (!symbol || symbol->kind != SYMBOL_IN_SECTION || symbol->type == STT_SECTION ||
            symbol->size == 0 || !section_holds_pointers(symbol->section) ||
            !range_fits(symbol->value, symbol->size, UINT32_MAX))
            continue;
        facts->node_of_symbol[symbol->id] =
            add_node(arena, facts,
                     (struct node){.kind = NODE_DATA,
                                   .offset = (uint32_t)symbol->value,
                                   .size = (uint32_t)symbol->size,
                                   .section = symbol->section,
                                   .object = object,
                                   .name = symbol->name});
        range->count++;
    }
}

/* A node for a callee that is no code of this link. `known` has them by the id of their symbol. */
static node_id unknown_function(struct arena *arena, struct facts *facts, struct map *known,
                                const struct symbol *symbol) {
    void **slot = map_slot(arena, known, bytes_of(&symbol->id, sizeof symbol->id));
    if (!*slot) {
        node_id *id = *slot = ARENA_NEW(arena, node_id);
        *id = add_node(arena, facts,
                       (struct node){.name = symbol->name,
                                     .object = symbol->object,
                                     .own.flags = USES_UNKNOWN});
    }
    return *(node_id *)*slot;
}

static void list_typed_addresses(struct arena *arena, struct facts_draft *draft,
                                 struct map *unknown, const struct object *object) {
    struct facts *facts = draft->facts;
    const struct object_draft *own = &draft->objects[object->index];
    for (size_t i = 0; i < own->type_ids.count; i++) {
        const struct type_id_record *record = &own->type_ids.items[i];
        if (!record->function)
            continue;
        const struct symbol *symbol = relocation_symbol(object, record->function);
        node_id function = code_at(facts, object, record->function, record->function->r_addend);
        if (draft->imports && symbol->kind == SYMBOL_UNDEFINED)
            function = unknown_function(arena, facts, unknown, symbol);
        if (function) {
            facts->nodes.items[function].has_type_id = true;
            facts->nodes.items[function].has_true_type_id |= !record->is_doubtful;
        }
        const node_id *type_id = map_find(&draft->type_ids_by_name, bytes_of_string(record->name));
        VECTOR_PUSH(arena, &facts->objects[object->index].typed,
                    (struct typed_address){*type_id, function, symbol, record->pattern});
    }
}

static void read_object_references(struct job *job, void *draft, const struct object *object) {
    read_references(job->arena, draft, object);
    infer_wave_sizes(draft, object);
    evict_records(job, object);
}

static void finish_object(struct arena *arena, struct facts *facts, struct map *unknown,
                          const struct object_draft *own) {
    for (size_t i = 0; i < own->unknown_calls.count; i++)
        own->edges.items[own->unknown_calls.items[i].edge].target =
            unknown_function(arena, facts, unknown, own->unknown_calls.items[i].callee);
    for (size_t i = 0; i < own->kernels.count; i++)
        VECTOR_PUSH(arena, &facts->kernels, &own->kernels.items[i]);
}

/* The longest lists of the draft are in an arena of their own, whose pages serve later phases. */
static void reserve_lists(struct arena *scratch, struct facts_draft *draft) {
    const object_vector *objects = &draft->facts->resolution->objects;
    size_t count = 0;
    for (size_t o = 0; o < objects->count; o++)
        count += objects->items[o]->scope_count;
    struct record_scope *scopes = ARENA_ARRAY(scratch, struct record_scope, count);
    struct found_function *functions = ARENA_ARRAY(scratch, struct found_function, count);
    for (size_t o = 0, at = 0; o < objects->count; at += objects->items[o++]->scope_count) {
        struct object_draft *own = &draft->objects[o];
        own->scopes.items = scopes + at;
        own->functions.items = functions + at;
        own->scopes.capacity = own->functions.capacity = objects->items[o]->scope_count;
    }
}

const struct facts *read_facts(struct job *job, const struct resolution *resolution, bool imports,
                               enum indirect_calls indirect_calls) {
    struct arena *arena = job->arena;
    const object_vector *objects = &resolution->objects;
    struct facts *facts = ARENA_NEW(arena, struct facts);
    *facts = (struct facts){
        .resolution = resolution,
        .indirect_calls = indirect_calls,
        .objects = ARENA_ARRAY(arena, struct object_facts, objects->count),
        .sections = ARENA_ARRAY(arena, struct section_facts, resolution->section_count),
        .node_of_symbol = ARENA_ARRAY(arena, node_id, resolution->symbols.id_count)};
    struct facts_draft draft = {facts, ARENA_ARRAY(arena, struct object_draft, objects->count),
                                .imports = imports};
    struct arena *scratch = arena_child(arena);
    reserve_lists(scratch, &draft);
    if (!for_each_object(job, resolution, survey_object, &draft))
        return NULL;
    share_mode_flags(arena, &draft);
    number_nodes(arena, &draft);
    for_each_object(job, resolution, write_object_nodes, &draft);
    struct map unknown = {0};
    for (size_t o = 0; facts->has_lds_tables && o < objects->count; o++)
        add_variable_nodes(arena, &draft, objects->items[o]);
    for (size_t o = 0; o < objects->count; o++)
        list_typed_addresses(arena, &draft, &unknown, objects->items[o]);
    for_each_object(job, resolution, read_object_references, &draft);
    for (size_t o = 0; o < objects->count; o++)
        finish_object(arena, facts, &unknown, &draft.objects[o]);
    arena_release(scratch);
    return facts;
}

const char *describe_place(const struct job *job, const struct facts *facts,
                           const struct section *section, uint64_t offset) {
    const char *function = node_at(facts, function_at(facts, section, offset))->name;
    if (function)
        return arena_format(job->arena, "%s, in function '%s'", section->object->name,
                            display_name(job, function));
    return arena_format(job->arena, "%s:(%s+0x%" PRIx64 ")", section->object->name,
                        section->header->name, offset);
}
