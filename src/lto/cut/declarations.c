/* The piece that describes all of a module but its code: types, variables, using-declarations, and
 * each function as if it were only declared. It also has an index, which is an import of each thing
 * that the module's code may refer to. */
#include "lto/cut/nodes.h"

static void add_to_index(struct cutter *cutter, const struct node *node, enum name_role role) {
    struct debug_cutter *debug = cutter->debug;
    if (!node_exists(node) || !id_map_add(cutter->arena, &debug->indexed, node->fragment))
        return;
    struct legend_name name = {role, .entity = node->fragment, .declaration = NO_FRAGMENT};
    struct node unit = node_in(node, "unit");
    if (node_exists(&unit)) {
        name.role = NAME_OF_FUNCTION;
        name.declaration = node_in(node, "declaration").fragment;
    }
    uint32_t token = name_token(cutter, field_of(node, "identifier"), name);
    uint32_t import = make_node(
        cutter,
        arena_format(cutter->arena,
                     "!DIImportedEntity(tag: DW_TAG_imported_declaration, name: \"" NAME_TOKEN
                     "%u\", scope: null, entity: !%u)",
                     token, use_node(cutter, node)));
    VECTOR_PUSH(cutter->arena, &debug->index,
                (struct index_entry){
                    node_exists(&unit) ? unit.fragment : debug->units.items[0].fragment, import});
}

static void index_field(struct cutter *cutter, const struct node *node, const char *name) {
    struct node entity = node_in(node, name);
    add_to_index(cutter, &entity, NAME_IN_INDEX);
}

static void keep_types(struct cutter *cutter, const struct node *owner, const char *list) {
    struct bytes rest = node_in(owner, list).fields;
    for (struct node type; next_element(owner, &rest, &type);)
        if (has_word(type.kind, "Type"))
            add_to_index(cutter, &type, NAME_OF_KEPT);
}

static void index_for_code(struct cutter *cutter, const struct node *node) {
    if (node_is(node, "LocalVariable")) {
        index_field(cutter, node, "type");
    } else if (node_is(node, "GlobalVariableExpression")) {
        index_field(cutter, node, "var");
    } else if (node_is(node, "Subprogram") && node->is_distinct) {
        add_to_index(cutter, node, NAME_IN_INDEX);
        index_field(cutter, node, "declaration");
    } else if (node_is(node, "ImportedEntity")) {
        struct node function = function_around(node_in(node, "scope"));
        if (node_exists(&function))
            index_field(cutter, node, "entity");
    }
}

/* From LLVM 23 on, a function lists its static variables, and its unit does not. */
static void list_unlisted_variables(struct cutter *cutter) {
    struct debug_cutter *debug = cutter->debug;
    const struct listing *listing = listing_of(cutter, 0);
    struct id_map listed = {0};
    for (size_t i = 0; i < debug->units.count; i++) {
        struct bytes rest = node_in(&debug->units.items[i], "globals").fields;
        for (struct node variable; next_element(&debug->units.items[i], &rest, &variable);)
            id_map_add(cutter->arena, &listed, variable.fragment);
    }
    for (uint32_t i = 0; i < listing->fragments.count; i++) {
        struct node node = node_at(listing, 0, i);
        if (node_is(&node, "GlobalVariableExpression") && !id_map_find(&listed, i))
            VECTOR_PUSH(cutter->arena, &debug->variables, node);
    }
}

void start_declarations(struct cutter *cutter) {
    struct debug_cutter *debug = cutter->debug;
    const struct listing *listing = listing_of(cutter, 0);
    debug->units = units_of(cutter, 0);
    if (debug->units.count == 0)
        return;
    list_unlisted_variables(cutter);
    for (size_t i = 0; i < debug->units.count; i++)
        VECTOR_PUSH(cutter->arena, &debug->compile_units, use_node(cutter, &debug->units.items[i]));
    for (uint32_t i = 0; i < listing->fragments.count; i++) {
        struct node node = node_at(listing, 0, i);
        if (!node.is_distinct || !(node_is(&node, "CompileUnit") || node_is(&node, "Subprogram")))
            continue;
        keep_types(cutter, &node, "enums");
        keep_types(cutter, &node, "retainedTypes");
        keep_types(cutter, &node, "retainedNodes");
    }
    for (uint32_t i = 0; i < listing->fragments.count; i++) {
        struct node node = node_at(listing, 0, i);
        index_for_code(cutter, &node);
    }
}

/* LLVM describes the inside of a function only along with its code. */
static void put_scope(struct cutter *cutter, const struct node *node, struct field scope) {
    struct node function = function_around(node_in(node, "scope"));
    if (!node_exists(&function)) {
        copy_field(cutter, node, scope);
        return;
    }
    add_to_index(cutter, &function, NAME_IN_INDEX);
    uint32_t *number = id_map_slot(cutter->arena, &cutter->debug->stand_ins, function.fragment);
    if (!*number) {
        uint32_t token =
            name_token(cutter, (struct bytes){0},
                       (struct legend_name){NAME_OF_SCOPE, .entity = function.fragment});
        *number = 1 + make_node(cutter, arena_format(cutter->arena,
                                                     "!DINamespace(name: \"" NAME_TOKEN
                                                     "%u\", scope: null)",
                                                     token));
    }
    put_number_field(cutter, scope.name, "!", *number - 1);
}

