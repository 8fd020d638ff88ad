/* A listing is a module as LLVM's assembly language, taken apart so that pieces can be put together
 * from it without LLVM. The libLLVM that has printed it also parses those pieces, so nothing here
 * depends on more of that language than its tokens and the order of a definition's first words.
 *
 * Wherever the text names something outside itself, it has a hole. Comments, linkage and the names
 * of values are gone, so two equal functions have equal text but for the numbers in their holes. */
#ifndef LTO_PROTOCOL_LISTING_H
#define LTO_PROTOCOL_LISTING_H

#include "lto/protocol/message.h"

/* A part of the listing's text. */
struct span {
    uint32_t start;
    uint32_t size;
};

/* A hole is this byte, which LLVM never prints; its kind; and a number of four bytes. */
enum { HOLE_MARK = 1, HOLE_SIZE = 6 };

enum hole_kind {
    /* The number of these is that of a fragment. */
    HOLE_TYPE,      /* a struct with a name */
    HOLE_GROUP,     /* of attributes */
    HOLE_NODE,      /* of metadata */
    HOLE_INTRINSIC, /* its fragment is the declaration */
    HOLE_TYPE_NAME, /* a mangled type in metadata for alias analysis, which only compares it */
    FRAGMENT_KIND_COUNT,

    /* The number of these is that of a value, as in the summary. */
    HOLE_ADDRESS = FRAGMENT_KIND_COUNT,
    HOLE_CALL,    /* a callee, or an argument that the OpenMP runtime will call */
    HOLE_MENTION, /* in metadata, which keeps nothing alive */
};

struct hole {
    enum hole_kind kind;
    uint32_t number;
};

#define NO_FRAGMENT UINT32_MAX

struct fragment {
    struct span text; /* what follows "= " in its definition */

    /* A hash of the text with its holes filled, by which equal fragments of any modules become one.
     * It is 0 for a distinct node, for one that mentions a value, and for all that leads to them.
     */
    uint64_t content;
};

/* function: define HEAD @name TYPE #attributes BODY
 * variable: @name = HEAD global TYPE BODY
 * alias:    @name = alias TYPE, ptr BODY */
struct listed_value {
    struct span head;
    struct span type; /* of a function, its parameters */
    struct span body;
    uint32_t kind;       /* enum value_kind */
    uint32_t attributes; /* a fragment, or NO_FRAGMENT */
    uint32_t promises;   /* likewise: those of the attributes that a caller may rely on */
    uint32_t address_space;
    uint32_t alignment; /* of a variable; or 0 */
    uint16_t is_constant;
    uint16_t is_openmp_runtime; /* an entry of it, which calls the functions that it is handed */
};

/* !NAME = !{NODES} */
struct listed_list {
    struct span name;
    struct span nodes;
};

/* Tokens can stand only for the usual debug information: see lto/protocol/legend.h. */
enum debug_form { DEBUG_NONE, DEBUG_USUAL, DEBUG_UNUSUAL };

struct listing {
    enum debug_form debug_form;
    struct bytes text;
    struct span target;   /* the lines with the triple and the data layout */
    struct span assembly; /* the lines with assembly outside functions */
    VECTOR(struct listed_value) values;
    VECTOR(struct fragment) fragments;
    VECTOR(struct listed_list) lists;
};

/* A listing is stored compressed. */
struct bytes listing_pack(struct arena *arena, const struct listing *listing);

/* `packed` is our own worker's. False if it is damaged. */
bool listing_unpack(struct arena *arena, struct bytes packed, struct listing *listing);

static inline struct bytes span_text(const struct listing *listing, struct span span) {
    return bytes_of(listing->text.data + span.start, span.size);
}

static inline struct bytes fragment_text(const struct listing *listing, uint32_t fragment) {
    return span_text(listing, listing->fragments.items[fragment].text);
}

/* Takes the text up to the next hole off `rest`, and that hole. False if the text has ended first.
 */
static inline bool next_hole(struct bytes *rest, struct bytes *plain, struct hole *hole) {
    const uint8_t *mark = rest->size ? memchr(rest->data, HOLE_MARK, rest->size) : NULL;
    *plain = bytes_of(rest->data, mark ? (size_t)(mark - rest->data) : rest->size);
    if (!mark)
        return false;
    *hole = (struct hole){(enum hole_kind)mark[1], load32(mark + 2)};
    *rest = bytes_of(mark + HOLE_SIZE, rest->size - plain->size - HOLE_SIZE);
    return true;
}

static inline void put_hole(struct buffer *text, enum hole_kind kind, uint32_t number) {
    uint8_t *at = buffer_extend(text, HOLE_SIZE);
    at[0] = HOLE_MARK;
    at[1] = (uint8_t)kind;
    store32(at + 2, number);
}

#endif
