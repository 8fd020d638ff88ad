#include "names/names.h"

#include <fnmatch.h>

struct indexed_name {
    struct name_spellings spellings;
    struct name_spellings packed; /* without spaces; NULL for one that repeats the one before */
};

/* A few searches go through all the symbols. Many would make that quadratic, so then they try only
 * those that have the first digits of the tag, or a run of characters that the glob asks for. */
enum { MOST_FULL_SEARCHES = 16, RUN_SIZE = 4 };

struct shortcuts {
    struct arena *arena;
    id_vector all;
    size_t searches;
    size_t covered; /* how many symbols are in the maps, which lead to an id_vector */
    struct map by_run;
    struct map by_tag;
};

static void add_number(struct arena *arena, struct map *map, struct bytes key, uint32_t number) {
    void **slot = map_slot(arena, map, key);
    id_vector *numbers = *slot = *slot ? *slot : ARENA_NEW(arena, id_vector);
    if (numbers->count == 0 || numbers->items[numbers->count - 1] != number)
        VECTOR_PUSH(arena, numbers, number);
}

static id_vector numbers_at(const struct map *map, struct bytes key) {
    const id_vector *found = map_find(map, key);
    return found ? *found : (id_vector){0};
}

static const char *without_spaces(struct arena *arena, const char *name) {
    if (!strchr(name, ' '))
        return name;
    char *packed = arena_alloc(arena, strlen(name) + 1, 1);
    for (char *out = packed; *name; name++)
        if (*name != ' ')
            *out++ = *name;
    return packed;
}

