/* Names for a table. A symbol gets one of its own spellings where that fits and is no other
 * symbol's. The rest get an outline for the reader, and a tag for name_index_match. */
#include "names/names.h"

#include "names/outline.h"
#include "support/buffer.h"
#include "support/json.h"
#include "support/printable.h"

#include <inttypes.h>

struct tagged {
    const struct name_spellings *spellings;
    uint32_t number;
    uint64_t hash;
    size_t digits;
    const char *source; /* what its outlines are made from */
};

typedef VECTOR(struct tagged) tagged_vector;

/* The instances of one template, or the overloads of one function, that need a tag. */
struct group {
    struct tagged *items;
    size_t count;
    size_t width;
};

char *make_printable(char *text) {
    for (char *at = text; *at;) {
        size_t length = utf8_length(at);
        if (length == 0 || control_size(at))
            *at++ = '?';
        else
            at += length;
    }
    return text;
}

static const char *symbol_of(const struct name_index *index, size_t number) {
    return name_index_spellings(index, number)->items[SPELLED_SYMBOL];
}

/* A symbol may be in the index more than once. Its copies have one name. */
static const char *own_spelling(struct arena *arena, const struct name_index *index, size_t number,
                                size_t copies, size_t width) {
    const char *const *items = name_index_spellings(index, number)->items;
    const char *candidates[] = {items[SPELLED_SIGNATURE], items[SPELLED_INSTANCE]};
    bool still_mangled = starts_with(candidates[0], "_Z") && candidates[1] != candidates[0];
    for (size_t i = still_mangled; i < COUNT_OF(candidates); i++)
        if (strlen(candidates[i]) <= width &&
            name_index_find(arena, index, candidates[i]).count == copies &&
            strcmp(printable(arena, candidates[i]), candidates[i]) == 0)
            return candidates[i];
    return NULL;
}

static int by_hash(const void *left, const void *right) {
    const struct tagged *a = left;
    const struct tagged *b = right;
    return compare_numbers(a->hash, b->hash);
}

static size_t digits_to_tell_apart(uint64_t a, uint64_t b) {
    return a == b ? MOST_TAG_DIGITS : (size_t)__builtin_clzll(a ^ b) / 4 + 1;
}

/* The hashes that start most like one are its neighbours in their order. */
static void choose_tag_lengths(tagged_vector *all) {
    VECTOR_SORT(all, by_hash);
    for (size_t i = 1; i < all->count; i++) {
        size_t digits = digits_to_tell_apart(all->items[i - 1].hash, all->items[i].hash);
        all->items[i - 1].digits = MAX(all->items[i - 1].digits, digits);
        all->items[i].digits = MAX(all->items[i].digits, digits);
    }
}

static size_t room_of(struct group group, size_t member) {
    return group.width - 1 - group.items[member].digits;
}

/* The last place up to `at` where `text` can be cut for an ellipsis. */
static size_t cutting_point(const char *text, size_t at) {
    while (at && (((uint8_t)text[at] & 0xc0) == 0x80 || text[at - 1] == '.'))
        at--;
    return at;
}

static const char *cut_to(struct arena *arena, const char *text, size_t room) {
    if (strlen(text) <= room)
        return text;
    return arena_format(arena, "%.*s" ELLIPSIS, (int)cutting_point(text, room - strlen(ELLIPSIS)),
                        text);
}

/* The length of the arguments, or parts of them, that all of the texts start with. */
static size_t common_arguments(const char **texts, size_t count) {
    size_t common = strlen(texts[0]);
    for (size_t i = 1; i < count; i++)
        for (size_t at = 0; at < common; at++)
            if (texts[i][at] != texts[0][at])
                common = at;
    while (common && !strchr("<( ", texts[0][common - 1]))
        common--;
    return common;
}

/* "scan<con...4, int>" for "scan<config<256>, 4, int>", if all of them start with that argument.
 * As much of it stays as the rest leaves room for. */
static void skip_common_arguments(struct arena *arena, struct group group, const char **texts) {
    size_t common = common_arguments(texts, group.count);
    size_t kept = common;
    for (size_t i = 0; i < group.count; i++) {
        size_t rest = strlen(ELLIPSIS) + strlen(texts[i] + common);
        kept = MIN(kept, room_of(group, i) - MIN(rest, room_of(group, i)));
    }
    kept = MAX(cutting_point(texts[0], kept), strcspn(texts[0], "<(") + 1);
    for (size_t i = 0; kept + strlen(ELLIPSIS) < common && i < group.count; i++)
        texts[i] =
            arena_format(arena, "%.*s" ELLIPSIS "%s", (int)kept, texts[i], texts[i] + common);
}

