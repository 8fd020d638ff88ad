#include "amdgpu/verify/check/image_graph.h"

#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/verify/check/hidden_arguments.h"
#include "amdgpu/verify/check/indirect_targets.h"
#include "amdgpu/verify/read/records.h"

#define NO_NODE UINT32_MAX

struct data_variable {
    struct byte_range range;
    uint32_t section;
    uint32_t node;
};

typedef VECTOR(struct data_variable) variable_vector;

struct lds_key {
    uint64_t numbers[2]; /* the variable's index and the address */
    uint32_t node;
};

struct builder {
    struct image_graph *link;
    struct reach_graph *graph;
    struct image_match *match;
    struct indirect_targets targets;
    uint32_t constructors; /* the node that leads to all entries of .init_array */
    uint32_t destructors;
    struct map lds_nodes;

    uint32_t *last_caller;      /* by node of a function: that caller's node plus one */
    variable_vector *variables; /* by input; NULL unless there is LDS in data */
};

/* A place in one of the objects. */
struct target_place {
    const struct linked_object *input; /* NULL if it is in none */
    uint64_t address;
};

static struct target_place resolve(const struct linked_object *input,
                                   struct module_reference reference) {
    if (!reference.symbol || !input->globals[reference.symbol])
        return (struct target_place){input, reference.address};
    struct object_symbol definition = input->globals[reference.symbol]->chosen;
    if (!definition.input)
        return (struct target_place){0};
    return (struct target_place){
        definition.input, module_symbol_address(definition.input->module, definition.symbol)};
}

static const struct object_part *part_holding(const struct linked_object *input, uint32_t section,
                                              uint64_t address) {
    return part_at(input, section, address - input->module->elf.sections[section].address);
}

static bool is_placed(const struct linked_object *input, uint32_t section, uint64_t address) {
    const struct object_part *part = part_holding(input, section, address);
    return part->address && address - part->section->address - part->range.start < part->range.size;
}

static bool has_code_in_image(const struct linked_object *input,
                              const struct module_function *function) {
    return is_placed(input, function->section, function->address);
}

static const struct module_function *function_at(struct target_place place) {
    return place.input ? module_function_at(place.input->module, place.address) : NULL;
}

static void add_functions(struct builder *builder, struct linked_object *input) {
    input->first_node = (uint32_t)builder->graph->nodes.count;
    for (size_t i = 0; i < input->module->functions.count; i++) {
        const struct module_function *function = &input->module->functions.items[i];
        const struct function_records *scope = function->records;
        uint32_t id = reach_add_function(builder->graph, function,
                                         scope ? scope->usage : (struct resource_use){0});
        struct reach_node *node = &builder->graph->nodes.items[id];
        mark_hidden_arguments(node, input->module, function);
        node->own[REACH_NO_RECORDS] = scope == NULL;
        node->own[REACH_WAVE32] |= scope && (scope->flags & RECORD_WAVE32);
        if (scope && scope->occupancy)
            node->own[REACH_LOW_OCCUPANCY] = UINT32_MAX - scope->occupancy;
        node->own[REACH_INDIRECT_CALL] |= scope && scope->indirect_calls.count;
    }
}

static void add_type_ids(struct builder *builder, const struct linked_object *input,
                         const struct function_records *scope) {
    const struct image_match *match = builder->match;
    struct target_place place = resolve(input, scope->function);
    const struct module_function *function = function_at(place);
    if (!function || !has_code_in_image(place.input, function)) {
        const char *name = module_name_of(match->arena, input->module, scope->function);
        builder->link->may_lack_targets |= match->is_stripped || !scope->function.symbol ||
                                           map_find(&match->image_names, bytes_of_string(name));
        return;
    }
    uint32_t node = node_of_function(place.input, function);

    for (size_t i = 0; i < scope->type_ids.count; i++)
        targets_add_type_id(&builder->targets, node, scope->type_ids.items[i],
                            scope->has_resources || function->kernel);
}

