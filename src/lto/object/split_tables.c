/* Shares out the sections in which LLVM lists something for each function of a batch. */
#include "amdgpu/abi/descriptor.h"
#include "amdgpu/abi/elf_abi.h"
#include "format/eh_frame.h"
#include "lto/object/note.h"
#include "lto/object/splitter.h"
#include "support/id_map.h"
#include "support/map.h"

static const struct draft_section *section_at(const struct splitter *splitter, uint32_t index) {
    return &splitter->batch->sections.items[index];
}

bool split_descriptors(const struct splitter *splitter, uint32_t index) {
    const struct draft_section *section = section_at(splitter, index);
    struct share *shares = make_shares(splitter);
    uint64_t total = 0;
    for (size_t i = 1; i < splitter->batch->symbols.count; i++) {
        const struct draft_symbol *symbol = &splitter->batch->symbols.items[i];
        uint32_t owner = member_of_name(symbol->name);
        if (symbol->section != index)
            continue;
        if (owner >= splitter->count || !ends_with(symbol->name, AMDGPU_DESCRIPTOR_SUFFIX))
            return false;
        splitter->values[i] = shares[owner].content.size;
        copy_to_share(splitter, section, symbol->entry.st_value, DESCRIPTOR_SIZE, &shares[owner]);
        total += DESCRIPTOR_SIZE;
    }
    hand_out_shares(splitter, index, shares);
    return total == section->header.size;
}

bool split_notes(const struct splitter *splitter, uint32_t index) {
    struct arena *arena = splitter->arena;
    struct object_metadata all = {0};
    if (!metadata_read(splitter->job, "a batch", section_at(splitter, index)->header.content, &all))
        return false;
    struct object_metadata *own = ARENA_ARRAY(arena, struct object_metadata, splitter->count);
    for (size_t i = 0; i < all.kernels.count; i++) {
        struct bytes name = all.kernels.items[i].descriptor_name;
        uint32_t owner = member_of_name(arena_copy(arena, name.data, name.size));
        if (owner >= splitter->count)
            return false;
        VECTOR_PUSH(arena, &own[owner].kernels, all.kernels.items[i]);
    }
    struct share *shares = make_shares(splitter);
    for (uint32_t member = 0; member < splitter->count; member++) {
        all.kernels = own[member].kernels;
        struct bytes notes = write_notes(arena, &all, untag_name, NULL);
        buffer_append(&shares[member].content, notes.data, notes.size);
    }
    hand_out_shares(splitter, index, shares);
    return all.formats.count == 0;
}

/* The payload of `share`'s last record is an offset into the batch's strings. */
static void move_string(struct bytes strings, struct share *share, struct buffer *own_strings) {
    uint8_t *offset = share->content.data + share->content.size - sizeof(uint32_t);
    const char *text = (const char *)strings.data + load32(offset);
    if (own_strings->size == 0)
        buffer_extend(own_strings, 1);
    store32(offset, (uint32_t)own_strings->size);
    buffer_append(own_strings, text, strlen(text) + 1);
}

bool split_records(const struct splitter *splitter, uint32_t index) {
    enum { HEADER_SIZE = 2 }; /* a kind and a length */
    const struct draft_section *section = section_at(splitter, index);
    struct bytes content = section->header.content;
    uint32_t strings = draft_find_section(splitter->batch, AMDGPU_RECORD_STRINGS_SECTION);
    struct share *shares = make_shares(splitter);
    struct share *string_shares = make_shares(splitter);
    uint32_t owner = NO_MEMBER;
    for (size_t at = 0; at < content.size; at += HEADER_SIZE + content.data[at + 1]) {
        uint8_t kind = content.data[at];
        owner = kind == RECORD_FUNCTION ? owner_at(splitter, section, at) : owner;
        if (owner == NO_MEMBER || kind > RECORD_OCCUPANCY)
            return false;
        copy_to_share(splitter, section, at, HEADER_SIZE + content.data[at + 1], &shares[owner]);
        if (kind == RECORD_INDIRECT_CALL || kind == RECORD_TYPE_ID)
            move_string(section_at(splitter, strings)->header.content, &shares[owner],
                        &string_shares[owner].content);
    }
    hand_out_shares(splitter, index, shares);
    if (strings)
        hand_out_shares(splitter, strings, string_shares);
    return true;
}

/* The assembler pads the last entry of a section more than the others. Padding is zeros, and so may
 * the last operands be; hence every entry ends in the same generous number of them. */
