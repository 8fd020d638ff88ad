#include "diagnose/undefined_symbols.h"

#include "diagnose/near_match.h"
#include "diagnose/source_lines.h"
#include "names/names.h"

#include <inttypes.h>

enum { REFERENCES_SHOWN = 3, LONGEST_NAME = 70 };

struct missing {
    const struct symbol *symbol;
    struct source_place places[REFERENCES_SHOWN];
    size_t count;
    const struct section *last_section;
    node_id last_function;
    object_vector units; /* the modules of bitcode that refer to it */
};

struct reporter {
    struct job *job;
    const struct facts *facts;
    const struct undefined_help *help;
    source_place_vector places;
    struct near_matches near;
};

/* A long C++ name loses its parameters, and if need be its template arguments. */
static const char *brief_name(const struct job *job, const char *name) {
    const char *full = display_name(job, name);
    if (job->no_demangle || strlen(full) <= LONGEST_NAME)
        return full;
    struct name_spellings spellings = spellings_of(job->arena, name);
    const char *instance = spellings.items[SPELLED_INSTANCE];
    return strlen(instance) <= LONGEST_NAME ? instance : spellings.items[SPELLED_PLAIN];
}

/* A function, or a section of data, counts as one place. */
static void add_place(struct reporter *reporter, struct missing *missing,
                      const struct undefined_reference *reference) {
    node_id function = function_at(reporter->facts, reference->section, reference->offset);
    if (missing->count && reference->section == missing->last_section &&
        function == missing->last_function)
        return;
    if (missing->count < REFERENCES_SHOWN) {
        struct source_place *place = &missing->places[missing->count];
        *place = (struct source_place){reference->section, .offset = reference->offset};
        VECTOR_PUSH(reporter->job->arena, &reporter->places, place);
    }
    missing->count++;
    missing->last_section = reference->section;
    missing->last_function = function;
}

static bool has_object(const object_vector *objects, const char *name) {
    for (size_t i = 0; i < objects->count; i++)
        if (strcmp(objects->items[i]->name, name) == 0)
            return true;
    return false;
}

static bool is_compiled(const struct resolution *with_bitcode, const struct object *object) {
    for (size_t i = 0; i < with_bitcode->objects.count; i++)
        if (with_bitcode->objects.items[i]->elf.content.data == object->elf.content.data)
            return false;
    return true;
}

/* An object of the optimizer may hold code of many units. The user is a unit that refers to the
 * symbol: that of the function if it does, else the one that the object is named after, else the
 * first. */
static const char *unit_of(const struct reporter *reporter, const struct missing *missing,
                           const struct object *object, const char *function) {
    if (missing->units.count == 0 || !is_compiled(reporter->help->with_bitcode, object))
        return object->name;
    const struct symbol *own =
        function ? symbol_table_find(&reporter->help->with_bitcode->symbols, function) : NULL;
    if (own && own->object && has_object(&missing->units, own->object->name))
        return own->object->name;
    return has_object(&missing->units, object->name) ? object->name : missing->units.items[0]->name;
}

static const char *describe_reference(const struct reporter *reporter,
                                      const struct missing *missing,
                                      const struct source_place *place) {
    struct job *job = reporter->job;
    const struct facts *facts = reporter->facts;
    const char *function = node_at(facts, function_at(facts, place->section, place->offset))->name;
    const char *unit = unit_of(reporter, missing, place->section->object, function);
    const char *where =
        function ? arena_format(job->arena, "%s, in function '%s'", unit, brief_name(job, function))
                 : arena_format(job->arena, "%s:(%s+0x%" PRIx64 ")", unit,
                                place->section->header->name, place->offset);
    return arena_format(job->arena, "\n  referenced by %s%s%s", where, place->line ? ", at " : "",
                        place->line ? place->line : "");
}

/* The instances of a template may read the same, and then only the first is shown. */
static void list_references(const struct reporter *reporter, const struct missing *missing,
                            struct buffer *text) {
    size_t shown = 0;
    for (size_t i = 0; i < MIN(missing->count, REFERENCES_SHOWN); i++) {
        const char *line = describe_reference(reporter, missing, &missing->places[i]);
        if (ends_with(buffer_string(text), line))
            continue;
        buffer_puts(text, line);
        shown++;
    }
    if (missing->count > shown)
        buffer_printf(text, "\n  and %zu more", missing->count - shown);
}

static void add_line(struct buffer *text, const char *line) {
    if (line)
        buffer_printf(text, "\n  %s", line);
}

static void report_missing(struct reporter *reporter, struct missing *missing) {
    struct job *job = reporter->job;
    const struct undefined_help *help = reporter->help;
    const char *name = missing->symbol->name;
    struct buffer *text = &(struct buffer){.arena = job->arena};
    list_references(reporter, missing, text);
    add_line(text, help->hint ? help->hint(help->user, job->arena, name) : NULL);
    add_line(text, near_match_for(&reporter->near, name));
    const char *brief = brief_name(job, name);
    const char *full = display_name(job, name);
    if (strcmp(brief, full) != 0)
        buffer_printf(text, "\n  its full name is '%s'", full);
    job_error(job, "undefined symbol '%s'%s", brief, buffer_string(text));
}

static void find_units(struct arena *arena, const struct resolution *with_bitcode,
                       const struct map *missing_by_name) {
    for (size_t o = 0; o < with_bitcode->objects.count; o++) {
        const struct object *unit = with_bitcode->objects.items[o];
        for (uint32_t i = 1; unit->module && i < unit->entries.count; i++) {
            struct missing *missing = map_find(missing_by_name, symbol_name(unit->symbols[i]));
            if (missing)
                VECTOR_PUSH(arena, &missing->units, unit);
        }
    }
}

void report_undefined_symbols(struct job *job, const struct facts *facts,
                              const undefined_reference_vector *references,
                              const struct undefined_help *help) {
    if (references->count == 0)
        return;
    struct reporter reporter = {job, facts, help, .near.job = job};
    if (help->with_bitcode)
        near_matches_add(&reporter.near, help->with_bitcode);
    near_matches_add(&reporter.near, facts->resolution);
    struct map by_name = {0};
    VECTOR(struct missing *) all = {0};
    for (size_t i = 0; i < references->count; i++) {
        const struct undefined_reference *reference = &references->items[i];
        void **slot = map_slot(job->arena, &by_name, symbol_name(reference->symbol));
        if (!*slot) {
            struct missing *missing = *slot = ARENA_NEW(job->arena, struct missing);
            *missing = (struct missing){.symbol = reference->symbol};
            VECTOR_PUSH(job->arena, &all, missing);
        }
        add_place(&reporter, *slot, reference);
    }
    if (help->with_bitcode)
        find_units(job->arena, help->with_bitcode, &by_name);
    find_source_lines(job->arena, facts->resolution, reporter.places);
    for (size_t i = 0; i < all.count; i++)
        report_missing(&reporter, all.items[i]);
}
