#include "names/glob_set.h"

enum { LONGEST_RUN = 8 };

typedef VECTOR(struct bytes) run_vector;

/* Past the bracket expression at `at`. One with a class or an escape in it ends the search. */
static const char *past_brackets(const char *at) {
    const char *first = at + 1 + (at[1] == '!' || at[1] == '^');
    const char *end = *first && !strchr("[\\", *first) ? strpbrk(first + 1, "[]\\") : NULL;
    return end && *end == ']' ? end + 1 : "";
}

/* Each stretch of plain characters, or each part of LONGEST_RUN of a longer one. */
static run_vector runs_of(struct arena *arena, const char *glob) {
    run_vector runs = {0};
    for (const char *at = glob; *at;) {
        size_t plain = strcspn(at, "*?[\\");
        size_t size = MIN(plain, LONGEST_RUN);
        for (size_t start = 0; size && start + size <= plain; start++)
            VECTOR_PUSH(arena, &runs, bytes_of(at + start, size));
        at += plain;
        if (*at == '[')
            at = past_brackets(at);
        else if (*at)
            at += *at == '\\' && at[1] ? 2 : 1;
    }
    return runs;
}

static id_vector *list_at(struct arena *arena, struct map *map, struct bytes run) {
    void **slot = map_slot(arena, map, run);
    return *slot = *slot ? *slot : ARENA_NEW(arena, id_vector);
}

/* The run that the fewest globs have, and of those the longest. */
static struct bytes rarest(const struct map *users, const run_vector *runs) {
    struct bytes best = {0};
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < runs->count; i++) {
        const id_vector *globs = map_find(users, runs->items[i]);
        if (globs->count < fewest || (globs->count == fewest && runs->items[i].size > best.size)) {
            best = runs->items[i];
            fewest = globs->count;
        }
    }
    return best;
}

struct glob_set glob_set_of(struct arena *arena, const string_vector *globs) {
    struct arena *scratch = arena_child(arena);
    run_vector *runs = ARENA_ARRAY(scratch, run_vector, globs->count);
    struct map users = {0};
    for (uint32_t i = 0; i < globs->count; i++) {
        runs[i] = runs_of(scratch, globs->items[i]);
        for (size_t r = 0; r < runs[i].count; r++) {
            id_vector *list = list_at(scratch, &users, runs[i].items[r]);
            VECTOR_PUSH(scratch, list, i);
        }
    }
    struct glob_set set = {0};
    for (uint32_t i = 0; i < globs->count; i++) {
        struct bytes run = rarest(&users, &runs[i]);
        id_vector *list = run.size ? list_at(arena, &set.by_run, run) : &set.without_run;
        VECTOR_PUSH(arena, list, i);
        set.run_sizes |= 1U << run.size;
    }
    arena_release(scratch);
    return set;
}

static void append(struct arena *arena, id_vector *candidates, const id_vector *globs) {
    for (size_t i = 0; globs && i < globs->count; i++)
        VECTOR_PUSH(arena, candidates, globs->items[i]);
}

void glob_set_candidates(struct arena *arena, const struct glob_set *set, const char *name,
                         id_vector *candidates) {
    append(arena, candidates, &set->without_run);
    size_t length = strlen(name);
    for (size_t size = 1; size <= LONGEST_RUN; size++)
        for (size_t at = 0; set->run_sizes >> size & 1 && at + size <= length; at++)
            append(arena, candidates, map_find(&set->by_run, bytes_of(name + at, size)));
}
