#include "input/object.h"

#include "amdgpu/abi/descriptor.h"
#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/relocation.h"
#include "input/records.h"
#include "support/printable.h"

#include <inttypes.h>

static bool is_relocation_table(const struct elf_section *header) {
    return header->type == SHT_RELA || header->type == SHT_REL || header->type == ELF_SHT_CREL;
}

static bool is_mergeable(const struct elf_section *header) {
    return (header->flags & (SHF_MERGE | SHF_WRITE | SHF_EXECINSTR)) == SHF_MERGE &&
           header->type == SHT_PROGBITS && header->entry_size && header->size;
}

static enum section_role role_of(const struct elf_section *header) {
    switch (header->type) {
    case SHT_GROUP:
        return ROLE_GROUP;
    case SHT_NULL:
    case SHT_SYMTAB:
    case SHT_SYMTAB_SHNDX:
    case SHT_STRTAB:
    case SHT_RELA:
    case SHT_REL:
    case ELF_SHT_CREL:
    case SHT_DYNSYM:
    case SHT_DYNAMIC:
        return ROLE_NONE;
    default:
        break;
    }
    if (strcmp(header->name, AMDGPU_RECORDS_SECTION) == 0)
        return ROLE_RECORDS;
    bool is_marker = !(header->flags & SHF_ALLOC) && header->content.size == 0 &&
                     !starts_with(header->name, ".debug");
    if (is_marker || (header->flags & SHF_EXCLUDE))
        return ROLE_NONE;
    if (strcmp(header->name, ".eh_frame") == 0 && header->type != SHT_NOBITS)
        return ROLE_EH_FRAME;
    return is_mergeable(header) ? ROLE_MERGEABLE : ROLE_CONTENT;
}

static bool check_section(struct job *job, const struct section *section) {
    const struct elf_file *file = &section->object->elf;
    const struct elf_section *header = section->header;
    uint64_t largest = section_is_code(section) ? CODE_SECTION_MAX_SIZE : SECTION_MAX_SIZE;
    if (header->flags & SHF_TLS)
        return job_error(job, "%s: %s is thread-local, which the HSA loader does not support",
                         file->name, header->name);
    if (header->alignment > SECTION_MAX_ALIGNMENT)
        return job_error(job, "%s: %s is aligned to %" PRIu64 " bytes, past the limit of %" PRIu64,
                         file->name, header->name, header->alignment, SECTION_MAX_ALIGNMENT);
    if (header->size > largest)
        return job_error(job, "%s: %s has %" PRIu64 " bytes, past the limit of %" PRIu64,
                         file->name, header->name, header->size, largest);
    if (section_is_code(section) &&
        (header->type != SHT_PROGBITS || section->role == ROLE_EH_FRAME))
        return elf_damaged(job, file, "%s is executable, but holds no code", header->name);
    return true;
}

/* Each name ends with a NUL. */
static void list_libraries(struct arena *arena, struct object *object, struct bytes names) {
    for (size_t at = 0, size; at < names.size; at += size + 1) {
        size = strnlen((const char *)names.data + at, names.size - at);
        if (size)
            VECTOR_PUSH(arena, &object->libraries, arena_copy(arena, names.data + at, size));
    }
}

static bool read_section(struct job *job, struct object *object, uint32_t index, bool strip_debug) {
    struct section *section = &object->sections[index];
    struct elf_section *header = &object->elf.sections[index];
    section->header = header;
    section->object = object;
    section->role = role_of(header);
    if (strip_debug && section_is_debug(section))
        section->role = ROLE_NONE;
    bool holds_record_strings = strcmp(header->name, AMDGPU_RECORD_STRINGS_SECTION) == 0;
    if (section->role == ROLE_NONE && !holds_record_strings)
        return true;
    if ((header->flags & SHF_COMPRESSED) && !elf_expand_section(job, &object->elf, header))
        return false;
    if (holds_record_strings) { /* its type differs between compilers */
        section->role = ROLE_NONE;
        object->record_strings = header->content;
        return true;
    }
    if (section->role == ROLE_GROUP)
        VECTOR_PUSH(job->arena, &object->groups, section);
    else if (section->role == ROLE_RECORDS)
        VECTOR_PUSH(job->arena, &object->records, section);
    else if (header->type == ELF_SHT_DEPENDENT_LIBRARIES)
        list_libraries(job->arena, object, header->content);
    else if (header->type == SHT_NOTE && metadata_is_in(header->content))
        section->role = ROLE_NONE;
    return section->role == ROLE_NONE
               ? metadata_read(job, object->name, header->content, &object->metadata)
               : check_section(job, section);
}

