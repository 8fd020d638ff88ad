/* An instruction, as read from the text of LLVM's disassembler. */
#ifndef EMULATOR_INSTRUCTION_H
#define EMULATOR_INSTRUCTION_H

#include "image.h"

/* The special registers follow the SGPRs in one array. */
enum { SGPRS = 106, VCC = 106, FLAT_SCRATCH = 108, EXEC = 110, M0 = 112, SCALAR_REGISTERS };

/* Flat addresses of LDS and of the stack. */
#define LDS_APERTURE UINT64_C(0x1000000000000)
#define STACK_APERTURE UINT64_C(0x2000000000000)

enum operand_kind { ABSENT, SCALAR, VECTOR, ACCUMULATOR, INTEGER, LITERAL, REAL, CONDITION };

/* Some bits of a register. A count of 0 means all. */
struct selection {
    unsigned first, count;
};

struct operand {
    enum operand_kind kind;
    unsigned index, count; /* registers */
    uint64_t value;        /* INTEGER or LITERAL */
    double real;
    struct selection part; /* by SDWA, or by .l and .h */
    bool negated, absolute, sign_extended;
};

struct wave;
struct instruction;
typedef void executor(struct wave *wave, const struct instruction *instruction);

enum space { NO_SPACE, SCALAR_MEMORY, GLOBAL, FLAT, SCRATCH, BUFFER, LDS };
enum verb {
    NO_VERB,
    LOAD,
    STORE,
    SWAP,
    COMPARE_SWAP,
    ADD,
    SUBTRACT,
    AND,
    OR,
    XOR,
    LEAST,
    MOST,
    UP,
    DOWN
};

/* What the name of a memory instruction says. */
struct access {
    enum space space;
    enum verb verb;
    unsigned bytes;
    bool is_signed;
    bool is_half, is_high; /* it moves one half of a register */
    unsigned pair_stride;  /* for two addresses in LDS, in elements */
    bool compares_first;   /* ds_cmpst has the expected value before the new one */
};

enum { MOST_OPERANDS = 5 };

struct instruction {
    executor *execute;
    const void *operation; /* the executor's own: a row of its table */
    unsigned detail;       /* likewise */
    unsigned size;
    uint32_t first_word;
    char text[160];
    char name[40]; /* without the suffix of its encoding */
    unsigned operand_count;
    struct operand operands[MOST_OPERANDS];
    struct instruction *partner; /* the other half of a v_dual */
    struct access access;

    int64_t offset, offsets[2];
    unsigned op_sel, op_sel_hi;
    bool clamps, is_sdwa, preserves_unused, extends_unused;

    /* One more than the highest register of each file that it names. */
    unsigned sgprs, vgprs, agprs;
    unsigned special_sgprs; /* which gfx9 takes from the top of the wave's SGPRs */
};

struct decoder {
    const struct image *image;
    unsigned wave_size;
    void *llvm;
    struct instruction **decoded; /* for each word of the image */
};

void decoder_open(struct decoder *decoder, const struct image *image, unsigned wave_size);
void decoder_close(struct decoder *decoder);

/* NULL where there is no code. An instruction that is not known has no executor. */
const struct instruction *decode(struct decoder *decoder, uint64_t address);

/* Each sets the executor, if the instruction is of its kind. */
bool bind_control(struct instruction *instruction);
bool bind_arithmetic(struct instruction *instruction);
bool bind_comparison(struct instruction *instruction);
bool bind_move(struct instruction *instruction);
bool bind_access(struct instruction *instruction);

#endif
