/* Which definition of a name prevails, and what each reference leads to. */
#include "resolve/resolver.h"

/* A definition takes the place of one of a lower rank. */
enum rank { RANK_UNDEFINED, RANK_WEAK, RANK_COMMON, RANK_STRONG };

/* The compiler gathers a function's own LDS into a global __amdgpu_lds.FUNCTION, and a unit's
 * static LDS into __amdgpu_lds.__internal. Unless the function is global too, only a hash of the
 * unit's strong symbols keeps such a name apart from another unit's, and a unit may have none. So
 * those variables are made local. */
static void localize_private_lds(struct arena *arena, struct object *object) {
    struct map defined = {0};
    for (size_t d = 0; d < object->definitions.count; d++) {
        uint32_t index = object->definitions.items[d];
        struct symbol *symbol = object->symbols[index];
        if (object->entries.items[index].st_shndx != AMDGPU_LDS_SECTION ||
            !starts_with(symbol->name, AMDGPU_OWNED_LDS_PREFIX))
            continue;
        for (size_t i = defined.count ? SIZE_MAX : 0; i < object->definitions.count; i++)
            map_add(arena, &defined, symbol_name(object->symbols[object->definitions.items[i]]));
        symbol->local =
            !map_find(&defined, bytes_of_string(symbol->name + strlen(AMDGPU_OWNED_LDS_PREFIX)));
    }
}

/* Hashing a name waits for it to come from memory, unless all were asked for before. */
static void prefetch_defined_names(const struct object *object) {
    const struct elf_symbols *entries = &object->entries;
    for (size_t d = 0; d < object->definitions.count; d++) {
        size_t name = entries->items[object->definitions.items[d]].st_name;
        touch(entries->names + name);
        touch(entries->names + MIN(name + CACHE_LINE_SIZE, entries->names_size - 1));
    }
}

/* The table adopts a global's symbol if the name is new. So the symbols that an object defines lie
 * side by side for the passes that go through them. */
void create_symbols(struct arena *arena, struct symbol_table *table, struct object *object) {
    uint32_t count = object_own_count(object);
    uint32_t first_id = symbol_table_new_ids(table, count);
    struct symbol *symbols = ARENA_ARRAY(arena, struct symbol, count);
    object->symbols = ARENA_ARRAY(arena, struct symbol *, object->entries.count);
    prefetch_defined_names(object);
    for (uint32_t n = 0; n < count; n++) {
        uint32_t index = object_own_entry(object, n);
        struct symbol *symbol = object->symbols[index] = &symbols[n];
        symbol->id = first_id + n;
        symbol->local = index < object->entries.first_global;
        symbol_set_name(symbol, object_entry_name(object, index));
        if (symbol->local)
            symbol_define(symbol, object, index);
    }
    if (object->has_lds)
        localize_private_lds(arena, object);
}

/* Returns, for each COMDAT group from 1, whether it is discarded; NULL if none is. */
static const bool *resolve_comdats(struct resolver *resolver, struct object *object) {
    struct arena *arena = resolver->job->arena;
    bool *discarded = NULL;
    for (size_t i = 0; i < object->comdats.count; i++) {
        const struct comdat *comdat = &object->comdats.items[i];
        void **owner = comdat->signature ? map_slot(arena, &resolver->result->comdats,
                                                    bytes_of_string(comdat->signature))
                                         : NULL;
        if (owner && !*owner) {
            *owner = object;
        } else if (owner) {
            discarded = discarded ? discarded : ARENA_ARRAY(arena, bool, object->comdats.count + 1);
            discarded[i + 1] = true;
            if (!comdat->group)
                continue;
            object->sections[comdat->group - object->sections].discarded = true;
            for (size_t m = 0; m < group_size(comdat->group); m++)
                object->sections[group_section_index(comdat->group, m)].discarded = true;
        }
    }
    return discarded;
}

static enum rank rank_of(const struct symbol *symbol) {
    if (symbol->kind == SYMBOL_UNDEFINED)
        return RANK_UNDEFINED;
    if (symbol->kind == SYMBOL_COMMON)
        return RANK_COMMON;
    return symbol->weak ? RANK_WEAK : RANK_STRONG;
}

