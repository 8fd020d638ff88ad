#include "instruction.h"

#include <ctype.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <stdio.h>

enum { WORD = 4, LONGEST_INSTRUCTION = 20 };

static const struct {
    const char *name;
    struct operand operand;
} NAMED_OPERANDS[] = {
    {"off", {.kind = ABSENT}},
    {"null", {.kind = ABSENT}},
    {"vcc", {SCALAR, VCC, .count = 2}},
    {"vcc_lo", {SCALAR, VCC, .count = 1}},
    {"vcc_hi", {SCALAR, VCC + 1, .count = 1}},
    {"exec", {SCALAR, EXEC, .count = 2}},
    {"exec_lo", {SCALAR, EXEC, .count = 1}},
    {"exec_hi", {SCALAR, EXEC + 1, .count = 1}},
    {"flat_scratch", {SCALAR, FLAT_SCRATCH, .count = 2}},
    {"flat_scratch_lo", {SCALAR, FLAT_SCRATCH, .count = 1}},
    {"flat_scratch_hi", {SCALAR, FLAT_SCRATCH + 1, .count = 1}},
    {"m0", {SCALAR, M0, .count = 1}},
    {"src_scc", {.kind = CONDITION}},
    {"src_shared_base", {INTEGER, .value = LDS_APERTURE}},
    {"src_private_base", {INTEGER, .value = STACK_APERTURE}},
};

/* Such as s4, v[2:3] or v1.h. */
static bool parse_register(const char *word, struct operand *operand) {
    if (!strchr("sva", word[0]) || !(isdigit((unsigned char)word[1]) || word[1] == '['))
        return false;
    operand->kind = word[0] == 's' ? SCALAR : word[0] == 'v' ? VECTOR : ACCUMULATOR;
    char *end;
    operand->index = (unsigned)strtoul(word + 1 + (word[1] == '['), &end, 10);
    operand->count = *end == ':' ? (unsigned)strtoul(end + 1, &end, 10) - operand->index + 1 : 1;
    if (*end == '.')
        operand->part = (struct selection){end[1] == 'h' ? 16 : 0, 16};
    return true;
}

static bool parse_number(const char *word, struct operand *operand) {
    char *end;
    if (after(word, "lit(")) { /* a literal whose value could have been inline */
        operand->kind = LITERAL;
        operand->value = strtoull(after(word, "lit("), &end, 0);
        return *end == ')';
    }
    if (strchr(word, '.')) {
        operand->kind = REAL;
        operand->real = strtod(word, &end);
    } else {
        operand->kind = after(word, "0x") ? LITERAL : INTEGER;
        operand->value = strtoull(word, &end, 0);
    }
    return end != word && *end == '\0';
}

static bool parse_operand(char *word, struct operand *operand) {
    *operand = (struct operand){0};
    if (parse_number(word, operand))
        return true;
    operand->negated = word[0] == '-';
    word += operand->negated;
    operand->absolute = word[0] == '|';
    operand->sign_extended = after(word, "sext(") != NULL;
    if (operand->absolute || operand->sign_extended) {
        word[strlen(word) - 1] = '\0';
        word += operand->absolute ? 1 : strlen("sext(");
    }
    for (size_t i = 0; i < COUNT_OF(NAMED_OPERANDS); i++)
        if (equal(word, NAMED_OPERANDS[i].name)) {
            const struct operand *named = &NAMED_OPERANDS[i].operand;
            operand->kind = named->kind;
            operand->index = named->index;
            operand->count = named->count;
            operand->value = named->value;
            return true;
        }
    return parse_register(word, operand) || parse_number(word, operand);
}

/* DWORD, WORD_1 or BYTE_2. */
static struct selection parse_selection(const char *text) {
    unsigned count = after(text, "BYTE_") ? 8 : after(text, "WORD_") ? 16 : 0;
    return (struct selection){count * (unsigned)(text[4] == '_' ? text[5] - '0' : 0), count};
}

/* [0,1,1] is 6. */
static unsigned parse_flags(const char *text) {
    unsigned flags = 0;
    for (unsigned bit = 0; text[0] && text[1]; text += 2, bit++)
        flags |= (unsigned)(text[1] == '1') << bit;
    return flags;
}

static bool parse_sdwa_modifier(const char *word, struct instruction *instruction) {
    /* The sources come last, but for a mask that is read. */
    unsigned first_source = instruction->operand_count > 3 && strstr(instruction->name, "_co_");
    struct operand *sources = &instruction->operands[1 + first_source];
    const char *value;
    if ((value = after(word, "dst_sel:")))
        instruction->operands[0].part = parse_selection(value);
    else if ((value = after(word, "src0_sel:")))
        sources[0].part = parse_selection(value);
    else if ((value = after(word, "src1_sel:")))
        sources[1].part = parse_selection(value);
    else if ((value = after(word, "dst_unused:UNUSED_"))) {
        instruction->preserves_unused = equal(value, "PRESERVE");
        instruction->extends_unused = equal(value, "SEXT");
    }
    return value != NULL;
}

