#include "program.h"

extern "C" GLOBAL void direct(int *out) { out[thread()] = staged(out[thread()]) + EDIT; }
extern "C" GLOBAL void indirect(int *out, int which) { *out = STEPS[which](*out); }
extern "C" GLOBAL void plain(int *out) { *out = 7; }

int main() {}
