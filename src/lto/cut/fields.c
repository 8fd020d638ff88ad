#include "lto/cut/fields.h"

#include <ctype.h>

static struct bytes after(struct bytes text, size_t count) {
    return bytes_of(text.data + count, text.size - count);
}

struct node node_at(const struct listing *listing, uint32_t source, uint32_t fragment) {
    struct node node = {listing, source, .fragment = fragment};
    if (fragment == NO_FRAGMENT)
        return node;
    node.fields = fragment_text(listing, fragment);
    node.is_distinct = bytes_start_with(node.fields, "distinct ");
    struct bytes text = after(node.fields, node.is_distinct ? strlen("distinct ") : 0);
    if (!bytes_start_with(text, "!DI"))
        return node;
    text = after(text, strlen("!DI"));
    node.kind = bytes_of(text.data,
                         (size_t)((const uint8_t *)memchr(text.data, '(', text.size) - text.data));
    node.fields = after(text, node.kind.size + 1);
    node.fields.size--;
    return node;
}

/* The number in a hole may look like any punctuation. */
static size_t value_size(struct bytes text) {
    size_t at = 0;
    for (int depth = 0; at < text.size && (depth || text.data[at] != ','); at++) {
        uint8_t letter = text.data[at];
        if (letter == HOLE_MARK)
            at += HOLE_SIZE - 1;
        else if (letter == '"')
            at = (size_t)((const uint8_t *)memchr(text.data + at + 1, '"', text.size - at - 1) -
                          text.data);
        else
            depth += (letter == '(' || letter == '{') - (letter == ')' || letter == '}');
    }
    return at;
}

bool next_field(struct bytes *rest, struct field *field) {
    const uint8_t *colon = rest->size ? memchr(rest->data, ':', rest->size) : NULL;
    if (!colon)
        return false;
    field->name = bytes_of(rest->data, (size_t)(colon - rest->data));
    *rest = after(*rest, field->name.size + strlen(": "));
    field->value = bytes_of(rest->data, value_size(*rest));
    *rest = after(*rest, MIN(rest->size, field->value.size + strlen(", ")));
    return true;
}

bool next_element(const struct node *owner, struct bytes *rest, struct node *element) {
    struct bytes plain;
    for (struct hole hole; next_hole(rest, &plain, &hole);) {
        if (hole.kind == HOLE_NODE) {
            *element = node_at(owner->listing, owner->source, hole.number);
            return true;
        }
    }
    return false;
}

struct bytes field_of(const struct node *node, const char *name) {
    struct bytes rest = node->fields;
    for (struct field field; node->kind.size && next_field(&rest, &field);)
        if (is_word(field.name, name))
            return field.value;
    return (struct bytes){0};
}

struct node node_in(const struct node *node, const char *name) {
    struct bytes value = field_of(node, name);
    struct node named = node_at(node->listing, node->source, NO_FRAGMENT);
    next_element(node, &value, &named);
    return named;
}

uint64_t number_in(struct bytes value) {
    uint64_t number = 0;
    for (size_t i = 0; i < value.size && isdigit(value.data[i]); i++)
        number = 10 * number + (uint64_t)(value.data[i] - '0');
    return number;
}

struct node function_around(struct node scope) {
    while (bytes_start_with(scope.kind, "LexicalBlock"))
        scope = node_in(&scope, "scope");
    return node_is(&scope, "Subprogram") ? scope
                                         : node_at(scope.listing, scope.source, NO_FRAGMENT);
}
