/* Finds where each object's functions are: from its records, and else from its symbols. */
#include "amdgpu/abi/relocation.h"
#include "amdgpu/facts/steps.h"
#include "amdgpu/isa/machine_code.h"

static int by_scope_place(const void *left, const void *right) {
    const struct record_scope *a = left;
    const struct record_scope *b = right;
    int order = compare_places(a->section, a->offset, b->section, b->offset);
    return order ? order : compare_numbers(a->records.at, b->records.at);
}

static int by_function_place(const void *left, const void *right) {
    const struct found_function *a = left;
    const struct found_function *b = right;
    return compare_places(a->section, a->offset, b->section, b->offset);
}

/* After -r, a declaration's type id may name a function that the same object defines. It still has
 * a scope to itself, so only a scope that describes code is a definition's. */
static bool describes_body(struct record_cursor scope) {
    for (struct record record; record_next_in_scope(&scope, &record);)
        if (record_describes_body(record.kind))
            return true;
    return false;
}

static void add_type_id(struct arena *arena, struct object_draft *own, const char *name,
                        const elf_relocation *function, const struct record_cursor *scope) {
    const struct type_id_record *last =
        own->type_ids.count ? &own->type_ids.items[own->type_ids.count - 1] : NULL;
    bool is_of_definition =
        last && last->function == function ? last->is_of_definition : describes_body(*scope);
    VECTOR_PUSH(arena, &own->type_ids,
                (struct type_id_record){name, function, .is_of_definition = is_of_definition});
}

static void read_scopes(struct arena *arena, struct object_draft *own,
                        const struct section *records) {
    const struct object *object = records->object;
    struct record_cursor cursor = {.section = records};
    const elf_relocation *function = NULL;
    struct record_scope scope = {.records = cursor};
    uint32_t all_flags = 0;
    for (struct record record; record_next(&cursor, &record);) {
        if (record.kind == RECORD_FUNCTION) {
            function = record.relocations.items;
            scope.section = record_body(object, function, &scope.offset);
            scope.records = cursor;
            continue;
        }
        if (record.kind == RECORD_FLAGS)
            all_flags |= record_number(&record);
        else if (record_has_string(record.kind) && !record_is_cast_call(object, &record))
            add_type_id(arena, own, record_string(object, &record),
                        record.kind == RECORD_TYPE_ID ? function : NULL, &scope.records);
        own->has_cast_calls |= record.kind == RECORD_INDIRECT_CALL &&
                               (object->calls_any_function || record_is_cast_call(object, &record));
        own->recorded_edges += record.kind >= RECORD_USE && record.kind <= RECORD_INDIRECT_CALL;
        if (scope.section && record_describes_body(record.kind) &&
            section_has_node(scope.section)) {
            VECTOR_PUSH(arena, &own->scopes, scope);
            scope.section = NULL;
        }
    }
    own->mode_flags |= all_flags & (RECORD_WGP_MODE | RECORD_WAVE32);
}

/* Puts the functions in order, one to a place. */
static void sort_functions(struct object_draft *own) {
    VECTOR_SORT(&own->functions, by_function_place);
    struct found_function *functions = own->functions.items;
    size_t kept = 0;
    for (size_t i = 0; i < own->functions.count; i++)
        if (kept == 0 || by_function_place(&functions[kept - 1], &functions[i]) != 0)
            functions[kept++] = functions[i];
    own->functions.count = kept;
}

/* The last of `count` sorted functions that starts at or before a place in its section, or NULL. */
static struct found_function *last_found_from(struct found_function *functions, size_t count,
                                              const struct section *section, uint64_t offset) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare_places(functions[middle].section, functions[middle].offset, section, offset) <=
            0)
            low = middle + 1;
        else
            count = middle;
    }
    return low && functions[low - 1].section == section ? &functions[low - 1] : NULL;
}

static const struct section *code_of_entry(const struct object *object, uint32_t index) {
    const struct section *section = object_section_of(object, index);
    bool is_named = ELF64_ST_TYPE(object->entries.items[index].st_info) != STT_SECTION;
    return is_named && section_has_node(section) && section_is_code(section) ? section : NULL;
}

/* Gives functions their names and sizes. Definitions that lost count too, since their code is still
 * there. Returns the function symbols that start no function. */
