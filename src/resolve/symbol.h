/* What a name, or a local entry of a symbol table, stands for. */
#ifndef RESOLVE_SYMBOL_H
#define RESOLVE_SYMBOL_H

#include "amdgpu/abi/elf_abi.h"
#include "input/object.h"

#include <stdatomic.h>

enum symbol_kind {
    SYMBOL_UNDEFINED,
    SYMBOL_IN_SECTION,
    SYMBOL_ABSOLUTE,
    SYMBOL_COMMON,
    SYMBOL_LDS,
    SYMBOL_OPAQUE, /* defined by an object of which only the symbols are known, such as bitcode */
};

/* What a look-up or a relocation needs comes first, so that it is mostly in one cache line. */
struct symbol {
    uint32_t id;  /* later phases keep their results in arrays over it */
    uint8_t kind; /* enum symbol_kind */
    uint8_t type;
    uint8_t visibility;
    bool needed : 1;     /* some reference to it is not weak */
    bool redirected : 1; /* by --wrap: references to it lead to another symbol */
    const char *name;
    uint32_t name_size;
    uint32_t hash; /* of a global's name */

    /* The prevailing definition. */
    const struct section *section;
    const struct object *object;
    uint64_t value;
    uint64_t size;
    uint32_t index;          /* in the table of `object` */
    uint8_t alignment_shift; /* of a common symbol or an LDS variable */
    bool local;
    atomic_bool contested; /* the table had its name when a definition came */
    bool weak : 1;

    bool merged : 1;      /* a common symbol or an LDS variable that several objects define */
    bool traced : 1;      /* by --trace-symbol */
    bool localized : 1;   /* by a version script, which also makes it hidden */
    struct member *offer; /* the archive member that would define it */
};

typedef VECTOR(const struct symbol *) symbol_vector;

static inline struct bytes symbol_name(const struct symbol *symbol) {
    return bytes_of(symbol->name, symbol->name_size);
}

static inline uint64_t symbol_alignment(const struct symbol *symbol) {
    return UINT64_C(1) << symbol->alignment_shift;
}

static inline bool symbol_is_visible(const struct symbol *symbol) {
    return !symbol->local &&
           (symbol->visibility == STV_DEFAULT || symbol->visibility == STV_PROTECTED);
}

static inline bool symbol_is_descriptor(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_IN_SECTION && symbol->type == STT_OBJECT &&
           ends_with(symbol->name, AMDGPU_DESCRIPTOR_SUFFIX);
}

/* The loader looks up the section of each variable that it is shown, and finds kernels through
 * their descriptors alone, whatever -fvisibility made of them. */
static inline bool symbol_is_exported(const struct symbol *symbol) {
    return symbol->kind == SYMBOL_IN_SECTION && !symbol->local &&
           (symbol_is_visible(symbol) || symbol_is_descriptor(symbol)) &&
           section_is_loaded(symbol->section);
}

/* The symbol whose prevailing definition is entry `index` of `object`, or NULL. */
static inline const struct symbol *object_definition(const struct object *object, uint32_t index) {
    const struct symbol *symbol = object->symbols[index];
    return symbol->object == object && symbol->index == index ? symbol : NULL;
}

static inline const struct symbol *relocation_symbol(const struct object *object,
                                                     const elf_relocation *relocation) {
    return object->symbols[ELF64_R_SYM(relocation->r_info)];
}

static inline uint32_t relocation_symbol_id(const struct object *object,
                                            const elf_relocation *relocation) {
    return object->symbol_ids[ELF64_R_SYM(relocation->r_info)];
}

/* Sets `symbol` to the definition that entry `index` of `object` makes. */
void symbol_define(struct symbol *symbol, const struct object *object, uint32_t index);

/* A symbol's name for a message: printable, and demangled unless the job forbids it. */
const char *display_name(const struct job *job, const char *name);

#endif