static bool read_group(struct job *job, struct object *object, const struct section *group) {
    struct bytes content = group->header->content;
    if (content.size < 4 || content.size % 4 || group->header->info >= object->entries.count)
        return elf_damaged(job, &object->elf, "a section group is malformed");
    for (size_t i = 0; i < group_size(group); i++) {
        uint32_t index = load32(content.data + 4 * (i + 1));
        if (index == 0 || index >= object->section_count || object->sections[index].group ||
            object->sections[index].role == ROLE_GROUP)
            return elf_damaged(job, &object->elf, "a group cannot hold section %u", index);
        object->sections[index].group = group;
    }
    return true;
}

static bool check_relocations(struct job *job, const struct section *section) {
    const struct elf_file *file = &section->object->elf;
    for (size_t i = 0; i < section->relocations.count; i++) {
        const elf_relocation *relocation = &section->relocations.items[i];
        const struct relocation_rule *rule = relocation_rule(relocation_type(relocation));
        if (!rule)
            return job_error(job, "%s: %s has a relocation of unknown type %u", file->name,
                             section->header->name, relocation_type(relocation));
        if (!range_fits(relocation->r_offset, rule->size, section->header->content.size))
            return elf_damaged(job, file, "a relocation lies outside %s", section->header->name);
    }
    return true;
}

static bool attach_relocations(struct job *job, struct object *object,
                               const struct elf_section *table) {
    if (table->info >= object->section_count || object->sections[table->info].relocations.items)
        return elf_damaged(job, &object->elf, "%s has no section of its own to relocate",
                           table->name);
    struct section *section = &object->sections[table->info];
    if (section->role == ROLE_NONE || section->role == ROLE_GROUP)
        return true;
    if (table->type == SHT_REL)
        return elf_damaged(job, &object->elf, "%s has no addends, which AMDGPU requires",
                           table->name);
    if (section->role == ROLE_MERGEABLE)
        section->role = ROLE_CONTENT; /* equal bytes would no longer mean equal values */
    return elf_read_relocations(job, &object->elf, table, object->entries.count,
                                &section->relocations) &&
           check_relocations(job, section);
}

static bool read_sections(struct job *job, struct object *object, bool strip_debug) {
    object->section_count = object->elf.section_count;
    object->sections = ARENA_ARRAY(job->arena, struct section, object->section_count);
    for (uint32_t i = 0; i < object->section_count; i++)
        if (!read_section(job, object, i, strip_debug))
            return false;
    for (uint32_t i = 0; i < object->section_count; i++)
        if (is_relocation_table(&object->elf.sections[i]) &&
            !attach_relocations(job, object, &object->elf.sections[i]))
            return false;
    for (size_t i = 0; i < object->groups.count; i++)
        if (!read_group(job, object, object->groups.items[i]))
            return false;
    return true;
}

static bool is_valid_symbol(const struct object *object, uint32_t index) {
    const elf_symbol *entry = &object->entries.items[index];
    uint32_t section = elf_symbol_section(&object->entries, index);
    if (section)
        return entry->st_value <= object->sections[section].header->size;
    if (entry->st_shndx == SHN_COMMON && index < object->entries.first_global)
        return false;
    if (entry->st_shndx == SHN_COMMON || entry->st_shndx == AMDGPU_LDS_SECTION)
        return is_power_of_two(entry->st_value) && entry->st_value <= SECTION_MAX_ALIGNMENT &&
               entry->st_size <= SECTION_MAX_SIZE;
    if (entry->st_shndx == SHN_UNDEF)
        return index == 0 || index >= object->entries.first_global;
    return entry->st_shndx == SHN_ABS;
}

