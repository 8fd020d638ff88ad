/* What the steps of take_apart share. */
#ifndef LTO_TEXT_LISTER_H
#define LTO_TEXT_LISTER_H

#include "lto/text/take_apart.h"
#include "support/id_map.h"
#include "support/map.h"

struct lister {
    struct arena *arena;
    struct listing *listing;
    struct buffer text;

    /* These lead to a fragment's number, from 1. */
    struct id_map named;  /* by the hash of a type's, an intrinsic's or a type name's token */
    struct id_map groups; /* by their number in the text */
    id_vector nodes;      /* likewise */

    bool numbers_are_types;

    /* debug_form.c */
    bool has_compile_unit;
    bool has_usual_version;
    bool has_unusual_node;
};

/* The mangled name of a type, as a string of metadata. */
#define TYPE_NAME_START "!\"_ZTS"

enum context { IN_CODE, IN_TUPLE, IN_DEBUG_NODE };

/* holes.c: appends the text from `start` to `end`, with holes for what it names. */
struct span put_with_holes(struct lister *lister, const char *start, const char *end,
                           enum context context);
struct span put_plain(struct lister *lister, const char *start, const char *end);

/* holes.c: the end of the name that follows the "@" or "%" at `sigil`. */
const char *name_end(const char *sigil);

/* debug_form.c: the first is told of each node, as what follows "= ". */
void note_debug_form(struct lister *lister, const char *node, const char *end);
enum debug_form debug_form_of(const struct lister *lister);

/* content.c: gives each fragment its content. */
void hash_fragments(struct arena *arena, struct listing *listing);

static inline uint32_t add_fragment(struct lister *lister, struct span text) {
    VECTOR_PUSH(lister->arena, &lister->listing->fragments, (struct fragment){text, 0});
    return (uint32_t)lister->listing->fragments.count - 1;
}

static inline uint64_t token_key(const char *start, const char *end) {
    return hash_bytes(bytes_of(start, (size_t)(end - start)));
}

/* LLVM writes a quote within a string as \22. */
static inline const char *string_end(const char *quote) {
    return strchr(quote + 1, '"') + 1;
}

#endif
