/* Loads, stores and atomics. Each completes at once, and is checked against what the wave has. */
#include "wave.h"

static uint8_t *lds_bytes(const struct wave *wave, uint32_t offset, unsigned size) {
    if ((uint64_t)offset + size > wave->grant->lds_bytes)
        wave_fault(wave, "needs %" PRIu64 " bytes of LDS, and has %" PRIu32,
                   (uint64_t)offset + size, wave->grant->lds_bytes);
    return wave->lds + offset;
}

static uint8_t *stack_bytes(const struct wave *wave, uint64_t lane, uint32_t offset,
                            unsigned size) {
    if ((uint64_t)offset + size > wave->grant->stack_bytes)
        wave_fault(wave, "needs %" PRIu64 " bytes of stack, and has %" PRIu32,
                   (uint64_t)offset + size, wave->grant->stack_bytes);
    return wave->stacks + lane * wave->grant->stack_bytes + offset;
}

static uint8_t *global_bytes(const struct wave *wave, uint64_t address, struct access access) {
    bool reads = access.verb == LOAD;
    uint8_t *bytes =
        memory_find(wave->grant->image->memory, address, access.bytes, reads ? READ : WRITE);
    if (!bytes)
        wave_fault(wave, "cannot %s memory at %#" PRIx64, reads ? "read" : "write", address);
    return bytes;
}

static uint8_t *scratch_bytes(const struct wave *wave, uint64_t lane, uint32_t offset,
                              unsigned size) {
    static const struct operand flat_scratch = {SCALAR, FLAT_SCRATCH, .count = 2};
    if (read_scalar(wave, &flat_scratch, 'q') != wave->stack_address)
        wave_fault(wave, "reaches its stack through FLAT_SCRATCH, which is not set up");
    return stack_bytes(wave, lane, offset, size);
}

static uint8_t *bytes_at(const struct wave *wave, uint64_t lane, uint64_t address,
                         struct access access) {
    uint64_t aperture = access.space == FLAT ? address >> 32 << 32 : 0;
    if (access.space == LDS || aperture == LDS_APERTURE)
        return lds_bytes(wave, (uint32_t)address, access.bytes);
    if (access.space == SCRATCH || aperture == STACK_APERTURE)
        return scratch_bytes(wave, lane, (uint32_t)address, access.bytes);
    if (access.space == BUFFER)
        return stack_bytes(wave, lane, (uint32_t)address, access.bytes);
    return global_bytes(wave, address, access);
}

/* The only buffer is the stack, where the lanes' words are interleaved. So the resource's base and
 * the scalar offset count the bytes of all lanes. */
static uint64_t offset_in_stack(const struct wave *wave, const struct instruction *instruction) {
    struct operand resource = instruction->operands[2];
    uint64_t offset = read_scalar(wave, &resource, 'q') - wave->stack_address +
                      read_scalar(wave, &instruction->operands[3], 'u');
    resource.index += 2;
    if (read_scalar(wave, &resource, 'q') != STACK_RESOURCE_END || offset > UINT32_MAX ||
        offset % (4 * wave->grant->lanes))
        wave_fault(wave, "uses a buffer that is not its stack");
    return offset / wave->grant->lanes;
}

/* The parts that an instruction's operands play. */
struct roles {
    const struct operand *result, *address, *data;
    uint64_t base; /* added to each lane's address */
};

static unsigned sources_of(struct access access) {
    bool has_base = access.space == GLOBAL || access.space == SCRATCH;
    bool has_second = access.space == LDS && access.verb == COMPARE_SWAP;
    return 2U + has_base + has_second;
}

static struct roles roles_of(const struct wave *wave, const struct instruction *instruction) {
    const struct operand *first = instruction->operands;
    const struct operand *last = first + instruction->operand_count - 1;
    struct access access = instruction->access;
    if (access.space == BUFFER)
        return (struct roles){first, first + 1, first, offset_in_stack(wave, instruction)};
    bool returns = access.verb == LOAD ||
                   (access.verb != STORE && instruction->operand_count > sources_of(access));
    bool has_base = access.space == GLOBAL || access.space == SCRATCH;
    return (struct roles){returns ? first : NULL, first + returns, first + returns + 1,
                          has_base ? read_scalar(wave, last, 'q') : 0};
}

