#include "program.h"

#include "unit.h"

static node_id add_node(struct test_program *program, struct node node) {
    node.id = (node_id)program->facts.nodes.count;
    VECTOR_PUSH(test_arena, &program->facts.nodes, node);
    return node.id;
}

struct test_program *program_create(void) {
    struct test_program *program = ARENA_NEW(test_arena, struct test_program);
    program->resolution.target = target_for_empty_link(LITERAL("gfx90a"));
    VECTOR_PUSH(test_arena, &program->resolution.objects, ARENA_NEW(test_arena, struct object));
    program->facts = (struct facts){&program->resolution, .objects = &program->object,
                                    .type_ids = {1, 2}, .recorded_type_ids = {1, 1}};
    program->selection.facts = &program->facts;
    add_node(program, (struct node){0});
    add_node(program, (struct node){.kind = NODE_TYPE_ID, .name = "v"});
    add_node(program, (struct node){.kind = NODE_TYPE_ID});
    return program;
}

node_id program_function(struct test_program *program, struct usage own) {
    return add_node(program, (struct node){.own = own, .origin = ORIGIN_RECORD});
}

node_id program_kernel(struct test_program *program, struct usage own) {
    struct kernel *kernel = ARENA_NEW(test_arena, struct kernel);
    kernel->node = program_function(program, own);
    kernel->name = arena_format(test_arena, "kernel%u", kernel->node);
    program->facts.nodes.items[kernel->node].is_kernel = true;
    VECTOR_PUSH(test_arena, &program->selection.kernels, kernel);
    return kernel->node;
}

node_id program_lds(struct test_program *program, uint64_t size, uint64_t alignment) {
    struct symbol *symbol = ARENA_NEW(test_arena, struct symbol);
    *symbol = (struct symbol){.kind = SYMBOL_LDS,
                              .name = "lds",
                              .size = size,
                              .alignment_shift = (uint8_t)__builtin_ctzll(alignment)};
    VECTOR_PUSH(test_arena, &program->resolution.lds_variables, symbol);
    node_id id =
        add_node(program, (struct node){.kind = NODE_LDS,
                                        .own = {.largest_lds = (uint32_t)size, .flags = USES_LDS}});
    if (program->facts.lds_variables.count++ == 0)
        program->facts.lds_variables.first = id;
    return id;
}

void program_edge(struct test_program *program, node_id from, node_id to) {
    static const uint8_t KINDS[] = {
        [NODE_CODE] = EDGE_CALL, [NODE_TYPE_ID] = EDGE_INDIRECT_CALL, [NODE_LDS] = EDGE_LDS};
    edge_vector *edges = &program->edges[from];
    VECTOR_PUSH(test_arena, edges,
                (struct edge){to, KINDS[node_at(&program->facts, to)->kind], ORIGIN_RECORD});
    struct node *node = &program->facts.nodes.items[from];
    node->edges = edges->items;
    node->edge_count = node->usage_edge_count = (uint32_t)edges->count;
}

void program_call_indirectly(struct test_program *program, node_id from) {
    program_edge(program, from, program->facts.type_ids.first);
}

void program_take_address(struct test_program *program, node_id function) {
    static const struct symbol DEFINED = {.kind = SYMBOL_IN_SECTION};
    program->facts.nodes.items[function].has_true_type_id = true;
    VECTOR_PUSH(
        test_arena, &program->object.typed,
        (struct typed_address){program->facts.type_ids.first, function, .symbol = &DEFINED});
}

const struct totals *program_totals(struct test_program *program) {
    return propagate_usage(test_job, connect_calls(test_job, &program->selection, NULL));
}
