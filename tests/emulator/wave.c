#include "wave.h"

#include <stdarg.h>
#include <stdio.h>

static _Noreturn void fail_here(const struct wave *wave, enum failure failure, const char *why) {
    struct symbol function = image_function_at(wave->grant->image, wave->address);
    fail(failure, "%s: %s\n  at %s+%#" PRIx64 ": %s", wave->grant->kernel, why, function.name,
         wave->address - function.address, wave->instruction ? wave->instruction->text : "entry");
}

void wave_fault(const struct wave *wave, const char *format, ...) {
    char why[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    fail_here(wave, FAULT, why);
}

static void check_count(const struct wave *wave, const char *file, unsigned used, unsigned given) {
    if (used > given)
        wave_fault(wave, "needs %u %s, and has %u", used, file, given);
}

static void check_registers(struct wave *wave, const struct instruction *instruction) {
    const struct grant *grant = wave->grant;
    check_count(wave, "VGPRs", instruction->vgprs, grant->vgprs);
    check_count(wave, "AGPRs", instruction->agprs, grant->agprs);
    if (grant->image->processor->generation > 9)
        return;
    wave->sgprs_used = MAX(wave->sgprs_used, instruction->sgprs);
    wave->special_sgprs_used = MAX(wave->special_sgprs_used, instruction->special_sgprs);
    check_count(wave, "SGPRs", wave->sgprs_used + wave->special_sgprs_used, grant->sgprs);
}

void wave_step(struct wave *wave, struct decoder *decoder) {
    const struct instruction *instruction = decode(decoder, wave->pc);
    if (!instruction)
        wave_fault(wave, "goes to %#" PRIx64 ", where there is no code", wave->pc);
    wave->instruction = instruction;
    wave->address = wave->pc;
    wave->pc += instruction->size;
    if (!instruction->execute)
        fail_here(wave, UNKNOWN_INSTRUCTION, "unknown instruction");
    check_registers(wave, instruction);
    instruction->execute(wave, instruction);
}

uint64_t read_mask(const struct wave *wave, unsigned index) {
    uint64_t high = wave->grant->lanes == 64 ? wave->scalars[index + 1] : 0;
    return high << 32 | wave->scalars[index];
}

void write_mask(struct wave *wave, unsigned index, uint64_t mask) {
    wave->scalars[index] = (uint32_t)mask;
    if (wave->grant->lanes == 64)
        wave->scalars[index + 1] = (uint32_t)(mask >> 32);
}

uint32_t *vector_register(const struct wave *wave, const struct operand *operand, unsigned word) {
    const struct grant *grant = wave->grant;
    unsigned index = operand->index + word;
    if (operand->kind == ACCUMULATOR) {
        check_count(wave, "AGPRs", index + 1, grant->agprs);
        return wave->vectors[grant->vgprs + index];
    }
    check_count(wave, "VGPRs", index + 1, grant->vgprs);
    return wave->vectors[index];
}

unsigned bits_of(char type) {
    return type == 'h' || type == 's' ? 16 : type == 'q' || type == 'l' ? 64 : 32;
}

bool is_signed(char type) {
    return type == 's' || type == 'i' || type == 'l';
}

static uint64_t bits_of_real(double real, char type) {
    float single = (float)real;
    uint64_t bits = 0;
    if (bits_of(type) == 64)
        memcpy(&bits, &real, sizeof real);
    else
        memcpy(&bits, &single, sizeof single);
    return bits;
}

static uint64_t read_uniform(const struct wave *wave, const struct operand *operand, char type) {
    switch (operand->kind) {
    case SCALAR: {
        uint64_t high = operand->count > 1 ? wave->scalars[operand->index + 1] : 0;
        return high << 32 | wave->scalars[operand->index];
    }
    case LITERAL:
        return type == 'l' ? sign_extend(operand->value, 32) : (uint32_t)operand->value;
    case REAL:
        return bits_of_real(operand->real, type);
    case CONDITION:
        return wave->scc;
    default:
        return operand->value;
    }
}

static uint64_t extend(uint64_t value, char type) {
    return is_signed(type) ? sign_extend(value, bits_of(type)) : low_bits(value, bits_of(type));
}

uint64_t read_scalar(const struct wave *wave, const struct operand *operand, char type) {
    return extend(read_uniform(wave, operand, type), type);
}

void write_scalar(struct wave *wave, const struct operand *operand, uint64_t value) {
    for (unsigned word = 0; operand->kind == SCALAR && word < operand->count; word++)
        wave->scalars[operand->index + word] = (uint32_t)(value >> 32 * word);
}

static void read_whole(const struct wave *wave, const struct operand *operand, char type,
                       uint64_t values[MOST_LANES]) {
    if (operand->kind != VECTOR && operand->kind != ACCUMULATOR) {
        uint64_t value = read_uniform(wave, operand, type);
        for (unsigned lane = 0; lane < MOST_LANES; lane++)
            values[lane] = value;
        return;
    }
    const uint32_t *words = vector_register(wave, operand, 0);
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        values[lane] = words[lane];
    words = operand->count > 1 ? vector_register(wave, operand, 1) : NULL;
    for (unsigned lane = 0; words && lane < MOST_LANES; lane++)
        values[lane] |= (uint64_t)words[lane] << 32;
}

static void keep_bits(uint64_t values[MOST_LANES], struct selection part, bool with_sign) {
    uint64_t mask = low_bits(UINT64_MAX, part.count), sign = with_sign ? mask / 2 + 1 : 0;
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        values[lane] = ((values[lane] >> part.first & mask) ^ sign) - sign;
}

void read_lanes(const struct wave *wave, const struct operand *operand, char type, bool high,
                uint64_t values[MOST_LANES]) {
    if (type == 'm') {
        uint64_t mask = operand->kind == SCALAR ? read_mask(wave, operand->index) : operand->value;
        for (unsigned lane = 0; lane < MOST_LANES; lane++)
            values[lane] = mask >> lane & 1;
        return;
    }
    read_whole(wave, operand, type, values);
    if (operand->part.count)
        keep_bits(values, operand->part, operand->sign_extended);
    else if (high)
        keep_bits(values, (struct selection){16, 16}, false);
    if (type != 'u' || operand->kind != VECTOR || operand->sign_extended)
        keep_bits(values, (struct selection){0, bits_of(type)}, is_signed(type));
    if (!operand->absolute && !operand->negated)
        return;
    uint64_t sign = UINT64_C(1) << (bits_of(type) - 1);
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        values[lane] =
            (values[lane] & ~(operand->absolute ? sign : 0)) ^ (operand->negated ? sign : 0);
}

void write_lanes(struct wave *wave, const struct operand *operand,
                 const uint64_t values[MOST_LANES]) {
    for (unsigned word = 0; word < operand->count; word++) {
        uint32_t *words = vector_register(wave, operand, word);
        FOR_EACH_LANE (lane, read_mask(wave, EXEC))
            words[lane] = (uint32_t)(values[lane] >> 32 * word);
    }
}
