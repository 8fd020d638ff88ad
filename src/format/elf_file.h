/* A 64-bit little-endian ELF file of any machine and type. Whatever these functions return has
 * been checked: contents lie inside the file, names end, and indices are in range. */
#ifndef FORMAT_ELF_FILE_H
#define FORMAT_ELF_FILE_H

#include "support/job.h"

#include <elf.h>

/* Tables are read in place, and an archive aligns its members to two bytes only. */
typedef Elf64_Sym elf_symbol __attribute__((aligned(1)));
typedef Elf64_Rela elf_relocation __attribute__((aligned(1)));

enum { ELF_SHT_CREL = 0x40000014, ELF_SHT_DEPENDENT_LIBRARIES = 0x6fff4c04 };

/* A compressed section may grow to this size. */
#define ELF_MAX_EXPANDED_SIZE (UINT64_C(4) << 30)

struct elf_section {
    const char *name;
    struct bytes content; /* empty for SHT_NOBITS */
    uint64_t size;
    uint64_t flags;
    uint64_t address;
    uint64_t alignment; /* a power of two */
    uint64_t entry_size;
    uint32_t type;
    uint32_t link; /* a valid section index */
    uint32_t info;
};

struct elf_file {
    const char *name;
    struct bytes content;
    Elf64_Ehdr header;
    struct elf_section *sections;
    uint32_t section_count;
};

struct elf_symbols {
    const elf_symbol *items;
    uint32_t count;
    uint32_t first_global;
    const char *names;
    const uint8_t *wide_indices; /* SHT_SYMTAB_SHNDX */
    size_t names_size;
};

struct elf_relocations {
    const elf_relocation *items;
    size_t count;
};

struct elf_note {
    struct bytes owner; /* without the NUL */
    uint32_t type;
    struct bytes description;
};

/* Reports "NAME: damaged ELF file: ...", and is false. */
#define elf_damaged(job, file, ...)                                                                \
    job_error(job, "%s: damaged ELF file: %s", (file)->name,                                       \
              arena_format((job)->arena, __VA_ARGS__))

bool elf_read(struct job *job, const char *name, struct bytes content, struct elf_file *file);

/* The first such section, or NULL. */
const struct elf_section *elf_find_section(const struct elf_file *file, const char *name);

/* The table of `type`, SHT_SYMTAB or SHT_DYNSYM. It is empty if the file has none. */
bool elf_read_symbols(struct job *job, const struct elf_file *file, uint32_t type,
                      struct elf_symbols *symbols);

static inline const char *elf_symbol_name(const struct elf_symbols *symbols, uint32_t index) {
    return symbols->names + symbols->items[index].st_name;
}

/* The section that holds a symbol; 0 if it is undefined, absolute, common or otherwise special. */
static inline uint32_t elf_symbol_section(const struct elf_symbols *symbols, uint32_t index) {
    uint32_t section = symbols->items[index].st_shndx;
    if (section == SHN_XINDEX)
        return load32(symbols->wide_indices + 4 * (size_t)index);
    return section < SHN_LORESERVE ? section : 0;
}

/* The entries of an SHT_RELA or SHT_CREL section, sorted by offset. Their symbol indices are below
 * `symbol_count`; offsets and types are the caller's to check. */
bool elf_read_relocations(struct job *job, const struct elf_file *file,
                          const struct elf_section *section, uint32_t symbol_count,
                          struct elf_relocations *relocations);

/* The index of the first entry at or after `offset`. */
size_t elf_first_relocation_from(struct elf_relocations relocations, uint64_t offset);

/* Takes the first note off `rest`. False if none is whole; `rest` is empty after a clean end. */
bool elf_next_note(struct bytes *rest, struct elf_note *note);

/* Makes an SHF_COMPRESSED section an ordinary one. */
bool elf_expand_section(struct job *job, const struct elf_file *file, struct elf_section *section);

#endif
