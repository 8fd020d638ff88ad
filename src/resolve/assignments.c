/* An assigned name becomes one more entry in the symbol table of its target's object. To all later
 * phases it is then an ordinary alias, such as an assembler's .set makes. */
#include "format/script_lexer.h"
#include "resolve/resolver.h"

#include <ctype.h>
#include <errno.h>

enum { LONGEST_CHAIN = 100 };

static bool read_number(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, starts_with(text, "0x") || starts_with(text, "0X") ? 16 : 10);
    return !*end && !errno;
}

static bool read_term(struct arena *arena, struct script_token token, bool is_negative,
                      struct assignment *assignment) {
    const char *text = script_token_text(arena, token);
    if (token.kind == TOKEN_WORD && isdigit((unsigned char)*text)) {
        uint64_t number;
        bool is_number = read_number(text, &number);
        assignment->addend += is_negative ? -number : number;
        return is_number;
    }
    if (!script_token_is_name(token) || is_negative || assignment->target)
        return false;
    assignment->target = text;
    return true;
}

bool assignment_parse(struct job *job, const char *text, struct assignment *assignment) {
    struct script_lexer lexer = script_start(bytes_of_string(text), "=+-*/%&|^~!<>()?:;,");
    struct script_token name = script_take(&lexer);
    *assignment = (struct assignment){.name = script_token_text(job->arena, name)};
    bool is_valid = script_token_is_name(name) && script_skip(&lexer, "=");
    for (bool is_first = true; is_valid && (is_first || lexer.token.kind != TOKEN_END);
         is_first = false) {
        bool is_negative = script_skip(&lexer, "-");
        is_valid = (is_negative || script_skip(&lexer, "+") || is_first) &&
                   read_term(job->arena, script_take(&lexer), is_negative, assignment);
    }
    return (is_valid && !lexer.fault) ||
           job_error(
               job,
               "--defsym: expected NAME=NUMBER, NAME=SYMBOL or NAME=SYMBOL+NUMBER, but got '%s'",
               text);
}

void prepare_assignments(struct resolver *resolver) {
    const assignment_vector *assignments = &resolver->options->assignments;
    for (size_t i = 0; i < assignments->count; i++) {
        struct assignment *assignment = &assignments->items[i];
        *map_slot(resolver->job->arena, &resolver->assignments, bytes_of_string(assignment->name)) =
            assignment;
        resolver_intern(resolver, assignment->name)->offer = NULL;
    }
}

/* Follows targets that are themselves assigned. */
static bool follow_chain(const struct resolver *resolver, struct assignment *assignment) {
    for (size_t length = 0; length < LONGEST_CHAIN; length++) {
        const struct assignment *next =
            assignment->target
                ? map_find(&resolver->assignments, bytes_of_string(assignment->target))
                : NULL;
        if (!next)
            return true;
        assignment->target = next->target;
        assignment->addend += next->addend;
    }
    return job_error(resolver->job,
                     "--defsym: '%s' is defined by itself, or through more than %d others",
                     assignment->name, LONGEST_CHAIN);
}

/* Why `target` cannot have an alias, or NULL. */
static const char *fault_of(const struct symbol *target, uint64_t addend) {
    if (target->kind == SYMBOL_UNDEFINED)
        return "is not defined";
    if (target->kind == SYMBOL_LDS || target->kind == SYMBOL_COMMON)
        return "is an LDS variable or a common symbol, which cannot have an alias";
    if (symbol_is_descriptor(target))
        return "is a kernel descriptor, which cannot have an alias";
    if (target->kind == SYMBOL_IN_SECTION && target->value + addend > target->section->header->size)
        return "is in a section that the offset leads out of";
    return NULL;
}

struct alias {
    struct symbol *symbol;
    Elf64_Sym entry;
    uint32_t wide_index;
};

typedef VECTOR(struct alias) alias_vector;

static struct alias alias_of(struct symbol *symbol, const struct symbol *target, uint64_t addend) {
    struct alias alias = {symbol, .entry = {.st_shndx = SHN_ABS}};
    if (target) {
        alias.entry = target->object->entries.items[target->index];
        alias.wide_index = elf_symbol_section(&target->object->entries, target->index);
    }
    bool is_same = target && addend == 0;
    alias.entry.st_info = (uint8_t)ELF64_ST_INFO(STB_GLOBAL, is_same ? target->type : STT_NOTYPE);
    alias.entry.st_other = STV_DEFAULT;
    alias.entry.st_value += addend;
    alias.entry.st_size = is_same ? target->size : 0;
    return alias;
}

