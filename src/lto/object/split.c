#include "lto/object/split.h"

#include "amdgpu/abi/elf_abi.h"
#include "lto/object/note.h"
#include "lto/object/splitter.h"
#include "support/id_map.h"

struct share *make_shares(const struct splitter *splitter) {
    struct share *shares = ARENA_ARRAY(splitter->arena, struct share, splitter->count);
    for (uint32_t i = 0; i < splitter->count; i++)
        shares[i].content.arena = splitter->arena;
    return shares;
}

static size_t first_relocation_from(const struct draft_section *section, uint64_t offset) {
    return elf_first_relocation_from(
        (struct elf_relocations){section->relocations.items, section->relocations.count}, offset);
}

void copy_to_share(const struct splitter *splitter, const struct draft_section *section,
                   uint64_t offset, uint64_t size, struct share *share) {
    for (size_t i = first_relocation_from(section, offset);
         i < section->relocations.count && section->relocations.items[i].r_offset < offset + size;
         i++) {
        Elf64_Rela moved = section->relocations.items[i];
        moved.r_offset += share->content.size - offset;
        VECTOR_PUSH(splitter->arena, &share->relocations, moved);
    }
    buffer_append(&share->content, section->header.content.data + offset, size);
}

static uint32_t add_section(const struct splitter *splitter, uint32_t member,
                            struct draft_section section) {
    struct draft *draft = &splitter->members[member];
    section.header.name = untag_placeholders(splitter->arena, section.header.name);
    VECTOR_PUSH(splitter->arena, &draft->sections, section);
    return (uint32_t)draft->sections.count - 1;
}

void hand_out_shares(const struct splitter *splitter, uint32_t index, const struct share *shares) {
    uint32_t *places = ARENA_ARRAY(splitter->arena, uint32_t, splitter->count);
    splitter->fates[index].places = places;
    for (uint32_t member = 0; member < splitter->count; member++) {
        struct draft_section part = {splitter->batch->sections.items[index].header,
                                     shares[member].relocations};
        part.header.content = buffer_bytes(&shares[member].content);
        if (part.header.content.size)
            places[member] = add_section(splitter, member, part);
    }
}

static uint32_t owner_of_symbol(const struct splitter *splitter, size_t index) {
    const struct draft_symbol *symbol = &splitter->batch->symbols.items[index];
    uint32_t owner = splitter->fates[symbol->section].owner;
    owner = owner == NO_MEMBER ? member_of_name(symbol->name) : owner;
    return owner < splitter->count ? owner : NO_MEMBER;
}

uint32_t owner_at(const struct splitter *splitter, const struct draft_section *section,
                  uint64_t offset) {
    size_t first = first_relocation_from(section, offset);
    return first < section->relocations.count
               ? owner_of_symbol(splitter, ELF64_R_SYM(section->relocations.items[first].r_info))
               : NO_MEMBER;
}

static bool give_own_sections(const struct splitter *splitter) {
    for (uint32_t i = 0; i < splitter->batch->sections.count; i++) {
        const struct draft_section *section = &splitter->batch->sections.items[i];
        struct section_fate *fate = &splitter->fates[i];
        fate->owner = i ? member_of_name(section->header.name) : NO_MEMBER;
        if (fate->owner == NO_MEMBER)
            continue;
        if (fate->owner >= splitter->count || section->header.link)
            return false;
        fate->places = ARENA_NEW(splitter->arena, uint32_t);
        *fate->places = add_section(splitter, fate->owner, *section);
    }
    return true;
}

static bool is_left_out(const struct elf_section *section) {
    /* No function is in .text, which has at most the padding that the linker adds anyway. */
    return section->size == 0 || strcmp(section->name, ".text") == 0 ||
           strcmp(section->name, AMDGPU_RECORD_STRINGS_SECTION) == 0;
}

/* They go in the order of this table, since that in the batch depends on its first member. */
static bool share_out_sections(const struct splitter *splitter) {
    static const struct {
        const char *name;
        bool (*split)(const struct splitter *, uint32_t);
    } SHARED[] = {{".rodata", split_descriptors}, {AMDGPU_RECORDS_SECTION, split_records},
                  {".eh_frame", split_frames},    {".debug_frame", split_debug_frames},
                  {".comment", split_comment},    {NOTE_SECTION, split_notes}};
    const struct draft *batch = splitter->batch;
    for (size_t i = 0; i < COUNT_OF(SHARED); i++) {
        uint32_t index = draft_find_section(batch, SHARED[i].name);
        if (index && !SHARED[i].split(splitter, index))
            return false;
    }
    for (uint32_t i = 1; i < splitter->first_appendix; i++)
        if (!splitter->fates[i].places && !is_left_out(&batch->sections.items[i].header))
            return false;
    for (uint32_t i = splitter->first_appendix; i < batch->sections.count; i++)
        add_section(splitter, i - splitter->first_appendix, batch->sections.items[i]);
    return true;
}

