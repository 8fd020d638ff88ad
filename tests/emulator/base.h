/* What all parts of the interpreter use. Any failure ends the process. */
#ifndef EMULATOR_BASE_H
#define EMULATOR_BASE_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* The exit codes. */
enum failure { FAULT = 1, USAGE = 2, UNKNOWN_INSTRUCTION = 3 };

_Noreturn void fail(enum failure failure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The memory is zeroed. */
void *allocate(size_t count, size_t size);
char *copy_text(const char *text, size_t length);

/* The same sequence in every run, so that a failure comes again. */
uint64_t garbage(void);
void fill_with_garbage(void *bytes, size_t size);

static inline uint64_t low_bits(uint64_t value, uint64_t count) {
    return count >= 64 ? value : value & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t sign_extend(uint64_t value, uint64_t count) {
    uint64_t sign = count ? UINT64_C(1) << (MIN(count, 64) - 1) : 0;
    return (low_bits(value, count) ^ sign) - sign;
}

static inline uint32_t bit_field(uint64_t value, unsigned first, unsigned count) {
    return (uint32_t)low_bits(value >> first, count);
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

/* The rest of `text`, or NULL if it does not start with `prefix`. */
static inline const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Whether `word` is in a list that spaces divide. */
bool is_among(const char *word, const char *list);

#endif
