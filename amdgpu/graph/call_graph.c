#include "amdgpu/graph/call_graph.h"

#include "amdgpu/graph/casts.h"

struct connector {
    struct arena *arena;
    struct call_graph *graph;
};

/* Each object that takes an address says so, but a function is a target of its type id once. */
static void drop_repeated_targets(struct arena *arena, struct call_graph *graph) {
    uint32_t *last_list = NULL; /* by node: the last list that had it, from 1 */
    for (uint32_t list = 1; list <= graph->facts->type_ids.count; list++) {
        edge_vector *targets = &graph->targets[list - 1];
        if (targets->count && !last_list)
            last_list = ARENA_ARRAY(arena, uint32_t, graph->facts->nodes.count);
        size_t kept = 0;
        for (size_t i = 0; i < targets->count; i++) {
            if (last_list[targets->items[i].target] != list)
                targets->items[kept++] = targets->items[i];
            last_list[targets->items[i].target] = list;
        }
        targets->count = kept;
    }
}

static bool can_be_called(const struct selection *selection, const struct dynamic_needs *needs,
                          const struct typed_address *address) {
    if (address->symbol->kind == SYMBOL_UNDEFINED)
        return needs && symbol_is_imported(needs, address->symbol);
    return address->function &&
           node_is_live(selection, node_at(selection->facts, address->function));
}

/* Data that the loader does not write, such as __oclc_ABI_version, holds no pointer. */
static bool is_plain_constant(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_IN_SECTION &&
           !(symbol->section->header->flags & (SHF_WRITE | SHF_EXECINSTR));
}

const bool *find_connected_objects(struct arena *arena, const object_vector *objects) {
    bool *connected = ARENA_ARRAY(arena, bool, objects->count);
    for (size_t o = 0; o < objects->count; o++) {
        const struct object *object = objects->items[o];
        for (uint32_t i = object->entries.first_global; i < object->entries.count; i++) {
            const struct symbol *symbol = object->symbols[i];
            if (symbol->kind != SYMBOL_UNDEFINED && symbol->object != object &&
                !is_plain_constant(symbol))
                connected[o] = connected[symbol->object->index] = true;
        }
    }
    return connected;
}

/* An object without records that has kernels of its own, and no symbol in common with another, is a
 * program to itself: only its host could hand its pointers to other code. */
static void add_untyped_targets(struct connector *connector) {
    struct call_graph *graph = connector->graph;
    const struct facts *facts = graph->facts;
    const object_vector *objects = &facts->resolution->objects;
    const bool *connected = NULL;
    for (size_t o = 0; o < objects->count; o++) {
        const struct object_facts *own = &facts->objects[o];
        bool may_be_apart =
            own->untyped.count && objects->items[o]->records.count == 0 && own->kernel_count;
        if (may_be_apart && !connected)
            connected = find_connected_objects(connector->arena, objects);
        for (size_t i = 0; i < own->untyped.count; i++) {
            if (!node_is_live(graph->selection, node_at(facts, own->untyped.items[i].source)))
                continue;
            if (!may_be_apart || connected[o])
                add_target(connector->arena, connector->graph, any_type(facts),
                           own->untyped.items[i].function, ORIGIN_RELOCATION);
            else if (!objects->items[o]->is_closed)
                graph->left_out = objects->items[o];
        }
    }
}

/* A function that has only ids which may be placeholders is reached by every call that its true id
 * could match. Nothing calls a kernel. */
static void add_typed_target(struct connector *connector, const struct typed_address *address) {
    const struct facts *facts = connector->graph->facts;
    const struct node *function = node_at(facts, address->function);
    add_target(connector->arena, connector->graph, address->type_id, function->id, ORIGIN_RECORD);
    if (facts->cast_call && !function->is_kernel)
        add_target(connector->arena, connector->graph, facts->cast_call, function->id,
                   ORIGIN_RECORD);
    if (!function->has_true_type_id && !function->is_kernel)
        add_target(connector->arena, connector->graph,
                   address->pattern ? address->pattern : any_type(facts), function->id,
                   ORIGIN_RECORD);
}

/* An entry may be a kernel, as under HIP's -fgpu-allow-device-init. It is called all the same. */
static void add_entries(struct connector *connector, enum function_array array, node_id callers) {
    const struct facts *facts = connector->graph->facts;
    for (node_id id = facts->functions.first + facts->functions.count;
         id < facts->lds_variables.first; id++) {
        const struct node *section = node_at(facts, id);
        if (function_array_of(section->section) != array ||
            !node_is_live(connector->graph->selection, section))
            continue;
        for (uint32_t i = 0; i < section->edge_count; i++)
            if (node_at(facts, section->edges[i].target)->kind == NODE_CODE)
                add_target(connector->arena, connector->graph, callers, section->edges[i].target,
                           ORIGIN_RELOCATION);
    }
}

/* Where the bounds of an array are handed to other code, any indirect call may be the one. */
static void add_array_targets(struct connector *connector, enum function_array array) {
    const struct facts *facts = connector->graph->facts;
    if (!facts->array_entries[array])
        return;
    bool is_passed_on = false;
    for (size_t o = 0; o < facts->resolution->objects.count; o++)
        is_passed_on |= facts->objects[o].passes_on[array];
    add_entries(connector, array, facts->array_entries[array]);
    if (is_passed_on)
        add_entries(connector, array, any_type(facts));
}

/* Leads each type id that fits `pattern` to the targets of `wider`, if that has any. */
static void widen_type_ids(struct connector *connector, const char *pattern, node_id wider) {
    const struct facts *facts = connector->graph->facts;
    if (callees_of(connector->graph, wider).count == 0)
        return;
    for (node_id id = facts->recorded_type_ids.first; range_has(facts->recorded_type_ids, id); id++)
        if (strncmp(node_at(facts, id)->name, pattern, strlen(pattern) - 1) == 0)
            add_target(connector->arena, connector->graph, id, wider, ORIGIN_NONE);
}

const struct call_graph *connect_calls(struct job *job, const struct selection *selection,
                                       const struct dynamic_needs *needs) {
    const struct facts *facts = selection->facts;
    struct call_graph *graph = ARENA_NEW(job->arena, struct call_graph);
    *graph = (struct call_graph){
        facts, selection, .targets = ARENA_ARRAY(job->arena, edge_vector, facts->type_ids.count)};
    struct connector connector = {job->arena, graph};
    for (size_t o = 0; o < facts->resolution->objects.count; o++) {
        for (size_t i = 0; i < facts->objects[o].typed.count; i++) {
            const struct typed_address *address = &facts->objects[o].typed.items[i];
            if (!can_be_called(selection, needs, address))
                continue;
            if (facts->indirect_calls == INDIRECT_CALLS_ALL)
                add_target(job->arena, graph, any_type(facts), address->function, ORIGIN_RECORD);
            else
                add_typed_target(&connector, address);
        }
    }
    add_untyped_targets(&connector);
    add_array_targets(&connector, INIT_ARRAY);
    add_array_targets(&connector, FINI_ARRAY);
    for (node_id id = facts->type_patterns.first; range_has(facts->type_patterns, id); id++)
        widen_type_ids(&connector, node_at(facts, id)->name, id);
    connect_likely_casts(job->arena, graph);
    widen_type_ids(&connector, "*", any_type(facts));
    drop_repeated_targets(job->arena, graph);
    return graph;
}
