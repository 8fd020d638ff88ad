/* Writes the metadata of a piece, and chooses the style of its debug information. */
#include "lto/cut/nodes.h"

void open_node(struct cutter *cutter, const struct node *node) {
    buffer_puts(&cutter->text, node->is_distinct ? "distinct !DI" : "!DI");
    buffer_append(&cutter->text, node->kind.data, node->kind.size);
    buffer_puts(&cutter->text, "(");
}

void open_field(struct cutter *cutter, struct bytes name) {
    if (cutter->text.data[cutter->text.size - 1] != '(')
        buffer_puts(&cutter->text, ", ");
    buffer_append(&cutter->text, name.data, name.size);
    buffer_puts(&cutter->text, ": ");
}

void copy_field(struct cutter *cutter, const struct node *node, struct field field) {
    open_field(cutter, field.name);
    put_filled(cutter, &cutter->text, node->source, field.value);
}

void put_number_field(struct cutter *cutter, struct bytes name, const char *prefix,
                      uint32_t number) {
    open_field(cutter, name);
    put_decimal(&cutter->text, prefix, number);
}

void put_token_field(struct cutter *cutter, struct bytes name, uint32_t token) {
    put_number_field(cutter, name, "\"" NAME_TOKEN, token);
    buffer_puts(&cutter->text, "\"");
}

void close_node(struct cutter *cutter) {
    buffer_puts(&cutter->text, ")");
}

uint32_t use_node(struct cutter *cutter, const struct node *node) {
    return use_fragment(cutter, HOLE_NODE, node->source, node->fragment);
}

uint32_t make_node(struct cutter *cutter, const char *text) {
    struct buffer *made = &cutter->debug->made;
    put_decimal(made, "!", cutter->counts[HOLE_NODE]);
    buffer_puts(made, " = ");
    buffer_puts(made, text);
    buffer_puts(made, "\n");
    return cutter->counts[HOLE_NODE]++;
}

void put_tuple(struct buffer *out, const char *prefix, id_vector numbers) {
    buffer_puts(out, prefix);
    buffer_puts(out, "!{");
    for (size_t i = 0; i < numbers.count; i++)
        put_decimal(out, i ? ", !" : "!", numbers.items[i]);
    buffer_puts(out, "}");
}

uint32_t make_tuple(struct cutter *cutter, id_vector numbers) {
    struct buffer text = {.arena = cutter->arena};
    put_tuple(&text, "", numbers);
    return make_node(cutter, buffer_string(&text));
}

static void add_of_kind(const struct cutter *cutter, uint32_t source, struct span span,
                        const char *kind, node_vector *list) {
    struct node owner = node_at(listing_of(cutter, source), source, NO_FRAGMENT);
    struct bytes rest = span_text(owner.listing, span);
    for (struct node node; next_element(&owner, &rest, &node);)
        if (node_is(&node, kind))
            VECTOR_PUSH(cutter->arena, list, node);
}

node_vector units_of(const struct cutter *cutter, uint32_t source) {
    const struct listing *listing = listing_of(cutter, source);
    node_vector units = {0};
    for (size_t i = 0; i < listing->lists.count; i++)
        if (is_word(span_text(listing, listing->lists.items[i].name), "llvm.dbg.cu"))
            add_of_kind(cutter, source, listing->lists.items[i].nodes, "CompileUnit", &units);
    return units;
}

void add_attached(const struct cutter *cutter, uint32_t source, uint32_t value, node_vector *list) {
    const struct listing *listing = listing_of(cutter, source);
    if (listing->debug_form != DEBUG_NONE && listing->values.items[value].kind == VALUE_VARIABLE)
        add_of_kind(cutter, source, listing->values.items[value].body, "GlobalVariableExpression",
                    list);
}

void list_own_variables(struct cutter *cutter) {
    for (size_t i = 0; i < cutter->recipe->steps.count; i++) {
        const struct step *step = &cutter->recipe->steps.items[i];
        if (step->action == CUT_DEFINE || step->action == CUT_INTERNAL)
            add_attached(cutter, step->source, step->value, &cutter->debug->variables);
    }
}

void start_nodes(struct cutter *cutter) {
    enum debug_form form = DEBUG_NONE;
    for (uint32_t source = 0; source < cutter->recipe->sources.count; source++)
        form = MAX(form, listing_of(cutter, source)->debug_form);
    if (form == DEBUG_NONE)
        return;
    struct debug_cutter *debug = cutter->debug = ARENA_NEW(cutter->arena, struct debug_cutter);
    debug->made.arena = debug->strings.arena = cutter->arena;
    buffer_extend(&debug->strings, 1);
    if (form == DEBUG_UNUSUAL || cutter->recipe->keeps_lines) {
        debug->style = STYLE_TRUE_LINES;
        start_true_lines(cutter);
    } else if (cutter->recipe->holds_declarations) {
        debug->style = STYLE_DECLARATIONS;
        start_declarations(cutter);
    } else {
        debug->style = STYLE_CODE;
        start_code_nodes(cutter);
    }
}

void put_node(struct cutter *cutter, const struct used_fragment *used) {
    const struct listing *listing = listing_of(cutter, used->source);
    struct node node = node_at(listing, used->source, used->fragment);
    if (!cutter->debug || !node.kind.size || node_is(&node, "Expression"))
        put_filled(cutter, &cutter->text, used->source, fragment_text(listing, used->fragment));
    else if (cutter->debug->style == STYLE_TRUE_LINES)
        put_true_node(cutter, &node);
    else if (node_is(&node, "File"))
        put_file_token(cutter, &node);
    else if (cutter->debug->style == STYLE_CODE)
        put_code_node(cutter, &node);
    else
        put_declaration(cutter, &node);
}

void finish_nodes(struct cutter *cutter, struct cut *cut) {
    struct debug_cutter *debug = cutter->debug;
    if (!debug)
        return;
    if (debug->style == STYLE_DECLARATIONS)
        finish_declarations(cutter);
    buffer_append(&cutter->text, debug->made.data, debug->made.size);
    for (size_t i = 0; i < debug->compile_units.count; i++)
        buffer_printf(&cutter->text, "!llvm.dbg.cu = !{!%u}\n", debug->compile_units.items[i]);
    if (debug->style != STYLE_TRUE_LINES)
        cut->legend = finish_legend(cutter, cutter->job->arena);
    cut->stands_alone |= debug->style != STYLE_CODE && debug->compile_units.count > 0;
}
