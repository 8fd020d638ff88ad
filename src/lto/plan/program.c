#include "lto/plan/program.h"

#include "names/names.h"

struct program_reader {
    struct arena *arena;
    struct program *program;
    uint32_t *definitions; /* by symbol id: the entity that prevails, from 1 */
    bool *seen_outside;    /* by symbol id: an object, an option or assembly names it */
    bool *seen_by_object;
    bool *must_export; /* by symbol id: some definition of it cannot be omitted */
    id_vector pending;
};

/* An alias names a body, and not a symbol: another definition of that name does not replace it. */
static uint32_t body_of(const struct program *program, uint32_t index) {
    const struct entity *entity;
    while (has_flag(entity = &program->entities[index], VALUE_PLAIN_ALIAS) &&
           entity->value->reference_count)
        index = program->first_entity[module_index(program, entity)] +
                entity->module->summary.references.items[entity->value->first_reference].value;
    return index;
}

struct entity_reference reference_of(const struct program *program, const struct entity *user,
                                     uint32_t index) {
    const struct summary_reference *reference =
        &user->module->summary.references.items[user->value->first_reference + index];
    uint32_t named = program->first_entity[module_index(program, user)] + reference->value;
    uint32_t target =
        user->value->kind == VALUE_ALIAS && has_flag(&program->entities[named], VALUE_DEFINED)
            ? body_of(program, named)
            : program->entities[named].target;
    return (struct entity_reference){named, target, reference->calls, reference->takes_address};
}

static bool is_in_discarded_comdat(const struct program *program, const struct entity *entity) {
    const char *comdat = summary_string(&entity->module->summary, entity->value->comdat);
    const struct object *owner =
        *comdat ? map_find(&program->modules->resolution->comdats, bytes_of_string(comdat)) : NULL;
    return owner && owner != entity->module->object;
}

/* Writes only the entities of one module, and the entries of the symbols that it defines. */
static void match_symbols(struct job *job, void *shared, size_t index) {
    const struct program_reader *reader = shared;
    struct program *program = reader->program;
    const struct lto_module *module = &program->modules->items[index];
    const struct object *object = module->object;
    struct arena *scratch = arena_child(job->arena);
    struct map entries = {0};
    for (uint32_t i = 1; i < object->entries.count; i++)
        *map_slot(scratch, &entries, bytes_of_string(elf_symbol_name(&object->entries, i))) =
            (void *)&object->symbols[i];
    for (uint32_t i = 0; i < module->summary.values.count; i++) {
        uint32_t id = program->first_entity[index] + i;
        struct entity *entity = &program->entities[id];
        *entity = (struct entity){&module->summary.values.items[i], module, .target = OUTSIDE};
        struct symbol *const *entry =
            has_flag(entity, VALUE_LOCAL)
                ? NULL
                : map_find(&entries, bytes_of_string(linker_name(entity)));
        entity->symbol = entry ? *entry : NULL;
        entity->prevails =
            entry ? object_definition(object, (uint32_t)(entry - object->symbols)) != NULL
                  : has_flag(entity, VALUE_DEFINED) && !is_in_discarded_comdat(program, entity);
        if (entry && entity->prevails)
            reader->definitions[entity->symbol->id] = id + 1;
    }
    arena_release(scratch);
}

/* Of the copies to inline of what no module defines, the first stands for all. */
static uint32_t find_target(const struct program_reader *reader, uint32_t id, uint32_t *copies) {
    const struct entity *entity = &reader->program->entities[id];
    uint32_t definition = entity->symbol ? reader->definitions[entity->symbol->id] : 0;
    if (definition && !is_common(entity))
        return body_of(reader->program, definition - 1);
    if (!entity->symbol)
        return has_flag(entity, VALUE_DEFINED) ? body_of(reader->program, id) : OUTSIDE;
    if (!has_flag(entity, VALUE_ONLY_A_COPY))
        return OUTSIDE;
    uint32_t *first = &copies[entity->symbol->id];
    *first = *first ? *first : id + 1;
    return *first - 1;
}

