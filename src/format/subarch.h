/* The version in a triple such as amdgpu9.0a-amd-amdhsa. MAJOR and MAJOR.MINOR are families of
 * processors. With a stepping after the minor digit it is one processor, and then the functions of
 * a module need not name theirs (llvm-project 206483). */
#ifndef FORMAT_SUBARCH_H
#define FORMAT_SUBARCH_H

#include "support/arena.h"

/* "9.0a"; empty for any other triple. */
struct bytes triple_subarch(const char *triple);

/* "gfx90a"; "" unless the triple names one processor. */
const char *subarch_processor(struct arena *arena, const char *triple);

#endif
