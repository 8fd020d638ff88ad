/* A piece is compiled with tokens for all that its debug information says of the source: files,
 * lines, columns, names and types. So its key holds none of that. Its legend says what they mean.
 *
 * The token of a line or a column is a number from 1, and 0 stays 0. Any other is a string: one of
 * the prefixes below, and a place in the legend.
 *
 * A piece with code has of a type only its size and its sign. All that is not code is in one more
 * piece for each module, its declarations. The worker turns the DWARF of each piece into a
 * description, which is cached with its code, and every link fills the tokens and merges those. */
#ifndef LTO_PROTOCOL_LEGEND_H
#define LTO_PROTOCOL_LEGEND_H

#include "lto/protocol/message.h"

#define FILE_TOKEN "__objlink.file."
#define NAME_TOKEN "__objlink.name."

/* The name of something that a piece has only because LLVM needs it. */
#define SHAPE_NAME "__objlink.shape"

#define NO_TOKEN UINT32_MAX

/* Texts are offsets into the legend's strings, which start with an empty one. */
struct legend_file {
    uint32_t name;
    uint32_t directory;
    uint32_t checksum; /* MD5, in hexadecimal; or empty */
};

struct legend_line {
    uint32_t number;
    uint32_t first_column;
    uint32_t column_count;
};

/* An entity is a node of a module's metadata, by the number of its fragment. The module's
 * declarations describe it, and their index leads from that number to the description. */
enum name_role {
    NAME_PLAIN,

    /* In code: */
    NAME_WITH_TYPE, /* of a local variable whose type is `entity`, or of an import of it */
    NAME_OF_ENTITY, /* of a function or a global variable */

    /* In declarations: */
    NAME_OF_SCOPE,    /* of a namespace that stands for the inside of the function `entity` */
    NAME_IN_INDEX,    /* of an import of `entity`. `text` is a type's name under the ODR, if any */
    NAME_OF_KEPT,     /* the same, for one that the image describes even if nothing uses it */
    NAME_OF_FUNCTION, /* the same, for a definition, which may have a `declaration` */
};

struct legend_name {
    uint32_t role;
    uint32_t text;
    uint32_t source; /* of the recipe */
    uint32_t entity;
    uint32_t declaration;
};

struct legend {
    struct bytes strings;
    VECTOR(struct legend_file) files;
    VECTOR(struct legend_line) lines;
    id_vector columns;
    VECTOR(struct legend_name) names;
};

struct bytes legend_write(struct arena *arena, const struct legend *legend);

/* `message` is from legend_write, and the legend borrows from it. */
struct legend legend_read(struct bytes message);

/* The place in the legend that `text` gives, or NO_TOKEN if it does not start with `prefix`. */
uint32_t token_in(const char *text, const char *prefix);

/* These two give 0 for a token that the legend lacks. */
uint32_t legend_line(const struct legend *legend, uint64_t line);
uint32_t legend_column(const struct legend *legend, uint64_t line, uint64_t column);

/* LLVM's messages, with the true place for each FILE:LINE:COLUMN. */
const char *fill_places(struct arena *arena, const char *text, const struct legend *legend);

static inline const char *legend_string(const struct legend *legend, uint32_t offset) {
    return (const char *)legend->strings.data + offset;
}

#endif