/* A definition that has lost its name is still written through its aliases. */
static void find_targets(struct program_reader *reader) {
    struct program *program = reader->program;
    uint32_t *copies =
        ARENA_ARRAY(reader->arena, uint32_t, program->modules->resolution->symbols.id_count);
    for (uint32_t id = 0; id < program->count; id++) {
        struct entity *entity = &program->entities[id];
        entity->target = find_target(reader, id, copies);
        entity->may_be_written |= has_flag(entity, VALUE_MAY_BE_WRITTEN);
        if (entity->target == OUTSIDE)
            continue;
        struct entity *target = &program->entities[entity->target];
        target->may_be_written |= has_flag(entity, VALUE_MAY_BE_WRITTEN);
        target->always_inlined |= has_flag(entity, VALUE_ALWAYS_INLINED);
    }
}

static void note_outside_uses(struct program_reader *reader, const string_vector *roots) {
    const struct resolution *resolution = reader->program->modules->resolution;
    for (size_t o = 0; o < resolution->objects.count; o++) {
        const struct object *object = resolution->objects.items[o];
        for (uint32_t i = object->entries.first_global; i < object->entries.count; i++) {
            const struct bitcode_symbol *own =
                object->module ? &object->module->symbols.items[i - 1] : NULL;
            reader->seen_outside[object->symbol_ids[i]] |= !own;
            reader->seen_by_object[object->symbol_ids[i]] |= !own;
            reader->must_export[object->symbol_ids[i]] |= !own || (own->defined && !own->omissible);
        }
    }
    for (size_t i = 0; i < roots->count; i++) {
        const struct symbol *symbol = symbol_table_find(&resolution->symbols, roots->items[i]);
        if (symbol)
            reader->seen_outside[symbol->id] = true;
    }
}

static void keep(struct program_reader *reader, uint32_t id) {
    if (id != OUTSIDE && !reader->program->entities[id].live) {
        reader->program->entities[id].live = true;
        VECTOR_PUSH(reader->arena, &reader->pending, id);
    }
}

static void keep_as_root(struct program_reader *reader, uint32_t id) {
    if (id != OUTSIDE)
        reader->program->entities[id].root = true;
    keep(reader, id);
}

static void keep_for_assembly(struct program_reader *reader, uint32_t id) {
    struct entity *entity = &reader->program->entities[id];
    if (!has_flag(entity, VALUE_DEFINED) || has_flag(entity, VALUE_KERNEL))
        return;
    entity->named_by_assembly = entity->address_taken = true;
    keep_as_root(reader, id);
}

/* Assembly may do anything with a symbol, and no reference shows that. */
static void keep_named_by_assembly(struct program_reader *reader, uint32_t module) {
    const struct program *program = reader->program;
    const string_vector *words = &program->modules->items[module].summary.assembly_words;
    struct map named = {0};
    for (size_t i = 0; i < words->count; i++) {
        const struct symbol *symbol =
            symbol_table_find(&program->modules->resolution->symbols, words->items[i]);
        map_add(reader->arena, &named, bytes_of_string(words->items[i]));
        if (symbol && reader->definitions[symbol->id])
            keep_for_assembly(reader, reader->definitions[symbol->id] - 1);
    }
    for (uint32_t id = program->first_entity[module];
         words->count && id < program->first_entity[module + 1]; id++)
        if (has_flag(&program->entities[id], VALUE_LOCAL) &&
            map_find(&named, bytes_of_string(linker_name(&program->entities[id]))))
            keep_for_assembly(reader, id);
}

/* OpenMPOpt adds calls of these to a kernel that it makes SPMD, or gives a state machine. */
static void keep_openmp_helpers(struct program_reader *reader) {
    static const char *const HELPERS[] = {"__kmpc_get_hardware_thread_id_in_block",
                                          "__kmpc_get_hardware_num_threads_in_block",
                                          "__kmpc_get_warp_size",
                                          "__kmpc_barrier_simple_spmd",
                                          "__kmpc_barrier_simple_generic",
                                          "__kmpc_kernel_parallel",
                                          "__kmpc_kernel_end_parallel",
                                          "__kmpc_global_thread_num"};
    struct program *program = reader->program;
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        const struct symbol *symbol =
            symbol_table_find(&program->modules->resolution->symbols, HELPERS[i]);
        if (!symbol || !reader->definitions[symbol->id])
            continue;
        uint32_t id = body_of(program, reader->definitions[symbol->id] - 1);
        VECTOR_PUSH(reader->arena, &program->openmp_helpers, id);
        keep(reader, id);
    }
}