/* Returns the symbol's place in the member, or 0 if the member cannot have it. */
static uint32_t take_symbol(const struct splitter *splitter, uint32_t member, size_t index,
                            struct id_map *places) {
    uint32_t *place = id_map_slot(splitter->arena, places, index);
    struct draft_symbol symbol = splitter->batch->symbols.items[index];
    const struct section_fate *fate = &splitter->fates[symbol.section];
    uint32_t owner = owner_of_symbol(splitter, index);
    bool is_anyones = symbol.entry.st_shndx == SHN_UNDEF ||
                      (ELF64_ST_TYPE(symbol.entry.st_info) == STT_SECTION && fate->places);
    if (*place || (owner != member && !(owner == NO_MEMBER && is_anyones)))
        return *place;
    if (symbol.section) {
        symbol.section = !fate->places ? 0 : fate->places[fate->owner == NO_MEMBER ? member : 0];
        if (!symbol.section)
            return 0;
    }
    symbol.name = untag_placeholders(splitter->arena, symbol.name);
    symbol.entry.st_value = splitter->values[index];
    *place = (uint32_t)splitter->members[member].symbols.count;
    VECTOR_PUSH(splitter->arena, &splitter->members[member].symbols, symbol);
    return *place;
}

/* A member's symbols come in the order of their first use, and then the other definitions. */
static bool give_symbols(const struct splitter *splitter, uint32_t member, id_vector defined) {
    struct draft *draft = &splitter->members[member];
    struct id_map places = {0};
    for (size_t s = 1; s < draft->sections.count; s++) {
        relocation_vector old = draft->sections.items[s].relocations;
        relocation_vector *fresh = &draft->sections.items[s].relocations;
        *fresh = (relocation_vector){0};
        VECTOR_RESERVE(splitter->arena, fresh, old.count);
        for (size_t i = 0; i < old.count; i++) {
            Elf64_Rela relocation = old.items[i];
            size_t index = ELF64_R_SYM(relocation.r_info);
            uint32_t place = index ? take_symbol(splitter, member, index, &places) : 0;
            if (index && !place)
                return false;
            relocation.r_info = ELF64_R_INFO(place, ELF64_R_TYPE(relocation.r_info));
            fresh->items[fresh->count++] = relocation;
        }
    }
    for (size_t i = 0; i < defined.count; i++)
        if (!take_symbol(splitter, member, defined.items[i], &places))
            return false;
    return true;
}

/* Local absolute symbols, such as NAME.num_vgpr, only served the assembler. */
static bool is_needless(const Elf64_Sym *entry) {
    return entry->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(entry->st_info) == STT_SECTION ||
           (entry->st_shndx == SHN_ABS && ELF64_ST_BIND(entry->st_info) == STB_LOCAL);
}

static bool share_out_symbols(const struct splitter *splitter) {
    id_vector *defined = ARENA_ARRAY(splitter->arena, id_vector, splitter->count);
    for (uint32_t i = 1; i < splitter->batch->symbols.count; i++) {
        uint32_t owner = owner_of_symbol(splitter, i);
        if (is_needless(&splitter->batch->symbols.items[i].entry))
            continue;
        if (owner == NO_MEMBER)
            return false;
        VECTOR_PUSH(splitter->arena, &defined[owner], i);
    }
    for (uint32_t member = 0; member < splitter->count; member++)
        if (!give_symbols(splitter, member, defined[member]))
            return false;
    return true;
}

struct draft *split_batch(struct job *job, const struct draft *batch, uint32_t count,
                          bool has_appendices) {
    struct arena *arena = job->arena;
    struct splitter splitter = {job,
                                arena,
                                batch,
                                count,
                                (uint32_t)batch->sections.count - (has_appendices ? count : 0),
                                ARENA_ARRAY(arena, struct draft, count),
                                ARENA_ARRAY(arena, struct section_fate, batch->sections.count),
                                ARENA_ARRAY(arena, uint64_t, batch->symbols.count)};
    for (size_t i = 0; i < batch->symbols.count; i++)
        splitter.values[i] = batch->symbols.items[i].entry.st_value;
    for (struct draft *member = splitter.members; member < splitter.members + count; member++) {
        member->header = batch->header;
        VECTOR_PUSH(arena, &member->sections, batch->sections.items[0]);
        VECTOR_PUSH(arena, &member->symbols, batch->symbols.items[0]);
    }
    return give_own_sections(&splitter) && share_out_sections(&splitter) &&
                   share_out_symbols(&splitter)
               ? splitter.members
               : NULL;
}
