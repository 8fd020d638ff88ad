/* The debug information of a piece with code or data: only what LLVM needs to say where things are.
 * It has one compile unit, no declarations, and of a type only its size and its sign. */
#include "lto/cut/nodes.h"
#include "support/map.h"

#include <inttypes.h>

#define SHAPE_FIELD "name: \"" SHAPE_NAME "\""

__attribute__((format(printf, 2, 3))) static uint32_t shared_node(struct cutter *cutter,
                                                                  const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(cutter->arena, format, arguments);
    va_end(arguments);
    uint32_t *number =
        id_map_slot(cutter->arena, &cutter->debug->stand_ins, hash_bytes(bytes_of_string(text)));
    if (!*number)
        *number = make_node(cutter, text) + 1;
    return *number - 1;
}

static bool only_renames(const struct node *type) {
    struct bytes tag = field_of(type, "tag");
    if (node_is(type, "CompositeType"))
        return is_word(tag, "DW_TAG_enumeration_type") && field_of(type, "baseType").size;
    return node_is(type, "DerivedType") && !has_word(tag, "pointer") && !has_word(tag, "ptr_") &&
           !has_word(tag, "reference");
}

/* The optimizer needs the size to split a variable, and the sign to widen it. LLVM does not always
 * look through a typedef for those, so a shape has one where the type does. */
static uint32_t shape_of(struct cutter *cutter, struct node type) {
    bool is_renamed = only_renames(&type);
    while (only_renames(&type))
        type = node_in(&type, "baseType");
    uint64_t size = number_in(field_of(&type, "size"));
    struct bytes encoding = field_of(&type, "encoding");
    if (!node_is(&type, "BasicType") || !encoding.size)
        return shared_node(cutter,
                           "!DICompositeType(tag: DW_TAG_structure_type, " SHAPE_FIELD
                           ", size: %" PRIu64 ", flags: DIFlagFwdDecl)",
                           size);
    uint32_t basic =
        shared_node(cutter, "!DIBasicType(" SHAPE_FIELD ", size: %" PRIu64 ", encoding: %.*s)",
                    size, (int)encoding.size, encoding.data);
    if (!is_renamed)
        return basic;
    return shared_node(
        cutter, "!DIDerivedType(tag: DW_TAG_typedef, " SHAPE_FIELD ", baseType: !%u)", basic);
}

static uint32_t compile_unit(struct cutter *cutter) {
    struct debug_cutter *debug = cutter->debug;
    if (debug->compile_units.count)
        return debug->compile_units.items[0];
    id_vector variables = {0};
    for (size_t i = 0; i < debug->variables.count; i++)
        VECTOR_PUSH(cutter->arena, &variables, use_node(cutter, &debug->variables.items[i]));
    uint32_t list = make_tuple(cutter, variables);
    uint32_t file = make_node(cutter, "!DIFile(filename: \"" SHAPE_NAME "\", directory: \"\")");
    uint32_t unit = make_node(
        cutter, arena_format(cutter->arena,
                             "distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !%u, "
                             "emissionKind: FullDebug, globals: !%u, nameTableKind: None)",
                             file, list));
    VECTOR_PUSH(cutter->arena, &debug->compile_units, unit);
    return unit;
}

void start_code_nodes(struct cutter *cutter) {
    list_own_variables(cutter);
    if (cutter->debug->variables.count)
        compile_unit(cutter);
}

static void put_name(struct cutter *cutter, struct bytes quoted, enum name_role role,
                     const struct node *entity) {
    struct legend_name name = {role, .source = entity->source, .entity = entity->fragment};
    put_token_field(cutter, bytes_of_string("name"), name_token(cutter, quoted, name));
}

static void put_reference(struct cutter *cutter, const char *name, uint32_t number) {
    put_number_field(cutter, bytes_of_string(name), "!", number);
}

static bool is_among(struct bytes name, const char *const *names) {
    while (*names && !is_word(name, *names))
        names++;
    return *names;
}

