/* Runs the operations of operations.c: reads their sources, and places their results. */
#include "operations.h"

/* The modes of s_set_gpr_idx_on. */
enum { INDEXED_SOURCE = 1, INDEXED_DESTINATION = 8 };

/* In op_sel, after those of the sources. */
enum { HIGH_DESTINATION = 1 };

static bool flag_of(const struct operation *operation, const struct values *values) {
    uint64_t result = values->results[0];
    int64_t a = (int64_t)values->sources[0][0], b = (int64_t)values->sources[1][0];
    switch (operation->flag) {
    case CARRY:
        return result >> 32 != 0;
    case OVERFLOW:
        return result != sign_extend(result, 32);
    case FIRST_IS_LESS:
        return a < b;
    case FIRST_IS_GREATER:
        return a > b;
    default:
        return low_bits(result, bits_of(operation->types[0])) != 0;
    }
}

static void run_scalar(struct wave *wave, const struct instruction *instruction) {
    const struct operation *operation = instruction->operation;
    const struct operand *destination = instruction->operands, *source = destination + 1;
    struct values values;
    values.sources[1][0] = values.sources[2][0] = 0;
    for (unsigned i = 0; operation->types[i + 1]; i++) {
        char type = operation->types[i + 1];
        values.sources[i][0] = type == 'C'   ? wave->scc
                               : type == 'E' ? read_mask(wave, EXEC)
                               : type == 'D' ? read_scalar(wave, destination, operation->types[0])
                                             : read_scalar(wave, source++, type);
    }
    operation->compute(&values, 1);
    if (operation->flag == SAVES_EXEC || operation->flag == WRITES_EXEC) {
        const struct operand exec = {SCALAR, EXEC, .count = destination->count};
        write_scalar(wave, destination,
                     operation->flag == SAVES_EXEC ? read_scalar(wave, &exec, 'q')
                                                   : values.results[0]);
        write_scalar(wave, &exec, values.results[0]);
        wave->scc = read_scalar(wave, &exec, 'q') != 0;
        return;
    }
    write_scalar(wave, destination, values.results[0]);
    if (operation->flag != KEEPS_SCC)
        wave->scc = flag_of(operation, &values);
}

static struct operand indexed(const struct wave *wave, struct operand operand, unsigned mode) {
    if (wave->indexed_operands & mode && operand.kind == VECTOR)
        operand.index += wave->scalars[M0];
    return operand;
}

static void saturate(struct values *values, char type) {
    int64_t most = (int64_t)low_bits(UINT64_MAX, bits_of(type) - is_signed(type));
    int64_t least = is_signed(type) ? -most - 1 : 0;
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        values->results[lane] = (uint64_t)MIN(MAX((int64_t)values->results[lane], least), most);
}

/* `halves` has a bit for each source of 16 bits that is an upper half. */
static void compute(const struct wave *wave, const struct instruction *instruction, unsigned halves,
                    struct values *values) {
    const struct operation *operation = instruction->operation;
    unsigned destinations = operation->types[1] == 'c' ? 2 : 1, count = 0;
    for (const char *type = operation->types + destinations; *type; type++, count++) {
        struct operand source = instruction->operands[*type == 'D' ? 0 : destinations + count];
        source = indexed(wave, source, (unsigned)INDEXED_SOURCE << count);
        read_lanes(wave, &source, *(*type == 'D' ? operation->types : type),
                   bits_of(*type) == 16 && halves >> count & 1, values->sources[count]);
    }
    memset(values->sources + count, 0, (3 - count) * sizeof *values->sources);
    operation->compute(values, MOST_LANES);
    if (instruction->clamps)
        saturate(values, operation->types[0]);
}

static void write_carries(struct wave *wave, const struct instruction *instruction,
                          const struct values *values) {
    const struct operation *operation = instruction->operation;
    if (instruction->operands[1].kind != SCALAR)
        return;
    uint64_t carries = 0;
    FOR_EACH_LANE (lane, read_mask(wave, EXEC)) {
        uint64_t result = values->results[lane];
        bool carry = bits_of(operation->types[0]) == 64 ? result < values->sources[2][lane]
                                                        : result >> 32 != 0;
        carries |= (uint64_t)carry << lane;
    }
    write_mask(wave, instruction->operands[1].index, carries);
}

static void write_part(struct wave *wave, const struct instruction *instruction,
                       struct selection part, bool preserves, const struct values *values) {
    uint32_t *words = vector_register(wave, instruction->operands, 0);
    uint32_t others = preserves ? ~(uint32_t)(low_bits(UINT64_MAX, part.count) << part.first) : 0;
    FOR_EACH_LANE (lane, read_mask(wave, EXEC)) {
        uint64_t result = instruction->extends_unused
                              ? sign_extend(values->results[lane], part.count)
                              : low_bits(values->results[lane], part.count);
        words[lane] = (words[lane] & others) | (uint32_t)(result << part.first);
    }
}

/* On gfx9, only the instructions that take op_sel keep the other half of their destination. */
static bool keeps_other_half(const struct wave *wave, const struct instruction *instruction) {
    return wave->grant->image->processor->generation > 9 ||
           is_among(instruction->name,
                    "v_mad_u16 v_mad_i16 v_med3_u16 v_med3_i16 v_add_i16 v_sub_i16");
}

static void write_results(struct wave *wave, const struct instruction *instruction,
                          const struct values *values) {
    const struct operation *operation = instruction->operation;
    struct operand destination = indexed(wave, instruction->operands[0], INDEXED_DESTINATION);
    if (operation->types[1] == 'c')
        write_carries(wave, instruction, values);
    if (destination.part.count) {
        write_part(wave, instruction, destination.part,
                   !instruction->is_sdwa || instruction->preserves_unused, values);
    } else if (bits_of(operation->types[0]) == 16) {
        bool high = instruction->op_sel >> (strlen(operation->types) - 1) & HIGH_DESTINATION;
        write_part(wave, instruction, (struct selection){high ? 16 : 0, 16},
                   keeps_other_half(wave, instruction), values);
    } else {
        write_lanes(wave, &destination, values->results);
    }
}

static void run_vector(struct wave *wave, const struct instruction *instruction) {
    struct values values, partners;
    compute(wave, instruction, instruction->op_sel, &values);
    if (instruction->partner) {
        compute(wave, instruction->partner, 0, &partners);
        write_results(wave, instruction->partner, &partners);
    }
    write_results(wave, instruction, &values);
}

static void run_packed(struct wave *wave, const struct instruction *instruction) {
    struct values low, high;
    compute(wave, instruction, instruction->op_sel, &low);
    compute(wave, instruction, instruction->op_sel_hi, &high);
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        low.results[lane] = low_bits(low.results[lane], 16) | high.results[lane] << 16;
    write_lanes(wave, instruction->operands, low.results);
}

bool bind_arithmetic(struct instruction *instruction) {
    const struct operation *operation = find_operation(instruction->name);
    if (!operation || (instruction->clamps && strpbrk(operation->types, "fql")))
        return false;
    /* The half of a v_dual does not print the mask that it reads. */
    if (equal(instruction->name, "v_cndmask_b32") && instruction->operand_count == 3)
        instruction->operands[3] = (struct operand){SCALAR, VCC, .count = 1};
    instruction->operation = operation;
    instruction->execute = after(instruction->name, "s_")      ? run_scalar
                           : after(instruction->name, "v_pk_") ? run_packed
                                                               : run_vector;
    return true;
}
