/* What the unwind tables of an object tell of its wave size. */
#ifndef AMDGPU_ABI_UNWIND_H
#define AMDGPU_ABI_UNWIND_H

#include "format/elf_file.h"

/* The OR of the wave sizes, 32 and 64, whose VGPRs .eh_frame names. LLVM numbers those by the size
 * on its command line, so it also writes 32 for wave64 bitcode that is compiled without the flag.
 */
unsigned unwind_wave_sizes(const struct elf_file *object);

#endif
