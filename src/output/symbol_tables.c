/* .symtab and .strtab. Each object's symbols are a run of their own, so runs are written in
 * parallel. */
#include "input/anchor.h"
#include "output/steps.h"

/* A run holds either symbols or, under -r, the section symbols of output sections. */
struct run {
    symbol_vector symbols;
    VECTOR(struct output_section *) sections;
    size_t names_size;
    const struct chunk *names;
};

enum { LOCALS, GLOBALS, BINDING_COUNT };

struct plan {
    const struct layout *layout;
    struct run *runs[BINDING_COUNT]; /* the linker's own symbols, then those of each object */
};

static bool is_global(const struct layout *layout, const struct symbol *symbol) {
    if (layout_is_relocatable(layout) || symbol->kind == SYMBOL_UNDEFINED)
        return !symbol->local;
    return symbol_is_exported(symbol);
}

static uint16_t section_field(const struct output_section *section, uint32_t *wide_index) {
    *wide_index = section->index < SHN_LORESERVE ? 0 : section->index;
    return *wide_index ? SHN_XINDEX : (uint16_t)section->index;
}

Elf64_Sym output_symbol_entry(const struct layout *layout, const struct symbol *symbol,
                              uint32_t *wide_index) {
    bool relocatable = layout_is_relocatable(layout);
    unsigned binding = symbol->weak ? STB_WEAK : STB_GLOBAL;
    unsigned type = symbol->type;
    Elf64_Sym entry = {.st_other = symbol->visibility,
                       .st_value = layout->addresses[symbol->id],
                       .st_size = symbol->size};
    *wide_index = 0;
    if (symbol->kind == SYMBOL_UNDEFINED) {
        binding = symbol->needed ? STB_GLOBAL : STB_WEAK;
    } else if (symbol->kind == SYMBOL_IN_SECTION) {
        entry.st_shndx =
            section_field(layout->inputs[symbol->section->id].chunk->output, wide_index);
    } else if (symbol->kind != SYMBOL_ABSOLUTE && relocatable) {
        entry.st_shndx = symbol->kind == SYMBOL_LDS ? AMDGPU_LDS_SECTION : SHN_COMMON;
        entry.st_value = symbol_alignment(symbol);
    } else {
        /* The loader looks up the section of every STT_OBJECT, and these have none. */
        entry.st_shndx = SHN_ABS;
        type = type == STT_OBJECT && !relocatable ? STT_NOTYPE : type;
    }
    if (!relocatable && !symbol_is_visible(symbol) && symbol_is_descriptor(symbol))
        entry.st_other = STV_PROTECTED;
    entry.st_info = (uint8_t)ELF64_ST_INFO(is_global(layout, symbol) ? binding : STB_LOCAL, type);
    return entry;
}

/* Under -r the groups are in the output too, and a group's signature may be a symbol in it. */
static bool is_in_output(const struct layout *layout, const struct symbol *symbol) {
    return symbol_is_live(layout->selection, symbol) ||
           (symbol->kind == SYMBOL_IN_SECTION && symbol->section->role == ROLE_GROUP &&
            layout->inputs[symbol->section->id].chunk);
}

/* The loader reads .symtab, so stripping leaves the exported symbols there. Under -r every symbol
 * stays, since a relocation or a record may name it. */
static bool is_listed(const struct layout *layout, const struct symbol *symbol) {
    const struct output_options *options = layout->options;
    if (!is_in_output(layout, symbol) || symbol->type == STT_SECTION ||
        (symbol->local && symbol->index == 0))
        return false;
    if (layout_is_relocatable(layout) || symbol_is_exported(symbol) || symbol_is_descriptor(symbol))
        return true;
    if (symbol->local && (options->discard_locals || starts_with(symbol->name, ".L")))
        return false;
    return options->strip != STRIP_ALL && !starts_with(symbol->name, ANCHOR_PREFIX);
}

static size_t name_size_of(const struct symbol *symbol) {
    return symbol->type == STT_SECTION || symbol->name_size == 0 ? 0 : symbol->name_size + 1;
}

static void add_to_run(struct arena *arena, struct run *run, const struct symbol *symbol) {
    VECTOR_PUSH(arena, &run->symbols, symbol);
    run->names_size += name_size_of(symbol);
}

static void list_object(struct job *job, void *shared, const struct object *object) {
    struct plan *plan = shared;
    VECTOR_RESERVE(job->arena, &plan->runs[LOCALS][object->index + 1].symbols,
                   object_own_count(object));
    for (uint32_t i = 0; i < object_own_count(object); i++) {
        const struct symbol *symbol = object_definition(object, object_own_entry(object, i));
        if (symbol && is_listed(plan->layout, symbol))
            add_to_run(job->arena, &plan->runs[is_global(plan->layout, symbol)][object->index + 1],
                       symbol);
    }
}

static size_t run_size(const struct run *run) {
    return run->symbols.count + run->sections.count;
}

static Elf64_Sym run_entry(const struct layout *layout, const struct run *run, size_t index,
                           uint32_t *wide_index) {
    if (run->symbols.count)
        return output_symbol_entry(layout, run->symbols.items[index], wide_index);
    return (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                       .st_shndx = section_field(run->sections.items[index], wide_index)};
}

