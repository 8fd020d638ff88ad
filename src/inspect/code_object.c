/* A kernel is a descriptor, joined by name with its code and its note. Unlike the linker, this
 * takes any version and any processor, and marks what it cannot tell as unknown. */
#include "inspect/code_object.h"

#include "amdgpu/abi/descriptor.h"
#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/metadata.h"
#include "amdgpu/abi/target_id.h"
#include "format/bitcode.h"
#include "inspect/kernel_notes.h"
#include "offload/bundle.h"
#include "support/map.h"

/* In version 2, a symbol of this type marks an amd_kernel_code_t that the kernel's code follows
 * (AMDGPUUsage, "Code Object V2 Predefined Symbols"; LLVM's AMDKernelCodeT.h). */
enum { V2_KERNEL_SYMBOL = 10, V2_HEADER_SIZE = 256 };
enum { V2_PROPERTIES = 56, V2_STACK = 60, V2_LDS = 64, V2_SGPRS = 84, V2_VGPRS = 86 };
enum { V2_DYNAMIC_STACK_BIT = 20 };

/* Kernels of one name, which `-r` can leave, take what has that name in its order. */
struct namesakes {
    id_vector numbers;
    size_t taken;
};

struct reader {
    struct job *job;
    struct elf_file elf;
    struct elf_symbols symbols;
    struct kernel_notes notes;
    const struct processor *processor; /* or NULL */
    struct map functions;              /* these two of struct namesakes */
    struct map notes_by_symbol;
};

const char *code_kind_name(enum code_kind kind) {
    static const char *const NAMES[] = {"image", "object", "bitcode", "spirv"};
    return NAMES[kind];
}

static void add_namesake(struct arena *arena, struct map *map, struct bytes name, uint32_t number) {
    void **slot = map_slot(arena, map, name);
    struct namesakes *namesakes = *slot = *slot ? *slot : ARENA_NEW(arena, struct namesakes);
    VECTOR_PUSH(arena, &namesakes->numbers, number);
}

static bool take_namesake(const struct map *map, struct bytes name, uint32_t *number) {
    struct namesakes *namesakes = map_find(map, name);
    if (!namesakes || namesakes->taken == namesakes->numbers.count)
        return false;
    *number = namesakes->numbers.items[namesakes->taken++];
    return true;
}

static unsigned symbol_type(const struct reader *reader, uint32_t index) {
    bool is_defined = elf_symbol_section(&reader->symbols, index) != 0;
    return is_defined ? ELF64_ST_TYPE(reader->symbols.items[index].st_info) : STT_NOTYPE;
}

static struct bytes symbol_name(const struct reader *reader, uint32_t index) {
    return bytes_of_string(elf_symbol_name(&reader->symbols, index));
}

static bool symbol_bytes(const struct reader *reader, uint32_t index, size_t size,
                         struct bytes *bytes) {
    const struct elf_section *section =
        &reader->elf.sections[elf_symbol_section(&reader->symbols, index)];
    uint64_t start = reader->elf.header.e_type == ET_REL ? 0 : section->address;
    return bytes_slice(section->content, reader->symbols.items[index].st_value - start, size,
                       bytes) ||
           elf_damaged(reader->job, &reader->elf, "the descriptor '%s' lies outside its section",
                       elf_symbol_name(&reader->symbols, index));
}

static struct kernel_note take_note(const struct reader *reader, uint32_t index) {
    uint32_t number;
    return take_namesake(&reader->notes_by_symbol, symbol_name(reader, index), &number)
               ? reader->notes.kernels.items[number]
               : silent_note();
}

static void set_if_unknown(struct listed_kernel *kernel, enum figure figure, int64_t value) {
    if (kernel->figures[figure] == FIGURE_UNKNOWN)
        kernel->figures[figure] = value;
}

/* The compiler pads the registers of a kernel whose LDS allows few waves anyway. They are the limit
 * only if the kernel could have more waves without the padding. */
static enum occupancy_limit limit_of(struct wave_mode mode, struct occupancy_demand demand,
                                     const int64_t *figures) {
    struct occupancy padded = occupancy_of(mode, demand);
    if (figures[FIGURE_VGPRS] != FIGURE_UNKNOWN)
        demand.vgprs = (uint32_t)MIN(demand.vgprs, figures[FIGURE_VGPRS]);
    if (figures[FIGURE_SGPRS] != FIGURE_UNKNOWN)
        demand.sgprs = (uint32_t)MIN(demand.sgprs, figures[FIGURE_SGPRS]);
    struct occupancy as_used = occupancy_of(mode, demand);
    return as_used.waves == padded.waves ? as_used.limit : padded.limit;
}

