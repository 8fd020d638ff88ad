#include "diagnose/near_match.h"

#include "names/names.h"
#include "support/spelling.h"

#include <strings.h>

/* A search for a misspelling goes through all names, so only the first few errors get one. */
enum { MAX_SEARCHES = 20, CHARACTERS_FOR_ONE_EDIT = 4, CHARACTERS_FOR_TWO_EDITS = 6 };

struct candidate {
    const char *name;
    const char *stem; /* without template arguments and parameters */
    const char *file;
    bool is_static;
};

static const char *stem_of(struct arena *arena, const char *name) {
    return spellings_of(arena, name).items[SPELLED_PLAIN];
}

static struct bytes last_part(const char *stem) {
    const char *colon = strrchr(stem, ':');
    return bytes_of_string(colon ? colon + 1 : stem);
}

static void add_candidate(struct near_matches *matches, const char *name, const char *file,
                          bool is_static) {
    struct arena *arena = matches->job->arena;
    if (!*name || *name == '.' || ends_with(name, AMDGPU_DESCRIPTOR_SUFFIX))
        return;
    struct candidate *candidate = ARENA_NEW(arena, struct candidate);
    *candidate = (struct candidate){name, stem_of(arena, name), file, is_static};
    VECTOR_PUSH(arena, &matches->all, candidate);
    void **slot = map_slot(arena, &matches->by_stem, bytes_of_string(candidate->stem));
    if (!*slot || (((const struct candidate *)*slot)->is_static && !is_static))
        *slot = candidate;
    slot = map_slot(arena, &matches->by_last_part, last_part(candidate->stem));
    if (!*slot && !is_static)
        *slot = candidate;
}

static void add_definitions(struct near_matches *matches, const struct object *object) {
    for (uint32_t n = 0; object->entries.count && n < object_own_count(object); n++) {
        uint32_t index = object_own_entry(object, n);
        unsigned type = ELF64_ST_TYPE(object->entries.items[index].st_info);
        bool is_static = index < object->entries.first_global;
        if (!is_static || type == STT_FUNC || type == STT_OBJECT)
            add_candidate(matches, elf_symbol_name(&object->entries, index), object->name,
                          is_static);
    }
}

static int by_name(const void *left, const void *right) {
    return strcmp((*(const struct symbol *const *)left)->name,
                  (*(const struct symbol *const *)right)->name);
}

void near_matches_add(struct near_matches *matches, const struct resolution *resolution) {
    for (size_t i = 0; i < resolution->objects.count; i++)
        add_definitions(matches, resolution->objects.items[i]);
    symbol_vector symbols = symbol_table_list(matches->job->arena, &resolution->symbols);
    VECTOR_SORT(&symbols, by_name);
    for (size_t i = 0; i < symbols.count; i++) {
        const struct member *offer = symbols.items[i]->offer;
        if (offer && symbols.items[i]->kind == SYMBOL_UNDEFINED && !symbols.items[i]->needed)
            add_candidate(matches, symbols.items[i]->name,
                          offer->name ? offer->name : offer->archive->path, false);
    }
}

static const struct candidate *find_misspelled(struct near_matches *matches, const char *stem) {
    struct bytes typed = bytes_of_string(stem);
    size_t allowed = typed.size >= CHARACTERS_FOR_TWO_EDITS  ? 2
                     : typed.size >= CHARACTERS_FOR_ONE_EDIT ? 1
                                                             : 0;
    const struct candidate *best = NULL;
    for (size_t i = 0; i < matches->all.count; i++) {
        const struct candidate *candidate = matches->all.items[i];
        struct bytes other = bytes_of_string(candidate->stem);
        if (candidate->is_static || other.size > typed.size + allowed ||
            typed.size > other.size + allowed)
            continue;
        if (strcasecmp(stem, candidate->stem) == 0)
            return candidate;
        size_t distance = edit_distance(typed, other);
        if (distance <= allowed) {
            best = candidate;
            allowed = distance - 1;
        }
    }
    return best;
}

const char *near_match_for(struct near_matches *matches, const char *name) {
    struct job *job = matches->job;
    const char *stem = stem_of(job->arena, name);
    const struct candidate *near = map_find(&matches->by_stem, bytes_of_string(stem));
    const char *advice = "";
    if (near && near->is_static)
        return arena_format(job->arena, "%s defines '%s', but as static", near->file,
                            display_name(job, near->name));
    if (near && strcmp(near->name, name) == 0)
        return arena_format(job->arena, "%s defines it, but that definition is discarded",
                            near->file);
    if (near && starts_with(near->name, "_Z") != starts_with(name, "_Z"))
        advice = " Only one of the two is extern \"C\".";
    if (!near && matches->searches++ < MAX_SEARCHES)
        near = find_misspelled(matches, stem);
    if (!near)
        near = map_find(&matches->by_last_part, last_part(stem));
    return near ? arena_format(job->arena, "did you mean '%s', which %s defines?%s",
                               display_name(job, near->name), near->file, advice)
                : NULL;
}
