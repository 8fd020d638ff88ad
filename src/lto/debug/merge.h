/* Makes the DWARF of a link from the descriptions of its pieces and their legends. Each compile
 * unit of the sources becomes one, whatever pieces its code is in. The
 * result is one object, which refers to the code by hidden symbols that the image does not list. */
#ifndef LTO_DEBUG_MERGE_H
#define LTO_DEBUG_MERGE_H

#include "lto/object/draft.h"

struct debug_part {
    struct bytes description; /* empty if the piece has none */
    string_vector bases; /* the symbols that its addresses are from; NULL for one that is lost */
    struct bytes legend;
    id_vector sources; /* the modules that the legend means */
    bool holds_declarations;
};

typedef VECTOR(const struct debug_part *) debug_part_vector;

/* anchors.c: takes the description out of a piece's object, which gets a hidden symbol for each
 * base instead. `number` is unique in the link. What `part` gets is allocated from `arena`. */
void take_description(struct arena *arena, struct arena *scratch, struct draft *object,
                      size_t number, struct debug_part *part);

/* Adds the DWARF of `parts` to `object`. They include the declarations of each of their sources. */
bool merge_debug_parts(struct job *job, debug_part_vector parts, struct draft *object);

#endif