static id_vector name_functions(struct arena *arena, struct object_draft *own,
                                const struct object *object) {
    id_vector unattached = {0};
    size_t next = 0; /* symbols are mostly in the order of their code, which spares the search */
    for (uint32_t n = 0; object->entries.count && n < object_own_count(object); n++) {
        uint32_t i = object_own_entry(object, n);
        const elf_symbol *entry = &object->entries.items[i];
        const struct section *section = code_of_entry(object, i);
        if (!section)
            continue;
        struct found_function *all = own->functions.items;
        bool is_next = next < own->functions.count && all[next].section == section &&
                       all[next].offset == entry->st_value;
        struct found_function *function =
            is_next ? &all[next]
                    : last_found_from(all, own->functions.count, section, entry->st_value);
        next = function ? (size_t)(function - all) + 1 : next;
        uint32_t size = (uint32_t)MIN(entry->st_size, section->header->size - entry->st_value);
        if (!function || function->offset != entry->st_value) {
            if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC)
                VECTOR_PUSH(arena, &unattached, i);
        } else if (!function->name || size > function->size) {
            function->name = elf_symbol_name(&object->entries, i);
            function->size = size;
        }
    }
    return unattached;
}

/* A symbol in the middle of a function is a second entry to it, and no function of its own. */
static void add_functions_without_records(struct arena *arena, struct object_draft *own,
                                          const struct object *object, id_vector entries) {
    size_t recorded = own->functions.count;
    for (size_t i = 0; i < entries.count; i++) {
        const struct section *section = code_of_entry(object, entries.items[i]);
        uint64_t offset = object->entries.items[entries.items[i]].st_value;
        const struct found_function *around =
            last_found_from(own->functions.items, recorded, section, offset);
        if (!around || offset - around->offset >= around->size)
            VECTOR_PUSH(arena, &own->functions,
                        (struct found_function){section, .offset = (uint32_t)offset});
    }
    sort_functions(own);
    name_functions(arena, own, object);
}

/* A function without a size runs to the next one, and none runs past it. */
static void bound_sizes(struct object_draft *own) {
    for (size_t i = 0; i < own->functions.count; i++) {
        struct found_function *function = &own->functions.items[i];
        bool is_last = i + 1 == own->functions.count || function[1].section != function->section;
        uint32_t room = (is_last ? (uint32_t)function->section->header->size : function[1].offset) -
                        function->offset;
        function->size = function->size ? MIN(function->size, room) : room;
    }
}

void locate_functions(struct arena *arena, struct facts_draft *draft, const struct object *object) {
    struct object_draft *own = &draft->objects[object->index];
    for (size_t i = 0; i < object->records.count; i++)
        read_scopes(arena, own, object->records.items[i]);
    VECTOR_SORT(&own->scopes, by_scope_place);
    VECTOR_RESERVE(arena, &own->functions, own->scopes.count);
    for (size_t i = 0; i < own->scopes.count; i++)
        VECTOR_PUSH(arena, &own->functions,
                    (struct found_function){own->scopes.items[i].section,
                                            .offset = (uint32_t)own->scopes.items[i].offset,
                                            .has_records = true});
    sort_functions(own);
    id_vector unattached = name_functions(arena, own, object);
    if (unattached.count)
        add_functions_without_records(arena, own, object, unattached);
    bound_sizes(own);
}

static void write_function_nodes(struct facts *facts, const struct object_draft *own) {
    for (uint32_t i = 0; i < own->functions.count; i++) {
        const struct found_function *function = &own->functions.items[i];
        node_id id = own->first_function + i;
        facts->nodes.items[id] =
            (struct node){.id = id,
                          .origin = function->has_records ? ORIGIN_RECORD : ORIGIN_NONE,
                          .own.flags = function->has_records ? 0 : USES_UNKNOWN,
                          .offset = function->offset,
                          .size = function->size,
                          .section = function->section,
                          .object = function->section->object,
                          .name = function->name};
        struct section_facts *section = &facts->sections[function->section->id];
        if (section->function_count++ == 0)
            section->first_function = id;
    }
}

static void write_section_nodes(struct facts *facts, const struct object *object, node_id next) {
    for (uint32_t i = 0; i < object->section_count; i++) {
        const struct section *section = &object->sections[i];
        if (!section_has_node(section))
            continue;
        facts->sections[section->id].node = next;
        struct node *node = &facts->nodes.items[next];
        *node = (struct node){.id = next++, .section = section, .object = object};
        if (section_is_code(section)) {
            node->size = (uint32_t)section->header->size;
            node->own.flags = USES_UNKNOWN;
        } else {
            node->kind = NODE_DATA;
            node->name = section->header->name;
        }
    }
}

static node_id function_starting_at(const struct facts *facts, const struct section *section,
                                    uint64_t offset) {
    node_id function = function_at(facts, section, offset);
    return node_at(facts, function)->offset == offset ? function : 0;
}