/* A kernel that --kernels-used drops is not even compiled. */
static void keep_kernels(struct program_reader *reader) {
    const struct program *program = reader->program;
    const string_vector *patterns = &program->modules->options->kernels_used;
    struct name_index names = {0};
    uint32_t *kernels = ARENA_ARRAY(reader->arena, uint32_t, program->count); /* as in `names` */
    size_t count = 0;
    for (uint32_t id = 0; id < program->count; id++) {
        if (!program->entities[id].prevails || !has_flag(&program->entities[id], VALUE_KERNEL))
            continue;
        kernels[count++] = id;
        if (patterns->count)
            name_index_add(reader->arena, &names, linker_name(&program->entities[id]));
        else
            keep_as_root(reader, id);
    }
    for (size_t p = 0; p < patterns->count; p++) {
        id_vector matching = name_index_match(reader->arena, &names, patterns->items[p]);
        for (size_t i = 0; i < matching.count; i++)
            keep_as_root(reader, kernels[matching.items[i]]);
    }
}

/* __start_NAME may lead to a variable in a section of its own. */
static void keep_if_root(struct program_reader *reader, uint32_t id) {
    struct entity *entity = &reader->program->entities[id];
    const struct symbol *symbol = entity->symbol;
    bool defines = entity->prevails || (is_common(entity) && has_flag(entity, VALUE_DEFINED));
    entity->seen_by_object = defines && symbol && reader->seen_by_object[symbol->id];
    bool is_loaded = !has_flag(entity, VALUE_LDS | VALUE_KERNEL);
    entity->exported = defines && symbol && symbol_is_visible(symbol) &&
                       (reader->must_export[symbol->id] || has_flag(entity, VALUE_KERNEL));
    if (defines && ((symbol && reader->seen_outside[symbol->id]) || is_common(entity) ||
                    (is_loaded && (entity->exported || has_flag(entity, VALUE_USED) ||
                                   (has_flag(entity, VALUE_IN_SECTION) && !is_function(entity))))))
        keep_as_root(reader, id);
    else if (symbol && is_loaded && has_flag(entity, VALUE_USED) && reader->definitions[symbol->id])
        keep_as_root(reader, reader->definitions[symbol->id] - 1);
}

static void keep_structors(struct program_reader *reader, uint32_t index) {
    struct program *program = reader->program;
    const struct module_summary *summary = &program->modules->items[index].summary;
    struct entity *entities = &program->entities[program->first_entity[index]];
    for (size_t i = 0; i < summary->structors.count; i++) {
        const struct summary_structor *structor = &summary->structors.items[i];
        if (structor->owner != NO_VALUE && !entities[structor->owner].prevails)
            continue;
        VECTOR_PUSH(reader->arena, &program->structors[index], structor);
        uint32_t function = entities[structor->function].target;
        keep_as_root(reader, function);
        if (function != OUTSIDE)
            program->entities[function].address_taken = true;
    }
}

static void keep_reached(struct program_reader *reader) {
    struct program *program = reader->program;
    while (reader->pending.count) {
        const struct entity *user =
            &program->entities[reader->pending.items[--reader->pending.count]];
        for (uint32_t i = 0; i < user->value->reference_count; i++) {
            struct entity_reference reference = reference_of(program, user, i);
            if (reference.target == OUTSIDE)
                continue;
            struct entity *target = &program->entities[reference.target];
            target->address_taken |= reference.takes_address;
            target->in_data |= !is_function(user);
            target->may_be_written |= user->value->kind == VALUE_ALIAS;
            keep(reader, reference.target);
        }
    }
}

/* Which copy of a template prevails then makes no difference to a unit's data. Equal strings become
 * one in the image. */
