#include "lto/dwarf/expression.h"

#include <dwarf.h>

/* Its first operand chooses among those of LLVM's "DWARF Extensions For Heterogeneous Debugging".
 */
enum { OP_LLVM_USER = 0xe9 };

static void skip_numbers(struct cursor *cursor, unsigned count) {
    while (count--)
        take_uleb(cursor);
}

static void skip_extension(struct cursor *cursor) {
    static const uint8_t OPERANDS[] = {[0x05] = 1, [0x07] = 1, [0x09] = 2, [0x0b] = 2, [0x0c] = 2};
    uint64_t operation = take_uleb(cursor);
    if (operation < COUNT_OF(OPERANDS))
        skip_numbers(cursor, OPERANDS[operation]);
    else
        *cursor->failed = true;
}

static size_t fixed_size(uint8_t operation) {
    if (operation >= DW_OP_const1u && operation <= DW_OP_const8s)
        return (size_t)1 << (operation - DW_OP_const1u) / 2;
    if (operation == DW_OP_pick || operation == DW_OP_deref_size || operation == DW_OP_xderef_size)
        return 1;
    return operation == DW_OP_skip || operation == DW_OP_bra ? 2 : 0;
}

static unsigned number_count(uint8_t operation) {
    if (operation == DW_OP_bregx || operation == DW_OP_bit_piece)
        return 2;
    return operation == DW_OP_constu || operation == DW_OP_consts ||
           operation == DW_OP_plus_uconst || (operation >= DW_OP_breg0 && operation <= DW_OP_piece);
}

static bool has_no_operands(uint8_t operation) {
    return operation == DW_OP_deref || (operation >= DW_OP_dup && operation <= DW_OP_reg31) ||
           operation == DW_OP_nop || operation == DW_OP_push_object_address ||
           operation == DW_OP_call_frame_cfa || operation == DW_OP_stack_value;
}

/* The block of an entry value only names a register. */
void skip_operands(struct cursor *cursor, uint8_t operation) {
    if (fixed_size(operation))
        take_block(cursor, fixed_size(operation));
    else if (number_count(operation))
        skip_numbers(cursor, number_count(operation));
    else if (operation == DW_OP_implicit_value || operation == DW_OP_entry_value ||
             operation == DW_OP_GNU_entry_value)
        take_block(cursor, take_uleb(cursor));
    else if (operation == OP_LLVM_USER)
        skip_extension(cursor);
    else if (!has_no_operands(operation))
        *cursor->failed = true;
}
