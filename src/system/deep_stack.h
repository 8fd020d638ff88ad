/* LLVM recurses along chains of instructions, so its need of stack grows with a function. */
#ifndef SYSTEM_DEEP_STACK_H
#define SYSTEM_DEEP_STACK_H

#include <stdbool.h>

/* Calls `body` on a large stack, whatever ulimit -s says, and ends the process with its verdict. No
 * destructor runs, since those of LLVM would only take time. */
_Noreturn void exit_after_deep_call(bool (*body)(void *), void *argument);

#endif