static void add_call(struct builder *builder, const struct linked_object *input, uint32_t caller,
                     struct call_site call) {
    struct reach_graph *graph = builder->graph;
    struct target_place place = resolve(input, call.callee);
    const struct module_function *function = function_at(place);
    const struct global_name *global = input->globals[call.callee.symbol];
    if (function) {
        uint32_t callee = node_of_function(place.input, function);
        if (builder->last_caller[callee] != caller + 1)
            reach_add_edge(graph, caller, callee, call.is_tail);
        builder->last_caller[callee] = caller + 1;
    } else if (!place.input && global && (global->address || global->imported)) {
        uint32_t missing = reach_add_node(graph, global->name, REACH_NODE_CODE);
        graph->nodes.items[missing].own[REACH_MISSING_CODE] = 1;
        reach_add_edge(graph, caller, missing, false);
        if (!global->imported && !builder->link->foreign_function)
            builder->link->foreign_function = global->name;
    }
}

static void add_lds_use(struct builder *builder, uint32_t user, const struct linked_lds *variable,
                        uint64_t address) {
    struct reach_graph *graph = builder->graph;
    struct lds_key *key = ARENA_NEW(graph->arena, struct lds_key);
    *key = (struct lds_key){{variable->index, address}, NO_NODE};
    void **slot =
        map_slot(graph->arena, &builder->lds_nodes, bytes_of(key->numbers, sizeof key->numbers));
    if (!*slot) {
        key->node = reach_add_node(graph, variable->name, REACH_NODE_DATA);
        graph->nodes.items[key->node].own[REACH_LDS] = 1;
        VECTOR_PUSH(graph->arena, &builder->link->lds,
                    (struct lds_instance){variable, address, key->node});
        *slot = key;
    }
    reach_add_edge(graph, user, ((const struct lds_key *)*slot)->node, false);
}

static int by_variable_address(const void *key, const void *item) {
    uint64_t address = *(const uint64_t *)key;
    struct byte_range range = ((const struct data_variable *)item)->range;
    return address < range.start ? -1 : address - range.start >= range.size;
}

/* Code that walks .init_array or .fini_array calls all entries, whatever their types. If the user
 * of a bound makes no indirect call, it passes the bound on, and any indirect call may be the one.
 */
static void add_array_walk(struct builder *builder, uint32_t user, const char *bound) {
    bool is_init = starts_with(bound, "__init_array_");
    if (!is_init && !starts_with(bound, "__fini_array_"))
        return;
    bool calls = user != NO_NODE && builder->graph->nodes.items[user].own[REACH_INDIRECT_CALL];
    reach_add_edge(builder->graph, calls ? user : builder->targets.any_call,
                   is_init ? builder->constructors : builder->destructors, false);
}

/* Notes that `user` takes an address. `user` is NO_NODE for data that has no node. */
static void add_pointer(struct builder *builder, const struct linked_object *input, uint32_t user,
                        struct module_reference reference) {
    struct target_place place = resolve(input, reference);
    const struct module_function *function = function_at(place);
    const struct global_name *global = input->globals[reference.symbol];
    if (global && global->definitions.count == 0) {
        add_array_walk(builder, user, global->name);
    } else if (function) {
        uint32_t node = node_of_function(place.input, function);
        bool is_called = user != NO_NODE && builder->last_caller[node] == user + 1;
        bool is_private = place.input->module->is_closed && !global;
        if (!is_called && !function->kernel && !is_private)
            targets_add_address(&builder->targets, node);
    } else if (place.input && builder->variables && user != NO_NODE) {
        const variable_vector *variables =
            &builder->variables[place.input - builder->match->inputs.items];
        const struct data_variable *variable =
            variables->count ? bsearch(&place.address, variables->items, variables->count,
                                       sizeof *variable, by_variable_address)
                             : NULL;
        if (variable)
            reach_add_edge(builder->graph, user, variable->node, false);
    }
}

/* `range` holds addresses of the object, within `part`. */
static void add_relocations(struct builder *builder, uint32_t user, const struct object_part *part,
                            struct byte_range range) {
    const struct linked_object *input = part->input;
    range.start -= part->section->address;
    struct elf_relocations relocations = part_relocations(part, range);
    for (size_t i = 0; i < relocations.count; i++) {
        const elf_relocation *relocation = &relocations.items[i];
        uint32_t symbol = symbol_of_relocation(relocation);
        if (input->lds[symbol] && user != NO_NODE) {
            uint64_t address = LDS_NO_ADDRESS;
            read_lds_address(builder->match, part, relocation, &address);
            add_lds_use(builder, user, input->lds[symbol], address);
        } else if (ELF64_R_TYPE(relocation->r_info) == RELOC_ABS64) {
            add_pointer(builder, input, user,
                        module_locate(input->module, symbol, (uint64_t)relocation->r_addend));
        }
    }
}