static void copy_frame_entry(const struct splitter *splitter, const struct draft_section *section,
                             uint64_t offset, struct share *share) {
    enum { TRAILING_ZEROS = 24, ALIGNMENT = 8 };
    const uint8_t *entry = section->header.content.data + offset;
    size_t size = EH_FRAME_ID_OFFSET + load32(entry);
    size_t used = size;
    while (entry[used - 1] == 0)
        used--;
    size_t start = share->content.size;
    size_t padded = align_up(MAX(used + TRAILING_ZEROS, size), ALIGNMENT);
    copy_to_share(splitter, section, offset, size, share);
    buffer_extend(&share->content, padded - size);
    store32(share->content.data + start, (uint32_t)(padded - EH_FRAME_ID_OFFSET));
}

/* Returns the offset of the CIE in the member's share, which gets it at its first use. */
static uint32_t own_cie(const struct splitter *splitter, const struct draft_section *section,
                        uint32_t cie, struct share *shares, uint32_t owner, struct id_map *copied) {
    uint32_t *place = id_map_slot(splitter->arena, copied, id_pair(owner, cie));
    if (!*place) {
        *place = (uint32_t)shares[owner].content.size + 1;
        copy_frame_entry(splitter, section, cie, &shares[owner]);
    }
    return *place - 1;
}

bool split_frames(const struct splitter *splitter, uint32_t index) {
    const struct draft_section *section = section_at(splitter, index);
    struct bytes content = section->header.content;
    struct share *shares = make_shares(splitter);
    struct id_map copied = {0}; /* by member and CIE: its offset there, from 1 */
    for (uint32_t at = 0; at < content.size; at += EH_FRAME_ID_OFFSET + load32(content.data + at)) {
        uint32_t distance = load32(content.data + at + EH_FRAME_ID_OFFSET);
        if (distance == 0)
            continue;
        uint32_t owner = owner_at(splitter, section, at);
        if (owner == NO_MEMBER)
            return false;
        struct share *share = &shares[owner];
        uint32_t cie =
            own_cie(splitter, section, at + EH_FRAME_ID_OFFSET - distance, shares, owner, &copied);
        uint32_t id_offset = (uint32_t)share->content.size + EH_FRAME_ID_OFFSET;
        copy_frame_entry(splitter, section, at, share);
        store32(share->content.data + id_offset, id_offset - cie);
    }
    hand_out_shares(splitter, index, shares);
    return true;
}

/* Here a CIE has all ones for its id, and the first relocation of an FDE leads to its CIE. */
bool split_debug_frames(const struct splitter *splitter, uint32_t index) {
    const struct draft_section *section = section_at(splitter, index);
    struct bytes content = section->header.content;
    struct elf_relocations relocations = {section->relocations.items, section->relocations.count};
    struct share *shares = make_shares(splitter);
    struct id_map copied = {0};
    for (uint32_t at = 0; at < content.size; at += EH_FRAME_ID_OFFSET + load32(content.data + at)) {
        if (load32(content.data + at + EH_FRAME_ID_OFFSET) == UINT32_MAX)
            continue;
        uint32_t owner = owner_at(splitter, section, at + EH_FRAME_CODE_OFFSET);
        if (owner == NO_MEMBER)
            return false;
        int64_t cie = relocations.items[elf_first_relocation_from(relocations, at)].r_addend;
        cie = own_cie(splitter, section, (uint32_t)cie, shares, owner, &copied);
        size_t first = shares[owner].relocations.count;
        copy_frame_entry(splitter, section, at, &shares[owner]);
        shares[owner].relocations.items[first].r_addend = cie;
    }
    hand_out_shares(splitter, index, shares);
    return true;
}

/* All members name the same producers, and the batch names them once for each. */
bool split_comment(const struct splitter *splitter, uint32_t index) {
    struct bytes content = section_at(splitter, index)->header.content;
    struct buffer distinct = {.arena = splitter->arena};
    struct map seen = {0};
    for (size_t at = 0; at < content.size;) {
        struct bytes text = bytes_of_string((const char *)content.data + at);
        if (map_add(splitter->arena, &seen, text))
            buffer_append(&distinct, text.data, text.size + 1);
        at += text.size + 1;
    }
    struct share *shares = make_shares(splitter);
    for (uint32_t member = 0; member < splitter->count; member++)
        shares[member].content = distinct;
    hand_out_shares(splitter, index, shares);
    return true;
}