static void write_entries(struct job *job, const struct layout *layout, const struct chunk *chunk,
                          uint8_t *out) {
    (void)job;
    const struct run *run = chunk->source;
    uint64_t name = run->names->address;
    for (size_t i = 0; i < run_size(run); i++) {
        uint32_t wide_index;
        Elf64_Sym entry = run_entry(layout, run, i, &wide_index);
        size_t name_size = run->symbols.count ? name_size_of(run->symbols.items[i]) : 0;
        entry.st_name = name_size ? (uint32_t)name : 0;
        name += name_size;
        memcpy(out + i * sizeof entry, &entry, sizeof entry);
    }
}

static void write_wide_indices(struct job *job, const struct layout *layout,
                               const struct chunk *chunk, uint8_t *out) {
    (void)job;
    for (size_t i = 0; i < run_size(chunk->source); i++) {
        uint32_t wide_index;
        run_entry(layout, chunk->source, i, &wide_index);
        store32(out + i * sizeof wide_index, wide_index);
    }
}

static void write_names(struct job *job, const struct layout *layout, const struct chunk *chunk,
                        uint8_t *out) {
    (void)job, (void)layout;
    const struct run *run = chunk->source;
    for (size_t i = 0; i < run->symbols.count; i++) {
        size_t size = name_size_of(run->symbols.items[i]);
        memcpy(out, run->symbols.items[i]->name, size);
        out += size;
    }
}

/* Each table opens with an entry of zeros. */
static struct output_section *start_table(struct arena *arena, struct layout *layout,
                                          const char *name, uint32_t type, uint64_t entry_size,
                                          uint64_t alignment) {
    struct elf_section header = {name, .type = type, .size = MAX(entry_size, 1),
                                 .entry_size = entry_size, .alignment = alignment};
    return output_add_alone(arena, layout, chunk_create(arena, header, NULL, NULL));
}

static const struct chunk *extend_table(struct arena *arena, struct output_section *table,
                                        uint64_t size, chunk_writer *write, const struct run *run) {
    struct chunk *chunk = ARENA_NEW(arena, struct chunk);
    const struct chunk *first = table->chunks.items[0];
    *chunk = (struct chunk){first->header, .size = size, .alignment = first->alignment,
                            .write = write, .source = run};
    output_append(arena, table, chunk);
    return chunk;
}

static void number_run(struct layout *layout, const struct run *run, uint32_t first) {
    for (uint32_t i = 0; i < run->sections.count; i++)
        run->sections.items[i]->symbol_index = first + i;
    for (uint32_t i = 0; layout->symbol_indices && i < run->symbols.count; i++)
        layout->symbol_indices[run->symbols.items[i]->id] = first + i;
}

static void add_tables(struct job *job, struct layout *layout, const struct plan *plan,
                       size_t run_count) {
    struct arena *arena = job->arena;
    bool has_wide_indices = layout->sections.count >= SHN_LORESERVE;
    struct output_section *symtab = layout->symtab =
        start_table(arena, layout, ".symtab", SHT_SYMTAB, sizeof(Elf64_Sym), sizeof(uint64_t));
    struct output_section *strtab = start_table(arena, layout, ".strtab", SHT_STRTAB, 0, 1);
    struct output_section *wide =
        has_wide_indices ? start_table(arena, layout, ".symtab_shndx", SHT_SYMTAB_SHNDX, 4, 4)
                         : NULL;
    symtab->linked = strtab;
    if (wide)
        wide->linked = symtab;
    uint64_t count = 1;
    uint64_t names_size = 1;
    for (size_t binding = 0; binding < BINDING_COUNT; binding++) {
        symtab->header.info = (uint32_t)count; /* in the end, the index of the first global */
        for (struct run *run = plan->runs[binding]; run < plan->runs[binding] + run_count; run++) {
            size_t size = run_size(run);
            if (size == 0)
                continue;
            run->names = extend_table(arena, strtab, run->names_size, write_names, run);
            extend_table(arena, symtab, size * sizeof(Elf64_Sym), write_entries, run);
            if (wide)
                extend_table(arena, wide, size * sizeof(uint32_t), write_wide_indices, run);
            number_run(layout, run, (uint32_t)count);
            count += size;
            names_size += run->names_size;
        }
    }
    if (names_size > UINT32_MAX)
        job_error(job, "the symbols' names are past ELF's limit of 4 GiB");
}

void add_symbol_table(struct job *job, struct layout *layout, symbol_vector undefined) {
    struct arena *arena = job->arena;
    size_t run_count = layout->resolution->objects.count + 1;
    struct plan plan = {
        layout,
        {ARENA_ARRAY(arena, struct run, run_count), ARENA_ARRAY(arena, struct run, run_count)}};
    for (size_t i = 0; layout_is_relocatable(layout) && i < layout->sections.count; i++)
        if (layout->sections.items[i]->chunks.items[0]->input)
            VECTOR_PUSH(arena, &plan.runs[LOCALS][0].sections, layout->sections.items[i]);
    for (size_t i = 0; i < undefined.count; i++)
        add_to_run(arena, &plan.runs[GLOBALS][0], undefined.items[i]);
    for_each_object(job, layout->resolution, list_object, &plan);
    add_tables(job, layout, &plan, run_count);
}
