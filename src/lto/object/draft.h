/* A relocatable object that LLVM has just written, in a form that can be edited. */
#ifndef LTO_OBJECT_DRAFT_H
#define LTO_OBJECT_DRAFT_H

#include "format/elf_file.h"
#include "support/vector.h"

typedef VECTOR(Elf64_Rela) relocation_vector;

struct draft_section {
    struct elf_section header; /* `link` is a place in the draft; `size` counts only for NOBITS */
    relocation_vector relocations; /* by offset; their symbols are places in the draft */
};

struct draft_symbol {
    const char *name;
    uint32_t section; /* a place in the draft; or 0, and then `entry.st_shndx` counts */
    Elf64_Sym entry;
};

/* It has no tables of symbols, names or relocations among its sections, and no groups: a piece
 * holds only definitions that have prevailed. The first section and the first symbol are null.
 * Local and global symbols may come in any order. */
struct draft {
    Elf64_Ehdr header;
    VECTOR(struct draft_section) sections;
    VECTOR(struct draft_symbol) symbols;
};

/* The draft borrows from `content`. */
bool draft_read(struct job *job, const char *name, struct bytes content, struct draft *draft);

/* The bytes depend only on the draft. They are allocated from `arena`, and all else from `scratch`.
 */
struct bytes draft_write(struct arena *arena, struct arena *scratch, const struct draft *draft);

/* Removes those sections, and the symbols in them. False if another section refers to one. */
typedef bool section_test(const struct draft_section *section);
bool draft_remove_sections(struct arena *arena, struct draft *draft, section_test *is_removed);

/* The place of the first section of that name, or 0. */
uint32_t draft_find_section(const struct draft *draft, const char *name);

#endif
