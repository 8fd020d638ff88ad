/* The entries of all parts, with their tokens filled; and the steps of merge_debug_parts. */
#ifndef LTO_DEBUG_TREE_H
#define LTO_DEBUG_TREE_H

#include "lto/debug/merge.h"
#include "lto/dwarf/description.h"
#include "lto/protocol/legend.h"
#include "support/id_map.h"
#include "support/map.h"

#include <dwarf.h>

/* There is one of each text and of each file, so they are compared by their addresses. */
struct text {
    const char *letters;
    uint32_t offsets[2]; /* in .debug_str and in .debug_line_str, from 1; once it is there */
};

struct source_file {
    struct text *name;
    struct text *directory;
    struct text *checksum;
    const struct source_file *identity; /* the same without a directory that its name ignores */
};

struct part {
    const struct debug_part *given;
    struct description description;
    struct legend legend;
    struct entry *entries;
    const struct source_file **files; /* by token */
    uint32_t *symbols;                /* by base: its place in the object, once it is there */
};

/* As in a description, but for the three kinds that are pointers here. */
struct attribute {
    uint16_t name;
    uint8_t kind;
    uint8_t form;
    uint32_t size;
    union {
        uint64_t value;
        struct text *text;
        struct entry *entry;
        const struct source_file *file;
    };
    const struct part *part;
};

struct entry {
    uint16_t tag;
    uint16_t attribute_count;
    bool is_definition; /* of a function, among the declarations */
    bool is_kept;       /* even if nothing refers to it */
    bool is_live;
    struct attribute *attributes;
    struct entry *parent;
    struct entry *first_child;
    struct entry *last_child;
    struct entry *next;
    const struct legend_name *token; /* of its name; or NULL */

    struct text *odr_name;
    struct entry *declaration; /* of a definition */
    struct entry *identity;    /* the first entry that means the same, once it is known */
    struct entry *replacement; /* which stands for it in the image; or NULL */

    struct entry *unit; /* once it is live */
    uint32_t offset;    /* in .debug_info, once it is written */
};

typedef VECTOR(struct entry *) entry_vector;

struct body {
    struct entry *function; /* among the declarations */
    struct entry *entry;
};

struct forest {
    struct job *job;
    struct arena *arena;
    uint64_t version; /* the latest of any part */
    struct map texts;
    struct map files;
    entry_vector units;
    entry_vector entities;
    struct id_map entity_places; /* by module and fragment, from 1 */
    struct map functions;        /* by the key of an abstract one */
    VECTOR(struct body) bodies;
};

/* tree.c */
struct text *text_for(struct forest *forest, struct bytes letters);
struct attribute *find_attribute(const struct entry *entry, uint16_t name);
void add_attribute(struct forest *forest, struct entry *entry, struct attribute attribute);
void adopt(struct entry *parent, struct entry *child);
struct entry *copy_of(struct forest *forest, const struct entry *entry);

/* tree.c: unlinks the children, and returns the first. Each leads to the next until it is adopted.
 */
struct entry *take_children(struct entry *parent);

static inline struct entry *standing_for(struct entry *entry) {
    while (entry->replacement)
        entry = entry->replacement;
    return entry;
}

/* load.c: makes the entries of a part. */
struct part *load_part(struct forest *forest, const struct debug_part *given);

/* index.c: takes the units of a part with declarations, and learns its entities. */
void add_declarations(struct forest *forest, const struct part *part);

/* index.c: the entity that a token of `part` names; or NULL. */
struct entry *entity_of(const struct forest *forest, const struct part *part, uint32_t source,
                        uint32_t fragment);

/* share.c: leaves one of each type and of each declaration. */
void share_declarations(struct forest *forest);
bool is_type(const struct entry *entry);

/* attach.c: puts the functions of a part in their units, and gives its variables their places. The
 * second is called once, after all of the first. */
void attach_code(struct forest *forest, const struct part *part);
void finish_functions(struct forest *forest);

/* write_entries.c */
void write_dwarf(struct forest *forest, struct draft *object);

#endif