static bool check_symbols(struct job *job, struct object *object) {
    const struct elf_symbols *entries = &object->entries;
    for (uint32_t i = 0; i < entries->count; i++) {
        if (!is_valid_symbol(object, i))
            return elf_damaged(job, &object->elf,
                               "symbol '%s' has no valid place, size or alignment",
                               elf_symbol_name(entries, i));
        object->has_lds |= entries->items[i].st_shndx == AMDGPU_LDS_SECTION;
    }
    return true;
}

const struct section *object_descriptor_section(const struct object *object, uint32_t index) {
    uint32_t section = elf_symbol_section(&object->entries, index);
    bool is_descriptor =
        section && ELF64_ST_TYPE(object->entries.items[index].st_info) == STT_OBJECT &&
        ends_with(elf_symbol_name(&object->entries, index), AMDGPU_DESCRIPTOR_SUFFIX);
    return is_descriptor ? &object->sections[section] : NULL;
}

const elf_relocation *descriptor_entry_relocation(const struct section *section, uint64_t offset) {
    struct elf_relocations all = section->relocations;
    size_t at = elf_first_relocation_from(all, offset + DESCRIPTOR_ENTRY_OFFSET);
    bool found = at < all.count && all.items[at].r_offset == offset + DESCRIPTOR_ENTRY_OFFSET;
    return found && relocation_type(&all.items[at]) == RELOC_REL64 ? &all.items[at] : NULL;
}

const struct section *object_kernel_section(const struct object *object, uint32_t index) {
    const struct section *section = object_descriptor_section(object, index);
    const elf_relocation *entry =
        section ? descriptor_entry_relocation(section, object->entries.items[index].st_value)
                : NULL;
    return entry ? object_section_of(object, (uint32_t)ELF64_R_SYM(entry->r_info)) : NULL;
}

/* The compiler leaves a descriptor outside the group of its kernel, but it goes with that group. */
static void list_comdats(struct arena *arena, struct object *object) {
    if (object->groups.count == 0)
        return;
    uint32_t *number_of_group = ARENA_ARRAY(arena, uint32_t, object->section_count);
    for (size_t i = 0; i < object->groups.count; i++) {
        const struct section *group = object->groups.items[i];
        if (!(load32(group->header->content.data) & GRP_COMDAT))
            continue;
        VECTOR_PUSH(arena, &object->comdats,
                    (struct comdat){object_entry_name(object, group->header->info), group});
        number_of_group[group - object->sections] = (uint32_t)object->comdats.count;
    }
    object->comdat_of = ARENA_ARRAY(arena, uint32_t, object->definitions.count);
    for (size_t d = 0; d < object->definitions.count; d++) {
        uint32_t index = object->definitions.items[d];
        const struct section *section = object_section_of(object, index);
        if (!section->group)
            section = object_kernel_section(object, index);
        if (section && section->group)
            object->comdat_of[d] = number_of_group[section->group - object->sections];
    }
}

static bool check_type(struct job *job, const struct elf_file *file) {
    if (file->header.e_type == ET_DYN)
        return job_error(job,
                         "%s is a linked code object, which cannot be linked again; compile "
                         "with -c, and in HIP with -fgpu-rdc",
                         file->name);
    if (file->header.e_type != ET_REL || file->section_count == 0)
        return elf_damaged(job, file, "it is not a relocatable object");
    return true;
}

struct object *object_read(struct job *job, const char *name, struct bytes content,
                           bool strip_debug) {
    struct object *object = ARENA_NEW(job->arena, struct object);
    object->name = printable_name(job->arena, name);
    object->given_name = name;
    bool valid = elf_read(job, object->name, content, &object->elf) &&
                 check_type(job, &object->elf) && target_read(job, &object->elf, &object->target) &&
                 elf_read_symbols(job, &object->elf, SHT_SYMTAB, &object->entries) &&
                 read_sections(job, object, strip_debug) && check_symbols(job, object) &&
                 records_check(job, object);
    if (!valid)
        return NULL;
    object_list_definitions(job->arena, object);
    list_comdats(job->arena, object);
    return object;
}