static void *grown(struct arena *arena, const void *items, size_t count, size_t extra,
                   size_t size) {
    void *copy = arena_alloc(arena, count + extra, size);
    return items ? memcpy(copy, items, count * size) : copy;
}

static void append_entries(struct arena *arena, struct object *object, alias_vector aliases) {
    struct elf_symbols *table = &object->entries;
    uint32_t first = table->count;
    Elf64_Sym *entries = grown(arena, table->items, first, aliases.count, sizeof *entries);
    uint32_t *wide = grown(arena, table->wide_indices, first, aliases.count, sizeof *wide);
    object->symbols =
        grown(arena, (const void *)object->symbols, first, aliases.count, sizeof(void *));
    object->symbol_ids = grown(arena, object->symbol_ids, first, aliases.count, sizeof(uint32_t));
    object->comdat_of =
        grown(arena, object->comdat_of, object->definitions.count, aliases.count, sizeof(uint32_t));
    struct buffer names = {.arena = arena};
    buffer_append(&names, table->names, table->names_size);
    for (uint32_t i = 0; i < aliases.count; i++) {
        const struct alias *alias = &aliases.items[i];
        entries[first + i] = alias->entry;
        entries[first + i].st_name = (uint32_t)names.size;
        wide[first + i] = alias->wide_index;
        buffer_append(&names, alias->symbol->name, alias->symbol->name_size + 1);
        object->symbols[first + i] = alias->symbol;
        object->symbol_ids[first + i] = alias->symbol->id;
        VECTOR_PUSH(arena, &object->definitions, first + i);
    }
    *table = (struct elf_symbols){entries,
                                  first + (uint32_t)aliases.count,
                                  table->first_global,
                                  buffer_string(&names),
                                  (const uint8_t *)wide,
                                  names.size};
    for (uint32_t i = 0; i < aliases.count; i++)
        symbol_define(aliases.items[i].symbol, object, first + i);
}

/* While there is bitcode, no value is known. It is enough that no module's definition prevails. */
static void define_as_opaque(struct resolver *resolver) {
    struct object *owner = ARENA_NEW(resolver->job->arena, struct object);
    owner->name = owner->given_name = "--defsym";
    for (size_t i = 0; i < resolver->options->assignments.count; i++) {
        struct symbol *symbol =
            resolver_intern(resolver, resolver->options->assignments.items[i].name);
        symbol->kind = SYMBOL_OPAQUE;
        symbol->object = owner;
        symbol->section = NULL;
    }
}

static void add_alias(struct resolver *resolver, struct assignment assignment,
                      alias_vector *by_object) {
    struct job *job = resolver->job;
    if (!follow_chain(resolver, &assignment))
        return;
    struct symbol *symbol = resolver_intern(resolver, assignment.name);
    const struct symbol *target =
        assignment.target ? resolver_intern(resolver, assignment.target) : NULL;
    const char *fault = target ? fault_of(target, assignment.addend) : NULL;
    *map_slot(job->arena, &resolver->result->aliases, symbol_name(symbol)) =
        (void *)(target && assignment.addend == 0 ? target : symbol)->name;
    if (fault)
        job_error(job, "--defsym=%s: '%s' %s", symbol->name, display_name(job, target->name),
                  fault);
    else if (symbol->kind == SYMBOL_LDS || ends_with(symbol->name, AMDGPU_DESCRIPTOR_SUFFIX))
        job_error(job, "--defsym=%s: an LDS variable or a kernel descriptor cannot be replaced",
                  symbol->name);
    else /* a number can go into any object */
        VECTOR_PUSH(job->arena, &by_object[target ? target->object->index : 0],
                    alias_of(symbol, target, assignment.addend));
}

void define_assigned_symbols(struct resolver *resolver) {
    const struct resolution *result = resolver->result;
    const assignment_vector *assignments = &resolver->options->assignments;
    if (assignments->count == 0 || result->objects.count == 0)
        return;
    if (result->module_count) {
        define_as_opaque(resolver);
        return;
    }
    alias_vector *by_object =
        ARENA_ARRAY(resolver->job->arena, alias_vector, result->objects.count);
    for (size_t i = 0; i < assignments->count; i++) {
        const struct assignment *assignment = &assignments->items[i];
        if (map_find(&resolver->assignments, bytes_of_string(assignment->name)) == assignment)
            add_alias(resolver, *assignment, by_object); /* the last one for a name counts */
    }
    for (size_t i = 0; i < result->objects.count; i++)
        if (by_object[i].count)
            append_entries(resolver->job->arena, result->members.items[i]->object, by_object[i]);
}
