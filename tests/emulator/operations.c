/* The meanings are from AMD's guides to the instruction sets of CDNA 2, CDNA 3 and RDNA 3. Floats
 * are here as far as the compiler divides integers with them. */
#include "operations.h"

#include <math.h>

float float_of(uint64_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t to_integer(float value, double least, double most) {
    return isnan(value) ? 0 : (uint64_t)(int64_t)fmin(fmax(value, least), most);
}

static uint64_t least(uint64_t a, uint64_t b) {
    return (int64_t)a < (int64_t)b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b) {
    return (int64_t)a < (int64_t)b ? b : a;
}

static uint64_t shift_signed(uint64_t value, uint64_t count) {
    return (uint64_t)((int64_t)value >> count);
}

static uint64_t leading_zeros(uint64_t value, unsigned width) {
    value = low_bits(value, width);
    return value ? (unsigned)__builtin_clzll(value) - (64 - width) : UINT64_MAX;
}

static uint64_t reversed(uint64_t value, unsigned width) {
    uint64_t result = 0;
    for (unsigned bit = 0; bit < width; bit++)
        result |= (value >> bit & 1) << (width - 1 - bit);
    return result;
}

static uint64_t permuted(uint64_t bytes, uint64_t selectors) {
    uint64_t result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        unsigned selector = bit_field(selectors, at, 8);
        uint64_t byte = selector < 8    ? bit_field(bytes, 8 * selector, 8)
                        : selector < 12 ? 0xff * bit_field(bytes, 16 * (selector - 8) + 15, 1)
                                        : 0xffU * (selector > 12);
        result |= byte << at;
    }
    return result;
}

static uint64_t dot_product(uint64_t a, uint64_t b, unsigned width, bool with_sign) {
    uint64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum += with_sign ? sign_extend(a >> at, width) * sign_extend(b >> at, width)
                         : low_bits(a >> at, width) * low_bits(b >> at, width);
    return sum;
}

static uint64_t ones(uint64_t value) {
    return (uint64_t)__builtin_popcountll(value);
}

#define FORMULA(name, expression)                                                                  \
    static void name(struct values *values, unsigned lanes) {                                      \
        for (unsigned lane = 0; lane < lanes; lane++) {                                            \
            uint64_t a = values->sources[0][lane], b = values->sources[1][lane],                   \
                     c = values->sources[2][lane];                                                 \
            (void)a, (void)b, (void)c;                                                             \
            values->results[lane] = (expression);                                                  \
        }                                                                                          \
    }