static size_t count_distinct(struct arena *arena, const char **texts, size_t count) {
    struct map seen = {0};
    for (size_t i = 0; i < count; i++)
        map_slot(arena, &seen, bytes_of_string(texts[i]));
    return seen.count;
}

static const char **outline_group(struct arena *arena, struct group group, size_t depth,
                                  bool skip_common) {
    const char **texts = ARENA_ARRAY(arena, const char *, group.count);
    for (size_t i = 0; i < group.count; i++)
        texts[i] = to_template_depth(arena, group.items[i].source, depth);
    if (skip_common)
        skip_common_arguments(arena, group, texts);
    for (size_t i = 0; i < group.count; i++)
        texts[i] = cut_to(arena, texts[i], room_of(group, i));
    return texts;
}

/* Takes the first kind of outline that tells the most members apart. */
static void name_group(struct arena *arena, struct arena *scratch, struct group group,
                       const char **names) {
    static const size_t DEPTHS[] = {SIZE_MAX, 2, 1};
    for (size_t i = 0; i < group.count; i++) {
        const char *const *items = group.items[i].spellings->items;
        const char *source = items[SPELLED_SIGNATURE];
        if (strlen(source) > room_of(group, i) || starts_with(source, "_Z"))
            source = without_namespaces(scratch, strchr(items[SPELLED_INSTANCE], '<') ||
                                                         starts_with(source, "_Z")
                                                     ? items[SPELLED_INSTANCE]
                                                     : source);
        group.items[i].source = printable(scratch, source);
    }
    const char **best = outline_group(scratch, group, DEPTHS[0], false);
    size_t most = count_distinct(scratch, best, group.count);
    for (size_t kind = 1; kind < 2 * COUNT_OF(DEPTHS) && most < group.count; kind++) {
        const char **texts = outline_group(scratch, group, DEPTHS[kind / 2], kind % 2);
        size_t distinct = count_distinct(scratch, texts, group.count);
        best = distinct > most ? texts : best;
        most = MAX(most, distinct);
    }
    for (size_t i = 0; i < group.count; i++) {
        const struct tagged *name = &group.items[i];
        names[name->number] =
            arena_format(arena, "%s%c%0*" PRIx64, best[i], TAG_MARK, (int)name->digits,
                         name_tag(name->spellings->items[SPELLED_SYMBOL], name->digits));
    }
}

static int by_plain_name(const void *left, const void *right) {
    const struct tagged *a = left;
    const struct tagged *b = right;
    return strcmp(a->spellings->items[SPELLED_PLAIN], b->spellings->items[SPELLED_PLAIN]);
}

static void name_by_groups(struct arena *arena, tagged_vector *rest, size_t width,
                           const char **names) {
    struct arena *scratch = arena_child(arena);
    VECTOR_SORT(rest, by_plain_name);
    for (size_t first = 0, end = 0; first < rest->count; first = end) {
        while (end < rest->count && by_plain_name(&rest->items[first], &rest->items[end]) == 0)
            end++;
        name_group(arena, scratch, (struct group){&rest->items[first], end - first, width}, names);
        arena_release(scratch);
    }
}

/* For each symbol, the numbers that it has in the index. */
static const id_vector **find_copies(struct arena *arena, const struct name_index *index) {
    const id_vector **copies = ARENA_ARRAY(arena, const id_vector *, index->symbols.count);
    struct map by_symbol = {0};
    for (uint32_t i = 0; i < index->symbols.count; i++) {
        void **slot = map_slot(arena, &by_symbol, bytes_of_string(symbol_of(index, i)));
        id_vector *numbers = *slot = *slot ? *slot : ARENA_NEW(arena, id_vector);
        VECTOR_PUSH(arena, numbers, i);
        copies[i] = numbers;
    }
    return copies;
}

const char **short_names(struct arena *arena, const struct name_index *index, size_t width) {
    size_t count = index->symbols.count;
    const char **names = ARENA_ARRAY(arena, const char *, count);
    const id_vector **copies = find_copies(arena, index);
    width = MAX(width, NARROWEST_SHORT_NAME);
    tagged_vector all = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (copies[i]->items[0] != i)
            continue;
        names[i] = own_spelling(arena, index, i, copies[i]->count, width);
        VECTOR_PUSH(arena, &all,
                    (struct tagged){name_index_spellings(index, i), i,
                                    name_tag(symbol_of(index, i), MOST_TAG_DIGITS),
                                    .digits = FEWEST_TAG_DIGITS});
    }
    choose_tag_lengths(&all);
    tagged_vector rest = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!names[all.items[i].number])
            VECTOR_PUSH(arena, &rest, all.items[i]);
    name_by_groups(arena, &rest, width, names);
    for (size_t i = 0; i < count; i++)
        names[i] = names[copies[i]->items[0]];
    return names;
}
