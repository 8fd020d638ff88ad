/* Looks at each relocation of the live, loaded sections once before the layout: refuses those that
 * cannot be resolved, and finds what the GOT and the loader will need. */
#ifndef SELECT_SCAN_RELOCATIONS_H
#define SELECT_SCAN_RELOCATIONS_H

#include "amdgpu/abi/relocation.h"
#include "diagnose/undefined_symbols.h"
#include "select/selection.h"

struct dynamic_needs {
    symbol_vector got;
    symbol_vector imports; /* undefined, and left to the loader */
    uint32_t *got_slots;   /* by symbol, from 1; NULL if there is no GOT */
    uint32_t
        *import_numbers; /* by symbol: its place in `imports`, from 1; NULL if there are none */
    uint32_t *relocation_counts; /* by section: how many are left to the loader */
    bool needs_anchor;           /* see dynamic_relocations.c */
    bool relocates_read_only;
};

/* With `imports`, an undefined variable may be left to the loader. NULL after an error. */
const struct dynamic_needs *scan_relocations(struct job *job, const struct selection *selection,
                                             bool imports, const struct undefined_help *help);

static inline bool symbol_is_imported(const struct dynamic_needs *needs,
                                      const struct symbol *symbol) {
    return needs->import_numbers && needs->import_numbers[symbol->id];
}

/* Whether the address of `symbol` is known only once the image is loaded. */
static inline bool symbol_moves(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_IN_SECTION ||
           (symbol->kind == SYMBOL_UNDEFINED && symbol->needed);
}

static inline bool is_left_to_loader(const struct selection *selection,
                                     const struct section *section,
                                     const elf_relocation *relocation) {
    return relocation_rule(relocation_type(relocation))->base == BASE_ABSOLUTE &&
           section_is_loaded(section) && place_is_live(selection, section, relocation->r_offset) &&
           symbol_moves(relocation_symbol(section->object, relocation));
}

#endif
