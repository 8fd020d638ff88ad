/* What the steps of describe_members share. Each sets `failed` where it meets what it does not
 * know, and goes on with zeros. */
#ifndef LTO_DWARF_READER_H
#define LTO_DWARF_READER_H

#include "lto/dwarf/cursor.h"
#include "lto/dwarf/description.h"
#include "lto/object/draft.h"
#include "support/id_map.h"

enum dwarf_section {
    DWARF_INFO,
    DWARF_ABBREV,
    DWARF_STR,
    DWARF_STR_OFFSETS,
    DWARF_ADDR,
    DWARF_LINE,
    DWARF_LINE_STR,
    DWARF_RANGES,
    DWARF_RNGLISTS,
    DWARF_LOC,
    DWARF_LOCLISTS,
    DWARF_SECTION_COUNT
};

struct address {
    uint32_t symbol; /* or 0 */
    uint64_t offset;
};

/* The rows of one section's code. Their offsets are from the symbol. */
struct sequence {
    VECTOR(struct described_row) rows;
};

/* A description in the making. */
struct described_piece {
    struct description description;
    struct buffer bytes;
    relocation_vector bases;
    struct id_map base_places; /* by symbol and addend, from 1 */
    struct id_map entries;     /* by the offset in .debug_info: the index, from 1 */
};

struct reader {
    struct arena *arena;
    const struct draft *object;
    const struct draft_section *sections[DWARF_SECTION_COUNT];
    bool failed;
    struct described_piece *piece;

    /* Of the unit that is being read. */
    struct unit_state {
        uint64_t start;
        uint64_t version;
        uint64_t tables[DWARF_SECTION_COUNT]; /* where it starts to index or to read each section */
        struct address low_pc;
        id_vector files; /* their tokens */
        VECTOR(struct sequence) sequences;
        struct id_map sequence_places; /* by symbol, from 1 */
    } unit;
};

/* describe.c */
struct cursor cursor_in(struct reader *reader, enum dwarf_section section, uint64_t offset);

/* describe.c: a number of `size` bytes, with its relocation. */
struct address take_address(struct reader *reader, enum dwarf_section section,
                            struct cursor *cursor, size_t size);
uint64_t take_offset(struct reader *reader, enum dwarf_section section, struct cursor *cursor);
struct address indexed_address(struct reader *reader, uint64_t index);
const char *string_at(struct reader *reader, enum dwarf_section section, uint64_t offset);

/* describe.c: the piece's base for `*address`, whose offset is from that base afterwards. */
uint32_t base_for(struct reader *reader, struct address *address);

/* read_entries.c: reads the unit at `cursor` into the piece; and at the end, links its entries. */
void read_unit(struct reader *reader, struct cursor *cursor);
void link_entries(struct described_piece *piece);

/* read_locations.c: these fill in the kind, the size and the value of `attribute`. */
void read_expression(struct reader *reader, enum dwarf_section section, struct bytes expression,
                     struct described_attribute *attribute);
void read_list(struct reader *reader, bool has_locations, uint64_t offset,
               struct described_attribute *attribute);

/* read_lines.c: the second gives the piece the rows of a function. */
void read_line_table(struct reader *reader, uint64_t offset);
struct described_attribute rows_of_function(struct reader *reader, struct address start,
                                            uint64_t size);

#endif
