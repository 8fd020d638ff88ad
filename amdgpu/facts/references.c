/* A node's edges come from its records and, since those miss data and what inline assembly does,
 * from its relocations too. No other part of the linker decides what a relocation means. */
#include "amdgpu/abi/relocation.h"
#include "amdgpu/facts/steps.h"
#include "amdgpu/isa/machine_code.h"

enum { LONGEST_LINEAR_SEARCH = 16 };

struct builder {
    struct arena *arena;
    const struct facts_draft *draft;
    struct facts *facts;
    const struct object *object;
    struct object_draft *own;
    uint32_t printf_flag; /* USES_PRINTF_FORMATS, or 0 */
    id_vector typed;      /* the functions that this object gives a type id, sorted */
    id_vector order;      /* the nodes, in the order of their edges */
    size_t
        next_relocation; /* where the last node's ended, and so most likely the next one's start */

    /* Of the current node: */
    struct node *node;
    edge_vector other_edges; /* that pass no needs on */
    id_vector recorded;      /* the targets of its records, sorted if there are many */
    bool records_calls;
    bool records_indirect_calls;
};

static void add_edge(struct builder *builder, node_id target, enum edge_kind kind,
                     enum fact_origin origin) {
    struct edge edge = {target, (uint8_t)kind, (uint8_t)origin};
    edge_vector *others = &builder->other_edges;
    if (kind < EDGE_ADDRESS) {
        VECTOR_PUSH(builder->arena, &builder->own->edges, edge);
        builder->node->usage_edge_count++;
    } else if (others->count == 0 || others->items[others->count - 1].target != target) {
        VECTOR_PUSH(builder->arena, others, edge);
    }
    if (origin == ORIGIN_RECORD)
        VECTOR_PUSH(builder->arena, &builder->recorded, target);
}

static void add_unknown_call(struct builder *builder, const struct symbol *callee,
                             enum fact_origin origin) {
    VECTOR_PUSH(builder->arena, &builder->own->unknown_calls,
                (struct unknown_call){builder->own->edges.count, callee});
    add_edge(builder, 0, EDGE_CALL, origin);
}

static void start_node(struct builder *builder, node_id id) {
    builder->node = &builder->facts->nodes.items[id];
    builder->other_edges.count = builder->recorded.count = 0;
    builder->records_calls = builder->records_indirect_calls = false;
    VECTOR_PUSH(builder->arena, &builder->order, id);
}

static void finish_node(struct builder *builder) {
    for (size_t i = 0; i < builder->other_edges.count; i++)
        VECTOR_PUSH(builder->arena, &builder->own->edges, builder->other_edges.items[i]);
    builder->node->edge_count =
        builder->node->usage_edge_count + (uint32_t)builder->other_edges.count;
}

/* The kind of a reference to a symbol that is not code. */
static enum edge_kind data_edge_kind(const struct facts *facts, const struct symbol *symbol) {
    if (symbol->kind == SYMBOL_LDS)
        return EDGE_LDS;
    bool may_lead_to_lds = facts->has_lds_tables && symbol->kind == SYMBOL_IN_SECTION &&
                           section_holds_pointers(symbol->section);
    return may_lead_to_lds ? EDGE_LDS_TABLE : EDGE_REFERENCE;
}

/* An undefined weak callee is never called. */
static void add_recorded_call(struct builder *builder, const elf_relocation *call) {
    const struct symbol *symbol = relocation_symbol(builder->object, call);
    node_id callee = code_at(builder->facts, builder->object, call, call->r_addend);
    if (callee)
        add_edge(builder, callee, EDGE_CALL, ORIGIN_RECORD);
    else if (symbol->kind != SYMBOL_UNDEFINED || symbol->needed)
        add_unknown_call(builder, symbol, ORIGIN_RECORD);
}

static void add_recorded_use(struct builder *builder, const elf_relocation *use) {
    const struct symbol *symbol = relocation_symbol(builder->object, use);
    enum edge_kind kind = data_edge_kind(builder->facts, symbol);
    if (kind != EDGE_REFERENCE)
        add_edge(builder, builder->facts->node_of_symbol[symbol->id], kind, ORIGIN_RECORD);
}