static void load(const struct wave *wave, uint64_t lane, const uint8_t *bytes, struct access access,
                 const struct operand *result, unsigned first_word) {
    if (access.bytes >= 4) {
        for (unsigned word = 0; word < access.bytes / 4; word++)
            memcpy(vector_register(wave, result, first_word + word) + lane, bytes + 4 * word, 4);
        return;
    }
    uint64_t value = 0;
    memcpy(&value, bytes, access.bytes);
    value = access.is_signed ? sign_extend(value, 8 * access.bytes) : value;
    uint8_t *target = (uint8_t *)(vector_register(wave, result, 0) + lane);
    memcpy(target + (access.is_high ? 2 : 0), &value, access.is_half ? 2 : 4);
}

static void store(const struct wave *wave, uint64_t lane, uint8_t *bytes, struct access access,
                  const struct operand *data, unsigned first_word) {
    for (unsigned at = 0; at < access.bytes; at += 4) {
        uint32_t word = vector_register(wave, data, first_word + at / 4)[lane];
        word >>= access.is_high ? 16 : 0;
        memcpy(bytes + at, &word, MIN(access.bytes, 4));
    }
}

static uint64_t combine(struct access access, uint64_t old, uint64_t value) {
    unsigned bits = 8 * access.bytes;
    bool is_less = access.is_signed
                       ? (int64_t)sign_extend(value, bits) < (int64_t)sign_extend(old, bits)
                       : value < old;
    switch (access.verb) {
    case ADD:
        return old + value;
    case SUBTRACT:
        return old - value;
    case AND:
        return old & value;
    case OR:
        return old | value;
    case XOR:
        return old ^ value;
    case LEAST:
        return is_less ? value : old;
    case MOST:
        return is_less ? old : value;
    case UP:
        return old >= value ? 0 : old + 1;
    case DOWN:
        return old == 0 || old > value ? value : old - 1;
    default:
        return value;
    }
}

static void update(const struct wave *wave, uint64_t lane, uint8_t *bytes, struct access access,
                   struct roles roles) {
    uint64_t old = 0, given[2] = {0};
    memcpy(&old, bytes, access.bytes);
    store(wave, lane, (uint8_t *)&given[0], access, roles.data, 0);
    if (access.verb == COMPARE_SWAP && access.space == LDS)
        store(wave, lane, (uint8_t *)&given[1], access, roles.data + 1, 0);
    else if (access.verb == COMPARE_SWAP)
        store(wave, lane, (uint8_t *)&given[1], access, roles.data, access.bytes / 4);
    uint64_t value = combine(access, old, given[access.compares_first]);
    if (access.verb != COMPARE_SWAP || old == given[!access.compares_first])
        memcpy(bytes, &value, access.bytes);
    if (roles.result)
        load(wave, lane, (const uint8_t *)&old, access, roles.result, 0);
}

static void access_lanes(struct wave *wave, const struct instruction *instruction) {
    uint64_t active = read_mask(wave, EXEC), addresses[MOST_LANES];
    if (!active)
        return;
    struct access access = instruction->access;
    struct roles roles = roles_of(wave, instruction);
    read_lanes(wave, roles.address, roles.address->count > 1 ? 'q' : 'u', false, addresses);
    for (unsigned part = 0; part < (access.pair_stride ? 2U : 1U); part++) {
        int64_t offset =
            instruction->offset + instruction->offsets[part] * access.pair_stride * access.bytes;
        FOR_EACH_LANE (lane, active) {
            uint8_t *bytes =
                bytes_at(wave, lane, addresses[lane] + roles.base + (uint64_t)offset, access);
            if (access.verb == LOAD)
                load(wave, lane, bytes, access, roles.result, part * access.bytes / 4);
            else if (access.verb == STORE)
                store(wave, lane, bytes, access, roles.data + part, 0);
            else
                update(wave, lane, bytes, access, roles);
        }
    }
}

static void load_scalars(struct wave *wave, const struct instruction *instruction) {
    const struct operand *operands = instruction->operands;
    uint64_t address = read_scalar(wave, &operands[1], 'q') + (uint64_t)instruction->offset +
                       read_scalar(wave, &operands[2], operands[2].kind == SCALAR ? 'u' : 'i');
    const uint8_t *bytes = global_bytes(wave, address & ~UINT64_C(3), instruction->access);
    memcpy(&wave->scalars[operands[0].index], bytes, instruction->access.bytes);
}

