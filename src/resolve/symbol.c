#include "resolve/symbol.h"

#include "names/names.h"
#include "support/printable.h"

static enum symbol_kind kind_of(const struct object *object, const elf_symbol *entry) {
    bool knows_kinds = object->sections || object->module;
    if (knows_kinds && entry->st_shndx == SHN_COMMON)
        return SYMBOL_COMMON;
    if (knows_kinds && entry->st_shndx == AMDGPU_LDS_SECTION)
        return SYMBOL_LDS;
    return object->sections ? SYMBOL_ABSOLUTE : SYMBOL_OPAQUE;
}

void symbol_define(struct symbol *symbol, const struct object *object, uint32_t index) {
    const elf_symbol *entry = &object->entries.items[index];
    uint32_t section = object->sections ? elf_symbol_section(&object->entries, index) : 0;
    symbol->kind = (uint8_t)(section ? SYMBOL_IN_SECTION : kind_of(object, entry));
    symbol->object = object;
    symbol->index = index;
    symbol->section = section ? &object->sections[section] : NULL;
    symbol->size = entry->st_size;
    symbol->type = ELF64_ST_TYPE(entry->st_info);
    symbol->weak = ELF64_ST_BIND(entry->st_info) == STB_WEAK;
    bool value_is_alignment = symbol->kind == SYMBOL_COMMON || symbol->kind == SYMBOL_LDS;
    symbol->value = value_is_alignment ? 0 : entry->st_value;
    symbol->alignment_shift =
        value_is_alignment ? (uint8_t)__builtin_ctzll(MAX(entry->st_value, 1)) : 0;
}

static const char *demangle_symbol(struct arena *arena, const char *name) {
    if (starts_with(name, AMDGPU_OWNED_LDS_PREFIX))
        return arena_format(arena, "%s%s", AMDGPU_OWNED_LDS_PREFIX,
                            demangle(arena, name + strlen(AMDGPU_OWNED_LDS_PREFIX)));
    return demangle(arena, name);
}

const char *display_name(const struct job *job, const char *name) {
    return printable_name(job->arena, job->no_demangle ? name : demangle_symbol(job->arena, name));
}
