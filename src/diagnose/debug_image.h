/* An object's debug information, in the form that a DWARF reader takes. libdw does not know
 * AMDGPU's relocations, so we apply them. */
#ifndef DIAGNOSE_DEBUG_IMAGE_H
#define DIAGNOSE_DEBUG_IMAGE_H

#include "input/object.h"

static inline bool object_has_line_table(const struct object *object) {
    return elf_find_section(&object->elf, ".debug_line");
}

/* An ELF file with only the debug sections of `object`. It is empty if there is no line table. */
struct bytes debug_image_of(struct arena *arena, const struct object *object);

/* The address that a place in a loaded section has in that file. */
static inline uint64_t debug_image_address(const struct section *section, uint64_t offset) {
    return ((uint64_t)section->id + 1) << 32 | (uint32_t)offset;
}

#endif
