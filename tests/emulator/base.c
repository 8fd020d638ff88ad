#include "base.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void fail(enum failure failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s: %s: ", program_invocation_short_name,
                  failure == FAULT ? "fault" : "error");
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    _Exit((int)failure);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory)
        fail(USAGE, "out of memory");
    return memory;
}

char *copy_text(const char *text, size_t length) {
    return memcpy(allocate(length + 1, 1), text, length);
}

/* Marsaglia's xorshift. */
uint64_t garbage(void) {
    static uint64_t state = UINT64_C(0x9e3779b97f4a7c15);
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

void fill_with_garbage(void *bytes, size_t size) {
    uint8_t *next = bytes;
    uint64_t word = garbage();
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word, word = garbage())
        memcpy(next, &word, sizeof word);
    memcpy(next, &word, size);
}

bool is_among(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}