/* The descriptor decides, since it is what the hardware reads. */
static void add_occupancy(const struct family *family, const struct descriptor *descriptor,
                          uint32_t required_size, struct listed_kernel *kernel) {
    struct wave_mode mode = wave_mode_of(family, descriptor);
    struct occupancy_demand demand = descriptor_demand(descriptor, mode, required_size,
                                                       (uint32_t)kernel->figures[FIGURE_WORKGROUP]);
    kernel->figures[FIGURE_OCCUPANCY] = occupancy_of(mode, demand).waves;
    kernel->limit = limit_of(mode, demand, kernel->figures);
    kernel->wave_size = mode.wave_size;
    set_if_unknown(kernel, FIGURE_VGPRS, demand.vgprs);
    set_if_unknown(kernel, FIGURE_SGPRS, family->sgpr_file ? demand.sgprs : FIGURE_UNKNOWN);
    set_if_unknown(kernel, FIGURE_AGPRS, family->has_agprs ? FIGURE_UNKNOWN : 0);
}

static void describe(const struct reader *reader, const struct descriptor *descriptor,
                     const struct kernel_note *note, struct listed_kernel *kernel) {
    int64_t *figures = memcpy(kernel->figures, note->figures, sizeof kernel->figures);
    figures[FIGURE_STACK] = descriptor_get(descriptor, KD_STACK_SIZE);
    figures[FIGURE_LDS] = descriptor_get(descriptor, KD_LDS_SIZE);
    figures[FIGURE_DYNAMIC_STACK] =
        descriptor_get(descriptor, KD_DYNAMIC_STACK) || figures[FIGURE_DYNAMIC_STACK] > 0;
    set_if_unknown(kernel, FIGURE_WORKGROUP, DEFAULT_MAX_WORKGROUP_SIZE);
    if (reader->processor)
        add_occupancy(reader->processor->family, descriptor, note->required_workgroup_size, kernel);
}

static int64_t code_size(uint64_t symbol_size, uint64_t header_size) {
    bool is_known = symbol_size > header_size && symbol_size <= UINT32_MAX;
    return is_known ? (int64_t)(symbol_size - header_size) : FIGURE_UNKNOWN;
}

static bool read_kernel(const struct reader *reader, uint32_t index, struct listed_kernel *kernel) {
    struct bytes bytes;
    struct descriptor descriptor;
    if (!symbol_bytes(reader, index, DESCRIPTOR_SIZE, &bytes))
        return false;
    memcpy(descriptor.bytes, bytes.data, DESCRIPTOR_SIZE);
    kernel->symbol = symbol_name(reader, index);
    kernel->symbol.size -= strlen(AMDGPU_DESCRIPTOR_SUFFIX);
    struct kernel_note note = take_note(reader, index);
    uint32_t function;
    if (take_namesake(&reader->functions, kernel->symbol, &function))
        note.figures[FIGURE_CODE] = code_size(reader->symbols.items[function].st_size, 0);
    describe(reader, &descriptor, &note, kernel);
    return true;
}

/* The header has the hardware's registers and the wave size where a descriptor has them. */
static bool read_v2_kernel(const struct reader *reader, uint32_t index,
                           struct listed_kernel *kernel) {
    struct bytes header;
    struct descriptor descriptor;
    if (!symbol_bytes(reader, index, V2_HEADER_SIZE, &header))
        return false;
    memcpy(descriptor.bytes, header.data, DESCRIPTOR_SIZE);
    descriptor_set(&descriptor, KD_STACK_SIZE, load32(header.data + V2_STACK));
    descriptor_set(&descriptor, KD_LDS_SIZE, load32(header.data + V2_LDS));
    descriptor_set(&descriptor, KD_DYNAMIC_STACK,
                   load32(header.data + V2_PROPERTIES) >> V2_DYNAMIC_STACK_BIT & 1);
    kernel->symbol = symbol_name(reader, index);
    struct kernel_note note = take_note(reader, index);
    note.figures[FIGURE_SGPRS] = load16(header.data + V2_SGPRS);
    note.figures[FIGURE_VGPRS] = load16(header.data + V2_VGPRS);
    note.figures[FIGURE_CODE] = code_size(reader->symbols.items[index].st_size, V2_HEADER_SIZE);
    describe(reader, &descriptor, &note, kernel);
    return true;
}

/* Names may share their ends, but not so much that a small file stands for any amount of work. */
static bool check_name_lengths(const struct reader *reader) {
    enum { MOST_SHARING = 16 };
    uint64_t total = 0;
    for (uint32_t i = 1; i < reader->symbols.count; i++)
        if ((total += symbol_name(reader, i).size) > MOST_SHARING * reader->elf.content.size)
            return elf_damaged(reader->job, &reader->elf, "the names of its symbols overlap");
    return true;
}