/* A source that an instruction lacks is 0. */
/* clang-format off */
FORMULA(add, a + b + c)
FORMULA(subtract, a - b - c)
FORMULA(subtract_reversed, b - a - c)
FORMULA(multiply_add, a * b + c)
FORMULA(multiply_high, a * b >> 32)
FORMULA(multiply_u24, low_bits(a, 24) * low_bits(b, 24) + c)
FORMULA(multiply_i24, sign_extend(a, 24) * sign_extend(b, 24) + c)
FORMULA(multiply_high_u24, low_bits(a, 24) * low_bits(b, 24) >> 32)
FORMULA(multiply_high_i24, sign_extend(a, 24) * sign_extend(b, 24) >> 32)
FORMULA(dot4_unsigned, dot_product(a, b, 8, false) + c)
FORMULA(dot4_signed, dot_product(a, b, 8, true) + c)
FORMULA(dot2_unsigned, dot_product(a, b, 16, false) + c)
FORMULA(dot2_signed, dot_product(a, b, 16, true) + c)
FORMULA(distance, most(a, b) - least(a, b) + c)
FORMULA(minimum, least(a, b))
FORMULA(maximum, most(a, b))
FORMULA(minimum3, least(least(a, b), c))
FORMULA(maximum3, most(most(a, b), c))
FORMULA(median, most(least(a, b), least(most(a, b), c)))
FORMULA(minimum_maximum, most(least(a, b), c))
FORMULA(maximum_minimum, least(most(a, b), c))
FORMULA(and_or, (a & b) | c)
FORMULA(bit_or, a | b | c)
FORMULA(bit_xor, a ^ b ^ c)
FORMULA(bit_not, ~a)
FORMULA(and_not, a & ~b)
FORMULA(or_not, a | ~b)
FORMULA(not_and, ~(a & b))
FORMULA(not_or, ~(a | b))
FORMULA(not_xor, ~(a ^ b))
FORMULA(xor_add, (a ^ b) + c)
FORMULA(first_if_set, c ? a : b)
FORMULA(second_if_set, c ? b : a)
FORMULA(left_add, (a << (b & 31)) + c)
FORMULA(left_or, a << (b & 31) | c)
FORMULA(add_left, (a + b) << (c & 31))
FORMULA(left64, a << (b & 63))
FORMULA(left64_add, (a << (b & 7)) + c)
FORMULA(left1_add, (a << 1) + b)
FORMULA(left2_add, (a << 2) + b)
FORMULA(left3_add, (a << 3) + b)
FORMULA(left4_add, (a << 4) + b)
FORMULA(right, a >> (b & 31))
FORMULA(right64, a >> (b & 63))
FORMULA(signed_right64, shift_signed(a, b & 63))
FORMULA(reversed_left16, b << (a & 15))
FORMULA(reversed_left, b << (a & 31))
FORMULA(reversed_left64, b << (a & 63))
FORMULA(reversed_right16, b >> (a & 15))
FORMULA(reversed_right, b >> (a & 31))
FORMULA(reversed_right64, b >> (a & 63))
FORMULA(reversed_signed_right64, shift_signed(b, a & 63))
FORMULA(align_bits, (a << 32 | b) >> (c & 31))
FORMULA(align_bytes, (a << 32 | b) >> 8 * (c & 3))
FORMULA(extract, low_bits(a >> (b & 31), c & 31))
FORMULA(extract_signed, sign_extend(a >> (b & 31), c & 31))
FORMULA(packed_extract, low_bits(a >> (b & 31), b >> 16 & 127))
FORMULA(packed_extract_signed, sign_extend(a >> (b & 31), b >> 16 & 127))
FORMULA(packed_extract64, low_bits(a >> (b & 63), b >> 16 & 127))
FORMULA(packed_extract_signed64, sign_extend(shift_signed(a, b & 63), b >> 16 & 127))
FORMULA(insert, (a & b) | (~a & c))
FORMULA(make_mask, low_bits(UINT64_MAX, a & 31) << (b & 31))
FORMULA(make_mask64, low_bits(UINT64_MAX, a & 63) << (b & 63))
FORMULA(set_bit, b | UINT64_C(1) << (a & 31))
FORMULA(clear_bit, b & ~(UINT64_C(1) << (a & 31)))
FORMULA(set_bit64, b | UINT64_C(1) << (a & 63))
FORMULA(clear_bit64, b & ~(UINT64_C(1) << (a & 63)))
FORMULA(extend_byte, sign_extend(a, 8))
FORMULA(reverse, reversed(a, 32))
FORMULA(reverse64, reversed(a, 64))
FORMULA(count_ones, ones(a) + b)
FORMULA(count_trailing, a ? (uint64_t)__builtin_ctzll(a) : UINT64_MAX)
FORMULA(count_leading, leading_zeros(a, 32))
FORMULA(count_leading64, leading_zeros(a, 64))
FORMULA(count_signs, leading_zeros(a ^ shift_signed(a, 63), 32))
FORMULA(count_low_lanes, ones(low_bits(a, lane)) + b)
FORMULA(count_high_lanes, ones(low_bits(a << 32, lane)) + b)
FORMULA(permute, permuted(a << 32 | b, c))
FORMULA(pack_low_low, (a & 0xffff) | b << 16)
FORMULA(pack_low_high, (a & 0xffff) | (b & 0xffff0000))
FORMULA(pack_high_low, a >> 16 | b << 16)
FORMULA(pack_high_high, a >> 16 | (b & 0xffff0000))
FORMULA(integer_to_float, of_float((float)(int64_t)a))
FORMULA(byte0_to_float, of_float((float)bit_field(a, 0, 8)))
FORMULA(byte1_to_float, of_float((float)bit_field(a, 8, 8)))
FORMULA(byte2_to_float, of_float((float)bit_field(a, 16, 8)))
FORMULA(byte3_to_float, of_float((float)bit_field(a, 24, 8)))
FORMULA(float_to_unsigned, to_integer(float_of(a), 0, UINT32_MAX))
FORMULA(float_to_signed, to_integer(float_of(a), INT32_MIN, INT32_MAX))
FORMULA(reciprocal, of_float(1 / float_of(a)))
FORMULA(truncated, of_float(truncf(float_of(a))))
FORMULA(float_add, of_float(float_of(a) + float_of(b)))
FORMULA(float_subtract, of_float(float_of(a) - float_of(b)))
FORMULA(float_multiply, of_float(float_of(a) * float_of(b)))
FORMULA(fused, of_float(fmaf(float_of(a), float_of(b), float_of(c))))
FORMULA(unfused, of_float(float_of(of_float(float_of(a) * float_of(b))) + float_of(c)))