static void add_array_entries(struct builder *builder, uint32_t array,
                              const struct object_part *part) {
    const struct linked_object *input = part->input;
    struct elf_relocations entries = part_relocations(part, part->range);
    for (size_t i = 0; i < entries.count; i++) {
        struct target_place place =
            resolve(input, module_locate(input->module, symbol_of_relocation(&entries.items[i]),
                                         (uint64_t)entries.items[i].r_addend));
        const struct module_function *function = function_at(place);
        if (function && has_code_in_image(place.input, function))
            reach_add_edge(builder->graph, array, node_of_function(place.input, function), false);
    }
}

/* Returns a node that leads to the functions in all sections of the given type. */
static uint32_t add_array(struct builder *builder, uint32_t section_type, const char *name) {
    const struct linked_objects *inputs = &builder->match->inputs;
    uint32_t array = reach_add_node(builder->graph, name, REACH_NODE_CODE);
    for (size_t i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < inputs->items[i].parts.count && inputs->items[i].is_linked; j++)
            if (inputs->items[i].parts.items[j].section->type == section_type)
                add_array_entries(builder, array, &inputs->items[i].parts.items[j]);
    return array;
}

static void add_recorded_edges(struct builder *builder, const struct linked_object *input,
                               uint32_t node, const struct function_records *scope) {
    for (size_t i = 0; i < scope->calls.count; i++)
        add_call(builder, input, node, (struct call_site){.callee = scope->calls.items[i]});
    for (size_t i = 0; i < scope->indirect_calls.count; i++)
        targets_add_call(&builder->targets, node, scope->indirect_calls.items[i]);
    for (size_t i = 0; i < scope->lds_symbols.count; i++)
        add_lds_use(builder, node, input->lds[scope->lds_symbols.items[i]], LDS_NO_ADDRESS);
}

static void add_edges(struct builder *builder, const struct linked_object *input,
                      const struct module_function *function) {
    const struct code_summary *summary = &function->summary;
    uint32_t node = node_of_function(input, function);
    if (function->records)
        add_recorded_edges(builder, input, node, function->records);
    for (size_t i = 0; i < summary->calls.count; i++)
        add_call(builder, input, node, summary->calls.items[i]);
    for (size_t i = 0; i < summary->references.count; i++)
        add_pointer(builder, input, node, summary->references.items[i]);
    add_relocations(builder, node, part_holding(input, function->section, function->address),
                    (struct byte_range){function->address, function->code.size});
}

static int by_variable_start(const void *left, const void *right) {
    const struct data_variable *a = left;
    const struct data_variable *b = right;
    return a->range.start != b->range.start ? compare_numbers(a->range.start, b->range.start)
                                            : compare_numbers(a->node, b->node);
}

/* Of variables that overlap, as aliases do, the first is kept. */
static variable_vector list_variables(struct builder *builder, const struct linked_object *input) {
    const struct module *object = input->module;
    variable_vector all = {0};
    for (uint32_t i = 1; i < object->symbols.count; i++) {
        struct data_variable variable = {
            {module_symbol_address(object, i), object->symbols.items[i].st_size},
            elf_symbol_section(&object->symbols, i),
            NO_NODE};
        if (ELF64_ST_TYPE(object->symbols.items[i].st_info) != STT_OBJECT || !variable.range.size ||
            !is_placed(input, variable.section, variable.range.start))
            continue;
        variable.node =
            reach_add_node(builder->graph, elf_symbol_name(&object->symbols, i), REACH_NODE_DATA);
        VECTOR_PUSH(builder->graph->arena, &all, variable);
    }
    VECTOR_SORT(&all, by_variable_start);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (kept == 0 || by_variable_address(&all.items[i].range.start, &all.items[kept - 1]) > 0)
            all.items[kept++] = all.items[i];
    all.count = kept;
    return all;
}

static struct elf_relocations relocations_of_data(const struct object_part *part) {
    return part->section->flags & SHF_EXECINSTR ? (struct elf_relocations){0}
                                                : part_relocations(part, part->range);
}

