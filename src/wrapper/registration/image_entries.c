#include "wrapper/registration/image_entries.h"

#include "amdgpu/abi/backend.h"
#include "amdgpu/abi/elf_abi.h"
#include "format/elf_file.h"
#include "support/map.h"
#include "wrapper/command/triple.h"

#include <fnmatch.h>

enum { CUDA_ENTRY_POINT = 0x10 /* in st_other */, CUDA_OBJECT = 13 /* a symbol type */ };

/* Far above a device's memory; the host gets a shadow of each variable. */
#define MAX_VARIABLE_SIZE (UINT64_C(1) << 40)

enum { MAX_ALIGNMENT = 4096 };

struct listing {
    struct job *job;
    image_entry_vector *entries;
    struct map listed;
    /* Of the current image: */
    struct elf_file file;
    struct elf_symbols symbols;
    enum triple_family family;
};

/* Compilers and runtimes put these symbols in an image for their own use. */
static bool is_internal(const char *name) {
    static const char *const PATTERNS[] = {
        "amdgcn.device.*",
        "llvm.*",
        "__hip_cuid_*",
        "__omp_rtl_*",
        ".offloading.*",
        "__omp_offloading_*_environment",
        "__omp_offloading_*_exec_mode",
        "__init_array_*",
        "__fini_array_*",
        ".nv.*",
    };
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++)
        if (fnmatch(PATTERNS[i], name, 0) == 0)
            return true;
    return starts_with(name, BACKEND_CONTROL_PREFIX);
}

static void add_entry(struct listing *listing, struct image_entry entry) {
    struct arena *arena = listing->job->arena;
    if (map_add(arena, &listing->listed, bytes_of_string(entry.name)) && !is_internal(entry.name))
        VECTOR_PUSH(arena, listing->entries, entry);
}

static const char *without_suffix(struct arena *arena, const char *name, const char *suffix) {
    return ends_with(name, suffix) ? arena_copy(arena, name, strlen(name) - strlen(suffix)) : NULL;
}

/* The name under which the runtime finds the kernel; NULL for any other symbol. */
static const char *kernel_name(const struct listing *listing, uint32_t index) {
    const elf_symbol *symbol = &listing->symbols.items[index];
    const char *name = elf_symbol_name(&listing->symbols, index);
    if (listing->family == TRIPLE_AMDGPU)
        return without_suffix(listing->job->arena, name, AMDGPU_DESCRIPTOR_SUFFIX);
    bool is_entry = listing->family == TRIPLE_NVPTX ? symbol->st_other & CUDA_ENTRY_POINT
                                                    : starts_with(name, "__omp_offloading_");
    return is_entry && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? name : NULL;
}

static bool is_variable(const struct listing *listing, const elf_symbol *symbol) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    return symbol->st_size > 0 &&
           (type == STT_OBJECT || (listing->family == TRIPLE_NVPTX && type == CUDA_OBJECT));
}

static bool add_variable(struct listing *listing, uint32_t index, bool managed) {
    const elf_symbol *symbol = &listing->symbols.items[index];
    const struct elf_section *section =
        &listing->file.sections[elf_symbol_section(&listing->symbols, index)];
    const char *name = elf_symbol_name(&listing->symbols, index);
    const char *stem = without_suffix(listing->job->arena, name, MANAGED_SUFFIX);
    if (managed != (stem != NULL) || starts_with(section->name, ".nv.shared"))
        return true;
    uint64_t offset = symbol->st_value - section->address;
    if (!range_fits(offset, symbol->st_size, MIN(section->size, MAX_VARIABLE_SIZE)))
        return elf_damaged(listing->job, &listing->file, "%s lies outside its section", name);
    uint64_t aligned_to = offset | section->alignment | MAX_ALIGNMENT;
    struct image_entry entry = {.name = managed ? stem : name,
                                .size = symbol->st_size,
                                .alignment = aligned_to & -aligned_to,
                                .constant = !(section->flags & SHF_WRITE),
                                .managed = managed};
    bytes_slice(section->content, offset, entry.size, &entry.value);
    add_entry(listing, entry);
    return true;
}

/* Managed variables are listed in a pass of their own first, so that their pointers, which have the
 * same names, are not listed as variables. */
static bool list_symbols(struct listing *listing, bool managed) {
    for (uint32_t i = 1; i < listing->symbols.count; i++) {
        const elf_symbol *symbol = &listing->symbols.items[i];
        if (!elf_symbol_section(&listing->symbols, i) ||
            ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
            ELF64_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN)
            continue;
        const char *kernel = kernel_name(listing, i);
        if (kernel)
            add_entry(listing, (struct image_entry){.name = kernel});
        else if (is_variable(listing, symbol) && !add_variable(listing, i, managed))
            return false;
    }
    return true;
}

/* A stripped image has only the dynamic table, and a cubin only the other. */
bool read_image_symbols(struct job *job, const struct elf_file *image,
                        struct elf_symbols *symbols) {
    return elf_read_symbols(job, image, SHT_SYMTAB, symbols) &&
           (symbols->count || elf_read_symbols(job, image, SHT_DYNSYM, symbols));
}

static bool list_image(struct listing *listing, const struct device_image *image) {
    struct job *job = listing->job;
    const char *name = image->origin;
    listing->family = triple_family(image->triple);
    if (!elf_read(job, name, image->content, &listing->file))
        return false;
    if (listing->file.header.e_type == ET_REL)
        return job_error(job, "%s is an object, not a finished image; link it first", name);
    return read_image_symbols(job, &listing->file, &listing->symbols) &&
           list_symbols(listing, true) && list_symbols(listing, false);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct image_entry *)left)->name,
                  ((const struct image_entry *)right)->name);
}

bool list_image_entries(struct job *job, const device_image_vector *images,
                        image_entry_vector *entries) {
    struct listing listing = {.job = job, .entries = entries};
    for (size_t i = 0; i < images->count; i++)
        if (!list_image(&listing, &images->items[i]))
            return false;
    VECTOR_SORT(entries, by_name);
    return true;
}
