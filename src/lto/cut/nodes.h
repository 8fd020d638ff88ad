/* What the writers of a piece's debug information share. */
#ifndef LTO_CUT_NODES_H
#define LTO_CUT_NODES_H

#include "lto/cut/cutter.h"
#include "lto/cut/fields.h"
#include "lto/protocol/legend.h"

typedef VECTOR(struct node) node_vector;

struct ranked_column {
    uint32_t line; /* its token */
    uint32_t rank;
    uint32_t number;
};

struct index_entry {
    uint32_t unit;   /* the fragment of the compile unit that imports it */
    uint32_t number; /* of the import */
};

struct debug_cutter {
    enum { STYLE_TRUE_LINES, STYLE_CODE, STYLE_DECLARATIONS } style;
    struct buffer made;      /* the nodes that no listing has */
    id_vector compile_units; /* their numbers */
    node_vector variables;   /* the expressions of those that the piece describes */

    /* tokens.c */
    struct legend legend;
    struct buffer strings;
    struct id_map lines;   /* by the number of a file and a line: the token */
    struct id_map columns; /* by that token and a column: the token */
    VECTOR(struct ranked_column) ranked_columns;

    /* By a hash of its text, or by the fragment that it stands for: a made node's number, from 1.
     */
    struct id_map stand_ins;

    bool has_code; /* true_lines.c */

    /* declarations.c */
    node_vector units;
    struct id_map indexed;
    VECTOR(struct index_entry) index;
};

/* nodes.c: these write a node of a listing, a field at a time. */
void open_node(struct cutter *cutter, const struct node *node);
void open_field(struct cutter *cutter, struct bytes name);
void copy_field(struct cutter *cutter, const struct node *node, struct field field);
void put_number_field(struct cutter *cutter, struct bytes name, const char *prefix,
                      uint32_t number);
void put_token_field(struct cutter *cutter, struct bytes name, uint32_t token);
void close_node(struct cutter *cutter);

/* nodes.c: the number of a node of a listing; of a new one; and of a new tuple. */
uint32_t use_node(struct cutter *cutter, const struct node *node);
uint32_t make_node(struct cutter *cutter, const char *text);
uint32_t make_tuple(struct cutter *cutter, id_vector numbers);
void put_tuple(struct buffer *out, const char *prefix, id_vector numbers);

/* nodes.c: a source's compile units. */
node_vector units_of(const struct cutter *cutter, uint32_t source);

/* nodes.c: appends the expressions that are attached to a variable. */
void add_attached(const struct cutter *cutter, uint32_t source, uint32_t value, node_vector *list);

/* nodes.c: fills `variables` with those that the piece defines. */
void list_own_variables(struct cutter *cutter);

/* tokens.c: these add to the legend. `quoted` is the value of a field, and may be empty. */
uint32_t name_token(struct cutter *cutter, struct bytes quoted, struct legend_name name);
uint32_t new_line_token(struct cutter *cutter, uint64_t line);
uint32_t line_token(struct cutter *cutter, const struct node *file, uint64_t line);
uint32_t column_token(struct cutter *cutter, uint32_t line, uint64_t column);
void put_file_token(struct cutter *cutter, const struct node *file);
struct bytes finish_legend(struct cutter *cutter, struct arena *arena);

/* Each style has a file: true_lines.c, code_nodes.c and declarations.c. */
void start_true_lines(struct cutter *cutter);
void put_true_node(struct cutter *cutter, const struct node *node);
void start_code_nodes(struct cutter *cutter);
void put_code_node(struct cutter *cutter, const struct node *node);
void start_declarations(struct cutter *cutter);
void put_declaration(struct cutter *cutter, const struct node *node);
void finish_declarations(struct cutter *cutter);

#endif
