/* One unit of a link. Whatever the unit is, its symbols are shown as an ELF symbol table, so that
 * symbol resolution knows one form. Once read, everything in it is known to be well formed. */
#ifndef INPUT_OBJECT_H
#define INPUT_OBJECT_H

#include "amdgpu/abi/metadata.h"
#include "amdgpu/abi/target.h"
#include "format/bitcode.h"
#include "input/section.h"
#include "support/input_file.h"

#define SECTION_MAX_ALIGNMENT (UINT64_C(2) << 20)
#define SECTION_MAX_SIZE (UINT64_C(1) << 40)
#define CODE_SECTION_MAX_SIZE UINT64_C(0xffffffff)

struct comdat {
    const char *signature;       /* NULL for one of which every copy is kept */
    const struct section *group; /* NULL in bitcode */
};

struct object {
    const char *name;              /* for people to read */
    const char *given_name;        /* with any control characters as they were */
    const struct input_file *file; /* NULL if the bytes are not a file's */

    /* What symbol resolution reads. */
    struct elf_symbols entries;
    id_vector definitions; /* the global entries that are not SHN_UNDEF */
    VECTOR(struct comdat) comdats;
    uint32_t *comdat_of; /* for each of `definitions`: its place in `comdats` from 1, or 0 */
    bool has_lds;
    string_vector libraries; /* of #pragma comment(lib) */

    /* Bitcode has this, and no sections. Entry N + 1 is the module's symbol N. */
    const struct bitcode_module *module;

    /* A relocatable object for AMDGPU has these. */
    struct elf_file elf;
    struct target target;
    struct section *sections;
    uint32_t section_count;
    section_vector groups;
    section_vector records;
    struct bytes record_strings;
    size_t scope_count;
    struct object_metadata metadata;

    /* It has no records, since LLVM compiled it as a whole program, and the optimizer has proved
     * that none of its calls leaves it. Code with records calls none of its local functions. */
    bool is_closed;
    /* It is compiled from bitcode with an indirect call that may go through a cast pointer. */
    bool calls_any_function;

    /* Symbol resolution sets these. */
    size_t index;    /* in the link */
    size_t position; /* the input at which a linker that reads in order would have linked it */
    struct symbol **symbols; /* what each entry resolves to */
    uint32_t *symbol_ids; /* their ids. Most relocations need no more, which spares a cache miss. */
};

typedef VECTOR(const struct object *) object_vector;

/* `content` is an ELF file for AMDGPU. Touches nothing shared, so objects are read in parallel.
 * Returns NULL after an error. */
struct object *object_read(struct job *job, const char *name, struct bytes content,
                           bool strip_debug);

/* Reads only the symbols, of bitcode or of a 64-bit ELF file for any machine. NULL after an error.
 */
struct object *object_read_symbols(struct job *job, const char *name, struct bytes content);

/* The step of those two that fills `definitions`. */
void object_list_definitions(struct arena *arena, struct object *object);

/* The section of entry `index`; the null section if it has none. */
static inline const struct section *object_section_of(const struct object *object, uint32_t index) {
    return &object->sections[elf_symbol_section(&object->entries, index)];
}

/* A section symbol goes by the name of its section. */
static inline const char *object_entry_name(const struct object *object, uint32_t index) {
    bool is_section = object->sections && index < object->entries.first_global &&
                      ELF64_ST_TYPE(object->entries.items[index].st_info) == STT_SECTION &&
                      elf_symbol_section(&object->entries, index);
    return is_section ? object_section_of(object, index)->header->name
                      : elf_symbol_name(&object->entries, index);
}

/* If entry `index` is a kernel descriptor: its section, and the section of its code if a relocation
 * leads there. Otherwise NULL. */
const struct section *object_descriptor_section(const struct object *object, uint32_t index);
const struct section *object_kernel_section(const struct object *object, uint32_t index);

/* The relocation that leads from the descriptor at `offset` to its code, or NULL. */
const elf_relocation *descriptor_entry_relocation(const struct section *section, uint64_t offset);

/* The entries that define something, local ones first. Most of a table is references. */
static inline uint32_t object_own_count(const struct object *object) {
    return object->entries.first_global + (uint32_t)object->definitions.count;
}

static inline uint32_t object_own_entry(const struct object *object, uint32_t number) {
    uint32_t locals = object->entries.first_global;
    return number < locals ? number : object->definitions.items[number - locals];
}

static inline uint32_t relocation_type(const elf_relocation *relocation) {
    return (uint32_t)ELF64_R_TYPE(relocation->r_info);
}

/* The members of a group section follow its flags, as section indices. */
static inline size_t group_size(const struct section *group) {
    return group->header->content.size / 4 - 1;
}

static inline uint32_t group_section_index(const struct section *group, size_t index) {
    return load32(group->header->content.data + 4 * (index + 1));
}

static inline const struct section *group_section(const struct section *group, size_t index) {
    return &group->object->sections[group_section_index(group, index)];
}

#endif
