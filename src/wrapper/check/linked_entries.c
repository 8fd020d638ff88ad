#include "wrapper/check/linked_entries.h"

#include "format/elf_file.h"
#include "format/file_kind.h"
#include "wrapper/registration/entry_format.h"

enum { WORD = sizeof(uint64_t) };

static const struct {
    const char *name;
    enum offload_kind kind; /* OFFLOAD_NONE where each entry states its own */
} SECTIONS[] = {
    {ENTRY_SECTION, OFFLOAD_NONE},
    {EARLY_HIP_ENTRY_SECTION, OFFLOAD_HIP},
    {EARLY_CUDA_ENTRY_SECTION, OFFLOAD_CUDA},
    {EARLY_OPENMP_ENTRY_SECTION, OFFLOAD_OPENMP},
};

/* What a relocation makes one word of the section point at. */
struct pointer {
    bool is_relocated;
    const struct elf_section *section; /* NULL if `value` is an address */
    uint64_t value;
};

struct reader {
    struct job *job;
    struct elf_file file;
    const struct elf_section *section;
    struct pointer *pointers; /* one for each word of `section` */
};

static struct pointer *pointer_at(const struct reader *reader, uint64_t offset) {
    bool is_word = offset % WORD == 0 && range_fits(offset, WORD, reader->section->content.size);
    return is_word ? &reader->pointers[offset / WORD] : NULL;
}

/* A name is a local string, so its dynamic relocation is a relative one, whose addend is its
 * address. Packed relocations leave that address in the word itself. */
static void apply_dynamic_relocations(const struct reader *reader, struct bytes table) {
    const elf_relocation *relocations = (const elf_relocation *)table.data;
    for (size_t i = 0; i < table.size / sizeof *relocations; i++) {
        struct pointer *pointer =
            pointer_at(reader, relocations[i].r_offset - reader->section->address);
        if (pointer)
            *pointer = (struct pointer){true, NULL, (uint64_t)relocations[i].r_addend};
    }
}

static bool apply_static_relocations(const struct reader *reader, const struct elf_section *table) {
    struct elf_symbols symbols;
    struct elf_relocations relocations;
    if (!elf_read_symbols(reader->job, &reader->file, SHT_SYMTAB, &symbols) ||
        !elf_read_relocations(reader->job, &reader->file, table, symbols.count, &relocations))
        return false;
    for (size_t i = 0; i < relocations.count; i++) {
        const elf_relocation *relocation = &relocations.items[i];
        uint32_t symbol = (uint32_t)ELF64_R_SYM(relocation->r_info);
        struct pointer *pointer = pointer_at(reader, relocation->r_offset);
        if (pointer)
            *pointer =
                (struct pointer){true, &reader->file.sections[elf_symbol_section(&symbols, symbol)],
                                 symbols.items[symbol].st_value + (uint64_t)relocation->r_addend};
    }
    return true;
}

static bool apply_relocations(struct reader *reader) {
    const struct elf_file *file = &reader->file;
    reader->pointers =
        ARENA_ARRAY(reader->job->arena, struct pointer, reader->section->content.size / WORD);
    for (uint32_t i = 0; i < file->section_count; i++) {
        const struct elf_section *table = &file->sections[i];
        if (table->type == SHT_RELA && table->flags & SHF_ALLOC)
            apply_dynamic_relocations(reader, table->content);
        else if (file->header.e_type == ET_REL &&
                 (table->type == SHT_RELA || table->type == ELF_SHT_CREL) &&
                 table->info == reader->section - file->sections &&
                 !apply_static_relocations(reader, table))
            return false;
    }
    return true;
}

/* The string that the word at `offset` points to; "" if there is none. */
static const char *string_at(const struct reader *reader, uint64_t offset) {
    struct pointer pointer = *pointer_at(reader, offset);
    if (!pointer.is_relocated)
        pointer.value = load64(reader->section->content.data + offset);
    for (uint32_t i = 0; i < reader->file.section_count && !pointer.section; i++) {
        const struct elf_section *section = &reader->file.sections[i];
        if (section->flags & SHF_ALLOC &&
            pointer.value - section->address < section->content.size) {
            pointer.section = section;
            pointer.value -= section->address;
        }
    }
    struct bytes content = pointer.section ? pointer.section->content : (struct bytes){0};
    bool ends = pointer.value < content.size &&
                memchr(content.data + pointer.value, '\0', content.size - pointer.value);
    return ends ? (const char *)content.data + pointer.value : "";
}

/* Returns the entry's size, or 0 if no whole one is left. */
static size_t read_entry(const struct reader *reader, uint64_t offset, enum offload_kind language,
                         struct linked_entry *linked) {
    struct bytes content = reader->section->content;
    struct short_offload_entry entry;
    if (!range_fits(offset, sizeof entry, content.size))
        return 0;
    memcpy(&entry, content.data + offset, sizeof entry);
    bool is_short = language && (entry.address || pointer_at(reader, offset)->is_relocated);
    struct offload_entry full = {.flags = entry.flags, .size = entry.size};
    if (!is_short && !range_fits(offset, sizeof full, content.size))
        return 0;
    if (!is_short)
        memcpy(&full, content.data + offset, sizeof full);
    enum offload_kind kind = full.kind == OFFLOAD_EARLY_HIP ? OFFLOAD_HIP : full.kind;
    kind = language ? language : kind;
    bool lacks_pointer = is_short && (full.flags & ENTRY_TYPE_MASK) == ENTRY_MANAGED;
    *linked = (struct linked_entry){
        .name = string_at(reader, offset + (is_short ? offsetof(struct short_offload_entry, name)
                                                     : offsetof(struct offload_entry, name))),
        .kind = kind,
        .is_kernel = full.size == 0,
        .is_extern = kind != OFFLOAD_OPENMP && full.flags & ENTRY_EXTERN,
        .is_registrable = !language || (language == OFFLOAD_HIP && !lacks_pointer),
    };
    return is_short ? sizeof entry : sizeof full;
}

static bool read_section(struct reader *reader, enum offload_kind language,
                         linked_entry_vector *entries) {
    if (!apply_relocations(reader))
        return false;
    struct linked_entry entry;
    for (size_t at = 0, size; (size = read_entry(reader, at, language, &entry)); at += size)
        if (*entry.name) /* OpenMP's "requires" has an entry without one */
            VECTOR_PUSH(reader->job->arena, entries, entry);
    return true;
}

bool read_linked_entries(struct job *job, const char *name, struct bytes content,
                         linked_entry_vector *entries) {
    struct reader reader = {.job = job};
    if (!elf_machine_of(content) || content.data[EI_CLASS] != ELFCLASS64)
        return true;
    if (!elf_read(job, name, content, &reader.file))
        return false;
    for (uint32_t i = 0; i < reader.file.section_count; i++) {
        reader.section = &reader.file.sections[i];
        for (size_t s = 0; s < COUNT_OF(SECTIONS); s++)
            if (strcmp(reader.section->name, SECTIONS[s].name) == 0 &&
                !read_section(&reader, SECTIONS[s].kind, entries))
                return false;
    }
    return true;
}
