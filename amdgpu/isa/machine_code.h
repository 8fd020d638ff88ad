/* The little that the linker knows of instructions. */
#ifndef AMDGPU_ISA_MACHINE_CODE_H
#define AMDGPU_ISA_MACHINE_CODE_H

#include "amdgpu/abi/processor.h"
#include "support/arena.h"

enum { KERNEL_CODE_ALIGNMENT = 256, INSTRUCTION_ALIGNMENT = 4 };

/* How far past its target the addend for the low half of a PC-relative address leads: the distance
 * from the value that s_getpc_b64 reads to the literal. gfx120x has an instruction between the two.
 */
enum { USUAL_PC_BIAS = 4, LARGEST_PC_BIAS = 8 };

/* Whether `function` calls the address that its literal at `offset` helps to form, rather than
 * only passing it on. With `any_call`, every later call counts, whatever register it is through. */
bool code_calls_address(const struct family *family, struct bytes function, uint64_t offset,
                        bool any_call);

/* If the word at `offset` is an s_call_b64, which needs no relocation within a section: its target.
 */
bool code_short_call_at(const struct family *family, struct bytes code, uint64_t offset,
                        uint64_t *target);

/* 32 or 64 if `function` restores a mask of active lanes, as after any branch that lanes may take
 * apart; else 0. For a family that has both sizes. */
unsigned code_wave_size(const struct family *family, struct bytes function);

/* What must follow the last function, since the hardware prefetches instructions. */
struct bytes code_padding(struct arena *arena, const struct family *family);

#endif