static const struct operation OPERATIONS[] = {
    {"s_mov_b32 v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", "uu", add, KEEPS_SCC},
    {"s_mov_b64 v_mov_b64", "qq", add, KEEPS_SCC},
    {"v_mov_b16", "hh", add, KEEPS_SCC},
    {"s_movk_i32 s_sext_i32_i16 v_cvt_i32_i16", "is", add, KEEPS_SCC},
    {"v_cvt_u32_u16", "uh", add, KEEPS_SCC},
    {"s_sext_i32_i8", "iu", extend_byte, KEEPS_SCC},
    {"s_cselect_b32", "uuuC", first_if_set, KEEPS_SCC},
    {"s_cselect_b64", "qqqC", first_if_set, KEEPS_SCC},
    {"s_cmov_b32", "uuDC", first_if_set, KEEPS_SCC},
    {"s_cmov_b64", "qqDC", first_if_set, KEEPS_SCC},
    {"s_cmovk_i32", "isDC", first_if_set, KEEPS_SCC},
    {"v_cndmask_b32", "uuum", second_if_set, KEEPS_SCC},
    {"v_cndmask_b16", "hhhm", second_if_set, KEEPS_SCC},

    {"s_add_u32 v_add_u32 v_add_nc_u32", "uuu", add, CARRY},
    {"s_add_i32 v_add_i32 v_add_nc_i32", "iii", add, OVERFLOW},
    {"s_addk_i32", "isD", add, OVERFLOW},
    {"s_addc_u32", "uuuC", add, CARRY},
    {"v_add3_u32", "uuuu", add, KEEPS_SCC},
    {"v_add_co_u32", "ucuu", add, KEEPS_SCC},
    {"v_addc_co_u32 v_add_co_ci_u32", "ucuum", add, KEEPS_SCC},
    {"v_add_u16 v_add_nc_u16 v_pk_add_u16", "hhh", add, KEEPS_SCC},
    {"v_add_i16 v_add_nc_i16 v_pk_add_i16", "sss", add, KEEPS_SCC},
    {"s_sub_u32 v_sub_u32 v_sub_nc_u32", "uuu", subtract, CARRY},
    {"s_sub_i32 v_sub_i32 v_sub_nc_i32", "iii", subtract, OVERFLOW},
    {"s_subb_u32", "uuuC", subtract, CARRY},
    {"v_sub_co_u32", "ucuu", subtract, KEEPS_SCC},
    {"v_subb_co_u32 v_sub_co_ci_u32", "ucuum", subtract, KEEPS_SCC},
    {"v_sub_u16 v_sub_nc_u16 v_pk_sub_u16", "hhh", subtract, KEEPS_SCC},
    {"v_sub_i16 v_sub_nc_i16 v_pk_sub_i16", "sss", subtract, KEEPS_SCC},
    {"v_subrev_u32 v_subrev_nc_u32", "uuu", subtract_reversed, KEEPS_SCC},
    {"v_subrev_u16", "hhh", subtract_reversed, KEEPS_SCC},
    {"v_subrev_co_u32", "ucuu", subtract_reversed, KEEPS_SCC},
    {"v_subbrev_co_u32 v_subrev_co_ci_u32", "ucuum", subtract_reversed, KEEPS_SCC},
    {"s_abs_i32", "ii", distance, NONZERO},
    {"s_absdiff_i32", "iii", distance, NONZERO},
    {"v_sad_u32", "uuuu", distance, KEEPS_SCC},

    {"s_mul_i32 v_mul_lo_u32", "uuu", multiply_add, KEEPS_SCC},
    {"s_mulk_i32", "isD", multiply_add, KEEPS_SCC},
    {"v_mul_lo_u16 v_pk_mul_lo_u16", "hhh", multiply_add, KEEPS_SCC},
    {"v_mad_u16 v_mad_legacy_u16 v_pk_mad_u16", "hhhh", multiply_add, KEEPS_SCC},
    {"v_mad_i16 v_mad_legacy_i16 v_pk_mad_i16", "ssss", multiply_add, KEEPS_SCC},
    {"v_mad_u32_u16", "uhhu", multiply_add, KEEPS_SCC},
    {"v_mad_i32_i16", "issi", multiply_add, KEEPS_SCC},
    {"v_mad_u64_u32", "qcuuq", multiply_add, KEEPS_SCC},
    {"v_mad_i64_i32", "lciil", multiply_add, KEEPS_SCC},
    {"s_mul_hi_u32 v_mul_hi_u32", "uuu", multiply_high, KEEPS_SCC},
    {"s_mul_hi_i32 v_mul_hi_i32", "iii", multiply_high, KEEPS_SCC},
    {"v_mul_u32_u24", "uuu", multiply_u24, KEEPS_SCC},
    {"v_mad_u32_u24", "uuuu", multiply_u24, KEEPS_SCC},
    {"v_mul_i32_i24", "iii", multiply_i24, KEEPS_SCC},
    {"v_mad_i32_i24", "iiii", multiply_i24, KEEPS_SCC},
    {"v_mul_hi_u32_u24", "uuu", multiply_high_u24, KEEPS_SCC},
    {"v_mul_hi_i32_i24", "iii", multiply_high_i24, KEEPS_SCC},
    {"v_dot4_u32_u8", "uuuu", dot4_unsigned, KEEPS_SCC},
    {"v_dot4_i32_i8", "iiii", dot4_signed, KEEPS_SCC},
    {"v_dot4c_i32_i8", "iiiD", dot4_signed, KEEPS_SCC},
    {"v_dot2_u32_u16", "uuuu", dot2_unsigned, KEEPS_SCC},
    {"v_dot2_i32_i16", "iiii", dot2_signed, KEEPS_SCC},

    {"s_min_u32 v_min_u32", "uuu", minimum, FIRST_IS_LESS},
    {"s_min_i32 v_min_i32", "iii", minimum, FIRST_IS_LESS},
    {"v_min_u16 v_pk_min_u16", "hhh", minimum, KEEPS_SCC},
    {"v_min_i16 v_pk_min_i16", "sss", minimum, KEEPS_SCC},
    {"s_max_u32 v_max_u32", "uuu", maximum, FIRST_IS_GREATER},
    {"s_max_i32 v_max_i32", "iii", maximum, FIRST_IS_GREATER},
    {"v_max_u16 v_pk_max_u16", "hhh", maximum, KEEPS_SCC},
    {"v_max_i16 v_pk_max_i16", "sss", maximum, KEEPS_SCC},
    {"v_min3_u32", "uuuu", minimum3, KEEPS_SCC},
    {"v_min3_i32", "iiii", minimum3, KEEPS_SCC},
    {"v_max3_u32", "uuuu", maximum3, KEEPS_SCC},
    {"v_max3_i32", "iiii", maximum3, KEEPS_SCC},
    {"v_med3_u32", "uuuu", median, KEEPS_SCC},
    {"v_med3_i32", "iiii", median, KEEPS_SCC},
    {"v_med3_u16", "hhhh", median, KEEPS_SCC},
    {"v_med3_i16", "ssss", median, KEEPS_SCC},
    {"v_minmax_u32", "uuuu", minimum_maximum, KEEPS_SCC},
    {"v_minmax_i32", "iiii", minimum_maximum, KEEPS_SCC},
    {"v_maxmin_u32", "uuuu", maximum_minimum, KEEPS_SCC},
    {"v_maxmin_i32", "iiii", maximum_minimum, KEEPS_SCC},

    {"s_and_b32 v_and_b32", "uuu", and_or, NONZERO},
    {"s_and_b64", "qqq", and_or, NONZERO},
    {"v_and_b16", "hhh", and_or, KEEPS_SCC},
    {"v_and_or_b32", "uuuu", and_or, KEEPS_SCC},
    {"s_or_b32 v_or_b32", "uuu", bit_or, NONZERO},
    {"s_or_b64", "qqq", bit_or, NONZERO},
    {"v_or_b16", "hhh", bit_or, KEEPS_SCC},
    {"v_or3_b32", "uuuu", bit_or, KEEPS_SCC},
    {"s_xor_b32 v_xor_b32", "uuu", bit_xor, NONZERO},
    {"s_xor_b64", "qqq", bit_xor, NONZERO},
    {"v_xor_b16", "hhh", bit_xor, KEEPS_SCC},
    {"v_xor3_b32", "uuuu", bit_xor, KEEPS_SCC},
    {"v_xad_u32", "uuuu", xor_add, KEEPS_SCC},
    {"s_not_b32 v_not_b32", "uu", bit_not, NONZERO},
    {"s_not_b64", "qq", bit_not, NONZERO},
    {"v_not_b16", "hh", bit_not, KEEPS_SCC},
    {"s_andn2_b32 s_and_not1_b32", "uuu", and_not, NONZERO},
    {"s_andn2_b64 s_and_not1_b64", "qqq", and_not, NONZERO},
    {"s_orn2_b32 s_or_not1_b32", "uuu", or_not, NONZERO},
    {"s_orn2_b64 s_or_not1_b64", "qqq", or_not, NONZERO},
    {"s_nand_b32", "uuu", not_and, NONZERO},
    {"s_nand_b64", "qqq", not_and, NONZERO},
    {"s_nor_b32", "uuu", not_or, NONZERO},
    {"s_nor_b64", "qqq", not_or, NONZERO},
    {"s_xnor_b32 v_xnor_b32", "uuu", not_xor, NONZERO},
    {"s_xnor_b64", "qqq", not_xor, NONZERO},
    {"s_and_saveexec_b32 s_and_saveexec_b64", "qqE", and_or, SAVES_EXEC},
    {"s_or_saveexec_b32 s_or_saveexec_b64", "qqE", bit_or, SAVES_EXEC},
    {"s_xor_saveexec_b32 s_xor_saveexec_b64", "qqE", bit_xor, SAVES_EXEC},
    {"s_andn2_saveexec_b64 s_and_not1_saveexec_b32 s_and_not1_saveexec_b64", "qqE", and_not, SAVES_EXEC},
    {"s_orn2_saveexec_b64 s_or_not1_saveexec_b32 s_or_not1_saveexec_b64", "qqE", or_not, SAVES_EXEC},
    {"s_andn2_wrexec_b64 s_and_not1_wrexec_b32 s_and_not1_wrexec_b64", "qqE", and_not, WRITES_EXEC},

    {"s_lshl_b32", "uuu", left_add, NONZERO},
    {"s_lshl_b64", "qqu", left64, NONZERO},
    {"s_lshr_b32", "uuu", right, NONZERO},
    {"s_ashr_i32", "iiu", right, NONZERO},
    {"s_lshr_b64", "qqu", right64, NONZERO},
    {"s_ashr_i64", "llu", signed_right64, NONZERO},
    {"s_lshl1_add_u32", "uuu", left1_add, CARRY},
    {"s_lshl2_add_u32", "uuu", left2_add, CARRY},
    {"s_lshl3_add_u32", "uuu", left3_add, CARRY},
    {"s_lshl4_add_u32", "uuu", left4_add, CARRY},
    {"v_lshl_add_u32", "uuuu", left_add, KEEPS_SCC},
    {"v_lshl_add_u64", "qquq", left64_add, KEEPS_SCC},
    {"v_lshl_or_b32", "uuuu", left_or, KEEPS_SCC},
    {"v_add_lshl_u32", "uuuu", add_left, KEEPS_SCC},
    {"v_lshlrev_b16 v_pk_lshlrev_b16", "hhh", reversed_left16, KEEPS_SCC},
    {"v_lshlrev_b32", "uuu", reversed_left, KEEPS_SCC},
    {"v_lshlrev_b64", "quq", reversed_left64, KEEPS_SCC},
    {"v_lshrrev_b16 v_pk_lshrrev_b16", "hhh", reversed_right16, KEEPS_SCC},
    {"v_ashrrev_i16 v_pk_ashrrev_i16", "shs", reversed_right16, KEEPS_SCC},
    {"v_lshrrev_b32", "uuu", reversed_right, KEEPS_SCC},
    {"v_ashrrev_i32", "iui", reversed_right, KEEPS_SCC},
    {"v_lshrrev_b64", "quq", reversed_right64, KEEPS_SCC},
    {"v_ashrrev_i64", "lul", reversed_signed_right64, KEEPS_SCC},
    {"v_alignbit_b32", "uuuu", align_bits, KEEPS_SCC},
    {"v_alignbyte_b32", "uuuu", align_bytes, KEEPS_SCC},

    {"v_bfe_u32", "uuuu", extract, KEEPS_SCC},
    {"v_bfe_i32", "iiuu", extract_signed, KEEPS_SCC},
    {"s_bfe_u32", "uuu", packed_extract, NONZERO},
    {"s_bfe_i32", "iiu", packed_extract_signed, NONZERO},
    {"s_bfe_u64", "qqu", packed_extract64, NONZERO},
    {"s_bfe_i64", "llu", packed_extract_signed64, NONZERO},
    {"v_bfi_b32", "uuuu", insert, KEEPS_SCC},
    {"s_bfm_b32 v_bfm_b32", "uuu", make_mask, KEEPS_SCC},
    {"s_bfm_b64", "quu", make_mask64, KEEPS_SCC},
    {"s_bitset1_b32", "uuD", set_bit, KEEPS_SCC},
    {"s_bitset0_b32", "uuD", clear_bit, KEEPS_SCC},
    {"s_bitset1_b64", "quD", set_bit64, KEEPS_SCC},
    {"s_bitset0_b64", "quD", clear_bit64, KEEPS_SCC},
    {"s_brev_b32 v_bfrev_b32", "uu", reverse, KEEPS_SCC},
    {"s_brev_b64", "qq", reverse64, KEEPS_SCC},
    {"s_bcnt1_i32_b32", "uu", count_ones, NONZERO},
    {"s_bcnt1_i32_b64", "uq", count_ones, NONZERO},
    {"v_bcnt_u32_b32", "uuu", count_ones, KEEPS_SCC},
    {"s_ff1_i32_b32 s_ctz_i32_b32 v_ffbl_b32 v_ctz_i32_b32", "uu", count_trailing, KEEPS_SCC},
    {"s_ff1_i32_b64 s_ctz_i32_b64", "uq", count_trailing, KEEPS_SCC},
    {"s_flbit_i32_b32 s_clz_i32_u32 v_ffbh_u32 v_clz_i32_u32", "uu", count_leading, KEEPS_SCC},
    {"s_flbit_i32_b64 s_clz_i32_u64", "uq", count_leading64, KEEPS_SCC},
    {"s_flbit_i32 s_cls_i32 v_ffbh_i32 v_cls_i32", "ui", count_signs, KEEPS_SCC},
    {"v_mbcnt_lo_u32_b32", "uuu", count_low_lanes, KEEPS_SCC},
    {"v_mbcnt_hi_u32_b32", "uuu", count_high_lanes, KEEPS_SCC},
    {"v_perm_b32", "uuuu", permute, KEEPS_SCC},
    {"s_pack_ll_b32_b16", "uuu", pack_low_low, KEEPS_SCC},
    {"s_pack_lh_b32_b16", "uuu", pack_low_high, KEEPS_SCC},
    {"s_pack_hl_b32_b16", "uuu", pack_high_low, KEEPS_SCC},
    {"s_pack_hh_b32_b16", "uuu", pack_high_high, KEEPS_SCC},

    {"v_cvt_f32_u32", "fu", integer_to_float, KEEPS_SCC},
    {"v_cvt_f32_i32", "fi", integer_to_float, KEEPS_SCC},
    {"v_cvt_f32_ubyte0", "fu", byte0_to_float, KEEPS_SCC},
    {"v_cvt_f32_ubyte1", "fu", byte1_to_float, KEEPS_SCC},
    {"v_cvt_f32_ubyte2", "fu", byte2_to_float, KEEPS_SCC},
    {"v_cvt_f32_ubyte3", "fu", byte3_to_float, KEEPS_SCC},
    {"v_cvt_u32_f32", "uf", float_to_unsigned, KEEPS_SCC},
    {"v_cvt_i32_f32", "if", float_to_signed, KEEPS_SCC},
    {"v_rcp_f32 v_rcp_iflag_f32", "ff", reciprocal, KEEPS_SCC},
    {"v_trunc_f32", "ff", truncated, KEEPS_SCC},
    {"v_add_f32", "fff", float_add, KEEPS_SCC},
    {"v_sub_f32", "fff", float_subtract, KEEPS_SCC},
    {"v_mul_f32", "fff", float_multiply, KEEPS_SCC},
    {"v_fma_f32 v_fmamk_f32 v_fmaak_f32", "ffff", fused, KEEPS_SCC},
    {"v_fmac_f32", "fffD", fused, KEEPS_SCC},
    {"v_mad_f32 v_madmk_f32 v_madak_f32", "ffff", unfused, KEEPS_SCC},
    {"v_mac_f32", "fffD", unfused, KEEPS_SCC},
};
/* clang-format on */

const struct operation *find_operation(const char *name) {
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++)
        if (is_among(name, OPERATIONS[i].names))
            return &OPERATIONS[i];
    return NULL;
}
