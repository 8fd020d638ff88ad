/* What the steps of write_dwarf share. */
#ifndef LTO_DEBUG_WRITER_H
#define LTO_DEBUG_WRITER_H

#include "lto/debug/tree.h"
#include "lto/dwarf/cursor.h"

/* The strings come first, as in `struct text`. */
enum output {
    OUT_STR,
    OUT_LINE_STR,
    OUT_INFO,
    OUT_ABBREV,
    OUT_LINE,
    OUT_RANGES,
    OUT_LOCATIONS,
    OUTPUT_COUNT
};

/* A reference that is written once its entry has been. */
struct reference {
    enum { WITHIN_UNIT, ACROSS_UNITS, IN_EXPRESSION } kind;
    enum output output;
    size_t at; /* an offset; across units, the index of its relocation */
    const struct entry *entry;
};

struct writer {
    struct forest *forest;
    struct arena *arena;
    struct draft *object;
    struct buffer contents[OUTPUT_COUNT];
    relocation_vector relocations[OUTPUT_COUNT];
    uint32_t first_symbol; /* of those of the sections */
    struct map abbreviations;
    struct buffer abbreviation;
    VECTOR(struct reference) references;

    /* Of the unit that is being written. */
    struct unit_output {
        struct entry *entry;
        const struct source_file *file;
        VECTOR(const struct source_file *) files; /* its own comes first */
        struct id_map file_places;                /* by address, from 1 */
        entry_vector functions;
        entry_vector conversions; /* the types that its expressions name */
    } unit;
};

/* write_values.c */
void put_section_offset(struct writer *writer, enum output output, enum output target,
                        size_t offset);
void put_text(struct writer *writer, enum output output, enum output strings, struct text *text);
void put_address(struct writer *writer, enum output output, const struct part *part, uint32_t base,
                 uint64_t offset);
void put_expression(struct writer *writer, enum output output, const struct part *part,
                    struct bytes expression);

/* write_values.c: these append a list to its section. The second is of the unit's functions. */
void put_list(struct writer *writer, const struct attribute *list);
void put_unit_ranges(struct writer *writer);

/* write_lines.c: the number of a file in the unit's line table; and at the end, that table. */
uint32_t file_number(struct writer *writer, const struct source_file *file);
void put_line_table(struct writer *writer);

static inline bool is_version_5(const struct writer *writer) {
    return writer->forest->version >= 5;
}

/* Fills in the length that is at `start`, of all that follows it. */
static inline void close_length(struct buffer *out, size_t start) {
    store32(out->data + start, (uint32_t)(out->size - start - OFFSET_SIZE));
}

#endif