/* A name is a string of these words, in which gfx9 and gfx11 differ. */
static const struct {
    const char *words;
    struct access meaning;
} WORDS[] = {
    {"s", {.space = SCALAR_MEMORY}},
    {"global", {.space = GLOBAL}},
    {"flat", {.space = FLAT}},
    {"scratch", {.space = SCRATCH}},
    {"buffer", {.space = BUFFER}},
    {"ds", {.space = LDS}},
    {"load read", {.verb = LOAD}},
    {"store write", {.verb = STORE}},
    {"read2", {.verb = LOAD, .pair_stride = 1}},
    {"write2", {.verb = STORE, .pair_stride = 1}},
    {"read2st64", {.verb = LOAD, .pair_stride = 64}},
    {"write2st64", {.verb = STORE, .pair_stride = 64}},
    {"2addr", {.pair_stride = 1}},
    {"stride64", {.pair_stride = 64}},
    {"atomic", {.bytes = 4}},
    {"rtn", {0}},
    {"swap wrxchg storexchg", {.verb = SWAP}},
    {"cmpswap cmpstore", {.verb = COMPARE_SWAP}},
    {"cmpst", {.verb = COMPARE_SWAP, .compares_first = true}},
    {"add", {.verb = ADD}},
    {"sub", {.verb = SUBTRACT}},
    {"and", {.verb = AND}},
    {"or", {.verb = OR}},
    {"xor", {.verb = XOR}},
    {"min umin", {.verb = LEAST}},
    {"max umax", {.verb = MOST}},
    {"smin", {.verb = LEAST, .is_signed = true}},
    {"smax", {.verb = MOST, .is_signed = true}},
    {"inc", {.verb = UP}},
    {"dec", {.verb = DOWN}},
    {"byte ubyte b8 u8", {.bytes = 1}},
    {"sbyte i8", {.bytes = 1, .is_signed = true}},
    {"short ushort b16 u16", {.bytes = 2}},
    {"sshort i16", {.bytes = 2, .is_signed = true}},
    {"dword b32 u32", {.bytes = 4}},
    {"i32", {.bytes = 4, .is_signed = true}},
    {"dwordx2 x2 b64 u64", {.bytes = 8}},
    {"i64", {.bytes = 8, .is_signed = true}},
    {"dwordx3 b96", {.bytes = 12}},
    {"dwordx4 b128", {.bytes = 16}},
    {"dwordx8 b256", {.bytes = 32}},
    {"dwordx16 b512", {.bytes = 64}},
    {"d16", {.is_half = true}},
    {"hi", {.is_high = true}},
};

static bool add_word(struct access *access, const char *word) {
    size_t i = 0;
    while (i < COUNT_OF(WORDS) && !is_among(word, WORDS[i].words))
        i++;
    if (i == COUNT_OF(WORDS) || (access->space && WORDS[i].meaning.space))
        return false;
    const struct access *meaning = &WORDS[i].meaning;
    access->space = MAX(access->space, meaning->space);
    access->verb = MAX(access->verb, meaning->verb);
    access->bytes = MAX(access->bytes, meaning->bytes);
    access->pair_stride = MAX(access->pair_stride, meaning->pair_stride);
    access->is_signed |= meaning->is_signed;
    access->is_half |= meaning->is_half;
    access->is_high |= meaning->is_high;
    access->compares_first |= meaning->compares_first;
    return true;
}

bool bind_access(struct instruction *instruction) {
    struct access *access = &instruction->access;
    char name[sizeof instruction->name], *rest = name;
    memcpy(name, instruction->name, sizeof name);
    for (const char *word; (word = strsep(&rest, "_"));)
        if (!add_word(access, word))
            return false;
    bool is_atomic = access->verb > STORE;
    if (!access->space || !access->verb || !access->bytes ||
        (access->space == SCALAR_MEMORY && access->verb != LOAD) ||
        (is_atomic && (access->space == BUFFER || access->pair_stride)))
        return false;
    instruction->execute = access->space == SCALAR_MEMORY ? load_scalars : access_lanes;
    return true;
}
