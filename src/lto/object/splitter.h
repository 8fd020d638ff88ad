/* What the steps of split_batch share. */
#ifndef LTO_OBJECT_SPLITTER_H
#define LTO_OBJECT_SPLITTER_H

#include "lto/object/draft.h"
#include "lto/protocol/placeholder.h"

struct splitter {
    struct job *job;
    struct arena *arena;
    const struct draft *batch;
    uint32_t count;
    uint32_t first_appendix; /* among the sections of the batch */

    /* Until the last step, their relocations refer to the batch's symbols, and they have none. */
    struct draft *members;

    /* By the batch's section: where it is in the members that have it, or a part of it. */
    struct section_fate {
        uint32_t owner;   /* of the whole section; or NO_MEMBER */
        uint32_t *places; /* by member, of a section that is shared out; else one, in the owner */
    } *fates;

    uint64_t *values; /* by the batch's symbol: its value in the member */
};

/* One member's part of a section that is being shared out. */
struct share {
    struct buffer content;
    relocation_vector relocations;
};

struct share *make_shares(const struct splitter *splitter);

/* Appends `size` bytes from `offset` of the batch's section to `share`, with their relocations. */
void copy_to_share(const struct splitter *splitter, const struct draft_section *section,
                   uint64_t offset, uint64_t size, struct share *share);

/* Gives each member whose share is not empty a section like the batch's `index`. */
void hand_out_shares(const struct splitter *splitter, uint32_t index, const struct share *shares);

/* The member that the first relocation from `offset` on leads into, or NO_MEMBER. */
uint32_t owner_at(const struct splitter *splitter, const struct draft_section *section,
                  uint64_t offset);

/* Each of these shares out the batch's section `index`, or is false if it cannot. */
bool split_descriptors(const struct splitter *splitter, uint32_t index);
bool split_notes(const struct splitter *splitter, uint32_t index);
bool split_records(const struct splitter *splitter, uint32_t index);
bool split_frames(const struct splitter *splitter, uint32_t index);
bool split_debug_frames(const struct splitter *splitter, uint32_t index);
bool split_comment(const struct splitter *splitter, uint32_t index);

#endif