static bool read_symbols(struct reader *reader) {
    struct job *job = reader->job;
    if (!elf_read_symbols(job, &reader->elf, SHT_SYMTAB, &reader->symbols) ||
        (!reader->symbols.count &&
         !elf_read_symbols(job, &reader->elf, SHT_DYNSYM, &reader->symbols)) ||
        !check_name_lengths(reader))
        return false;
    for (uint32_t i = 1; i < reader->symbols.count; i++)
        if (symbol_type(reader, i) == STT_FUNC)
            add_namesake(job->arena, &reader->functions, symbol_name(reader, i), i);
    return true;
}

static bool read_kernels(struct reader *reader, struct arena *arena, struct code_object *object) {
    for (uint32_t i = 0; i < reader->notes.kernels.count; i++)
        add_namesake(reader->job->arena, &reader->notes_by_symbol,
                     reader->notes.kernels.items[i].symbol, i);
    VECTOR_RESERVE(arena, &object->kernels, reader->notes.kernels.count);
    for (uint32_t i = 1; i < reader->symbols.count; i++) {
        struct listed_kernel kernel = {.owner = object};
        bool is_v2 = symbol_type(reader, i) == V2_KERNEL_SYMBOL;
        if (!is_v2 && !(symbol_type(reader, i) == STT_OBJECT &&
                        ends_with(elf_symbol_name(&reader->symbols, i), AMDGPU_DESCRIPTOR_SUFFIX)))
            continue;
        if (!(is_v2 ? read_v2_kernel : read_kernel)(reader, i, &kernel))
            return false;
        VECTOR_PUSH(arena, &object->kernels, kernel);
    }
    if (object->kernels.count < reader->notes.kernels.count)
        job_warning(reader->job, "%s: the metadata lists %zu kernels, but %zu have a descriptor",
                    object->file.name, reader->notes.kernels.count, object->kernels.count);
    return true;
}

/* The oldest files have no processor in their header, and the newest have one that we lack. */
static void read_target(struct reader *reader, struct arena *arena, struct code_object *object) {
    struct target target = target_of_header(&reader->elf.header);
    const char *noted = reader->notes.processor;
    unsigned number = reader->elf.header.e_flags & AMDGPU_PROCESSOR_MASK;
    if (!target.processor)
        target.processor = retired_processor_by_number(number);
    if (!target.processor && noted)
        target.processor = processor_by_name(bytes_of_string(noted));
    reader->processor = target.processor;
    struct processor unknown = {.name = noted ? arena_copy(arena, noted, strlen(noted))
                                              : arena_format(arena, "unknown-0x%02x", number)};
    target.processor = target.processor ? target.processor : &unknown;
    object->has_unknown_processor = !reader->processor;
    object->processor = target.processor->name;
    object->target = target_id(arena, &target);
    if (reader->elf.header.e_ident[EI_OSABI] == AMDGPU_OSABI_HSA)
        object->version = target.code_object_version;
}

/* The container's label says most. Without one, the module names its processor. One that cannot be
 * read is still listed, so that it can be extracted. */
static const char *target_of_portable_code(struct arena *arena, const struct device_file *file) {
    struct bundle_target label = bundle_id_parse(arena, file->id);
    if (*label.arch && strcmp(label.arch, "generic") != 0)
        return label.arch;
    struct bitcode_module module;
    if (!file->is_bitcode ||
        !bitcode_read(&(struct job){.arena = arena}, file->name, file->content, &module) ||
        !triple_is_amdgpu(module.triple))
        return "";
    return module.processor;
}

static void describe_portable_code(struct job *job, struct arena *arena,
                                   struct code_object *object) {
    const char *target = target_of_portable_code(job->arena, &object->file);
    object->kind = object->file.is_spirv ? CODE_SPIRV : CODE_BITCODE;
    object->target = *target ? arena_format(arena, "%s", target) : "unknown";
    object->processor = arena_copy(arena, object->target, strcspn(object->target, ":"));
}

bool code_object_read(struct job *job, struct arena *arena, struct code_object *object) {
    const struct device_file *file = &object->file;
    if (file->is_bitcode || file->is_spirv) {
        describe_portable_code(job, arena, object);
        return true;
    }
    struct reader reader = {.job = job};
    if (!elf_read(job, file->name, file->content, &reader.elf) ||
        !kernel_notes_read(job, &reader.elf, &reader.notes) || !read_symbols(&reader))
        return false;
    if (reader.elf.section_count == 0)
        return job_error(job, "%s: has no section table to find the kernels by", file->name);
    object->kind = reader.elf.header.e_type == ET_REL ? CODE_OBJECT : CODE_IMAGE;
    object->awaits_link =
        object->kind == CODE_OBJECT && elf_find_section(&reader.elf, AMDGPU_RECORDS_SECTION);
    read_target(&reader, arena, object);
    return read_kernels(&reader, arena, object);
}
