/* Objects of which only the symbols are known: bitcode, and ELF files for other linkers. */
#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/target_id.h"
#include "format/file_kind.h"
#include "input/object.h"
#include "support/printable.h"

void object_list_definitions(struct arena *arena, struct object *object) {
    const struct elf_symbols *entries = &object->entries;
    size_t count = 0;
    for (uint32_t i = entries->first_global; i < entries->count; i++)
        count += entries->items[i].st_shndx != SHN_UNDEF;
    VECTOR_RESERVE(arena, &object->definitions, count);
    for (uint32_t i = entries->first_global; i < entries->count; i++)
        if (entries->items[i].st_shndx != SHN_UNDEF)
            VECTOR_PUSH(arena, &object->definitions, i);
}

/* An LDS variable merges with others of its name, as in an object. Its size is not known yet. */
static uint16_t section_index_for(const struct bitcode_module *module,
                                  const struct bitcode_symbol *symbol) {
    if (!symbol->defined)
        return SHN_UNDEF;
    if (symbol->address_space == AMDGPU_LDS_ADDRESS_SPACE && triple_is_amdgpu(module->triple))
        return AMDGPU_LDS_SECTION;
    return symbol->common ? SHN_COMMON : SHN_ABS;
}

static struct elf_symbols entries_of(struct arena *arena, const struct bitcode_module *module) {
    Elf64_Sym *entries = ARENA_ARRAY(arena, Elf64_Sym, module->symbols.count + 1);
    struct buffer names = {.arena = arena};
    buffer_extend(&names, 1);
    for (size_t i = 0; i < module->symbols.count; i++) {
        const struct bitcode_symbol *symbol = &module->symbols.items[i];
        entries[i + 1] = (Elf64_Sym){
            .st_name = (uint32_t)names.size,
            .st_info = (uint8_t)ELF64_ST_INFO(symbol->weak ? STB_WEAK : STB_GLOBAL, STT_NOTYPE),
            .st_other = symbol->visibility,
            .st_shndx = section_index_for(module, symbol)};
        buffer_append(&names, symbol->name, strlen(symbol->name) + 1);
    }
    return (struct elf_symbols){.items = entries,
                                .count = (uint32_t)module->symbols.count + 1,
                                .first_global = 1,
                                .names = buffer_string(&names),
                                .names_size = names.size};
}

static bool read_module(struct job *job, struct object *object, struct bytes content) {
    struct bitcode_module *module = ARENA_NEW(job->arena, struct bitcode_module);
    if (!bitcode_read(job, object->name, content, module))
        return false;
    object->module = module;
    object->libraries = module->libraries;
    object->entries = entries_of(job->arena, module);
    object_list_definitions(job->arena, object);
    for (size_t i = 0; i < module->comdats.count; i++)
        VECTOR_PUSH(job->arena, &object->comdats, (struct comdat){module->comdats.items[i], NULL});
    object->comdat_of = ARENA_ARRAY(job->arena, uint32_t, object->definitions.count);
    for (size_t d = 0; d < object->definitions.count; d++)
        object->comdat_of[d] = module->symbols.items[object->definitions.items[d] - 1].comdat;
    return true;
}

struct object *object_read_symbols(struct job *job, const char *name, struct bytes content) {
    struct object *object = ARENA_NEW(job->arena, struct object);
    object->name = printable_name(job->arena, name);
    object->given_name = name;
    if (file_kind_of(content) == FILE_BITCODE)
        return read_module(job, object, content) ? object : NULL;
    if (!elf_read(job, name, content, &object->elf) ||
        !elf_read_symbols(job, &object->elf, SHT_SYMTAB, &object->entries))
        return NULL;
    object_list_definitions(job->arena, object);
    return object;
}
