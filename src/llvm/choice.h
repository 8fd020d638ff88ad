/* Which libLLVM generates the code of a link. Releases differ in what they make of the same
 * bitcode, so the best is the one that the toolchain's own link would use. */
#ifndef LLVM_CHOICE_H
#define LLVM_CHOICE_H

#include "llvm/installation.h"

#define LLVM_LIBRARY_VARIABLE "AMDGPU_OBJLINK_LIBLLVM"

/* `path`, or else the value of LLVM_LIBRARY_VARIABLE. NULL if the user has chosen neither. */
const char *llvm_chosen_by_user(const char *path);

/* The libraries to try, best first, without loading any. The user's choice stands alone. The others
 * are those of release `least` or later: first the calling clang's own, then the nearest to
 * `producer`, the release that wrote the bitcode. If that is 0, the newest is the nearest. */
llvm_library_files llvm_rank_libraries(struct arena *arena, const char *path, unsigned least,
                                       unsigned producer);

#endif
