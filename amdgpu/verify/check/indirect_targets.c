/* A type id spells the result and then the parameters: "v" for no result, "i" for 32 bits, "l" for
 * 64, and an "i" for each word of anything wider. It comes from the type that the unit gave the
 * function, and in a declaration clang uses two stand-ins for a type that it does not know:
 *
 * - If the result or a parameter is incomplete, it declares `void()`, whose id is "v".
 * - In C, a function without a prototype is declared as variadic. Its id is that of the result,
 *   followed by the "l" of the pointer to the variadic arguments.
 *
 * Real types have the same ids, so such an id counts only if the definition confirms it. */
#include "amdgpu/verify/check/indirect_targets.h"

enum { MOST_RESULT_LETTERS = 64 }; /* bounds the work for each call */

struct target_type {
    const char *declared; /* the most specific id that may be a stand-in; or NULL */
    bool is_certain;
};

struct indirect_targets targets_start(struct reach_graph *graph) {
    size_t count = graph->nodes.count;
    return (struct indirect_targets){.graph = graph,
                                     .any_call =
                                         reach_add_node(graph, "(any type)", REACH_NODE_CODE),
                                     .types = ARENA_ARRAY(graph->arena, struct target_type, count),
                                     .type_count = count};
}

static bool is_placeholder(const char *type_id) {
    return strcmp(type_id, "v") == 0;
}

/* A result that is returned through memory is "v", followed by the "i" of a private pointer. */
static bool may_lack_prototype(const char *name, const char *type_id) {
    size_t words = strspn(type_id, "i");
    if (starts_with(name, "_Z")) /* C++ always has prototypes */
        return false;
    if (words)
        return words != 2 && strcmp(type_id + words, "l") == 0;
    return strcmp(type_id, "ll") == 0 || strcmp(type_id, "vl") == 0 || strcmp(type_id, "vil") == 0;
}

static uint32_t *slot_for_node(struct reach_graph *graph, struct map *nodes, struct bytes key) {
    void **slot = map_slot(graph->arena, nodes, key);
    if (!*slot) {
        uint32_t *node = ARENA_NEW(graph->arena, uint32_t);
        *node = UINT32_MAX;
        *slot = node;
    }
    return *slot;
}

static uint32_t node_of_type_id(struct indirect_targets *targets, const char *type_id) {
    struct reach_graph *graph = targets->graph;
    uint32_t *node = slot_for_node(graph, &targets->by_type_id, bytes_of_string(type_id));
    if (*node == UINT32_MAX)
        *node = reach_add_node(graph, arena_format(graph->arena, "(type %s)", type_id),
                               REACH_NODE_CODE);
    return *node;
}

void targets_add_type_id(struct indirect_targets *targets, uint32_t function, const char *type_id,
                         bool is_definition) {
    struct target_type *type = &targets->types[function];
    reach_add_edge(targets->graph, node_of_type_id(targets, type_id), function, false);
    map_add(targets->graph->arena, &targets->taken, bytes_of_string(type_id));
    bool lacks_prototype = may_lack_prototype(targets->graph->nodes.items[function].name, type_id);
    if (is_definition || !(lacks_prototype || is_placeholder(type_id)))
        type->is_certain = true;
    else if (lacks_prototype || !type->declared)
        type->declared = type_id;
}

/* A vtable holds these in the place of functions that must never be called. */
static bool is_vtable_filler(const char *name) {
    return strcmp(name, "__cxa_pure_virtual") == 0 || strcmp(name, "__cxa_deleted_virtual") == 0;
}

static uint32_t node_of_result(struct indirect_targets *targets, struct bytes result) {
    struct reach_graph *graph = targets->graph;
    uint32_t *node = slot_for_node(graph, &targets->by_result, result);
    if (*node == UINT32_MAX)
        *node = reach_add_node(graph,
                               arena_format(graph->arena, "(type %s...)",
                                            arena_copy(graph->arena, result.data, result.size)),
                               REACH_NODE_CODE);
    return *node;
}

void targets_widen_doubtful_ids(struct indirect_targets *targets) {
    struct reach_graph *graph = targets->graph;
    for (uint32_t i = 0; i < targets->type_count; i++) {
        const char *type_id = targets->types[i].declared;
        if (!type_id || targets->types[i].is_certain)
            continue;
        targets->has_doubtful_ids = true;
        if (!is_placeholder(type_id))
            reach_add_edge(graph, node_of_result(targets, bytes_of(type_id, strlen(type_id) - 1)),
                           i, false);
        else if (!is_vtable_filler(graph->nodes.items[i].name))
            reach_add_edge(graph, targets->any_call, i, false);
    }
}

void targets_add_address(struct indirect_targets *targets, uint32_t function) {
    if (!targets->types[function].declared && !targets->types[function].is_certain)
        reach_add_edge(targets->graph, targets->any_call, function, false);
}

void targets_add_call(struct indirect_targets *targets, uint32_t caller, const char *type_id) {
    struct reach_graph *graph = targets->graph;
    reach_add_edge(graph, caller, node_of_type_id(targets, type_id), false);
    reach_add_edge(graph, caller, targets->any_call, false);
    map_add(graph->arena, &targets->called, bytes_of_string(type_id));
    targets->has_idle_call |= !map_find(&targets->taken, bytes_of_string(type_id));
    /* An id does not show where its result ends, so each prefix may be the result. */
    size_t longest = targets->by_result.count ? strnlen(type_id, MOST_RESULT_LETTERS) : 0;
    for (size_t length = 1; length <= longest; length++) {
        const uint32_t *node = map_find(&targets->by_result, bytes_of(type_id, length));
        if (node)
            reach_add_edge(graph, caller, *node, false);
    }
}

bool targets_may_be_cast(const struct indirect_targets *targets) {
    return targets->taken.count && targets->called.count &&
           (targets->has_idle_call || targets->taken.count > targets->called.count);
}