/* The same unit, built twice. The check of the modules' targets then names the cause. */
static bool are_for_two_processors(const struct object *a, const struct object *b) {
    return a->module && b->module && *a->module->processor && *b->module->processor &&
           strcmp(a->module->processor, b->module->processor) != 0;
}

static void report_clash(const struct resolver *resolver, const struct symbol *symbol,
                         const struct symbol *next) {
    struct job *job = resolver->job;
    if (resolver->options->selects_only || are_for_two_processors(symbol->object, next->object))
        return;
    const char *name = display_name(job, symbol->name);
    if (symbol->kind == SYMBOL_LDS)
        job_error(job, "'%s' is in LDS in %s, but not in %s", name, symbol->object->name,
                  next->object->name);
    else if (next->kind == SYMBOL_LDS)
        job_error(job, "'%s' is in LDS in %s, but not in %s", name, next->object->name,
                  symbol->object->name);
    else
        job_error(job, "duplicate symbol '%s'\n  defined in %s\n  defined in %s", name,
                  symbol->object->name, next->object->name);
}

static void take_definition(struct resolver *resolver, struct symbol *symbol,
                            const struct object *object, uint32_t index) {
    struct arena *arena = resolver->job->arena;
    symbol_define(symbol, object, index);
    if (symbol->kind == SYMBOL_COMMON)
        VECTOR_PUSH(arena, &resolver->commons, symbol);
    if (symbol->kind != SYMBOL_LDS)
        return;
    VECTOR_PUSH(arena, &resolver->result->lds_variables, symbol);
    /* After -r, several private variables of one name would share an object. */
    if (symbol->local && resolver->options->relocatable)
        symbol_set_name(symbol, arena_format(arena, "%s.%zu", symbol->name, object->index));
}

static void define(struct resolver *resolver, struct symbol *symbol, const struct object *object,
                   uint32_t index) {
    if (symbol->kind == SYMBOL_UNDEFINED) {
        take_definition(resolver, symbol, object, index);
        return;
    }
    struct symbol next = {0};
    symbol_define(&next, object, index);
    if (symbol->kind == next.kind && (next.kind == SYMBOL_COMMON || next.kind == SYMBOL_LDS)) {
        symbol->merged = true;
        symbol->size = MAX(symbol->size, next.size);
        symbol->alignment_shift = MAX(symbol->alignment_shift, next.alignment_shift);
        return;
    }
    bool one_is_lds = symbol->kind == SYMBOL_LDS || next.kind == SYMBOL_LDS;
    if (!one_is_lds && rank_of(&next) > rank_of(symbol))
        take_definition(resolver, symbol, object, index);
    else if (one_is_lds || (rank_of(&next) == RANK_STRONG && !resolver->options->allow_duplicates))
        report_clash(resolver, symbol, &next);
}

/* From the strictest on: internal, hidden, protected, default. */
static bool narrows_visibility(const struct symbol *symbol, const elf_symbol *entry) {
    uint8_t visibility = ELF64_ST_VISIBILITY(entry->st_other);
    return visibility != STV_DEFAULT &&
           (symbol->visibility == STV_DEFAULT || visibility < symbol->visibility);
}

static void narrow_visibility(struct symbol *symbol, const elf_symbol *entry) {
    if (narrows_visibility(symbol, entry))
        symbol->visibility = ELF64_ST_VISIBILITY(entry->st_other);
}

struct entering {
    struct symbol_table *table;
    struct object **objects;
    id_vector *open; /* by object */
};

static void adopt_definitions(struct job *job, void *shared, size_t index) {
    (void)job;
    const struct entering *entering = shared;
    symbol_table_adopt_definitions(entering->table, entering->objects[index]);
}

/* Whether it prevails whatever the order of the link, and enters no list that keeps that order. */
static bool stands_alone(const struct object *object, size_t definition) {
    uint32_t index = object->definitions.items[definition];
    uint16_t section = object->entries.items[index].st_shndx;
    return !object->symbols[index]->contested && section != SHN_COMMON &&
           section != AMDGPU_LDS_SECTION &&
           !(object->comdats.count && object->comdat_of[definition]);
}

