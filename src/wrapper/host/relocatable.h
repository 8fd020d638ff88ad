/* The output of -r registers its own images, and must then go into any link. */
#ifndef WRAPPER_HOST_RELOCATABLE_H
#define WRAPPER_HOST_RELOCATABLE_H

#include "wrapper/command/context.h"

/* Edits the host linker's output, so that a later link neither links its device code again, nor
 * registers its entries with another image, nor collects them as garbage. */
bool seal_relocatable_output(struct job *job, const struct wrapper *wrapper);

#endif
