/* A wave's state, and the access to its registers. */
#ifndef EMULATOR_WAVE_H
#define EMULATOR_WAVE_H

#include "instruction.h"

enum { MOST_LANES = 64 };

/* What the descriptor and the dispatch give each wave of a kernel. */
struct grant {
    const char *kernel;
    const struct image *image;
    unsigned lanes;
    unsigned sgprs, vgprs, agprs;
    uint32_t lds_bytes, stack_bytes;
};

/* The last two words of the buffer resource for the stack. Ours are only ever compared. */
#define STACK_RESOURCE_END UINT64_C(0x00ea4facffffffff)

enum wave_state { RUNNING, AT_BARRIER, ENDED };

struct wave {
    const struct grant *grant;
    enum wave_state state;
    const struct instruction *instruction;
    uint64_t address; /* of that instruction */
    uint64_t pc;      /* of the next */
    bool scc;
    uint32_t scalars[SCALAR_REGISTERS];
    uint32_t (*vectors)[MOST_LANES]; /* the VGPRs, then the AGPRs */
    unsigned sgprs_used, special_sgprs_used;
    unsigned indexed_operands; /* the mode that s_set_gpr_idx_on sets */
    uint8_t *lds;
    uint8_t *stacks; /* one after the other, for each lane */
    uint64_t stack_address;
};

#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint64_t left = (mask), lane; left && ((lane) = (unsigned)__builtin_ctzll(left), 1);      \
         left &= left - 1)

/* Fails with the kernel, the place and the instruction. */
_Noreturn void wave_fault(const struct wave *wave, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Runs one instruction. */
void wave_step(struct wave *wave, struct decoder *decoder);

/* A register with a bit for each lane. */
uint64_t read_mask(const struct wave *wave, unsigned index);
void write_mask(struct wave *wave, unsigned index, uint64_t mask);

/* The lanes of one word of a vector operand. */
uint32_t *vector_register(const struct wave *wave, const struct operand *operand, unsigned word);

/* An operand's type is a letter. Values of each are extended to 64 bits.
 *   h, u, q   unsigned, of 16, 32 and 64 bits
 *   s, i, l   signed, likewise
 *   f         a float
 *   m         the lane's bit of a mask */
unsigned bits_of(char type);
bool is_signed(char type);

uint64_t read_scalar(const struct wave *wave, const struct operand *operand, char type);
void write_scalar(struct wave *wave, const struct operand *operand, uint64_t value);

/* With `high`, a type of 16 bits is taken from the upper half. */
void read_lanes(const struct wave *wave, const struct operand *operand, char type, bool high,
                uint64_t values[MOST_LANES]);
/* Writes the active lanes of a whole operand. */
void write_lanes(struct wave *wave, const struct operand *operand,
                 const uint64_t values[MOST_LANES]);

#endif