static bool parse_modifier(const char *word, struct instruction *instruction) {
    const char *value = NULL;
    if ((value = after(word, "offset:")))
        instruction->offset = strtoll(value, NULL, 0);
    else if ((value = after(word, "offset0:")) || (value = after(word, "offset1:")))
        instruction->offsets[value[-2] - '0'] = strtoll(value, NULL, 0);
    else if ((value = after(word, "op_sel:")))
        instruction->op_sel = parse_flags(value);
    else if ((value = after(word, "op_sel_hi:")))
        instruction->op_sel_hi = parse_flags(value);
    else if (equal(word, "clamp"))
        return instruction->clamps = true;
    /* There are no caches, and the operands show the rest. */
    return value || is_among(word, "glc slc dlc sc0 sc1 nt offen") ||
           parse_sdwa_modifier(word, instruction);
}

static void count_registers(struct instruction *instruction, const struct operand *operand) {
    unsigned end = operand->index + operand->count;
    if (operand->kind == VECTOR)
        instruction->vgprs = MAX(instruction->vgprs, end);
    else if (operand->kind == ACCUMULATOR)
        instruction->agprs = MAX(instruction->agprs, end);
    else if (operand->kind == SCALAR && end <= SGPRS)
        instruction->sgprs = MAX(instruction->sgprs, end);
    else if (operand->kind == SCALAR && end <= FLAT_SCRATCH + 2)
        instruction->special_sgprs = MAX(instruction->special_sgprs, end <= VCC + 2 ? 2U : 6U);
}

static void parse_name(const char *word, struct instruction *instruction) {
    const char *dual = after(word, "v_dual_");
    (void)snprintf(instruction->name, sizeof instruction->name, dual ? "v_%s" : "%s",
                   dual ? dual : word);
    char *suffix = strrchr(instruction->name, '_');
    instruction->is_sdwa = suffix && equal(suffix, "_sdwa");
    if (suffix && is_among(suffix, "_e32 _e64 _sdwa"))
        *suffix = '\0';
}

static void parse(char *text, struct instruction *instruction) {
    char *rest;
    parse_name(strtok_r(text, " \t", &rest), instruction);
    instruction->op_sel_hi = ~0U;
    bool is_understood = true;
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        if (word[strlen(word) - 1] == ',')
            word[strlen(word) - 1] = '\0';
        if (parse_modifier(word, instruction))
            continue;
        struct operand operand;
        if (instruction->operand_count < MOST_OPERANDS && parse_operand(word, &operand)) {
            instruction->operands[instruction->operand_count++] = operand;
            count_registers(instruction, &operand);
        } else {
            is_understood = false;
        }
    }
    /* Waits and hints have operands of their own kinds, which do not matter. */
    if (!bind_control(instruction) && is_understood)
        (void)(bind_arithmetic(instruction) || bind_comparison(instruction) ||
               bind_move(instruction) || bind_access(instruction));
}

static void parse_pair(char *first, char *second, struct instruction *instruction) {
    struct instruction *partner = instruction->partner = allocate(1, sizeof *partner);
    parse(first, instruction);
    parse(second, partner);
    instruction->sgprs = MAX(instruction->sgprs, partner->sgprs);
    instruction->vgprs = MAX(instruction->vgprs, partner->vgprs);
    if (!partner->execute)
        instruction->execute = NULL;
}

static struct instruction *disassemble(const struct decoder *decoder, uint64_t address) {
    uint8_t bytes[LONGEST_INSTRUCTION] = {0};
    for (size_t at = 0; at < sizeof bytes; at += WORD) {
        const uint8_t *word = memory_find(decoder->image->memory, address + at, WORD, EXECUTE);
        if (word)
            memcpy(bytes + at, word, WORD);
        else if (at == 0)
            return NULL;
    }
    struct instruction *instruction = allocate(1, sizeof *instruction);
    char text[sizeof instruction->text];
    memcpy(&instruction->first_word, bytes, WORD);
    instruction->size =
        (unsigned)LLVMDisasmInstruction(decoder->llvm, bytes, sizeof bytes, 0, text, sizeof text);
    if (!instruction->size)
        (void)snprintf(text, sizeof text, ".long %#" PRIx32, instruction->first_word);
    (void)snprintf(instruction->text, sizeof instruction->text, "%s", text + (text[0] == '\t'));
    char *divider = strstr(text, " :: ");
    if (divider) {
        *divider = '\0';
        parse_pair(text, divider + strlen(" :: "), instruction);
    } else {
        parse(text, instruction);
    }
    return instruction;
}

const struct instruction *decode(struct decoder *decoder, uint64_t address) {
    uint64_t offset = address - decoder->image->base;
    if (offset >= decoder->image->size || offset % WORD)
        return NULL;
    struct instruction **known = &decoder->decoded[offset / WORD];
    return *known ? *known : (*known = disassemble(decoder, address));
}

void decoder_open(struct decoder *decoder, const struct image *image, unsigned wave_size) {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    const char *features = image->processor->generation < 11 ? ""
                           : wave_size == 32                 ? "+real-true16,+wavefrontsize32"
                                                             : "+real-true16,+wavefrontsize64";
    *decoder =
        (struct decoder){image, wave_size,
                         LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", image->processor->name,
                                                     features, NULL, 0, NULL, NULL),
                         allocate(image->size / WORD, sizeof(struct instruction *))};
    if (!decoder->llvm)
        fail(USAGE, "libLLVM has no disassembler for %s", image->processor->name);
}

void decoder_close(struct decoder *decoder) {
    if (!decoder->llvm)
        return;
    for (size_t i = 0; i < decoder->image->size / WORD; i++)
        if (decoder->decoded[i]) {
            free(decoder->decoded[i]->partner);
            free(decoder->decoded[i]);
        }
    free(decoder->decoded);
    LLVMDisasmDispose(decoder->llvm);
}