static void define_lone_symbols(struct job *job, void *shared, size_t index) {
    const struct entering *entering = shared;
    const struct object *object = entering->objects[index];
    for (uint32_t d = 0; d < object->definitions.count; d++) {
        uint32_t entry = object->definitions.items[d];
        if (stands_alone(object, d)) {
            narrow_visibility(object->symbols[entry], &object->entries.items[entry]);
            symbol_define(object->symbols[entry], object, entry);
        } else {
            VECTOR_PUSH(job->arena, &entering->open[index], d);
        }
    }
}

const id_vector *enter_definitions(struct resolver *resolver, struct object **objects,
                                   size_t count) {
    struct job *job = resolver->job;
    struct entering entering = {&resolver->result->symbols, objects,
                                ARENA_ARRAY(job->arena, id_vector, count)};
    size_t definitions = 0;
    for (size_t i = 0; i < count; i++)
        definitions += objects[i]->definitions.count;
    symbol_table_reserve(job->arena, entering.table, definitions);
    job_for_each(job, count, adopt_definitions, &entering);
    job_for_each(job, count, define_lone_symbols, &entering);
    return entering.open;
}

void resolve_definitions(struct resolver *resolver, struct object *object, const id_vector *open) {
    struct arena *arena = resolver->job->arena;
    for (uint32_t i = 0; object->has_lds && i < object->entries.first_global; i++)
        if (object->symbols[i]->kind == SYMBOL_LDS)
            VECTOR_PUSH(arena, &resolver->result->lds_variables, object->symbols[i]);
    const bool *discarded = resolve_comdats(resolver, object);
    for (size_t i = 0; i < open->count; i++) {
        uint32_t d = open->items[i];
        uint32_t index = object->definitions.items[d];
        struct symbol *symbol = object->symbols[index];
        narrow_visibility(symbol, &object->entries.items[index]);
        if (discarded && discarded[object->comdat_of[d]])
            resolver_need(resolver, symbol, object);
        else
            define(resolver, symbol, object, index);
    }
}

struct reference_search {
    const struct symbol_table *table;
    struct object **objects;
    id_vector *unsettled; /* by object: the entries that will change their symbol, or make it */
};

/* Most references lead to a definition and change nothing, so they are settled in parallel. */
static void find_references(struct job *job, void *shared, size_t index) {
    const struct reference_search *search = shared;
    struct object *object = search->objects[index];
    symbol_table_find_references(search->table, object);
    object->symbol_ids = ARENA_ARRAY(job->arena, uint32_t, object->entries.count);
    for (uint32_t i = 0; i < object->entries.count; i++) {
        const elf_symbol *entry = &object->entries.items[i];
        const struct symbol *symbol = object->symbols[i];
        object->symbol_ids[i] = symbol ? symbol->id : 0;
        if (entry->st_shndx == SHN_UNDEF && i >= object->entries.first_global &&
            (!symbol || symbol->kind == SYMBOL_UNDEFINED || symbol->redirected ||
             narrows_visibility(symbol, entry)))
            VECTOR_PUSH(job->arena, &search->unsettled[index], i);
    }
}

static void settle_reference(struct resolver *resolver, struct object *object, uint32_t index) {
    const elf_symbol *entry = &object->entries.items[index];
    if (!object->symbols[index])
        object->symbols[index] =
            resolver_intern(resolver, elf_symbol_name(&object->entries, index));
    object->symbols[index] = redirected_reference(resolver, object, object->symbols[index]);
    object->symbol_ids[index] = object->symbols[index]->id;
    narrow_visibility(object->symbols[index], entry);
    if (ELF64_ST_BIND(entry->st_info) != STB_WEAK)
        resolver_need(resolver, object->symbols[index], object);
}

void resolve_references(struct resolver *resolver, struct object **objects, size_t count) {
    struct reference_search search = {&resolver->result->symbols, objects,
                                      ARENA_ARRAY(resolver->job->arena, id_vector, count)};
    job_for_each(resolver->job, count, find_references, &search);
    for (size_t o = 0; o < count; o++)
        for (size_t i = 0; i < search.unsettled[o].count; i++)
            settle_reference(resolver, objects[o], search.unsettled[o].items[i]);
}
