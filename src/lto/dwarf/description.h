/* A description is what LLVM's DWARF says of one piece, as plain arrays. It has no offsets into
 * sections, and does not depend on the batch that the piece was in. Its tokens are still unfilled.
 *
 * It is the content of a section, whose relocations are the bases of its addresses. */
#ifndef LTO_DWARF_DESCRIPTION_H
#define LTO_DWARF_DESCRIPTION_H

#include "lto/protocol/message.h"

#define DESCRIPTION_SECTION ".objlink.description"

enum value_class {
    AS_NOTHING,
    AS_NUMBER,     /* in `form` */
    AS_FILE,       /* a token, or NO_TOKEN */
    AS_TEXT,       /* an offset into the bytes */
    AS_ENTRY,      /* its index */
    AS_ADDRESS,    /* an offset from the base `size` */
    AS_BLOCK,      /* these two are `size` of the bytes, from an offset on */
    AS_EXPRESSION, /* as lto/dwarf/expression.h has it */
    AS_RANGES,     /* these two are `size` of the ranges, from an index on */
    AS_LOCATIONS,
    AS_ROWS, /* likewise of the rows; the DW_AT_stmt_list of a function */
};

struct described_attribute {
    uint16_t name;
    uint8_t kind;
    uint8_t form;
    uint32_t size;
    uint64_t value;
};

/* Entries come in the order of the tree. One at depth 0 is a compile unit. */
struct described_entry {
    uint16_t tag;
    uint16_t attribute_count; /* they follow those of the entry before */
    uint32_t depth;
};

struct described_range {
    uint32_t base;
    uint32_t start;
    uint32_t end;
    uint32_t expression; /* of a location, among the bytes */
    uint32_t expression_size;
};

enum row_flag { ROW_STATEMENT = 1, ROW_BLOCK = 2, ROW_ENDS_PROLOGUE = 4, ROW_BEGINS_EPILOGUE = 8 };

struct described_row {
    uint32_t offset; /* from the function's start */
    uint32_t file;
    uint32_t line;
    uint32_t discriminator;
    uint16_t column;
    uint16_t flags;
};

struct description {
    uint64_t version; /* of DWARF */
    struct bytes bytes;
    VECTOR(struct described_entry) entries;
    VECTOR(struct described_attribute) attributes;
    VECTOR(struct described_range) ranges;
    VECTOR(struct described_row) rows;
};

struct bytes description_write(struct arena *arena, const struct description *description);

/* `message` is from description_write, and the description borrows from it. */
struct description description_read(struct bytes message);

#endif