static bool has_lds_in_data(const struct image_match *match) {
    for (size_t i = 0; i < match->placed.count; i++) {
        struct elf_relocations relocations = relocations_of_data(match->placed.items[i]);
        for (size_t j = 0; j < relocations.count; j++)
            if (match->placed.items[i]->input->lds[symbol_of_relocation(&relocations.items[j])])
                return true;
    }
    return false;
}

/* A function reaches the LDS that a variable points to, through any chain of variables. */
static void add_variables(struct builder *builder) {
    const struct image_match *match = builder->match;
    builder->variables = ARENA_ARRAY(builder->graph->arena, variable_vector, match->inputs.count);
    for (size_t i = 0; i < match->inputs.count; i++)
        builder->variables[i] = list_variables(builder, &match->inputs.items[i]);
    for (size_t i = 0; i < match->inputs.count; i++) {
        const struct linked_object *input = &match->inputs.items[i];
        for (size_t j = 0; j < builder->variables[i].count; j++) {
            struct data_variable variable = builder->variables[i].items[j];
            add_relocations(builder, variable.node,
                            part_holding(input, variable.section, variable.range.start),
                            variable.range);
        }
    }
}

static void add_input_edges(struct builder *builder, const struct linked_object *input) {
    for (size_t i = 0; i < input->module->functions.count; i++)
        if (has_code_in_image(input, &input->module->functions.items[i]))
            add_edges(builder, input, &input->module->functions.items[i]);
}

/* The image's symbols show the functions of an object that was not given, even if none is called.
 */
static const char *find_foreign_function(struct image_match *match) {
    struct map names = {0};
    for (size_t i = 0; i < match->inputs.count; i++) {
        const struct module *object = match->inputs.items[i].module;
        for (size_t j = 0; j < object->functions.count; j++)
            *map_slot(match->scratch, &names, bytes_of_string(object->functions.items[j].name)) =
                match;
    }
    const char *found = NULL;
    for (size_t i = 0; i < match->image->functions.count && !found; i++) {
        const struct module_function *function = &match->image->functions.items[i];
        if (function->named && !is_claimed(match, function->address) &&
            !map_find(&names, bytes_of_string(function->name)))
            found = function->name;
    }
    arena_release(match->scratch);
    return found;
}

static int by_lds_address(const void *left, const void *right) {
    const struct lds_instance *a = left;
    const struct lds_instance *b = right;
    return a->address != b->address ? compare_numbers(a->address, b->address)
                                    : compare_numbers(a->node, b->node);
}

void build_image_graph(struct image_graph *link, struct image_match *match) {
    *link = (struct image_graph){.graph = {.arena = match->arena},
                                 .foreign_function = find_foreign_function(match),
                                 .has_lds_in_data = has_lds_in_data(match)};
    struct builder builder = {link, &link->graph, .match = match};

    for (size_t i = 0; i < match->inputs.count; i++)
        add_functions(&builder, &match->inputs.items[i]);
    builder.targets = targets_start(builder.graph);
    builder.last_caller = ARENA_ARRAY(match->arena, uint32_t, link->graph.nodes.count);
    for (size_t i = 0; i < match->inputs.count; i++) {
        const struct linked_object *input = &match->inputs.items[i];
        for (size_t j = 0; j < input->module->records.count && input->is_linked; j++)
            if (input->module->records.items[j].type_ids.count)
                add_type_ids(&builder, input, &input->module->records.items[j]);
    }
    targets_widen_doubtful_ids(&builder.targets);
    link->may_lack_targets |= builder.targets.has_doubtful_ids;
    builder.constructors = add_array(&builder, SHT_INIT_ARRAY, "(.init_array)");
    builder.destructors = add_array(&builder, SHT_FINI_ARRAY, "(.fini_array)");
    if (link->has_lds_in_data)
        add_variables(&builder);
    for (size_t i = 0; i < match->inputs.count; i++)
        add_input_edges(&builder, &match->inputs.items[i]);
    for (size_t i = 0; i < match->placed.count; i++) {
        const struct object_part *part = match->placed.items[i];
        if (!(part->section->flags & SHF_EXECINSTR))
            add_relocations(&builder, NO_NODE, part,
                            (struct byte_range){part->section->address, part->section->size});
    }
    link->may_lack_targets |= targets_may_be_cast(&builder.targets);
    VECTOR_SORT(&link->lds, by_lds_address);
    reach_solve(&link->graph);
}
