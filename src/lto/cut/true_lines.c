/* Debug information as the listings have it, for a piece whose DWARF goes into the image as LLVM
 * writes it. Only what a compile unit lists is shared out, so that each thing is in one piece. */
#include "lto/cut/nodes.h"

static bool has_code(const struct cutter *cutter) {
    for (uint32_t step = 0; step < cutter->recipe->steps.count; step++)
        if (value_of(cutter, step)->kind == VALUE_FUNCTION &&
            cutter->recipe->steps.items[step].action != CUT_DECLARE)
            return true;
    return false;
}

static struct node function_of(const struct node *variable) {
    return function_around(node_in(variable, "scope"));
}

/* From LLVM 23 on, a function lists its static variables, and its unit must not. */
static bool is_listed_by_function(const struct node *expression) {
    struct node variable = node_in(expression, "var");
    struct node function = function_of(&variable);
    struct bytes rest = node_in(&function, "retainedNodes").fields;
    for (struct node node; next_element(expression, &rest, &node);)
        if (node.fragment == expression->fragment)
            return true;
    return false;
}

/* A variable that has no storage is in no other piece. */
static void list_constants(struct cutter *cutter, const struct node *unit,
                           const struct id_map *stored) {
    struct bytes rest = node_in(unit, "globals").fields;
    for (struct node variable; next_element(unit, &rest, &variable);)
        if (!id_map_find(stored, variable.fragment))
            VECTOR_PUSH(cutter->arena, &cutter->debug->variables, variable);
}

static void start_with_declarations(struct cutter *cutter) {
    node_vector units = units_of(cutter, 0);
    node_vector attached = {0};
    struct id_map stored = {0};
    for (uint32_t value = 0; value < listing_of(cutter, 0)->values.count; value++)
        add_attached(cutter, 0, value, &attached);
    for (size_t i = 0; i < attached.count; i++)
        id_map_add(cutter->arena, &stored, attached.items[i].fragment);
    for (size_t i = 0; i < units.count; i++)
        list_constants(cutter, &units.items[i], &stored);
}

void start_true_lines(struct cutter *cutter) {
    const struct recipe *recipe = cutter->recipe;
    struct debug_cutter *debug = cutter->debug;
    debug->has_code = recipe->is_verbatim || has_code(cutter);
    if (recipe->holds_declarations)
        start_with_declarations(cutter);
    else if (!recipe->is_verbatim)
        list_own_variables(cutter);
    bool *has_variables = ARENA_ARRAY(cutter->arena, bool, recipe->sources.count);
    for (size_t i = 0; i < debug->variables.count; i++)
        has_variables[debug->variables.items[i].source] = true;
    for (uint32_t source = 0; source < recipe->sources.count; source++) {
        node_vector units = units_of(cutter, source);
        size_t needed =
            recipe->is_verbatim || recipe->holds_declarations ? units.count : has_variables[source];
        for (size_t i = 0; i < MIN(needed, units.count); i++)
            use_node(cutter, &units.items[i]);
    }
}

/* The first unit of a source gets all its variables. */
static void put_variables(struct cutter *cutter, const struct node *unit) {
    struct debug_cutter *debug = cutter->debug;
    if (!id_map_add(cutter->arena, &debug->indexed, unit->source))
        return;
    id_vector numbers = {0};
    for (size_t i = 0; i < debug->variables.count; i++) {
        const struct node *variable = &debug->variables.items[i];
        if (variable->source == unit->source &&
            !(debug->has_code && is_listed_by_function(variable)))
            VECTOR_PUSH(cutter->arena, &numbers, use_node(cutter, variable));
    }
    if (numbers.count)
        put_number_field(cutter, bytes_of_string("globals"), "!", make_tuple(cutter, numbers));
}

static bool lists_declarations(struct bytes name) {
    return is_word(name, "enums") || is_word(name, "retainedTypes") || is_word(name, "imports") ||
           is_word(name, "macros");
}

static void put_compile_unit(struct cutter *cutter, const struct node *unit) {
    struct bytes rest = unit->fields;
    for (struct field field; next_field(&rest, &field);)
        if (!is_word(field.name, "globals") &&
            (cutter->recipe->holds_declarations || !lists_declarations(field.name)))
            copy_field(cutter, unit, field);
    put_variables(cutter, unit);
}

/* Apart from its function's code, a static variable is in a namespace of the function's name. So a
 * debugger finds it as FUNCTION::VARIABLE. */
static void put_without_code(struct cutter *cutter, const struct node *node) {
    struct node function = function_of(node);
    struct bytes name = field_of(&function, "name");
    struct bytes rest = node->fields;
    for (struct field field; next_field(&rest, &field);) {
        if (is_word(field.name, "scope") && node_is(node, "GlobalVariable") &&
            node_exists(&function))
            put_number_field(
                cutter, field.name, "!",
                make_node(cutter,
                          arena_format(cutter->arena, "!DINamespace(name: %.*s, scope: null)",
                                       name.size ? (int)name.size : 2,
                                       name.size ? (const char *)name.data : "\"\"")));
        else if (!is_word(field.name, "retainedNodes"))
            copy_field(cutter, node, field);
    }
}

void put_true_node(struct cutter *cutter, const struct node *node) {
    bool is_unit = node_is(node, "CompileUnit");
    if (is_unit)
        VECTOR_PUSH(cutter->arena, &cutter->debug->compile_units, use_node(cutter, node));
    if (cutter->recipe->is_verbatim || (cutter->debug->has_code && !is_unit)) {
        put_filled(cutter, &cutter->text, node->source,
                   fragment_text(node->listing, node->fragment));
        return;
    }
    open_node(cutter, node);
    if (is_unit)
        put_compile_unit(cutter, node);
    else
        put_without_code(cutter, node);
    close_node(cutter);
}
