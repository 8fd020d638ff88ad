#include "input/anchor.h"
#include "lto/debug/merge.h"
#include "lto/dwarf/description.h"

/* LDS has no section. The linker places it by its own symbol, if that is global. */
static const char *anchor_for(struct arena *arena, struct arena *scratch, struct draft *object,
                              const Elf64_Rela *base, size_t number) {
    struct draft_symbol symbol = object->symbols.items[ELF64_R_SYM(base->r_info)];
    if (!symbol.section) {
        bool is_global = ELF64_ST_BIND(symbol.entry.st_info) != STB_LOCAL;
        return is_global && !base->r_addend ? arena_format(arena, "%s", symbol.name) : NULL;
    }
    symbol.name = arena_format(arena, ANCHOR_PREFIX "%zu.%zu", number, (size_t)base->r_offset);
    symbol.entry = (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE),
                               .st_other = STV_HIDDEN,
                               .st_value = symbol.entry.st_value + (uint64_t)base->r_addend};
    VECTOR_PUSH(scratch, &object->symbols, symbol);
    return symbol.name;
}

/* The worker has put it last. */
void take_description(struct arena *arena, struct arena *scratch, struct draft *object,
                      size_t number, struct debug_part *part) {
    const struct draft_section *last = &object->sections.items[object->sections.count - 1];
    if (strcmp(last->header.name, DESCRIPTION_SECTION) != 0)
        return;
    object->sections.count--;
    part->description = last->header.content;
    for (size_t i = 0; i < last->relocations.count; i++)
        VECTOR_PUSH(arena, &part->bases,
                    anchor_for(arena, scratch, object, &last->relocations.items[i], number));
}
