#include "amdgpu/graph/casts.h"

/* What is known of a node. */
enum mark {
    IS_CALLED = 1,     /* a type id or a pattern, by live code */
    HAS_TARGETS = 2,   /* a type id, of its own or through a pattern */
    IS_MATCHED = 4,    /* a function, by a call */
    IS_NEVER_CAST = 8, /* a function in a vtable, or among the constructors or destructors */
};

struct guesser {
    struct arena *arena;
    struct call_graph *graph;
    const struct facts *facts;
    uint8_t *marks; /* by node */
};

static bool mark_calls(struct guesser *guesser) {
    const struct facts *facts = guesser->facts;
    bool has_calls = false;
    for (size_t o = 0; o < facts->resolution->objects.count; o++) {
        for (size_t i = 0; i < facts->objects[o].indirect_calls.count; i++) {
            struct indirect_call call = facts->objects[o].indirect_calls.items[i];
            if (call.type_id == facts->cast_call ||
                !node_is_live(guesser->graph->selection, node_at(facts, call.caller)))
                continue;
            guesser->marks[call.type_id] |= IS_CALLED;
            has_calls = true;
        }
    }
    return has_calls;
}

static void mark_targets(struct guesser *guesser, node_id type_id, enum mark mark) {
    struct edges targets = callees_of(guesser->graph, type_id);
    for (uint32_t i = 0; i < targets.count; i++)
        guesser->marks[targets.items[i].target] |= (uint8_t)mark;
}

static void mark_matches(struct guesser *guesser) {
    const struct facts *facts = guesser->facts;
    for (node_id id = facts->recorded_type_ids.first; range_has(facts->recorded_type_ids, id);
         id++) {
        if (!(guesser->marks[id] & IS_CALLED))
            continue;
        mark_targets(guesser, id, IS_MATCHED);
        guesser->marks[id] |= callees_of(guesser->graph, id).count ? HAS_TARGETS : 0;
    }
    /* A call has matched the patterns among its targets. */
    for (node_id id = facts->type_patterns.first; range_has(facts->type_patterns, id); id++)
        if (guesser->marks[id] & IS_MATCHED)
            mark_targets(guesser, id, IS_MATCHED);
    mark_targets(guesser, any_type(facts), IS_MATCHED);
}

static void mark_entries(struct guesser *guesser, const struct section *section, uint64_t start,
                         uint64_t size) {
    struct elf_relocations all = section->relocations;
    for (size_t i = elf_first_relocation_from(all, start);
         i < all.count && all.items[i].r_offset - start < size; i++)
        guesser->marks[code_at(guesser->facts, section->object, &all.items[i],
                               all.items[i].r_addend)] |= IS_NEVER_CAST;
}

/* The Itanium C++ ABI names a vtable _ZTV, and one that serves during construction _ZTC. */
static void mark_tables(struct guesser *guesser, const struct object *object) {
    for (uint32_t n = 0; n < object_own_count(object); n++) {
        const struct symbol *symbol = object_definition(object, object_own_entry(object, n));
        if (symbol && symbol->type == STT_OBJECT && symbol->kind == SYMBOL_IN_SECTION &&
            (starts_with(symbol->name, "_ZTV") || starts_with(symbol->name, "_ZTC")))
            mark_entries(guesser, symbol->section, symbol->value, symbol->size);
    }
    for (uint32_t i = 0; i < object->section_count; i++)
        if (object->sections[i].relocations.count &&
            function_array_of(&object->sections[i]) != FUNCTION_ARRAY_COUNT)
            mark_entries(guesser, &object->sections[i], 0, UINT64_MAX);
}

static node_id cast_node(const struct facts *facts, uint32_t words) {
    return facts->casts.first + MIN(words, CAST_WIDTHS - 1);
}

/* A function cannot run on fewer arguments than it has parameters. */
static void gather_functions(struct guesser *guesser, node_id type_id) {
    const struct facts *facts = guesser->facts;
    node_id narrowest = cast_node(facts, parameter_words(node_at(facts, type_id)->name).least);
    struct edges targets = callees_of(guesser->graph, type_id);
    for (uint32_t i = 0; i < targets.count; i++) {
        const struct node *function = node_at(facts, targets.items[i].target);
        uint8_t marks = guesser->marks[function->id];
        if (function->kind != NODE_CODE || function->is_kernel || marks & IS_NEVER_CAST)
            continue;
        add_target(guesser->arena, guesser->graph, facts->casts.first + CAST_TO_ANY, function->id,
                   ORIGIN_RECORD);
        for (node_id id = narrowest; !(marks & IS_MATCHED) && id <= cast_node(facts, CAST_WIDTHS);
             id++)
            add_target(guesser->arena, guesser->graph, id, function->id, ORIGIN_RECORD);
    }
}

static void widen_call(struct guesser *guesser, node_id type_id) {
    const struct facts *facts = guesser->facts;
    node_id cast = guesser->marks[type_id] & HAS_TARGETS
                       ? cast_node(facts, parameter_words(node_at(facts, type_id)->name).most)
                       : facts->casts.first + CAST_TO_ANY;
    if (callees_of(guesser->graph, cast).count)
        add_target(guesser->arena, guesser->graph, type_id, cast, ORIGIN_NONE);
}

void connect_likely_casts(struct arena *arena, struct call_graph *graph) {
    const struct facts *facts = graph->facts;
    if (facts->casts.count == 0)
        return;
    struct guesser guesser = {arena, graph, facts, ARENA_ARRAY(arena, uint8_t, facts->nodes.count)};
    if (!mark_calls(&guesser))
        return;
    mark_matches(&guesser);
    const object_vector *objects = &facts->resolution->objects;
    for (size_t o = 0; o < objects->count; o++)
        if (facts->objects[o].typed.count)
            mark_tables(&guesser, objects->items[o]);
    for (node_id id = facts->recorded_type_ids.first; range_has(facts->recorded_type_ids, id); id++)
        if (id != facts->cast_call)
            gather_functions(&guesser, id);
    for (node_id id = facts->recorded_type_ids.first; range_has(facts->recorded_type_ids, id); id++)
        if (guesser.marks[id] & IS_CALLED)
            widen_call(&guesser, id);
}
