#include "lto/object/draft.h"

/* Contents need not be aligned in a relocatable file, but tables are read faster if they are. */
enum { FILE_ALIGNMENT = 8 };

struct placed_section {
    Elf64_Shdr header;
    struct bytes content;
};

struct draft_writer {
    struct arena *arena;
    const struct draft *draft;
    struct buffer names;
    VECTOR(struct placed_section) sections;
    uint32_t *symbol_indices; /* by place in the draft */
};

static uint32_t add_name(struct draft_writer *writer, const char *prefix, const char *name) {
    size_t offset = writer->names.size;
    if (!*name)
        return 0;
    buffer_puts(&writer->names, prefix);
    buffer_append(&writer->names, name, strlen(name) + 1);
    return (uint32_t)offset;
}

static uint32_t add_section(struct draft_writer *writer, Elf64_Shdr header, struct bytes content) {
    header.sh_size = header.sh_type == SHT_NOBITS ? header.sh_size : content.size;
    VECTOR_PUSH(writer->arena, &writer->sections, (struct placed_section){header, content});
    return (uint32_t)writer->sections.count - 1;
}

static void add_own_sections(struct draft_writer *writer) {
    add_section(writer, (Elf64_Shdr){0}, bytes_of("", 0));
    for (size_t i = 1; i < writer->draft->sections.count; i++) {
        const struct elf_section *own = &writer->draft->sections.items[i].header;
        add_section(writer,
                    (Elf64_Shdr){add_name(writer, "", own->name), own->type, own->flags,
                                 .sh_size = own->size, .sh_link = own->link, .sh_info = own->info,
                                 .sh_addralign = own->alignment, .sh_entsize = own->entry_size},
                    own->content);
    }
}

/* Returns the index of the first global symbol. */
static uint32_t number_symbols(struct draft_writer *writer) {
    const struct draft *draft = writer->draft;
    uint32_t next = 0;
    for (size_t i = 0; i < draft->symbols.count; i++)
        if (ELF64_ST_BIND(draft->symbols.items[i].entry.st_info) == STB_LOCAL)
            writer->symbol_indices[i] = next++;
    uint32_t first_global = next;
    for (size_t i = 0; i < draft->symbols.count; i++)
        if (ELF64_ST_BIND(draft->symbols.items[i].entry.st_info) != STB_LOCAL)
            writer->symbol_indices[i] = next++;
    return first_global;
}

static uint32_t add_symbol_table(struct draft_writer *writer) {
    size_t count = writer->draft->symbols.count;
    uint32_t first_global = number_symbols(writer);
    Elf64_Sym *entries = ARENA_ARRAY(writer->arena, Elf64_Sym, count);
    uint32_t *wide = ARENA_ARRAY(writer->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        const struct draft_symbol *symbol = &writer->draft->symbols.items[i];
        Elf64_Sym *entry = &entries[writer->symbol_indices[i]];
        *entry = symbol->entry;
        entry->st_name = add_name(writer, "", symbol->name);
        if (symbol->section)
            entry->st_shndx =
                symbol->section < SHN_LORESERVE ? (uint16_t)symbol->section : SHN_XINDEX;
        wide[writer->symbol_indices[i]] = entry->st_shndx == SHN_XINDEX ? symbol->section : 0;
    }
    uint32_t table = add_section(
        writer,
        (Elf64_Shdr){add_name(writer, "", ".symtab"), SHT_SYMTAB, .sh_info = first_global,
                     .sh_addralign = FILE_ALIGNMENT, .sh_entsize = sizeof *entries},
        bytes_of(entries, count * sizeof *entries));
    if (table > SHN_LORESERVE)
        add_section(writer,
                    (Elf64_Shdr){add_name(writer, "", ".symtab_shndx"), SHT_SYMTAB_SHNDX,
                                 .sh_link = table, .sh_addralign = sizeof *wide,
                                 .sh_entsize = sizeof *wide},
                    bytes_of(wide, count * sizeof *wide));
    return table;
}

static void add_relocations(struct draft_writer *writer, uint32_t target, uint32_t symbol_table) {
    const struct draft_section *section = &writer->draft->sections.items[target];
    size_t count = section->relocations.count;
    Elf64_Rela *entries = ARENA_ARRAY(writer->arena, Elf64_Rela, count);
    for (size_t i = 0; i < count; i++) {
        entries[i] = section->relocations.items[i];
        entries[i].r_info = ELF64_R_INFO(writer->symbol_indices[ELF64_R_SYM(entries[i].r_info)],
                                         ELF64_R_TYPE(entries[i].r_info));
    }
    add_section(writer,
                (Elf64_Shdr){add_name(writer, ".rela", section->header.name), SHT_RELA,
                             SHF_INFO_LINK, .sh_link = symbol_table, .sh_info = target,
                             .sh_addralign = FILE_ALIGNMENT, .sh_entsize = sizeof *entries},
                bytes_of(entries, count * sizeof *entries));
}

/* Numbers that the file's header has no room for go into the null section (gABI, "Sections"). */
static struct bytes write_file(struct arena *arena, const struct draft_writer *writer) {
    struct placed_section *sections = writer->sections.items;
    size_t count = writer->sections.count;
    Elf64_Ehdr header = writer->draft->header;
    header.e_shoff = sizeof header;
    for (size_t i = 1; i < count; i++) {
        sections[i].header.sh_offset = header.e_shoff;
        header.e_shoff += align_up(sections[i].content.size, FILE_ALIGNMENT);
    }
    bool is_wide = count >= SHN_LORESERVE;
    header.e_shnum = is_wide ? 0 : (uint16_t)count;
    header.e_shstrndx = is_wide ? SHN_XINDEX : (uint16_t)(count - 1);
    if (is_wide)
        sections[0].header = (Elf64_Shdr){.sh_size = count, .sh_link = (uint32_t)count - 1};
    size_t size = header.e_shoff + count * sizeof(Elf64_Shdr);
    uint8_t *file = ARENA_ARRAY(arena, uint8_t, size);
    memcpy(file, &header, sizeof header);
    for (size_t i = 0; i < count; i++) {
        if (sections[i].content.size)
            memcpy(file + sections[i].header.sh_offset, sections[i].content.data,
                   sections[i].content.size);
        memcpy(file + header.e_shoff + i * sizeof(Elf64_Shdr), &sections[i].header,
               sizeof(Elf64_Shdr));
    }
    return bytes_of(file, size);
}

struct bytes draft_write(struct arena *arena, struct arena *scratch, const struct draft *draft) {
    struct draft_writer writer = {scratch, draft, .names.arena = scratch,
                                  .symbol_indices =
                                      ARENA_ARRAY(scratch, uint32_t, draft->symbols.count)};
    buffer_extend(&writer.names, 1);
    VECTOR_RESERVE(scratch, &writer.sections, 2 * draft->sections.count + 3);
    add_own_sections(&writer);
    uint32_t symbol_table = add_symbol_table(&writer);
    for (uint32_t i = 1; i < draft->sections.count; i++)
        if (draft->sections.items[i].relocations.count)
            add_relocations(&writer, i, symbol_table);
    Elf64_Shdr names = {add_name(&writer, "", ".strtab"), SHT_STRTAB, .sh_addralign = 1};
    uint32_t name_table = add_section(&writer, names, buffer_bytes(&writer.names));
    writer.sections.items[symbol_table].header.sh_link = name_table;
    return write_file(arena, &writer);
}
