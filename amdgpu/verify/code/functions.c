/* Where the functions of a module start and end. */
#include "amdgpu/verify/code/code.h"
#include "amdgpu/verify/read/kernel.h"
#include "amdgpu/verify/read/records.h"

enum { WORD = 4, KERNEL_ALIGNMENT = 256 };

/* A symbol, kernel or record that says that a function starts at `address`. */
struct start {
    uint64_t address;
    uint64_t size;    /* 0 if it does not say */
    const char *name; /* or NULL */
    size_t rank;      /* at one address, the lowest rank gives the name */
};

typedef VECTOR(struct start) start_vector;

static int by_address_and_rank(const void *left, const void *right) {
    const struct start *a = left;
    const struct start *b = right;
    return a->address != b->address ? compare_numbers(a->address, b->address)
                                    : compare_numbers(a->rank, b->rank);
}

static bool is_padding(const uint8_t *word) {
    static const uint32_t S_NOP = 0xbf800000;
    static const uint32_t S_CODE_END = 0xbf9f0000;
    return load32(word) == 0 || load32(word) == S_NOP || load32(word) == S_CODE_END;
}

/* Whether the section ends at `address`, or has only padding up to where a kernel could start. */
static bool has_no_code_at(const struct elf_section *section, uint64_t address) {
    struct bytes rest = section->content;
    uint64_t offset = address - section->address;
    for (uint64_t at = offset; at - offset < KERNEL_ALIGNMENT && range_fits(at, WORD, rest.size);
         at += WORD)
        if (!is_padding(rest.data + at))
            return false;
    return (section->flags & SHF_EXECINSTR) && offset <= rest.size;
}

/* A function whose body is unreachable has no instructions. Its symbol has size 0, and shares its
 * address with whatever follows. Assembly may also leave out the size, but then has code there. */
static void mark_empty_kernels(struct arena *scratch, struct module *module) {
    struct map sized = {0};
    for (uint32_t i = 1; i < module->symbols.count; i++) {
        if (ELF64_ST_TYPE(module->symbols.items[i].st_info) != STT_FUNC ||
            !module->symbols.items[i].st_size)
            continue;
        uint64_t *address = ARENA_NEW(scratch, uint64_t);
        *address = module_symbol_address(module, i);
        *map_slot(scratch, &sized, bytes_of(address, sizeof *address)) = address;
    }
    for (uint32_t i = 1; i < module->symbols.count; i++) {
        if (ELF64_ST_TYPE(module->symbols.items[i].st_info) != STT_FUNC ||
            module->symbols.items[i].st_size)
            continue;
        struct module_kernel *kernel = map_find(
            &module->kernels_by_name, bytes_of_string(elf_symbol_name(&module->symbols, i)));
        uint64_t address = module_symbol_address(module, i);
        const struct elf_section *section =
            &module->elf.sections[elf_symbol_section(&module->symbols, i)];
        if (kernel && address && kernel->entry == address)
            kernel->is_empty = has_no_code_at(section, address) ||
                               map_find(&sized, bytes_of(&address, sizeof address));
    }
}

static start_vector list_starts(struct arena *arena, const struct module *module) {
    start_vector starts = {0};
    for (size_t i = 0; i < module->kernels.count; i++) {
        const struct module_kernel *kernel = &module->kernels.items[i];
        if (!kernel->is_empty)
            VECTOR_PUSH(arena, &starts,
                        (struct start){kernel->entry, 0, kernel->subject.symbol, 0});
    }
    for (uint32_t i = 1; i < module->symbols.count; i++) {
        const elf_symbol *symbol = &module->symbols.items[i];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        /* Assembly need not give the type of a function that it exports. */
        if (type == STT_FUNC || (type == STT_NOTYPE && !module_symbol_is_local(module, i)))
            VECTOR_PUSH(arena, &starts,
                        (struct start){module_symbol_address(module, i), symbol->st_size,
                                       elf_symbol_name(&module->symbols, i),
                                       symbol->st_size ? i : i + module->symbols.count});
    }
    for (size_t i = 0; i < module->records.count; i++)
        VECTOR_PUSH(arena, &starts,
                    (struct start){module->records.items[i].function.address, 0, NULL, SIZE_MAX});
    VECTOR_SORT(&starts, by_address_and_rank);
    return starts;
}

static void add_function(struct module *module, const struct elf_section *section,
                         struct start start, uint64_t end) {
    struct module_function function = {
        .name = start.name ? start.name
                           : module_name_of(subject_arena(&module->subject), module,
                                            (struct module_reference){0, start.address}),
        .address = start.address,
        .code = bytes_of(section->content.data + (start.address - section->address),
                         end - start.address),
        .section = (uint32_t)(section - module->elf.sections),
        .named = start.name != NULL};
    VECTOR_PUSH(subject_arena(&module->subject), &module->functions, function);
}

