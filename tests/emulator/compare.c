/* Comparisons, whose names give a relation and a type: v_cmp_lt_u32. */
#include "operations.h"

enum order { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static const struct {
    const char *names;
    unsigned orders;
} RELATIONS[] = {
    {"lt", LESS},
    {"eq", EQUAL},
    {"gt", GREATER},
    {"le", LESS | EQUAL},
    {"ge", GREATER | EQUAL},
    {"ne lg", LESS | GREATER},
    {"neq", LESS | GREATER | UNORDERED},
    {"nlt", GREATER | EQUAL | UNORDERED},
    {"ngt", LESS | EQUAL | UNORDERED},
    {"nle", GREATER | UNORDERED},
    {"nge", LESS | UNORDERED},
};

static const struct type {
    const char *name;
    char letter;
} TYPES[] = {{"u16", 'h'}, {"i16", 's'}, {"u32", 'u'}, {"i32", 'i'},
             {"u64", 'q'}, {"i64", 'l'}, {"f32", 'f'}};

static enum order order_of(uint64_t a, uint64_t b, char type) {
    if (type == 'f') {
        float x = float_of(a), y = float_of(b);
        return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
    }
    if (a == b)
        return EQUAL;
    return (type == 'q' ? a < b : (int64_t)a < (int64_t)b) ? LESS : GREATER;
}

static char type_of(const struct instruction *instruction) {
    return ((const struct type *)instruction->operation)->letter;
}

static void compare_scalars(struct wave *wave, const struct instruction *instruction) {
    char type = type_of(instruction);
    uint64_t a = read_scalar(wave, &instruction->operands[0], type);
    uint64_t b = read_scalar(wave, &instruction->operands[1], type);
    if (after(instruction->name, "s_cmpk"))
        b = is_signed(type) ? sign_extend(b, 16) : low_bits(b, 16);
    wave->scc = order_of(a, b, type) & instruction->detail;
}

static void compare_lanes(struct wave *wave, const struct instruction *instruction) {
    /* From gfx10 on, v_cmpx has no destination but EXEC. */
    const struct operand *sources = instruction->operands + instruction->operand_count - 2;
    char type = type_of(instruction);
    uint64_t a[MOST_LANES], b[MOST_LANES], mask = 0;
    read_lanes(wave, &sources[0], type, instruction->op_sel & 1, a);
    read_lanes(wave, &sources[1], type, instruction->op_sel & 2, b);
    FOR_EACH_LANE (lane, read_mask(wave, EXEC))
        mask |= (uint64_t)((order_of(a[lane], b[lane], type) & instruction->detail) != 0) << lane;
    if (sources != instruction->operands && instruction->operands[0].kind == SCALAR)
        write_mask(wave, instruction->operands[0].index, mask);
    if (after(instruction->name, "v_cmpx"))
        write_mask(wave, EXEC, mask);
}

static void test_bit(struct wave *wave, const struct instruction *instruction) {
    uint64_t bit = read_scalar(wave, &instruction->operands[1], 'u') % instruction->detail;
    bool is_set = read_scalar(wave, &instruction->operands[0], 'q') >> bit & 1;
    wave->scc = is_set == (after(instruction->name, "s_bitcmp1") != NULL);
}

bool bind_comparison(struct instruction *instruction) {
    if (after(instruction->name, "s_bitcmp")) {
        instruction->detail = strstr(instruction->name, "_b64") ? 64 : 32;
        instruction->execute = test_bit;
        return true;
    }
    char name[sizeof instruction->name], *rest;
    memcpy(name, instruction->name, sizeof name);
    const char *unit = strtok_r(name, "_", &rest), *verb = strtok_r(NULL, "_", &rest);
    const char *relation = strtok_r(NULL, "_", &rest);
    if (!relation || !is_among(verb, "cmp cmpk cmpx"))
        return false;
    for (size_t i = 0; i < COUNT_OF(RELATIONS); i++)
        if (is_among(relation, RELATIONS[i].names))
            instruction->detail = RELATIONS[i].orders;
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (equal(rest, TYPES[i].name))
            instruction->operation = &TYPES[i];
    if (instruction->detail && instruction->operation)
        instruction->execute = equal(unit, "s") ? compare_scalars : compare_lanes;
    return instruction->execute != NULL;
}
