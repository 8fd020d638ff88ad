#include "lto/object/draft.h"

static bool is_table(const struct elf_file *file, uint32_t index) {
    uint32_t type = file->sections[index].type;
    return type == SHT_SYMTAB || type == SHT_SYMTAB_SHNDX || type == SHT_RELA ||
           type == ELF_SHT_CREL || type == SHT_GROUP ||
           strcmp(file->sections[index].name, ".strtab") == 0;
}

/* Returns the place of each of the file's sections. */
static const uint32_t *read_sections(struct arena *arena, const struct elf_file *file,
                                     struct draft *draft) {
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, file->section_count);
    VECTOR_RESERVE(arena, &draft->sections, file->section_count);
    for (uint32_t i = 0; i < file->section_count; i++) {
        if (is_table(file, i))
            continue;
        places[i] = (uint32_t)draft->sections.count;
        VECTOR_PUSH(arena, &draft->sections, (struct draft_section){.header = file->sections[i]});
    }
    for (size_t i = 0; i < draft->sections.count; i++) {
        struct elf_section *header = &draft->sections.items[i].header;
        header->flags &= ~(uint64_t)SHF_GROUP;
        header->link = i ? places[header->link] : 0;
    }
    return places;
}

static bool read_relocations(struct job *job, const struct elf_file *file, const uint32_t *places,
                             struct draft *draft) {
    for (uint32_t i = 0; i < file->section_count; i++) {
        const struct elf_section *table = &file->sections[i];
        struct elf_relocations found;
        if (table->type != SHT_RELA && table->type != ELF_SHT_CREL)
            continue;
        if (table->info >= file->section_count)
            return elf_damaged(job, file, "%s is for no section", table->name);
        if (!elf_read_relocations(job, file, table, (uint32_t)draft->symbols.count, &found))
            return false;
        relocation_vector *kept = &draft->sections.items[places[table->info]].relocations;
        VECTOR_RESERVE(job->arena, kept, found.count);
        for (size_t r = 0; r < found.count; r++)
            kept->items[kept->count++] = found.items[r];
    }
    return true;
}

bool draft_read(struct job *job, const char *name, struct bytes content, struct draft *draft) {
    struct elf_file file;
    struct elf_symbols symbols;
    if (!elf_read(job, name, content, &file) || !elf_read_symbols(job, &file, SHT_SYMTAB, &symbols))
        return false;
    *draft = (struct draft){.header = file.header};
    const uint32_t *places = read_sections(job->arena, &file, draft);
    VECTOR_RESERVE(job->arena, &draft->symbols, symbols.count);
    VECTOR_PUSH(job->arena, &draft->symbols, (struct draft_symbol){.name = ""});
    for (uint32_t i = 1; i < symbols.count; i++)
        VECTOR_PUSH(job->arena, &draft->symbols,
                    (struct draft_symbol){elf_symbol_name(&symbols, i),
                                          places[elf_symbol_section(&symbols, i)],
                                          symbols.items[i]});
    return read_relocations(job, &file, places, draft);
}

uint32_t draft_find_section(const struct draft *draft, const char *name) {
    for (uint32_t i = 1; i < draft->sections.count; i++)
        if (strcmp(draft->sections.items[i].header.name, name) == 0)
            return i;
    return 0;
}
