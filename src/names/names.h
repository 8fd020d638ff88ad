/* Symbol names as people read and type them. */
#ifndef NAMES_NAMES_H
#define NAMES_NAMES_H

#include "support/map.h"
#include "support/vector.h"

/* The C++ name behind `symbol`, or `symbol` itself. */
const char *demangle(struct arena *arena, const char *symbol);

/* `symbol` without the suffix that makes a static kernel or variable unique to its unit. */
struct bytes without_unit_hash(const char *symbol);

/* The ways to name a symbol. Those that do not apply repeat the one before. */
enum spelling {
    SPELLED_SYMBOL,    /* _ZN2nsL4scanIfEEvPT_.intern.1f2e */
    SPELLED_DEMANGLED, /* void ns::scan<float>(float*) (.intern.1f2e) */
    SPELLED_UNHASHED,  /* void ns::scan<float>(float*) */
    SPELLED_SIGNATURE, /* ns::scan<float>(float*) */
    SPELLED_INSTANCE,  /* ns::scan<float>; ns::scan<...> where the demangler fails */
    SPELLED_PLAIN,     /* ns::scan */
    SPELLING_COUNT,
};

struct name_spellings {
    const char *items[SPELLING_COUNT];
};

struct name_spellings spellings_of(struct arena *arena, const char *symbol);

/* Finds symbols by what a user types. A zeroed index is empty; symbols are numbered from 0. */
struct name_index {
    VECTOR(struct indexed_name) symbols;
    struct map by_spelling;
    struct shortcuts *shortcuts; /* for globs and tags, once there have been many */
};

/* The index borrows `symbol`. */
void name_index_add(struct arena *arena, struct name_index *index, const char *symbol);

const struct name_spellings *name_index_spellings(const struct name_index *index, size_t number);

/* The symbols that have `text` as a spelling. Spaces do not count. */
id_vector name_index_find(struct arena *arena, const struct name_index *index, const char *text);

/* The symbols that `pattern` spells, or whose tag it ends in. Only if there are none is it taken
 * as a glob, since the "*" of "f(int*)" is not meant as one. */
id_vector name_index_match(struct arena *arena, const struct name_index *index,
                           const char *pattern);

/* The symbols that name_index_match tries a glob on. The index must not be empty. */
id_vector name_index_candidates(const struct name_index *index, const char *glob);

/* A tag is "#" and the first hexadecimal digits of a hash of the symbol. It ends a name that is
 * too short to find the symbol by. */
enum { TAG_MARK = '#', FEWEST_TAG_DIGITS = 6, MOST_TAG_DIGITS = 16 };

static inline uint64_t name_tag(const char *symbol, size_t digits) {
    return hash_bytes(bytes_of_string(symbol)) >> 4 * (MOST_TAG_DIGITS - digits);
}

enum { NARROWEST_SHORT_NAME = 24 };

/* For each symbol of the index, a printable name of at most `width` bytes that name_index_match
 * takes for that symbol and no other. */
const char **short_names(struct arena *arena, const struct name_index *index, size_t width);

/* Puts "?" for each character that would steer a terminal, and each byte that is no UTF-8. */
char *make_printable(char *text);

static inline const char *printable(struct arena *arena, const char *text) {
    return make_printable(arena_copy(arena, text, strlen(text)));
}

#endif