static const char *last_occurrence(const char *text, const char *part) {
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

/* GNU's tools write {lambda(int)#1} and {lambda(int)#2} where LLVM's write 'lambda'(int) and
 * 'lambda0'(int). The last one in a text holds no other, so the rewriting starts there. */
static const char *with_llvm_lambdas(struct arena *arena, const char *text) {
    enum { MOST_LAMBDAS = 64 };
    static const char OPENING[] = "{lambda";
    const char *start;
    for (int i = 0; i < MOST_LAMBDAS && (start = last_occurrence(text, OPENING)); i++) {
        const char *parameters = start + strlen(OPENING);
        const char *mark = strchr(parameters, '#');
        char *end = NULL;
        unsigned long number = mark ? strtoul(mark + 1, &end, 10) : 0;
        int before = (int)(start - text);
        if (number && *end == '}')
            text = arena_format(arena, "%.*s'lambda%s'%.*s%s", before, text,
                                number > 1 ? arena_format(arena, "%lu", number - 2) : "",
                                (int)(mark - parameters), parameters, end + 1);
        else /* a glob that leaves the number open */
            text = arena_format(arena, "%.*s'lambda*'%s", before, text, parameters);
    }
    return text;
}

static const char *as_indexed(struct arena *arena, const char *users_text) {
    return with_llvm_lambdas(arena, without_spaces(arena, users_text));
}

void name_index_add(struct arena *arena, struct name_index *index, const char *symbol) {
    uint32_t number = (uint32_t)index->symbols.count;
    struct indexed_name name = {.spellings = spellings_of(arena, symbol)};
    for (size_t i = 0; i < SPELLING_COUNT; i++) {
        if (i && strcmp(name.spellings.items[i], name.spellings.items[i - 1]) == 0)
            continue;
        name.packed.items[i] = without_spaces(arena, name.spellings.items[i]);
        add_number(arena, &index->by_spelling, bytes_of_string(name.packed.items[i]), number);
    }
    if (!index->shortcuts) {
        index->shortcuts = ARENA_NEW(arena, struct shortcuts);
        index->shortcuts->arena = arena;
    }
    VECTOR_PUSH(arena, &index->shortcuts->all, number);
    VECTOR_PUSH(arena, &index->symbols, name);
}

const struct name_spellings *name_index_spellings(const struct name_index *index, size_t number) {
    return &index->symbols.items[number].spellings;
}

id_vector name_index_find(struct arena *arena, const struct name_index *index, const char *text) {
    return numbers_at(&index->by_spelling, bytes_of_string(as_indexed(arena, text)));
}

static void add_shortcuts(const struct name_index *index, uint32_t number) {
    struct shortcuts *shortcuts = index->shortcuts;
    const struct indexed_name *name = &index->symbols.items[number];
    uint64_t *tag = ARENA_NEW(shortcuts->arena, uint64_t);
    *tag = name_tag(name->spellings.items[SPELLED_SYMBOL], FEWEST_TAG_DIGITS);
    add_number(shortcuts->arena, &shortcuts->by_tag, bytes_of(tag, sizeof *tag), number);
    for (size_t i = 0; i < SPELLING_COUNT; i++) {
        const char *text = name->packed.items[i];
        for (size_t at = 0, size = text ? strlen(text) : 0; at + RUN_SIZE <= size; at++)
            add_number(shortcuts->arena, &shortcuts->by_run, bytes_of(text + at, RUN_SIZE), number);
    }
}

static bool takes_shortcut(const struct name_index *index) {
    struct shortcuts *shortcuts = index->shortcuts;
    if (++shortcuts->searches <= MOST_FULL_SEARCHES)
        return false;
    while (shortcuts->covered < index->symbols.count)
        add_shortcuts(index, (uint32_t)shortcuts->covered++);
    return true;
}

id_vector name_index_candidates(const struct name_index *index, const char *glob) {
    id_vector fewest = index->shortcuts->all;
    size_t plain_size = takes_shortcut(index) ? strcspn(glob, "[\\") : 0;
    for (size_t at = 0, run = 0; at < plain_size; at++) {
        run = strchr("*?", glob[at]) ? 0 : run + 1;
        if (run < RUN_SIZE)
            continue;
        id_vector with_run =
            numbers_at(&index->shortcuts->by_run, bytes_of(glob + at + 1 - RUN_SIZE, RUN_SIZE));
        fewest = with_run.count < fewest.count ? with_run : fewest;
    }
    return fewest;
}

/* What stands before a tag is for the reader, and differs with the width of the table. */
static id_vector find_by_tag(struct arena *arena, const struct name_index *index,
                             const char *pattern) {
    id_vector found = {0};
    const char *mark = strrchr(pattern, TAG_MARK);
    size_t digits = mark ? strspn(mark + 1, "0123456789abcdef") : 0;
    if (digits < FEWEST_TAG_DIGITS || digits > MOST_TAG_DIGITS || mark[1 + digits])
        return found;
    uint64_t tag = strtoull(mark + 1, NULL, 16);
    uint64_t start = tag >> 4 * (digits - FEWEST_TAG_DIGITS);
    id_vector tried = takes_shortcut(index)
                          ? numbers_at(&index->shortcuts->by_tag, bytes_of(&start, sizeof start))
                          : index->shortcuts->all;
    for (size_t i = 0; i < tried.count; i++)
        if (name_tag(name_index_spellings(index, tried.items[i])->items[SPELLED_SYMBOL], digits) ==
            tag)
            VECTOR_PUSH(arena, &found, tried.items[i]);
    return found;
}

static bool glob_matches(const char *glob, const struct name_spellings *packed) {
    for (size_t i = 0; i < SPELLING_COUNT; i++)
        if (packed->items[i] && fnmatch(glob, packed->items[i], 0) == 0)
            return true;
    return false;
}

id_vector name_index_match(struct arena *arena, const struct name_index *index,
                           const char *pattern) {
    if (index->symbols.count == 0)
        return (id_vector){0};
    pattern = as_indexed(arena, pattern);
    id_vector found = name_index_find(arena, index, pattern);
    if (found.count == 0)
        found = find_by_tag(arena, index, pattern);
    if (found.count)
        return found;
    id_vector tried = name_index_candidates(index, pattern);
    for (size_t i = 0; i < tried.count; i++)
        if (glob_matches(pattern, &index->symbols.items[tried.items[i]].packed))
            VECTOR_PUSH(arena, &found, tried.items[i]);
    return found;
}
