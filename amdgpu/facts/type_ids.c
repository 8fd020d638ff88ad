/* A type id spells the result and then the parameters: "v" for no result, "i" for 32 bits and "l"
 * for 64, and a wider result as one "i" for each word. It comes from the type that the unit gave
 * the function, and in a declaration clang has two placeholders for a type that it does not know:
 *
 * - If the result or a parameter is incomplete, it declares `void()`, which is "v".
 * - A C function without a prototype is declared with variadic parameters alone. That is its true
 *   result, and the "l" of the pointer to the arguments.
 *
 * True types have the same ids, so nothing in the record tells them apart. */
#include "amdgpu/facts/steps.h"

/* A large result is returned through a 32-bit pointer, which comes first among the parameters. */
static bool spells_result(struct bytes letters) {
    size_t words = 0;
    while (words < letters.size && letters.data[words] == 'i')
        words++;
    if (words == letters.size)
        return words == 1 || words > 2;
    return bytes_equal(letters, bytes_of_string("v")) ||
           bytes_equal(letters, bytes_of_string("l")) ||
           bytes_equal(letters, bytes_of_string("vi"));
}

struct word_range parameter_words(const char *type_id) {
    uint32_t words = 0;
    for (const char *letter = type_id + (*type_id != '\0'); *letter; letter++)
        words += *letter == 'l' ? 2 : 1;
    uint32_t leading = (uint32_t)strspn(type_id, "i");
    return (struct word_range){leading > 2 ? words - (leading - 1) : words, words};
}

/* Whether a declaration's id may be a placeholder. If so, the true id starts with `known`. A
 * function with a mangled name has a prototype. */
static bool may_be_placeholder(const struct type_id_record *record, const struct object *object,
                               struct bytes *known) {
    if (!record->function || record->is_of_definition)
        return false;
    *known = bytes_of(record->name, record->name[0] ? strlen(record->name) - 1 : 0);
    return strcmp(record->name, "v") == 0 ||
           (ends_with(record->name, "l") && spells_result(*known) &&
            !starts_with(relocation_symbol(object, record->function)->name, "_Z"));
}

/* `key` leads to the node from now on, unless it leads to one already. */
static node_id name_node(struct arena *arena, struct map *nodes, struct bytes key,
                         string_vector *names, node_id first) {
    void **slot = map_slot(arena, nodes, key);
    if (!*slot) {
        node_id *id = *slot = ARENA_NEW(arena, node_id);
        *id = first + (uint32_t)names->count;
        VECTOR_PUSH(arena, names, (const char *)key.data);
    }
    return *(node_id *)*slot;
}

static void add_patterns(struct arena *arena, struct facts_draft *draft, string_vector *names,
                         node_id first) {
    const object_vector *objects = &draft->facts->resolution->objects;
    struct map patterns = {0};
    for (size_t o = 0; o < objects->count; o++) {
        for (size_t i = 0; i < draft->objects[o].type_ids.count; i++) {
            struct type_id_record *record = &draft->objects[o].type_ids.items[i];
            struct bytes known;
            record->is_doubtful = may_be_placeholder(record, objects->items[o], &known);
            if (!record->is_doubtful || known.size == 0)
                continue;
            const char *pattern = arena_format(arena, "%.*s*", (int)known.size, known.data);
            record->pattern = name_node(arena, &patterns, bytes_of_string(pattern), names, first);
        }
    }
}

/* The linker's object comes last, and has a section for each bound that some object refers to. */
static void add_arrays(struct arena *arena, struct facts *facts, string_vector *names,
                       node_id first) {
    const object_vector *objects = &facts->resolution->objects;
    const struct object *last = objects->count ? objects->items[objects->count - 1] : NULL;
    for (uint32_t i = 0; last && i < last->section_count; i++) {
        enum function_array array = array_bounded_by(&last->sections[i]);
        if (array == FUNCTION_ARRAY_COUNT || facts->array_entries[array])
            continue;
        facts->array_entries[array] = first + (uint32_t)names->count;
        VECTOR_PUSH(arena, names, last->sections[i].header->name);
    }
}

string_vector list_type_ids(struct arena *arena, struct facts_draft *draft, node_id first) {
    struct facts *facts = draft->facts;
    string_vector names = {0};
    for (size_t o = 0; o < facts->resolution->objects.count; o++)
        for (size_t i = 0; i < draft->objects[o].type_ids.count; i++)
            name_node(arena, &draft->type_ids_by_name,
                      bytes_of_string(draft->objects[o].type_ids.items[i].name), &names, first);
    for (size_t o = 0; o < facts->resolution->objects.count; o++)
        if (draft->objects[o].has_cast_calls && facts->indirect_calls != INDIRECT_CALLS_TYPE_ID)
            facts->cast_call = name_node(arena, &draft->type_ids_by_name,
                                         bytes_of_string(TYPE_ID_OF_CAST_CALL), &names, first);
    facts->recorded_type_ids = (struct node_range){first, (uint32_t)names.count};
    add_patterns(arena, draft, &names, first);
    facts->type_patterns =
        (struct node_range){first + facts->recorded_type_ids.count,
                            (uint32_t)names.count - facts->recorded_type_ids.count};
    bool guesses = facts->indirect_calls == INDIRECT_CALLS_AUTO && facts->recorded_type_ids.count;
    facts->casts =
        (struct node_range){first + (uint32_t)names.count, guesses ? CAST_NODE_COUNT : 0};
    for (unsigned i = 0; i < facts->casts.count; i++)
        VECTOR_PUSH(arena, &names, i == CAST_TO_ANY ? "cast" : arena_format(arena, "cast:%u", i));
    add_arrays(arena, facts, &names, first);
    VECTOR_PUSH(arena, &names, NULL); /* any type */
    return names;
}
