/* --lto-emit-llvm and --lto-emit-asm: the whole program, optimized, as bitcode or assembly. */
#ifndef LTO_DRIVER_EMIT_H
#define LTO_DRIVER_EMIT_H

#include "lto/driver/pieces.h"

/* Sets the `emitted` and the `remarks` of `result`. Under LTO_UNITS, every definition is kept. */
bool emit_program(const struct build *build, const string_vector *roots,
                  struct compiled_bitcode *result);

#endif