/* The compiler opens each function that is not a kernel by waiting for all memory operations. */
static bool may_open_function(const struct code_cursor *before, const struct instruction *first) {
    return first->operation == OP_WAIT && load16(before->rest.data) == 0;
}

/* Splits code that has no symbol size into functions. A function ends at a return, or at a call or
 * trap that may not return, if no branch goes past that point and a prologue follows. */
static void add_unsized(struct module *module, struct decoder *decoder,
                        const struct elf_section *section, struct start start, uint64_t end) {
    struct bytes code =
        bytes_of(section->content.data + (start.address - section->address), end - start.address);
    struct code_cursor cursor = decoder_start(
        decoder, module->target.processor, module_family(module)->wave_size, code, start.address);
    struct code_cursor before = cursor;
    struct instruction instruction;
    uint64_t furthest_target = start.address;
    uint64_t possible_end = 0;
    for (; decode_next(&cursor, &instruction); before = cursor) {
        if (possible_end && is_padding(before.rest.data))
            continue;
        if (possible_end && furthest_target <= possible_end &&
            furthest_target != instruction.address && may_open_function(&before, &instruction)) {
            add_function(module, section, start, possible_end);
            start = (struct start){.address = instruction.address};
        }
        if (is_branch(&instruction))
            furthest_target = MAX(furthest_target, instruction.target);
        bool may_end = !falls_through(&instruction) || instruction.operation == OP_CALL ||
                       instruction.operation == OP_TRAP;
        possible_end = may_end ? cursor.address : 0;
    }
    add_function(module, section, start,
                 possible_end && furthest_target <= possible_end ? possible_end : end);
}

static void add_unnamed(struct module *module, struct decoder *decoder,
                        const struct elf_section *section, uint64_t from, uint64_t end) {
    while (end - from >= WORD && is_padding(section->content.data + (from - section->address)))
        from += WORD;
    if (decoder && end - from >= WORD)
        add_unsized(module, decoder, section, (struct start){.address = from}, end);
}

/* Consumes the starts that lie in `section`. A function ends at the next start at the latest. */
static void add_section(struct module *module, struct decoder *decoder,
                        const struct elf_section *section, start_vector starts, size_t *next) {
    uint64_t end = section->address + section->content.size;
    uint64_t covered = section->address;
    while (*next < starts.count && starts.items[*next].address < MAX(section->address, 1))
        ++*next;
    while (*next < starts.count && starts.items[*next].address < end) {
        struct start start = starts.items[*next];
        for (; *next < starts.count && starts.items[*next].address == start.address; ++*next)
            start.size = MAX(start.size, starts.items[*next].size);
        add_unnamed(module, decoder, section, covered, start.address);
        covered = *next < starts.count ? MIN(starts.items[*next].address, end) : end;
        if (start.size && start.size < covered - start.address)
            covered = start.address + start.size;
        if (start.size || !decoder)
            add_function(module, section, start, covered);
        else
            add_unsized(module, decoder, section, start, covered);
    }
    add_unnamed(module, decoder, section, covered, end);
}

static void attach_kernels_and_records(struct module *module) {
    for (size_t i = 0; i < module->kernels.count; i++) {
        struct module_function *function =
            module_function_at(module, module->kernels.items[i].entry);
        if (function && !function->kernel && !module->kernels.items[i].is_empty)
            function->kernel = &module->kernels.items[i];
    }
    for (size_t i = 0; i < module->records.count; i++) {
        const struct function_records *scope = &module->records.items[i];
        struct module_function *function = module_function_at(module, scope->function.address);
        if (function && scope->has_resources &&
            (!function->records || may_describe_empty_function(module, function->records)))
            function->records = scope;
        if (function)
            function->has_type_id |= scope->type_ids.count > 0;
    }
}

void module_find_functions(struct module *module, struct decoder *decoder) {
    struct arena *scratch = arena_child(subject_arena(&module->subject));
    mark_empty_kernels(scratch, module);
    start_vector starts = list_starts(scratch, module);
    size_t next = 0;
    uint64_t taken = 0;
    for (size_t i = 0; i < module->loaded.count; i++) {
        const struct elf_section *section = module->loaded.items[i];
        if (!(section->flags & SHF_EXECINSTR) || !section->content.size || section->address < taken)
            continue;
        add_section(module, decoder, section, starts, &next);
        taken = section->address + section->size;
    }
    attach_kernels_and_records(module);
    arena_release(scratch);
}
