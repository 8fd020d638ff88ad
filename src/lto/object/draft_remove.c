#include "lto/object/draft.h"

/* Returns the new place of each section, or 0. */
static const uint32_t *remove_sections(struct arena *arena, struct draft *draft,
                                       section_test *is_removed) {
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, draft->sections.count);
    uint32_t kept = 1;
    for (size_t i = 1; i < draft->sections.count; i++)
        if (!is_removed(&draft->sections.items[i]))
            draft->sections.items[places[i] = kept++] = draft->sections.items[i];
    draft->sections.count = kept;
    for (size_t i = 1; i < kept; i++)
        draft->sections.items[i].header.link = places[draft->sections.items[i].header.link];
    return places;
}

static const uint32_t *remove_symbols(struct arena *arena, struct draft *draft,
                                      const uint32_t *sections) {
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, draft->symbols.count);
    uint32_t kept = 1;
    for (size_t i = 1; i < draft->symbols.count; i++) {
        struct draft_symbol symbol = draft->symbols.items[i];
        if (symbol.section && !(symbol.section = sections[symbol.section]))
            continue;
        draft->symbols.items[places[i] = kept++] = symbol;
    }
    draft->symbols.count = kept;
    return places;
}

bool draft_remove_sections(struct arena *arena, struct draft *draft, section_test *is_removed) {
    const uint32_t *places =
        remove_symbols(arena, draft, remove_sections(arena, draft, is_removed));
    for (size_t s = 1; s < draft->sections.count; s++) {
        const relocation_vector *relocations = &draft->sections.items[s].relocations;
        for (size_t i = 0; i < relocations->count; i++) {
            uint64_t *info = &relocations->items[i].r_info;
            if (ELF64_R_SYM(*info) && !places[ELF64_R_SYM(*info)])
                return false;
            *info = ELF64_R_INFO(places[ELF64_R_SYM(*info)], ELF64_R_TYPE(*info));
        }
    }
    return true;
}
