/* Symbols that the linker defines: the bounds of sections, and the storage of common symbols. They
 * go into an object of its own. */
#include "resolve/resolver.h"

static const struct {
    const char *start;
    const char *end;
    struct elf_section header;
} ARRAYS[] = {
    {"__init_array_start",
     "__init_array_end",
     {".init_array", .type = SHT_INIT_ARRAY, .flags = SHF_ALLOC | SHF_WRITE}},
    {"__fini_array_start",
     "__fini_array_end",
     {".fini_array", .type = SHT_FINI_ARRAY, .flags = SHF_ALLOC | SHF_WRITE}},
};

/* Each symbol gets a section to itself, which then goes through the link like any other. */
struct definition {
    struct symbol *symbol;
    struct elf_section header;
    enum section_placement placement;
};

typedef VECTOR(struct definition) definition_vector;

static bool add_bound(struct resolver *resolver, definition_vector *definitions, const char *name,
                      const struct elf_section *of, enum section_placement placement) {
    struct symbol *symbol = symbol_table_find(&resolver->result->symbols, name);
    if (!symbol || symbol->kind != SYMBOL_UNDEFINED)
        return false;
    symbol->visibility = STV_HIDDEN;
    struct elf_section header = {of->name, .type = of->type,
                                 .flags = of->flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR),
                                 .alignment = 1};
    VECTOR_PUSH(resolver->job->arena, definitions, (struct definition){symbol, header, placement});
    return true;
}

static bool add_bounds(struct resolver *resolver, definition_vector *definitions, const char *start,
                       const char *end, const struct elf_section *of) {
    bool start_is_used = add_bound(resolver, definitions, start, of, PLACED_FIRST);
    return add_bound(resolver, definitions, end, of, PLACED_LAST) || start_is_used;
}

static void add_named_bounds(struct resolver *resolver, definition_vector *definitions,
                             struct map *seen, const struct elf_section *header) {
    struct arena *arena = resolver->job->arena;
    struct bytes name = bytes_of_string(header->name);
    if (map_add(arena, seen, name) &&
        add_bounds(resolver, definitions, arena_format(arena, "__start_%s", header->name),
                   arena_format(arena, "__stop_%s", header->name), header))
        map_add(arena, &resolver->result->bounded_sections, name);
}

static void add_section_bounds(struct resolver *resolver, definition_vector *definitions) {
    for (size_t i = 0; i < COUNT_OF(ARRAYS); i++)
        add_bounds(resolver, definitions, ARRAYS[i].start, ARRAYS[i].end, &ARRAYS[i].header);
    struct map seen = {0};
    for (size_t o = 0; o < resolver->result->objects.count; o++) {
        const struct object *object = resolver->result->objects.items[o];
        for (uint32_t i = 0; i < object->section_count; i++) {
            const struct section *section = &object->sections[i];
            if (section_is_linked(section) && section_is_loaded(section) &&
                section->header->name[0] != '.')
                add_named_bounds(resolver, definitions, &seen, section->header);
        }
    }
}

static void add_commons(struct resolver *resolver, definition_vector *definitions) {
    for (size_t i = 0; i < resolver->commons.count; i++) {
        struct symbol *symbol = resolver->commons.items[i];
        if (symbol->kind != SYMBOL_COMMON)
            continue; /* a strong definition came later */
        struct elf_section header = {".bss", .type = SHT_NOBITS, .flags = SHF_ALLOC | SHF_WRITE,
                                     .size = symbol->size, .alignment = symbol_alignment(symbol)};
        symbol->type = STT_OBJECT;
        VECTOR_PUSH(resolver->job->arena, definitions,
                    (struct definition){symbol, header, PLACED_IN_ORDER});
    }
}

void define_linker_symbols(struct resolver *resolver) {
    struct arena *arena = resolver->job->arena;
    definition_vector definitions = {0};
    add_section_bounds(resolver, &definitions);
    add_commons(resolver, &definitions);
    struct object *object = ARENA_NEW(arena, struct object);
    object->name = object->given_name = "<linker>";
    object->section_count = (uint32_t)definitions.count;
    object->sections = ARENA_ARRAY(arena, struct section, definitions.count);
    object->symbols = ARENA_ARRAY(arena, struct symbol *, definitions.count);
    for (uint32_t i = 0; i < definitions.count; i++) {
        const struct definition *definition = &definitions.items[i];
        object->sections[i] = (struct section){.header = &definition->header,
                                               .object = object,
                                               .role = ROLE_CONTENT,
                                               .placement = definition->placement};
        struct symbol *symbol = object->symbols[i] = definition->symbol;
        symbol->kind = SYMBOL_IN_SECTION;
        symbol->object = object;
        symbol->index = i;
        symbol->section = &object->sections[i];
        VECTOR_PUSH(arena, &object->definitions, i);
    }
    resolver_append(resolver, object);
}
