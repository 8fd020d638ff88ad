/* One AMDGPU ELF file, object or image, as the verifier sees it. The sections of an object are
 * given addresses far apart, so that one number names a place in either kind of file. */
#ifndef AMDGPU_VERIFY_READ_MODULE_H
#define AMDGPU_VERIFY_READ_MODULE_H

#include "amdgpu/abi/target.h"
#include "amdgpu/verify/read/findings.h"
#include "support/input_file.h"
#include "support/map.h"

/* The target of a call or a relocation. */
struct module_reference {
    uint32_t symbol;  /* in an object, the global symbol that it goes through; or 0 */
    uint64_t address; /* 0 where the module does not define it */
};

typedef VECTOR(struct module_reference) module_reference_vector;

struct call_site {
    struct module_reference callee;
    uint64_t site;
    bool is_tail;
    bool is_relocated; /* if not, the callee must stay at the same distance */
};

/* Registers are counted as the highest number plus one; SGPRs without VCC and the like. */
struct resource_use {
    uint32_t vgprs;
    uint32_t agprs;
    uint32_t sgprs;
    uint32_t frame; /* bytes per work-item */
    bool vcc;
    bool flat_scratch;
    bool dynamic_frame;
};

enum { HIDDEN_SLOT_BYTES = 8, HIDDEN_SLOTS = 32 };

/* What the reachable instructions of a function show. Each count is a lower bound. A site is an
 * address, and 0 if there is none. */
struct code_summary {
    struct resource_use usage;
    VECTOR(struct call_site) calls;
    module_reference_vector references; /* in an object, the addresses that it computes */
    uint64_t indirect_site;             /* a call whose callee is not a constant */
    uint64_t undecodable_site;          /* where the analysis had to stop */
    uint32_t hidden_loads;      /* bit N: a load starts at slot N of the hidden kernel arguments */
    uint64_t stray_access_site; /* to private memory, well outside the declared frame */
    unsigned wave_size;         /* 0 unless the code works in one wave size only */
    bool sets_stack_pointer;
    bool spills_addresses; /* so `indirect_site` may be a direct call that was not traced */
};

struct module_function {
    const char *name;
    uint64_t address;
    struct bytes code;
    uint32_t section;
    bool named;                             /* by a symbol */
    bool has_type_id;                       /* in the records of this module */
    const struct module_kernel *kernel;     /* if it is the entry of one */
    const struct function_records *records; /* the records of its resources; or NULL */
    struct code_summary summary;
};

struct module {
    struct findings findings;
    struct subject subject;
    struct elf_file elf;
    struct target target;
    const struct input_file *source; /* that holds it; NULL for a buffer */
    bool is_image;
    bool is_member; /* of an archive, so a link may have left it out */
    bool has_records;
    bool is_closed; /* as for verifier_mark_closed */
    bool disassembled;
    struct elf_symbols symbols; /* .symtab; .dynsym in an image without one */
    struct elf_symbols dynamic_symbols;
    const char *const *redirections;     /* as for verifier_redirect_symbols; or NULL */
    struct elf_relocations *relocations; /* of an object, by the section that they patch */
    struct elf_relocations dynamic_relocations;
    VECTOR(const struct elf_section *) loaded; /* by address */
    VECTOR(struct module_function) functions;  /* by address; they do not overlap */
    VECTOR(struct function_records) records;
    VECTOR(struct module_kernel) kernels; /* by entry */
    struct map kernels_by_name;
    const struct msgpack_object *printf_formats; /* or NULL */
};

typedef VECTOR(struct module *) module_vector;

/* Reads the header, the symbols and the relocations. Returns NULL after an error. */
struct module *module_read(struct job *job, const char *name, struct bytes content);

static inline const struct family *module_family(const struct module *module) {
    return module->target.processor->family;
}

/* Gives back the pages of a part of an image that has been read, so that a large library is never
 * all in memory. They return when they are read again. */
void module_evict(const struct module *module, struct bytes part);

/* The loaded section that holds `address`, or NULL. */
const struct elf_section *module_section_at(const struct module *module, uint64_t address);

/* Returns false unless one section has content for the whole range. */
bool module_bytes_at(const struct module *module, uint64_t address, uint64_t size,
                     struct bytes *content);

/* Returns 0 for a symbol that is not in a loaded section. */
uint64_t module_symbol_address(const struct module *module, uint32_t symbol);

struct module_reference module_locate(const struct module *module, uint32_t symbol,
                                      uint64_t offset);

/* The relocations of an object that patch `size` bytes from `address`, in the given section. */
struct elf_relocations module_relocations_in(const struct module *module, uint32_t section,
                                             uint64_t address, uint64_t size);

/* The function that holds `address`, or that starts there. NULL if there is none. */
struct module_function *module_function_around(const struct module *module, uint64_t address);
struct module_function *module_function_at(const struct module *module, uint64_t address);

/* Returns the name of the symbol or function, or else a location such as ".text+0x40". */
const char *module_name_of(struct arena *arena, const struct module *module,
                           struct module_reference reference);

/* What the loader stores at `address` of an image, as an offset from the image's start. */
enum loaded_pointer { POINTER_NONE, POINTER_INTO_IMAGE, POINTER_IMPORTED };
enum loaded_pointer module_pointer_at(const struct module *image, uint64_t address,
                                      uint64_t *pointer);

static inline bool module_symbol_is_local(const struct module *module, uint32_t symbol) {
    return symbol < module->symbols.first_global;
}

static inline uint32_t symbol_of_relocation(const elf_relocation *relocation) {
    return (uint32_t)ELF64_R_SYM(relocation->r_info);
}

bool module_symbol_is_lds(const struct module *module, uint32_t symbol);

#endif
