/* Prepares an image and launches its target regions as LLVM's offload plugin does. */
#ifndef EMULATOR_OPENMP_H
#define EMULATOR_OPENMP_H

#include "kernel.h"

/* Writes the device environment, with the table for indirect calls, and the memory pool. It does
 * nothing to an image that has neither. */
void openmp_prepare(const struct image *image);

/* The address that stands for a function on the host, if that is declared `indirect`. */
uint64_t openmp_host_address(const struct image *image, const char *function);

/* Launches the one region of a function. The dispatch has the region's own arguments, the teams as
 * its grid, and the limit on threads as its workgroup. */
void openmp_launch(const struct image *image, const char *function, struct dispatch dispatch,
                   struct decoders *decoders);

/* Such as "made SPMD". */
const char *openmp_mode(const struct image *image, const char *function);

#endif