static void keep_strings_of_copies(struct program *program) {
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *copy = &program->entities[id];
        if (!has_flag(copy, VALUE_REPEATED) || copy->target == OUTSIDE ||
            !program->entities[copy->target].live)
            continue;
        for (uint32_t i = 0; i < copy->value->reference_count; i++) {
            struct entity *named = &program->entities[reference_of(program, copy, i).named];
            named->live |= has_flag(named, VALUE_MERGEABLE);
        }
    }
}

/* A local value becomes a hidden global. Assembly and the host may know some by name, and those
 * keep theirs where it is free. No key holds these names. */
static const char *name_for_local(struct arena *arena, const struct program *program,
                                  struct map *counts, const struct entity *entity) {
    const char *name = linker_name(entity);
    bool is_known_by_name = has_flag(entity, VALUE_USED | VALUE_KERNEL) ||
                            entity->named_by_assembly || starts_with(name, "llvm.");
    void **slot = map_slot(arena, counts, bytes_of_string(name));
    struct namesakes {
        size_t count;
        bool is_taken;
    } *namesakes = *slot = *slot ? *slot : ARENA_NEW(arena, struct namesakes);
    if (!is_known_by_name || namesakes->is_taken ||
        symbol_table_find(&program->modules->resolution->symbols, name))
        return arena_format(arena, "%s.lto.%zu", name, namesakes->count++);
    namesakes->is_taken = true;
    return name;
}

/* The assembly would get the other value of that name. */
static void check_name_for_assembly(struct job *job, const struct entity *entity) {
    if (entity->named_by_assembly && has_flag(entity, VALUE_LOCAL) &&
        strcmp(entity->name, linker_name(entity)) != 0)
        job_error(job,
                  "assembly in %s names its static '%s', but another unit has that name too; "
                  "rename it, or give --lto-mode=units",
                  entity->module->name, display_name(job, linker_name(entity)));
}

static void name_entities(struct job *job, struct program *program) {
    struct map counts = {0};
    for (struct entity *entity = program->entities; entity < program->entities + program->count;
         entity++) {
        bool has_symbol = entity->symbol && (entity->prevails || is_common(entity) ||
                                             has_flag(entity, VALUE_ONLY_A_COPY));
        if (entity->live)
            entity->name = has_symbol ? entity->symbol->name
                                      : name_for_local(job->arena, program, &counts, entity);
        check_name_for_assembly(job, entity);
    }
}

const struct program *read_program(struct job *job, const struct lto_modules *modules,
                                   const string_vector *roots) {
    struct arena *arena = job->arena;
    struct program *program = ARENA_NEW(arena, struct program);
    program->modules = modules;
    program->first_entity = ARENA_ARRAY(arena, uint32_t, modules->count + 1);
    program->structors = arena_alloc(arena, modules->count, sizeof *program->structors);
    for (size_t i = 0; i < modules->count; i++)
        program->first_entity[i + 1] = program->count +=
            (uint32_t)modules->items[i].summary.values.count;
    program->entities = ARENA_ARRAY(arena, struct entity, program->count);
    size_t symbols = modules->resolution->symbols.id_count;
    struct program_reader reader = {arena,
                                    program,
                                    ARENA_ARRAY(arena, uint32_t, symbols),
                                    ARENA_ARRAY(arena, bool, symbols),
                                    ARENA_ARRAY(arena, bool, symbols),
                                    .must_export = ARENA_ARRAY(arena, bool, symbols)};
    job_for_each(job, modules->count, match_symbols, &reader);
    find_targets(&reader);
    note_outside_uses(&reader, roots);
    keep_kernels(&reader);
    for (uint32_t id = 0; id < program->count; id++)
        keep_if_root(&reader, id);
    for (uint32_t i = 0; i < modules->count; i++) {
        keep_structors(&reader, i);
        keep_named_by_assembly(&reader, i);
        program->module_flags |= modules->items[i].summary.flags;
    }
    if (program->module_flags & MODULE_USES_OPENMP)
        keep_openmp_helpers(&reader);
    keep_reached(&reader);
    keep_strings_of_copies(program);
    name_entities(job, program);
    return program;
}
