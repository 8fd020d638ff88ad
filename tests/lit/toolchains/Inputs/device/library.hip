#include "program.h"

static __attribute__((shared)) int tile[256];

DEVICE __attribute__((noinline)) int staged(int value) {
    __asm__ volatile("" ::: "v100");
    tile[thread()] = value;
    __builtin_amdgcn_s_barrier();
    return tile[255 - thread()];
}

static DEVICE int twice(int value) { return 2 * value; }

static DEVICE int wide(int value) {
    __asm__ volatile("" ::: "v70");
    return value;
}

DEVICE int (*STEPS[2])(int) = {twice, wide};
