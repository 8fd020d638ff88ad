#include "diagnose/debug_image.h"

#include "amdgpu/abi/relocation.h"
#include "resolve/symbol.h"

struct builder {
    struct job job; /* silent: damaged debug information only leaves an error without its line */
    const struct object *object;
    struct buffer file;
    struct buffer names;
    VECTOR(Elf64_Shdr) headers;
    size_t *header_of; /* by input section; 0 for one that is left out */
};

/* Sections in groups hold types, of which an object may have thousands. */
static bool is_wanted(const struct elf_section *section) {
    return starts_with(section->name, ".debug_") && !(section->flags & (SHF_GROUP | SHF_ALLOC));
}

static void add_section(struct builder *builder, const char *name, uint32_t type,
                        struct bytes content) {
    buffer_align(&builder->file, sizeof(uint64_t));
    VECTOR_PUSH(builder->job.arena, &builder->headers,
                (Elf64_Shdr){.sh_name = (uint32_t)builder->names.size,
                             .sh_type = type,
                             .sh_offset = builder->file.size,
                             .sh_size = content.size,
                             .sh_addralign = 1});
    buffer_append(&builder->names, name, strlen(name) + 1);
    buffer_append(&builder->file, content.data, content.size);
}

/* The optimizer's DWARF refers to the code of other objects. */
static uint64_t value_of(const struct object *object, const elf_relocation *relocation) {
    uint32_t index = (uint32_t)ELF64_R_SYM(relocation->r_info);
    const struct section *section = object_section_of(object, index);
    uint64_t offset = object->entries.items[index].st_value + (uint64_t)relocation->r_addend;
    if (index && object->entries.items[index].st_shndx == SHN_UNDEF) {
        const struct symbol *symbol = relocation_symbol(object, relocation);
        return symbol->kind == SYMBOL_IN_SECTION
                   ? debug_image_address(symbol->section, symbol->value + offset)
                   : 0;
    }
    return section->header->flags & SHF_ALLOC ? debug_image_address(section, offset) : offset;
}

static void relocate(struct builder *builder, const struct elf_section *table, Elf64_Shdr target) {
    const struct object *object = builder->object;
    struct elf_relocations relocations;
    if (!elf_read_relocations(&builder->job, &object->elf, table, object->entries.count,
                              &relocations))
        return;
    for (size_t i = 0; i < relocations.count; i++) {
        const elf_relocation *relocation = &relocations.items[i];
        const struct relocation_rule *rule = relocation_rule(relocation_type(relocation));
        if (!rule || rule->base != BASE_ABSOLUTE ||
            !range_fits(relocation->r_offset, rule->size, target.sh_size))
            continue;
        relocation_store(rule, builder->file.data + target.sh_offset + relocation->r_offset,
                         value_of(object, relocation));
    }
}

static void add_debug_sections(struct builder *builder) {
    const struct elf_file *elf = &builder->object->elf;
    for (uint32_t i = 0; i < elf->section_count; i++) {
        struct elf_section section = elf->sections[i];
        if (!is_wanted(&section) ||
            (section.flags & SHF_COMPRESSED && !elf_expand_section(&builder->job, elf, &section)))
            continue;
        builder->header_of[i] = builder->headers.count;
        add_section(builder, section.name, SHT_PROGBITS, section.content);
    }
    for (uint32_t i = 0; i < elf->section_count; i++) {
        const struct elf_section *table = &elf->sections[i];
        if ((table->type == SHT_RELA || table->type == ELF_SHT_CREL) &&
            table->info < elf->section_count && builder->header_of[table->info])
            relocate(builder, table, builder->headers.items[builder->header_of[table->info]]);
    }
}

struct bytes debug_image_of(struct arena *arena, const struct object *object) {
    if (!object_has_line_table(object))
        return (struct bytes){0};
    struct builder builder = {{.arena = arena},
                              object,
                              .file.arena = arena,
                              .names.arena = arena,
                              .header_of = ARENA_ARRAY(arena, size_t, object->elf.section_count)};
    buffer_extend(&builder.file, sizeof(Elf64_Ehdr));
    buffer_extend(&builder.names, 1);
    VECTOR_PUSH(arena, &builder.headers, (Elf64_Shdr){0});
    add_debug_sections(&builder);
    add_section(&builder, "", SHT_STRTAB, (struct bytes){0});
    builder.headers.items[builder.headers.count - 1].sh_size = builder.names.size;
    buffer_append(&builder.file, builder.names.data, builder.names.size);
    buffer_align(&builder.file, sizeof(uint64_t));

    Elf64_Ehdr header = object->elf.header;
    header.e_phoff = header.e_phnum = 0;
    header.e_shoff = builder.file.size;
    header.e_shnum = (uint16_t)builder.headers.count;
    header.e_shstrndx = (uint16_t)(builder.headers.count - 1);
    buffer_append(&builder.file, builder.headers.items, builder.headers.count * sizeof(Elf64_Shdr));
    memcpy(builder.file.data, &header, sizeof header);
    return buffer_bytes(&builder.file);
}
