/* What the steps of cut_piece share. */
#ifndef LTO_CUT_CUTTER_H
#define LTO_CUT_CUTTER_H

#include "lto/cut/cut.h"
#include "support/id_map.h"

/* A fragment that the piece has used, and that is still to be written or has been. */
struct used_fragment {
    enum hole_kind kind;
    uint32_t source;
    uint32_t fragment;
    uint32_t number; /* in the piece, among those of its kind */
};

struct cutter {
    struct job *job;
    struct arena *arena;
    const struct recipe *recipe;
    const struct listing *listings;
    struct id_map bindings; /* by source and value: the place in the recipe, from 1 */

    struct id_map numbers[FRAGMENT_KIND_COUNT]; /* by content, else by place: a number, from 1 */
    uint32_t counts[FRAGMENT_KIND_COUNT];
    VECTOR(struct used_fragment) used;
    struct debug_cutter *debug; /* NULL if no source has debug information */

    struct buffer types; /* LLVM's parser needs them before their uses */
    struct buffer text;
};

static inline const struct listing *listing_of(const struct cutter *cutter, uint32_t source) {
    return &cutter->listings[cutter->recipe->sources.items[source]];
}

static inline const struct listed_value *value_of(const struct cutter *cutter, uint32_t step) {
    const struct step *of = &cutter->recipe->steps.items[step];
    return &listing_of(cutter, of->source)->values.items[of->value];
}

/* fill.c: appends `text` of `source` to `out`, and fills its holes. */
void put_filled(struct cutter *cutter, struct buffer *out, uint32_t source, struct bytes text);

/* fill.c: the same for the expression of an alias. */
void put_aliasee(struct cutter *cutter, struct buffer *out, uint32_t step);

/* fill.c: the step that a value stands for, or NO_STEP. */
uint32_t step_for(const struct cutter *cutter, uint32_t source, uint32_t value, enum value_use use);

/* fill.c: the number that a fragment has in the piece. It will be written later. */
uint32_t use_fragment(struct cutter *cutter, enum hole_kind kind, uint32_t source,
                      uint32_t fragment);

/* fill.c */
void put_step_name(const struct cutter *cutter, struct buffer *out, uint32_t step);
void put_decimal(struct buffer *out, const char *prefix, uint32_t number);

/* values.c: writes the variables, the aliases, the functions, and LLVM's lists of them. */
void put_values(struct cutter *cutter);

/* preamble.c: writes the named metadata, but for the list of compile units. */
void put_preamble(struct cutter *cutter, struct cut *cut);

/* nodes.c: the second writes what follows "= " for a node, and the third the compile units. */
void start_nodes(struct cutter *cutter);
void put_node(struct cutter *cutter, const struct used_fragment *used);
void finish_nodes(struct cutter *cutter, struct cut *cut);

#endif
