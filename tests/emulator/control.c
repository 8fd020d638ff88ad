/* Branches, calls, barriers, and the instructions that do nothing where memory answers at once. */
#include "wave.h"

enum condition { ALWAYS, SCC_CLEAR, SCC_SET, VCC_ZERO, VCC_NOT_ZERO, EXEC_ZERO, EXEC_NOT_ZERO };

static bool holds(const struct wave *wave, enum condition condition) {
    switch (condition) {
    case SCC_CLEAR:
    case SCC_SET:
        return wave->scc == (condition == SCC_SET);
    case VCC_ZERO:
    case VCC_NOT_ZERO:
        return (read_mask(wave, VCC) == 0) == (condition == VCC_ZERO);
    case EXEC_ZERO:
    case EXEC_NOT_ZERO:
        return (read_mask(wave, EXEC) == 0) == (condition == EXEC_ZERO);
    default:
        return true;
    }
}

static void branch(struct wave *wave, const struct instruction *instruction) {
    if (holds(wave, instruction->detail))
        wave->pc += 4 * sign_extend(instruction->first_word, 16);
}

static void get_pc(struct wave *wave, const struct instruction *instruction) {
    write_scalar(wave, &instruction->operands[0], wave->pc);
}

static void set_pc(struct wave *wave, const struct instruction *instruction) {
    wave->pc = read_scalar(wave, &instruction->operands[0], 'q');
}

static void swap_pc(struct wave *wave, const struct instruction *instruction) {
    uint64_t target = read_scalar(wave, &instruction->operands[1], 'q');
    get_pc(wave, instruction);
    wave->pc = target;
}

static void call(struct wave *wave, const struct instruction *instruction) {
    get_pc(wave, instruction);
    branch(wave, instruction);
}

static void change_state(struct wave *wave, const struct instruction *instruction) {
    wave->state = instruction->detail;
}

static void trap(struct wave *wave, const struct instruction *instruction) {
    (void)instruction;
    wave_fault(wave, "traps");
}

static void send_message(struct wave *wave, const struct instruction *instruction) {
    if (!strstr(instruction->text, "MSG_DEALLOC_VGPRS"))
        wave_fault(wave, "interrupts the host");
}

static void start_indexing(struct wave *wave, const struct instruction *instruction) {
    wave->scalars[M0] = (uint8_t)read_scalar(wave, &instruction->operands[0], 'u');
    wave->indexed_operands = bit_field(instruction->first_word, 8, 4);
}

static void stop_indexing(struct wave *wave, const struct instruction *instruction) {
    (void)instruction;
    wave->indexed_operands = 0;
}

static void do_nothing(struct wave *wave, const struct instruction *instruction) {
    (void)wave;
    (void)instruction;
}

static const struct {
    const char *names;
    executor *execute;
    unsigned detail;
} OPERATIONS[] = {
    {"s_branch", branch, ALWAYS},
    {"s_cbranch_scc0", branch, SCC_CLEAR},
    {"s_cbranch_scc1", branch, SCC_SET},
    {"s_cbranch_vccz", branch, VCC_ZERO},
    {"s_cbranch_vccnz", branch, VCC_NOT_ZERO},
    {"s_cbranch_execz", branch, EXEC_ZERO},
    {"s_cbranch_execnz", branch, EXEC_NOT_ZERO},
    {"s_getpc_b64", get_pc, 0},
    {"s_setpc_b64", set_pc, 0},
    {"s_swappc_b64", swap_pc, 0},
    {"s_call_b64", call, ALWAYS},
    {"s_barrier", change_state, AT_BARRIER},
    {"s_endpgm", change_state, ENDED},
    {"s_trap s_sethalt s_code_end", trap, 0},
    {"s_sendmsg", send_message, 0},
    {"s_set_gpr_idx_on", start_indexing, 0},
    {"s_set_gpr_idx_off", stop_indexing, 0},
    {"s_nop v_nop s_sleep s_setprio s_clause s_delay_alu s_set_inst_prefetch_distance s_waitcnt "
     "s_waitcnt_vscnt s_waitcnt_depctr s_wait_alu s_dcache_inv s_dcache_wb buffer_wbl2 buffer_inv "
     "buffer_invl2 buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv buffer_gl1_inv",
     do_nothing, 0},
};

bool bind_control(struct instruction *instruction) {
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++)
        if (is_among(instruction->name, OPERATIONS[i].names)) {
            instruction->execute = OPERATIONS[i].execute;
            instruction->detail = OPERATIONS[i].detail;
            return true;
        }
    return false;
}