static void add_indirect_call(struct builder *builder, const struct record *record) {
    const struct object *object = builder->object;
    const node_id *type_id =
        map_find(&builder->draft->type_ids_by_name, bytes_of_string(record_string(object, record)));
    if (type_id) { /* that of a cast call has no node unless it counts */
        add_edge(builder, *type_id, EDGE_INDIRECT_CALL, ORIGIN_RECORD);
        VECTOR_PUSH(builder->arena, &builder->facts->objects[object->index].indirect_calls,
                    (struct indirect_call){builder->node->id, *type_id});
    }
    if (object->calls_any_function && builder->facts->cast_call && !builder->records_indirect_calls)
        add_edge(builder, builder->facts->cast_call, EDGE_INDIRECT_CALL, ORIGIN_RECORD);
    builder->records_indirect_calls = true;
}

static void raise_count(uint16_t *count, uint32_t to) {
    *count = (uint16_t)MAX(*count, MIN(to, UINT16_MAX));
}

static void lower_abi_occupancy(struct usage *usage, uint32_t to) {
    usage->min_abi_occupancy =
        lower_occupancy(usage->min_abi_occupancy, (uint16_t)MIN(MAX(to, 1), UINT16_MAX));
}

/* A flag that is clear says something only if the compiler writes it. Those that do also write the
 * ABI occupancy, which tells their functions from others that -r has put in the same object. */
static uint32_t mode_flags(const struct builder *builder, uint32_t flags) {
    uint32_t known = flags | (builder->node->own.min_abi_occupancy ? builder->own->mode_flags : 0);
    uint32_t wave = flags & RECORD_WAVE32 ? USES_WAVE32 : USES_WAVE64;
    uint32_t mode = flags & RECORD_WGP_MODE ? USES_WGP_MODE : USES_CU_MODE;
    return (known & RECORD_WAVE32 ? wave : 0) | (known & RECORD_WGP_MODE ? mode : 0);
}

static void read_scope(struct builder *builder, struct record_cursor cursor) {
    struct usage *own = &builder->node->own;
    uint32_t flags = 0;
    for (struct record record; record_next_in_scope(&cursor, &record);) {
        builder->records_calls |= record.kind == RECORD_CALL || record.kind == RECORD_INDIRECT_CALL;
        /* clang-format off */
        switch (record.kind) {
        case RECORD_FLAGS:         flags |= record_number(&record); break;
        case RECORD_SGPRS:         raise_count(&own->sgprs, record_number(&record)); break;
        case RECORD_VGPRS:         raise_count(&own->vgprs, record_number(&record)); break;
        case RECORD_AGPRS:         raise_count(&own->agprs, record_number(&record)); break;
        case RECORD_FRAME:         own->stack = MAX(own->stack, record_number(&record)); break;
        case RECORD_OCCUPANCY:     lower_abi_occupancy(own, record_number(&record)); break;
        case RECORD_CALL:          add_recorded_call(builder, record.relocations.items); break;
        case RECORD_INDIRECT_CALL: add_indirect_call(builder, &record); break;
        case RECORD_USE:           add_recorded_use(builder, record.relocations.items); break;
        default: break;
        }
        /* clang-format on */
    }
    own->flags |= flags & (USES_VCC | USES_FLAT_SCRATCH | USES_ALLOCA);
    own->flags |= builder->printf_flag;
    own->flags |= mode_flags(builder, flags);
}

static bool is_recorded(const struct builder *builder, node_id target) {
    const id_vector *recorded = &builder->recorded;
    if (recorded->count > LONGEST_LINEAR_SEARCH)
        return ids_contain(recorded, target);
    for (size_t i = 0; i < recorded->count; i++)
        if (recorded->items[i] == target)
            return true;
    return false;
}

static bool calls_through(const struct builder *builder, const elf_relocation *relocation) {
    const struct node *node = builder->node;
    struct bytes code =
        bytes_of(node->section->header->content.data, (size_t)node->offset + node->size);
    return code_calls_address(builder->facts->resolution->target.processor->family, code,
                              relocation->r_offset,
                              node_has_records(node) && !builder->records_calls);
}

/* Without records, a call that is set up early looks like an address that is taken. Of a closed
 * object we know better, and its constructors are run by its own kernel. */
static bool stays_in_closed_object(const struct builder *builder, const struct node *function,
                                   const elf_relocation *relocation) {
    if (!function->object->is_closed)
        return false;
    return builder->node->kind == NODE_CODE
               ? relocation_symbol(builder->object, relocation)->local
               : function_array_of(builder->node->section) != FUNCTION_ARRAY_COUNT;
}

