/* The lines of a message that say where a kernel's numbers come from. */
#ifndef AMDGPU_KERNEL_CAUSES_H
#define AMDGPU_KERNEL_CAUSES_H

#include "amdgpu/kernel/resources.h"

/* "  201 VGPRs: run -> f in b.o", and the same for AGPRs where they add to the count. */
const char *vgpr_causes(struct path_finder *paths, const struct kernel_resources *kernel);

/* The kernel's largest variables in `space`, and the path to the largest. */
const char *lds_causes(struct path_finder *paths, const struct lds_layout *lds,
                       const struct kernel_resources *kernel, enum lds_space space);

/* Names the variable and the other kernel of a tie. */
const char *lds_tie_text(const struct job *job, const struct lds_tie *tie);

/* What to do about such a tie. */
#define LDS_TIE_ADVICE                                                                             \
    "compiled code has one address for it in all kernels: inline the functions that use it, pass " \
    "them its address from the kernel, or link bitcode"

#endif
