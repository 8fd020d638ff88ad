/* Moves between lanes, and between registers that M0 chooses. */
#include "wave.h"

static uint64_t lane_named_by(const struct wave *wave, const struct operand *operand) {
    return read_scalar(wave, operand, 'u') % wave->grant->lanes;
}

static void read_lane(struct wave *wave, const struct instruction *instruction) {
    const struct operand *operands = instruction->operands;
    write_scalar(wave, &operands[0],
                 vector_register(wave, &operands[1], 0)[lane_named_by(wave, &operands[2])]);
}

static void read_first_lane(struct wave *wave, const struct instruction *instruction) {
    uint64_t active = read_mask(wave, EXEC);
    const uint32_t *words = vector_register(wave, &instruction->operands[1], 0);
    write_scalar(wave, instruction->operands, words[active ? __builtin_ctzll(active) : 0]);
}

static void write_lane(struct wave *wave, const struct instruction *instruction) {
    const struct operand *operands = instruction->operands;
    vector_register(wave, &operands[0], 0)[lane_named_by(wave, &operands[2])] =
        (uint32_t)read_scalar(wave, &operands[1], 'u');
}

static void move_pair(struct wave *wave, const struct instruction *instruction) {
    uint64_t low[MOST_LANES], high[MOST_LANES];
    read_lanes(wave, &instruction->operands[1], 'q', false, low);
    read_lanes(wave, &instruction->operands[2], 'q', false, high);
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        low[lane] = bit_field(low[lane], instruction->op_sel & 1 ? 32 : 0, 32) |
                    (uint64_t)bit_field(high[lane], instruction->op_sel & 2 ? 32 : 0, 32) << 32;
    write_lanes(wave, instruction->operands, low);
}

static void swap(struct wave *wave, const struct instruction *instruction) {
    uint64_t first[MOST_LANES], second[MOST_LANES];
    read_lanes(wave, &instruction->operands[0], 'u', false, first);
    read_lanes(wave, &instruction->operands[1], 'u', false, second);
    write_lanes(wave, &instruction->operands[0], second);
    write_lanes(wave, &instruction->operands[1], first);
}

/* The detail is the number of the operand that M0 is added to. */
static void move_relative(struct wave *wave, const struct instruction *instruction) {
    struct operand operands[] = {instruction->operands[0], instruction->operands[1]};
    struct operand *moved = &operands[instruction->detail];
    moved->index += MIN(wave->scalars[M0], UINT16_MAX);
    if (moved->kind == VECTOR) {
        uint64_t values[MOST_LANES];
        read_lanes(wave, &operands[1], 'u', false, values);
        write_lanes(wave, &operands[0], values);
        return;
    }
    if (moved->index + moved->count > MIN(wave->grant->sgprs, SGPRS))
        wave_fault(wave, "indexes past its SGPRs");
    write_scalar(wave, &operands[0], read_scalar(wave, &operands[1], moved->count > 1 ? 'q' : 'u'));
}

/* From gfx10 on, each 32 lanes of a wave permute among themselves. */
static void gather_from_lanes(struct wave *wave, const struct instruction *instruction) {
    uint64_t group = wave->grant->image->processor->generation > 9 ? 32 : 64;
    uint64_t active = read_mask(wave, EXEC), values[MOST_LANES] = {0};
    const uint32_t *addresses = vector_register(wave, &instruction->operands[1], 0);
    const uint32_t *words = vector_register(wave, &instruction->operands[2], 0);
    FOR_EACH_LANE (lane, active) {
        uint64_t from =
            lane - lane % group + (addresses[lane] + (uint64_t)instruction->offset) / 4 % group;
        values[lane] = active >> from & 1 ? words[from] : 0;
    }
    write_lanes(wave, instruction->operands, values);
}

static const struct {
    const char *names;
    executor *execute;
    unsigned detail;
} MOVES[] = {
    {"v_readlane_b32", read_lane, 0},
    {"v_readfirstlane_b32", read_first_lane, 0},
    {"v_writelane_b32", write_lane, 0},
    {"v_pk_mov_b32", move_pair, 0},
    {"v_swap_b32", swap, 0},
    {"v_movreld_b32 s_movreld_b32 s_movreld_b64", move_relative, 0},
    {"v_movrels_b32 s_movrels_b32 s_movrels_b64", move_relative, 1},
    {"ds_bpermute_b32", gather_from_lanes, 0},
};

bool bind_move(struct instruction *instruction) {
    for (size_t i = 0; i < COUNT_OF(MOVES); i++)
        if (is_among(instruction->name, MOVES[i].names)) {
            instruction->execute = MOVES[i].execute;
            instruction->detail = MOVES[i].detail;
            return true;
        }
    return false;
}