static void note_address(struct builder *builder, const struct node *function,
                         const elf_relocation *relocation) {
    if (!function->has_type_id && !stays_in_closed_object(builder, function, relocation))
        VECTOR_PUSH(builder->arena, &builder->facts->objects[builder->object->index].untyped,
                    (struct untyped_address){builder->node->id, function->id});
}

/* A reference from code to code that no record explains. If the object gives the function a type
 * id, it mostly just takes the address. Otherwise it is a call, or an address that assembly takes.
 */
static void add_code_reference(struct builder *builder, const struct node *target,
                               const elf_relocation *relocation) {
    struct node *node = builder->node;
    bool is_call = relocation_rule(relocation_type(relocation))->field == FIELD_BRANCH ||
                   calls_through(builder, relocation);
    if (is_call) {
        add_edge(builder, target->id, EDGE_CALL, ORIGIN_MACHINE_CODE);
    } else if (target != node) {
        add_edge(builder, target->id,
                 ids_contain(&builder->typed, target->id) ? EDGE_ADDRESS : EDGE_POSSIBLE_CALL,
                 ORIGIN_RELOCATION);
        note_address(builder, target, relocation);
    }
    if (!node_has_records(node) && (node_has_records(target) || target->object != node->object))
        node->own.flags |= USES_OTHER_OBJECT;
}

static void read_code_relocation(struct builder *builder, node_id code,
                                 const elf_relocation *relocation) {
    const struct node *target = node_at(builder->facts, code);
    if (target->is_kernel || relocation_type(relocation) == RELOC_NONE) {
        add_edge(builder, code, EDGE_REFERENCE, ORIGIN_RELOCATION);
    } else if (builder->node->kind == NODE_CODE &&
               (!builder->object->is_closed || target->object == builder->object)) {
        add_code_reference(builder, target, relocation);
    } else {
        add_edge(builder, code, EDGE_ADDRESS, ORIGIN_RELOCATION);
        note_address(builder, target, relocation);
    }
}

/* Code that walks the constructors or the destructors calls each, whatever its type. */
static void note_array_bound(struct builder *builder, const struct symbol *symbol) {
    enum function_array array = symbol->kind == SYMBOL_IN_SECTION
                                    ? array_bounded_by(symbol->section)
                                    : FUNCTION_ARRAY_COUNT;
    if (array == FUNCTION_ARRAY_COUNT)
        return;
    if (builder->records_indirect_calls)
        add_edge(builder, builder->facts->array_entries[array], EDGE_INDIRECT_CALL,
                 ORIGIN_RELOCATION);
    else if (node_has_records(builder->node) || builder->node->kind == NODE_DATA)
        builder->facts->objects[builder->object->index].passes_on[array] = true;
}

static void read_relocation(struct builder *builder, const elf_relocation *relocation) {
    const struct symbol *symbol = relocation_symbol(builder->object, relocation);
    node_id code = referenced_code(builder->facts, builder->node->section, relocation);
    node_id target = code ? code : builder->facts->node_of_symbol[symbol->id];
    if (target && is_recorded(builder, target))
        return;
    if (code) {
        read_code_relocation(builder, code, relocation);
    } else if (target) {
        add_edge(builder, target, data_edge_kind(builder->facts, symbol), ORIGIN_RELOCATION);
        note_array_bound(builder, symbol);
    } else if (builder->draft->imports && symbol->kind == SYMBOL_UNDEFINED && symbol->needed &&
               builder->node->kind == NODE_CODE && !builder->object->is_closed &&
               calls_through(builder, relocation)) {
        add_unknown_call(builder, symbol, ORIGIN_MACHINE_CODE);
        builder->node->own.flags |= node_has_records(builder->node) ? 0 : USES_OTHER_OBJECT;
    }
}

/* The high half of an address says what the low half before it has said. */
static bool repeats_previous(struct elf_relocations all, size_t index) {
    return relocation_rule(relocation_type(&all.items[index]))->field == FIELD_HIGH && index > 0 &&
           ELF64_R_SYM(all.items[index - 1].r_info) == ELF64_R_SYM(all.items[index].r_info);
}