/* LLVM knows some basic types by their names. */
static void put_field(struct cutter *cutter, const struct node *node, struct field field) {
    if (bytes_start_with(field.value, "\"") && !node_is(node, "BasicType"))
        put_token_field(cutter, field.name,
                        name_token(cutter, field.value, (struct legend_name){0}));
    else if (is_word(field.name, "line"))
        put_number_field(cutter, field.name, "", new_line_token(cutter, number_in(field.value)));
    else if (is_word(field.name, "scope"))
        put_scope(cutter, node, field);
    else if (!is_word(field.name, "scopeLine") && !is_word(field.name, "retainedNodes"))
        copy_field(cutter, node, field);
}

static void put_without_flag(struct cutter *cutter, struct field field, const char *flag) {
    const uint8_t *start = field.value.data;
    const uint8_t *found = memmem(start, field.value.size, flag, strlen(flag));
    size_t before = found ? (size_t)(found - start) : field.value.size;
    open_field(cutter, field.name);
    buffer_append(&cutter->text, start, before);
    if (!found)
        return;
    buffer_puts(&cutter->text, "0");
    buffer_append(&cutter->text, found + strlen(flag), field.value.size - before - strlen(flag));
}

/* As in LLVM's own DWARF, a definition is in its namespace, unless it has a declaration. */
static void put_definition(struct cutter *cutter, const struct node *function) {
    struct node scope = node_in(function, "scope");
    bool has_scope = node_is(&scope, "Namespace") && !field_of(function, "declaration").size;
    struct bytes rest = function->fields;
    buffer_puts(&cutter->text, "distinct !DISubprogram(");
    for (struct field field; next_field(&rest, &field);) {
        if (is_word(field.name, "flags"))
            put_without_flag(cutter, field, "DIFlagAllCallsDescribed");
        else if (is_word(field.name, "spFlags"))
            put_without_flag(cutter, field, "DISPFlagDefinition");
        else if (!is_word(field.name, "unit") && !is_word(field.name, "declaration") &&
                 !is_word(field.name, "keyInstructions") &&
                 (has_scope || !is_word(field.name, "scope")))
            put_field(cutter, function, field);
    }
}

static id_vector use_elements(struct cutter *cutter, const struct node *unit, const char *list) {
    struct bytes rest = node_in(unit, list).fields;
    id_vector numbers = {0};
    for (struct node element; next_element(unit, &rest, &element);)
        VECTOR_PUSH(cutter->arena, &numbers, use_node(cutter, &element));
    return numbers;
}

/* The index grows until all else is written, so a unit only reserves numbers for that list. */
static void put_compile_unit(struct cutter *cutter, const struct node *unit) {
    struct debug_cutter *debug = cutter->debug;
    struct bytes rest = unit->fields;
    open_node(cutter, unit);
    for (struct field field; next_field(&rest, &field);)
        if (!is_word(field.name, "emissionKind") && !is_word(field.name, "globals") &&
            !is_word(field.name, "imports"))
            put_field(cutter, unit, field);
    id_vector variables = use_elements(cutter, unit, "globals");
    for (size_t i = 0;
         unit->fragment == debug->units.items[0].fragment && i < debug->variables.count; i++)
        VECTOR_PUSH(cutter->arena, &variables, use_node(cutter, &debug->variables.items[i]));
    use_elements(cutter, unit, "imports");
    uint32_t globals = make_tuple(cutter, variables);
    uint32_t imports = cutter->counts[HOLE_NODE]++;
    *id_map_slot(cutter->arena, &debug->stand_ins, unit->fragment) = imports + 1;
    buffer_printf(&cutter->text, ", emissionKind: FullDebug, globals: !%u, imports: !%u", globals,
                  imports);
}

void put_declaration(struct cutter *cutter, const struct node *node) {
    struct bytes rest = node->fields;
    if (node_is(node, "CompileUnit")) {
        put_compile_unit(cutter, node);
    } else if (node_is(node, "Subprogram") && node->is_distinct) {
        put_definition(cutter, node);
    } else {
        open_node(cutter, node);
        for (struct field field; next_field(&rest, &field);)
            put_field(cutter, node, field);
    }
    close_node(cutter);
    if (node_is(node, "CompositeType") && field_of(node, "identifier").size)
        add_to_index(cutter, node, NAME_IN_INDEX);
}

void finish_declarations(struct cutter *cutter) {
    struct debug_cutter *debug = cutter->debug;
    struct id_map places = {0}; /* by a unit's fragment */
    id_vector *imports = ARENA_ARRAY(cutter->arena, id_vector, debug->units.count);
    for (uint32_t i = 0; i < debug->units.count; i++) {
        *id_map_slot(cutter->arena, &places, debug->units.items[i].fragment) = i;
        imports[i] = use_elements(cutter, &debug->units.items[i], "imports");
    }
    for (size_t i = 0; i < debug->index.count; i++) {
        id_vector *list = &imports[id_map_find(&places, debug->index.items[i].unit)];
        VECTOR_PUSH(cutter->arena, list, debug->index.items[i].number);
    }
    for (size_t i = 0; i < debug->units.count; i++) {
        put_decimal(&debug->made, "!",
                    id_map_find(&debug->stand_ins, debug->units.items[i].fragment) - 1);
        put_tuple(&debug->made, " = ", imports[i]);
        buffer_puts(&debug->made, "\n");
    }
}
