/* The compiler makes every LDS symbol global. It gives a static one a name of its own only where
 * code uses it, and a static named barrier only in a unit with a strong symbol. Any other looks
 * just like the declaration of an extern, so neither joining two of one name nor parting them is
 * safe. */
#include "amdgpu/facts/steps.h"

enum use { USED_BY_DATA = 1, USED_BY_CODE = 2 };

static bool may_be_static(const struct object *object, uint32_t index) {
    const elf_symbol *entry = &object->entries.items[index];
    return entry->st_shndx == AMDGPU_LDS_SECTION && entry->st_size &&
           ELF64_ST_BIND(entry->st_info) == STB_GLOBAL &&
           ELF64_ST_VISIBILITY(entry->st_other) == STV_DEFAULT && object->symbols[index]->merged &&
           !starts_with(object->symbols[index]->name, AMDGPU_OWNED_LDS_PREFIX);
}

/* By entry: its uses. */
static const uint8_t *find_uses(struct arena *arena, const struct object *object) {
    uint8_t *uses = ARENA_ARRAY(arena, uint8_t, object->entries.count);
    for (uint32_t s = 0; s < object->section_count; s++) {
        const struct section *section = &object->sections[s];
        for (size_t i = 0; section_is_loaded(section) && i < section->relocations.count; i++)
            uses[ELF64_R_SYM(section->relocations.items[i].r_info)] |=
                section_is_code(section) ? USED_BY_CODE : USED_BY_DATA;
    }
    return uses;
}

static bool has_strong_symbol(const struct object *object) {
    for (size_t d = 0; d < object->definitions.count; d++) {
        const elf_symbol *entry = &object->entries.items[object->definitions.items[d]];
        if (ELF64_ST_BIND(entry->st_info) == STB_GLOBAL && entry->st_shndx != AMDGPU_LDS_SECTION)
            return true;
    }
    return false;
}

static const struct object *other_definer(const object_vector *objects, const struct object *own,
                                          const struct symbol *symbol) {
    for (size_t o = 0; symbol->object == own && o < objects->count; o++) {
        const struct object *other = objects->items[o];
        for (size_t d = 0; other != own && d < other->definitions.count; d++)
            if (other->symbols[other->definitions.items[d]] == symbol)
                return other;
    }
    return symbol->object;
}

void check_static_lds(struct job *job, const struct facts_draft *draft,
                      const struct object *object) {
    const struct resolution *resolution = draft->facts->resolution;
    if (!object->has_lds || resolution->members.items[object->index]->is_piece)
        return;
    bool has_tables = draft->objects[object->index].has_lds_tables;
    const uint8_t *uses = has_tables ? find_uses(job->arena, object) : NULL;
    bool names_barriers_apart = has_strong_symbol(object);
    for (size_t d = 0; (uses || !names_barriers_apart) && d < object->definitions.count; d++) {
        uint32_t index = object->definitions.items[d];
        if (!may_be_static(object, index))
            continue;
        const struct symbol *symbol = object->symbols[index];
        if (lds_space_of(symbol) == SPACE_BARRIERS ? names_barriers_apart
                                                   : !uses || uses[index] != USED_BY_DATA)
            continue;
        job_error(job,
                  "'%s' is in LDS in both %s and %s, and the first does not show whether its own "
                  "is static\n  if it is, rename it; if they are one, declare it there with hidden "
                  "visibility",
                  display_name(job, symbol->name), object->name,
                  other_definer(&resolution->objects, object, symbol)->name);
        return;
    }
}
