/* Reads a node of debug information in a listing: "distinct !DIKind(name: value, name: value)". */
#ifndef LTO_CUT_FIELDS_H
#define LTO_CUT_FIELDS_H

#include "lto/protocol/listing.h"

struct node {
    const struct listing *listing;
    uint32_t source;
    uint32_t fragment; /* NO_FRAGMENT for no node, which has no kind and no fields */
    bool is_distinct;
    struct bytes kind;   /* without its "DI"; empty for a tuple */
    struct bytes fields; /* of a tuple, its whole text */
};

struct field {
    struct bytes name;
    struct bytes value;
};

struct node node_at(const struct listing *listing, uint32_t source, uint32_t fragment);

/* Takes the first field off `rest`. False if there is none. */
bool next_field(struct bytes *rest, struct field *field);

/* Takes the first node off `rest`, a part of a tuple of the same listing as `owner`. */
bool next_element(const struct node *owner, struct bytes *rest, struct node *element);

/* The value of a field, which is empty if there is no such field; and the node that it names. */
struct bytes field_of(const struct node *node, const char *name);
struct node node_in(const struct node *node, const char *name);

uint64_t number_in(struct bytes value);

/* The function that `scope` is or is in. It is no node for a scope outside functions. */
struct node function_around(struct node scope);

static inline bool is_word(struct bytes text, const char *word) {
    return bytes_equal(text, bytes_of_string(word));
}

static inline bool has_word(struct bytes text, const char *word) {
    return text.size && memmem(text.data, text.size, word, strlen(word));
}

static inline bool node_is(const struct node *node, const char *kind) {
    return is_word(node->kind, kind);
}

static inline bool node_exists(const struct node *node) {
    return node->fragment != NO_FRAGMENT;
}

#endif
