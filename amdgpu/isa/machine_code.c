/* Encodings are those of the ISA manuals' "Microcode Formats". Words are scanned without telling
 * instructions from their operands: a literal that looks like a call only adds an edge. */
#include "amdgpu/isa/machine_code.h"

/* LLVM pads most on gfx90a: to the end of a cache line of 64 bytes, and 16 more. */
enum { CODE_PADDING_SIZE = 17 * 64, WORD_SIZE = 4, LONGEST_SCAN = 4096 * WORD_SIZE };
enum { SCALAR_OPERANDS = 256 };

static unsigned bits(uint32_t word, unsigned low, unsigned count) {
    return word >> low & ((1U << count) - 1);
}

static bool is_sop1(uint32_t word) {
    return bits(word, 23, 9) == 0x17d;
}

static unsigned scalar_destination(uint32_t word) {
    return bits(word, 16, 7);
}

static bool is_readfirstlane(uint32_t word) {
    return bits(word, 25, 7) == 0x3f && bits(word, 9, 8) == 2;
}

static bool decode_scalar_load(const struct family *family, uint32_t word, unsigned *base,
                               unsigned *destination) {
    const struct scalar_load_format *format = &family->scalar_load;
    *base = 2 * bits(word, format->base_shift, 6);
    *destination = bits(word, format->destination_shift, 7);
    return word >> format->encoding_shift == format->encoding;
}

/* Which scalar registers hold the address, or were loaded through it as from the GOT. */
struct holders {
    bool sgprs[SCALAR_OPERANDS];
    unsigned count;
};

static void set_holder(struct holders *holders, unsigned sgpr, bool holds) {
    holders->count = holders->count - holders->sgprs[sgpr] + holds;
    holders->sgprs[sgpr] = holds;
}

static void follow_copy(const struct family *family, uint32_t word, struct holders *holders) {
    unsigned base;
    unsigned destination;
    if (is_sop1(word) && bits(word, 8, 8) != family->pc_opcodes.set)
        set_holder(holders, scalar_destination(word),
                   bits(word, 8, 8) != family->pc_opcodes.get && holders->sgprs[bits(word, 0, 8)]);
    else if (decode_scalar_load(family, word, &base, &destination))
        set_holder(holders, destination, holders->sgprs[base]);
    else if (is_readfirstlane(word))
        set_holder(holders, bits(word, 17, 8), false);
}

bool code_calls_address(const struct family *family, struct bytes function, uint64_t offset,
                        bool any_call) {
    if (offset < WORD_SIZE || offset % WORD_SIZE)
        return false;
    struct holders holders = {0};
    set_holder(&holders, scalar_destination(load32(function.data + offset - WORD_SIZE)), true);
    uint64_t end = MIN(function.size, offset + LONGEST_SCAN);
    for (uint64_t at = offset + WORD_SIZE; at + WORD_SIZE <= end && (holders.count || any_call);
         at += WORD_SIZE) {
        uint32_t word = load32(function.data + at);
        bool is_call = is_sop1(word) && bits(word, 8, 8) == family->pc_opcodes.swap;
        bool is_jump = is_sop1(word) && bits(word, 8, 8) == family->pc_opcodes.set;
        if ((is_call && any_call) || ((is_call || is_jump) && holders.sgprs[bits(word, 0, 8)]))
            return true;
        follow_copy(family, word, &holders);
    }
    return false;
}

bool code_short_call_at(const struct family *family, struct bytes code, uint64_t offset,
                        uint64_t *target) {
    uint32_t word = load32(code.data + offset);
    *target = offset + (uint64_t)(((int64_t)(int16_t)word + 1) * WORD_SIZE);
    return bits(word, 28, 4) == 0xb && family->pc_opcodes.call &&
           bits(word, 23, 5) == family->pc_opcodes.call;
}

/* "s_or exec, exec, sN" fixes all but eight bits of its word, and as a number that is of no use. */
unsigned code_wave_size(const struct family *family, struct bytes function) {
    enum { SOP2 = 2, EXEC = 126, LAST_SGPR = 105 };
    uint32_t narrow = (uint32_t)SOP2 << 30 | (uint32_t)family->or_opcode << 23 | EXEC << 16 | EXEC;
    uint32_t wide = narrow + (1U << 23);
    for (size_t at = 0; at + WORD_SIZE <= function.size; at += WORD_SIZE) {
        uint32_t word = load32(function.data + at);
        uint32_t fixed = word & ~UINT32_C(0xff00);
        if ((fixed == narrow || fixed == wide) && bits(word, 8, 8) <= LAST_SGPR)
            return fixed == narrow ? 32 : 64;
    }
    return 0;
}

struct bytes code_padding(struct arena *arena, const struct family *family) {
    uint8_t *padding = ARENA_ARRAY(arena, uint8_t, CODE_PADDING_SIZE);
    for (size_t at = 0; at < CODE_PADDING_SIZE; at += WORD_SIZE)
        store32(padding + at, family->padding_instruction);
    return bytes_of(padding, CODE_PADDING_SIZE);
}