/* Writes a node's place, and its other fields if they are among `names`, or if they are not. */
static void put_fields(struct cutter *cutter, const struct node *node, const char *const *names,
                       bool are_kept) {
    struct node holder = node_is(node, "Location") ? node_in(node, "scope") : *node;
    struct node file = node_in(&holder, "file");
    struct bytes rest = node->fields;
    uint32_t line = 0;
    for (struct field field; next_field(&rest, &field);) {
        if (is_word(field.name, "line") || is_word(field.name, "scopeLine")) {
            line = line_token(cutter, &file, number_in(field.value));
            put_number_field(cutter, field.name, "", line);
        } else if (is_word(field.name, "column")) {
            put_number_field(cutter, field.name, "",
                             column_token(cutter, line, number_in(field.value)));
        } else if (is_among(field.name, names) == are_kept) {
            copy_field(cutter, node, field);
        }
    }
}

/* The types and the static variables of a function are with its module's declarations. */
static uint32_t retained_nodes(struct cutter *cutter, const struct node *function) {
    struct bytes rest = node_in(function, "retainedNodes").fields;
    id_vector kept = {0};
    for (struct node node; next_element(function, &rest, &node);)
        if (node_is(&node, "LocalVariable") || node_is(&node, "Label") ||
            node_is(&node, "ImportedEntity"))
            VECTOR_PUSH(cutter->arena, &kept, use_node(cutter, &node));
    return make_tuple(cutter, kept);
}

static void put_function_type(struct cutter *cutter) {
    put_reference(cutter, "type", shared_node(cutter, "!DISubroutineType(types: !{null})"));
}

/* A virtual call names a declaration, which only LLVM's extensions for call sites would use. */
static void put_callee(struct cutter *cutter) {
    buffer_puts(&cutter->text, SHAPE_FIELD ", spFlags: 0");
    put_function_type(cutter);
}

static void put_function(struct cutter *cutter, const struct node *function) {
    put_name(cutter, (struct bytes){0}, NAME_OF_ENTITY, function);
    put_fields(cutter, function, (const char *const[]){"file", "keyInstructions", NULL}, true);
    put_function_type(cutter);
    put_reference(cutter, "unit", compile_unit(cutter));
    put_reference(cutter, "retainedNodes", retained_nodes(cutter, function));
    if (has_word(field_of(function, "flags"), "DIFlagAllCallsDescribed"))
        buffer_puts(&cutter->text, ", flags: DIFlagAllCallsDescribed");
    buffer_puts(&cutter->text, ", spFlags: DISPFlagLocalToUnit | DISPFlagDefinition");
    if (has_word(field_of(function, "spFlags"), "DISPFlagOptimized"))
        buffer_puts(&cutter->text, " | DISPFlagOptimized");
}

static void put_local_variable(struct cutter *cutter, const struct node *variable) {
    struct node type = node_in(variable, "type");
    put_name(cutter, field_of(variable, "name"), NAME_WITH_TYPE, &type);
    put_fields(cutter, variable, (const char *const[]){"name", "type", NULL}, false);
    if (node_exists(&type))
        put_reference(cutter, "type", shape_of(cutter, type));
}

static void put_import(struct cutter *cutter, const struct node *import) {
    struct node entity = node_in(import, "entity");
    put_name(cutter, field_of(import, "name"), NAME_WITH_TYPE, &entity);
    put_fields(cutter, import, (const char *const[]){"tag", "scope", "file", NULL}, true);
    put_reference(cutter, "entity",
                  shared_node(cutter, "!DINamespace(" SHAPE_FIELD ", scope: null)"));
}

static void put_global_variable(struct cutter *cutter, const struct node *variable) {
    put_name(cutter, (struct bytes){0}, NAME_OF_ENTITY, variable);
    put_reference(cutter, "type", shape_of(cutter, node_in(variable, "type")));
    buffer_puts(&cutter->text, ", isLocal: true, isDefinition: true");
}

void put_code_node(struct cutter *cutter, const struct node *node) {
    open_node(cutter, node);
    if (node_is(node, "Subprogram") && !node->is_distinct)
        put_callee(cutter);
    else if (node_is(node, "Subprogram"))
        put_function(cutter, node);
    else if (node_is(node, "LocalVariable"))
        put_local_variable(cutter, node);
    else if (node_is(node, "ImportedEntity"))
        put_import(cutter, node);
    else if (node_is(node, "GlobalVariable"))
        put_global_variable(cutter, node);
    else
        put_fields(cutter, node, (const char *const[]){NULL}, false);
    close_node(cutter);
}
