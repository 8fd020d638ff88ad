/* The rules for a function start with its frame and its return address, and then list the registers
 * that it clobbers. The numbers are those of AMDGPUUsage, "Register Identifier". */
#include "amdgpu/abi/unwind.h"

#include "format/eh_frame.h"

enum { CFA_UNDEFINED = 0x07, CFA_DEF_CFA_EXPRESSION = 0x0f, CFA_EXPRESSION = 0x10 };
enum { CFA_LLVM_DEF_ASPACE_CFA = 0x30 };
enum { FIRST_WAVE32_VGPR = 1536, FIRST_WAVE64_VGPR = 2560, NUMBERED_VGPRS = 512 };
enum { FDE_AUGMENTATION_OFFSET = EH_FRAME_CODE_OFFSET + 8 }; /* after a 32-bit address and size */

static void skip(struct bytes *rest, uint64_t count) {
    size_t size = (size_t)MIN(count, rest->size);
    *rest = bytes_of(rest->data + size, rest->size - size);
}

/* An unsigned LEB128. */
static uint64_t take_number(struct bytes *rest) {
    uint64_t number = 0;
    for (unsigned shift = 0; rest->size && shift < 64; shift += 7) {
        uint8_t byte = *rest->data;
        skip(rest, 1);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

static unsigned wave_size_of_rules(struct bytes rules) {
    while (rules.size) {
        uint64_t operation = take_number(&rules);
        uint64_t first = take_number(&rules);
        if (operation == CFA_LLVM_DEF_ASPACE_CFA) {
            take_number(&rules);
            take_number(&rules);
        } else if (operation == CFA_DEF_CFA_EXPRESSION) {
            skip(&rules, first);
        } else if (operation == CFA_EXPRESSION) {
            skip(&rules, take_number(&rules));
        } else if (operation != CFA_UNDEFINED) {
            return 0;
        } else if (first - FIRST_WAVE32_VGPR < NUMBERED_VGPRS) {
            return 32;
        } else if (first - FIRST_WAVE64_VGPR < NUMBERED_VGPRS) {
            return 64;
        }
    }
    return 0;
}

unsigned unwind_wave_sizes(const struct elf_file *object) {
    const struct elf_section *section = elf_find_section(object, ".eh_frame");
    struct bytes rest = section ? section->content : bytes_of_string("");
    unsigned sizes = 0;
    struct bytes entry;
    while (rest.size >= EH_FRAME_ID_OFFSET &&
           bytes_slice(rest, 0, EH_FRAME_ID_OFFSET + (uint64_t)load32(rest.data), &entry)) {
        skip(&rest, entry.size);
        if (entry.size <= FDE_AUGMENTATION_OFFSET || !load32(entry.data + EH_FRAME_ID_OFFSET))
            continue;
        skip(&entry, FDE_AUGMENTATION_OFFSET);
        skip(&entry, take_number(&entry));
        sizes |= wave_size_of_rules(entry);
    }
    return sizes;
}