/* `likely` is a function to try before the search, or 0. */
static node_id node_for_symbol(const struct facts *facts, const struct symbol *symbol,
                               node_id likely) {
    if (!section_is_code(symbol->section))
        return facts->sections[symbol->section->id].node;
    if (symbol->type == STT_SECTION)
        return 0;
    const struct node *node = node_at(facts, likely);
    return node->section == symbol->section && node->offset == symbol->value
               ? likely
               : function_starting_at(facts, symbol->section, symbol->value);
}

static void find_nodes_of_symbols(struct facts *facts, const struct object *object,
                                  struct node_range functions) {
    node_id next = functions.first;
    for (uint32_t n = 0; n < object_own_count(object); n++) {
        const struct symbol *symbol = object_definition(object, object_own_entry(object, n));
        if (!symbol || symbol->kind != SYMBOL_IN_SECTION)
            continue;
        node_id node = node_for_symbol(facts, symbol, range_has(functions, next) ? next : 0);
        facts->node_of_symbol[symbol->id] = node;
        next = range_has(functions, node) ? node + 1 : next;
    }
}

void write_nodes(struct facts_draft *draft, const struct object *object) {
    struct facts *facts = draft->facts;
    const struct object_draft *own = &draft->objects[object->index];
    write_function_nodes(facts, own);
    write_section_nodes(facts, object, own->first_section_node);
    find_nodes_of_symbols(facts, object,
                          (struct node_range){own->first_function, (uint32_t)own->functions.count});
    for (size_t i = 0; i < own->kernels.count; i++) {
        struct kernel *kernel = &own->kernels.items[i];
        node_id function = function_at(facts, kernel->code, kernel->code_offset);
        if (function)
            facts->nodes.items[function].is_kernel = true;
        kernel->node = function ? function : facts->sections[kernel->code->id].node;
    }
}

node_id function_at(const struct facts *facts, const struct section *section, uint64_t offset) {
    const struct section_facts *own = &facts->sections[section->id];
    const struct node *functions = node_at(facts, own->first_function);
    uint32_t low = 0;
    for (uint32_t high = own->function_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (functions[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    const struct node *last = low ? &functions[low - 1] : NULL;
    return last && (offset == last->offset || offset - last->offset < last->size) ? last->id : 0;
}

node_id code_at(const struct facts *facts, const struct object *object,
                const elf_relocation *relocation, int64_t addend) {
    node_id named = function_named_by(facts, object, relocation);
    if (named && addend == 0)
        return named;
    const struct symbol *symbol = relocation_symbol(object, relocation);
    if (symbol->kind != SYMBOL_IN_SECTION || !section_is_code(symbol->section))
        return 0;
    node_id function = function_at(facts, symbol->section, symbol->value + (uint64_t)addend);
    return function ? function : facts->sections[symbol->section->id].node;
}

/* Where in its section the place is that a relocation of `from` leads to. That is not quite the
 * symbol plus the addend, which in code also makes up for where the instruction reads the PC. */
static uint64_t referenced_offset(const struct facts *facts, const struct section *from,
                                  const elf_relocation *relocation) {
    const struct symbol *symbol = relocation_symbol(from->object, relocation);
    const struct relocation_rule *rule = relocation_rule(relocation_type(relocation));
    int64_t addend = relocation->r_addend;
    bool is_bias_alone =
        rule->base == BASE_GOT || (addend >= -LARGEST_PC_BIAS && addend <= LARGEST_PC_BIAS);
    if (symbol->type != STT_SECTION && rule->base != BASE_ABSOLUTE && is_bias_alone)
        return symbol->value;
    uint64_t offset = symbol->value + (uint64_t)addend;
    if (rule->base != BASE_PC || rule->field == FIELD_BRANCH || !section_is_code(from))
        return offset;
    static const int64_t BIASES[] = {USUAL_PC_BIAS, LARGEST_PC_BIAS, 0, -USUAL_PC_BIAS};
    for (size_t i = 0; i < COUNT_OF(BIASES); i++)
        if (function_starting_at(facts, symbol->section, offset - (uint64_t)BIASES[i]))
            return offset - (uint64_t)BIASES[i];
    return offset - USUAL_PC_BIAS;
}

node_id referenced_code(const struct facts *facts, const struct section *section,
                        const elf_relocation *relocation) {
    const struct object *object = section->object;
    node_id named = function_named_by(facts, object, relocation);
    if (named && relocation->r_addend == USUAL_PC_BIAS)
        return named; /* what nearly every call is */
    const struct symbol *symbol = relocation_symbol(object, relocation);
    bool is_data = !named && facts->node_of_symbol[relocation_symbol_id(object, relocation)];
    if (is_data || symbol->kind != SYMBOL_IN_SECTION)
        return 0;
    return code_at(facts, object, relocation,
                   (int64_t)(referenced_offset(facts, section, relocation) - symbol->value));
}