/* A descriptor's relocation is left out: whether a kernel is kept is decided by its name. */
static void read_relocations(struct builder *builder, uint64_t start, uint64_t end) {
    const struct section *section = builder->node->section;
    const struct object_facts *object = &builder->facts->objects[builder->object->index];
    struct elf_relocations all = section->relocations;
    size_t i = builder->next_relocation;
    if (i >= all.count || all.items[i].r_offset < start ||
        (i && all.items[i - 1].r_offset >= start))
        i = elf_first_relocation_from(all, start);
    for (; i < all.count && all.items[i].r_offset < end; i++)
        if (!repeats_previous(all, i) &&
            !(relocation_type(&all.items[i]) == RELOC_REL64 &&
              is_in_descriptor(object, section, all.items[i].r_offset)))
            read_relocation(builder, &all.items[i]);
    builder->next_relocation = i;
}

static void read_functions(struct builder *builder) {
    const struct object_draft *own = builder->own;
    size_t scope = 0;
    for (uint32_t i = 0; i < own->functions.count; i++) {
        start_node(builder, own->first_function + i);
        const struct node *node = builder->node;
        for (; scope < own->scopes.count && own->scopes.items[scope].section == node->section &&
               own->scopes.items[scope].offset == node->offset;
             scope++)
            read_scope(builder, own->scopes.items[scope].records);
        if (builder->recorded.count > LONGEST_LINEAR_SEARCH)
            ids_sort_unique(&builder->recorded);
        read_relocations(builder, node->offset, (uint64_t)node->offset + node->size);
        finish_node(builder);
    }
}

static bool only_names_functions(const struct facts *facts, const struct section *section) {
    for (size_t i = 0; i < section->relocations.count; i++) {
        const elf_relocation *relocation = &section->relocations.items[i];
        if (relocation_rule(relocation_type(relocation))->base != BASE_PC ||
            !function_named_by(facts, section->object, relocation))
            return false;
    }
    return true;
}

/* Reads all of a section that is in no function. */
static void read_section(struct builder *builder, const struct section *section) {
    struct section_facts *own = &builder->facts->sections[section->id];
    own->only_names_functions = only_names_functions(builder->facts, section);
    start_node(builder, own->node);
    uint64_t start = 0;
    for (uint32_t i = 0; i < own->function_count; i++) {
        const struct node *function = node_at(builder->facts, own->first_function + i);
        if (start < function->offset)
            read_relocations(builder, start, function->offset);
        start = (uint64_t)function->offset + function->size;
    }
    read_relocations(builder, start, UINT64_MAX);
    finish_node(builder);
}

static void read_variable(struct builder *builder, node_id variable) {
    start_node(builder, variable);
    read_relocations(builder, builder->node->offset,
                     (uint64_t)builder->node->offset + builder->node->size);
    finish_node(builder);
}

/* The nodes of an object's symbols are listed all over memory. */
static void touch_symbols(const struct facts *facts, const struct object *object) {
    for (uint32_t i = 0; i < object->entries.count; i++)
        touch(&facts->node_of_symbol[object->symbol_ids[i]]);
}

void read_references(struct arena *arena, struct facts_draft *draft, const struct object *object) {
    struct object_draft *own = &draft->objects[object->index];
    struct builder builder = {arena, draft, draft->facts, object, .own = own};
    builder.printf_flag = object->metadata.formats.count ? USES_PRINTF_FORMATS : 0;
    const struct object_facts *known = &draft->facts->objects[object->index];
    for (size_t i = 0; i < known->typed.count; i++)
        VECTOR_PUSH(arena, &builder.typed, known->typed.items[i].function);
    ids_sort_unique(&builder.typed);
    VECTOR_RESERVE(arena, &own->edges, own->recorded_edges + own->functions.count);
    VECTOR_RESERVE(arena, &builder.order, own->functions.count + own->section_node_count);
    touch_symbols(draft->facts, object);
    read_functions(&builder);
    for (uint32_t i = 0; i < object->section_count; i++)
        if (section_has_node(&object->sections[i]))
            read_section(&builder, &object->sections[i]);
    for (uint32_t i = 0; i < own->variables.count; i++)
        read_variable(&builder, own->variables.first + i);
    /* The edges can no longer move. */
    const struct edge *next = own->edges.items;
    for (size_t i = 0; i < builder.order.count; i++) {
        struct node *node = &draft->facts->nodes.items[builder.order.items[i]];
        node->edges = next;
        next += node->edge_count;
    }
}
