#include "lto/plan/program.h"

#include "names/names.h"

#include <inttypes.h>

struct program_reader {
    struct arena *arena;
    struct program *program;
    uint32_t *definitions; /* by symbol id: the entity that prevails, from 1 */
    bool *seen_outside;    /* by symbol id: an object or an option names it */
    bool *must_export;     /* by symbol id: some definition of it cannot be omitted */
    id_vector pending;
};

/* A plain alias names a body, and not a symbol: another definition of that name does not replace
 * it. */
static uint32_t body_of(const struct program *program, uint32_t index) {
    const struct entity *entity;
    while (has_flag(entity = &program->entities[index], VALUE_PLAIN_ALIAS) &&
           entity->value->reference_count)
        index = program->first_entity[module_index(program, entity)] +
                entity->module->summary.references[entity->value->first_reference].value;
    return index;
}

struct entity_reference reference_of(const struct program *program, const struct entity *user,
                                     uint32_t index) {
    const struct summary_reference *reference =
        &user->module->summary.references[user->value->first_reference + index];
    uint32_t named = program->first_entity[module_index(program, user)] + reference->value;
    uint32_t target = has_flag(user, VALUE_PLAIN_ALIAS) ? body_of(program, named)
                                                        : program->entities[named].target;
    return (struct entity_reference){named, target, reference->calls, reference->takes_address};
}

/* The name that a symbol table has for a value. "\1" tells LLVM not to mangle it. */
static const char *linker_name(const struct entity *entity) {
    return source_name(entity) + (*source_name(entity) == '\1');
}

static bool is_in_discarded_comdat(const struct program *program, const struct entity *entity) {
    const char *comdat = entity->module->summary.strings + entity->value->comdat;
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

/* The size of a common symbol is settled with the objects, so each module defines its own. */
static bool is_common(const struct entity *entity) {
    return entity->symbol && entity->symbol->kind == SYMBOL_COMMON;
}

static void find_targets(struct program_reader *reader) {
    struct program *program = reader->program;
    struct map strings = {0};
    for (uint32_t id = 0; id < program->count; id++) {
        struct entity *entity = &program->entities[id];
        uint32_t definition = entity->symbol ? reader->definitions[entity->symbol->id] : 0;
        if (has_flag(entity, VALUE_MERGEABLE) && !has_flag(entity, VALUE_USED | VALUE_IN_SECTION)) {
            void **first =
                map_slot(reader->arena, &strings, fingerprint_bytes(&entity->value->content));
            *first = *first ? *first : entity;
            entity->target = (uint32_t)((struct entity *)*first - program->entities);
        } else if (definition && !is_common(entity)) {
            entity->target = body_of(program, definition - 1);
        } else if (has_flag(entity, VALUE_DEFINED) &&
                   (!entity->symbol || has_flag(entity, VALUE_ONLY_A_COPY))) {
            entity->target = body_of(program, id);
        }
        if (entity->target != OUTSIDE) {
            struct entity *target = &program->entities[entity->target];
            target->may_be_written |= has_flag(entity, VALUE_MAY_BE_WRITTEN);
            target->always_inlined |= has_flag(entity, VALUE_ALWAYS_INLINED);
        }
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
        keep_as_root(reader, entities[structor->function].target);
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

/* A local value becomes a hidden global. Its name depends on no path, and on no content but that of
 * a string, so that an edit elsewhere leaves the pieces that use it as they are. Assembly and the
 * host may know some by name, and those keep theirs where it is free. */
static const char *name_for_local(struct arena *arena, const struct program *program,
                                  struct map *counts, const struct entity *entity) {
    const char *name = linker_name(entity);
    if (has_flag(entity, VALUE_MERGEABLE) && !entity->root)
        return arena_format(arena, ".str.%016" PRIx64 "%016" PRIx64,
                            entity->value->content.words[0], entity->value->content.words[1]);
    void **slot = map_slot(arena, counts, bytes_of_string(name));
    size_t *count = *slot = *slot ? *slot : ARENA_NEW(arena, size_t);
    size_t number = (*count)++;
    const struct symbol *global = symbol_table_find(&program->modules->resolution->symbols, name);
    bool is_known_by_name =
        has_flag(entity, VALUE_USED | VALUE_KERNEL) || starts_with(name, "llvm.");
    return is_known_by_name && number == 0 && !global
               ? name
               : arena_format(arena, "%s.lto.%zu", name, number);
}

static void name_entities(struct arena *arena, struct program *program) {
    struct map counts = {0};
    for (struct entity *entity = program->entities; entity < program->entities + program->count;
         entity++) {
        bool has_symbol = entity->symbol && (entity->prevails || is_common(entity) ||
                                             has_flag(entity, VALUE_ONLY_A_COPY));
        if (entity->live)
            entity->name =
                has_symbol ? entity->symbol->name : name_for_local(arena, program, &counts, entity);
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
    struct program_reader reader = {arena, program, ARENA_ARRAY(arena, uint32_t, symbols),
                                    ARENA_ARRAY(arena, bool, symbols),
                                    .must_export = ARENA_ARRAY(arena, bool, symbols)};
    job_for_each(job, modules->count, match_symbols, &reader);
    find_targets(&reader);
    note_outside_uses(&reader, roots);
    keep_kernels(&reader);
    for (uint32_t id = 0; id < program->count; id++)
        keep_if_root(&reader, id);
    for (uint32_t i = 0; i < modules->count; i++)
        keep_structors(&reader, i);
    keep_reached(&reader);
    name_entities(arena, program);
    return program;
}
