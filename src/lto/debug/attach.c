/* Joins what the pieces say of code and of addresses with what the declarations say.
 *
 * A function may have several bodies: an abstract one for the places where it is inlined, and a
 * private copy in each closed piece. Each gets what is declared of it. The first also stands for
 * the function where something refers to it, and holds its types. */
#include "lto/debug/tree.h"

static struct attribute reference(uint16_t name, struct entry *entry) {
    return (struct attribute){name, AS_ENTRY, .entry = entry};
}

static struct entry *entity_named_by(const struct forest *forest, const struct part *part,
                                     const struct entry *entry) {
    return entry->token ? entity_of(forest, part, entry->token->source, entry->token->entity)
                        : NULL;
}

static void give_types(struct forest *forest, const struct part *part) {
    for (size_t i = 0; i < part->description.entries.count; i++) {
        struct entry *entry = &part->entries[i];
        struct entry *entity = entity_named_by(forest, part, entry);
        bool is_variable = entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter;
        if (entity && entry->token->role == NAME_WITH_TYPE)
            add_attribute(forest, entry,
                          reference(is_variable ? DW_AT_type : DW_AT_import, entity));
    }
}

static bool says_the_same(const struct attribute *own, const struct attribute *other) {
    if (!other)
        return false;
    return own->kind == AS_ENTRY ? standing_for(own->entry) == standing_for(other->entry)
                                 : own->value == other->value;
}

/* A definition repeats of its declaration only these, and only where they differ. */
static bool belongs_to_body(const struct entry *function, const struct attribute *attribute) {
    uint16_t name = attribute->name;
    if (!function->declaration)
        return name != DW_AT_declaration && name != DW_AT_object_pointer;
    return (name == DW_AT_type || name == DW_AT_decl_file || name == DW_AT_decl_line ||
            name == DW_AT_linkage_name) &&
           !says_the_same(attribute, find_attribute(standing_for(function->declaration), name));
}

static void give_attributes(struct forest *forest, const struct entry *function,
                            struct entry *body) {
    struct attribute *all = ARENA_ARRAY(forest->arena, struct attribute,
                                        body->attribute_count + function->attribute_count + 1U);
    uint16_t count = 0;
    for (size_t i = 0; i < body->attribute_count; i++)
        if (body->attributes[i].name != DW_AT_decl_file &&
            body->attributes[i].name != DW_AT_decl_line)
            all[count++] = body->attributes[i];
    for (size_t i = 0; i < function->attribute_count; i++)
        if (belongs_to_body(function, &function->attributes[i]))
            all[count++] = function->attributes[i];
    if (function->declaration)
        all[count++] = reference(DW_AT_specification, function->declaration);
    body->attributes = all;
    body->attribute_count = count;
}

/* The entries of a part are in the order of the tree, so this is one past the last within `entry`.
 */
static struct entry *end_of(struct entry *entry) {
    while (entry->last_child)
        entry = entry->last_child;
    return entry + 1;
}

static void add_word(struct buffer *key, uint64_t word) {
    buffer_append(key, &word, sizeof word);
}

static struct bytes key_of(struct forest *forest, const struct entry *function,
                           struct entry *body) {
    struct buffer key = {.arena = forest->arena};
    const struct entry *end = end_of(body);
    add_word(&key, (uintptr_t)function);
    for (const struct entry *entry = body; entry < end; entry++) {
        add_word(&key, id_pair(entry->tag, entry->attribute_count));
        add_word(&key, entry == body ? 0 : (uint64_t)(entry->parent - body));
        for (size_t i = 0; i < entry->attribute_count; i++) {
            const struct attribute *attribute = &entry->attributes[i];
            uint64_t distance = attribute->value - (uintptr_t)body;
            bool is_inner =
                attribute->kind == AS_ENTRY && distance < (uintptr_t)end - (uintptr_t)body;
            add_word(&key, attribute->name);
            add_word(&key, is_inner ? distance : attribute->value);
            if (attribute->kind >= AS_ADDRESS)
                add_word(&key, (uintptr_t)attribute->part);
        }
    }
    return buffer_bytes(&key);
}

/* Most pieces that inline a function describe it alike. */
static bool repeats_abstract_body(struct forest *forest, const struct entry *function,
                                  struct entry *body) {
    if (!find_attribute(body, DW_AT_inline))
        return false;
    void **slot = map_slot(forest->arena, &forest->functions, key_of(forest, function, body));
    struct entry *first = *slot;
    *slot = first ? first : body;
    for (ptrdiff_t i = first ? end_of(body) - body : 0; i-- > 0;)
        body[i].replacement = &first[i];
    return first;
}

static void attach_body(struct forest *forest, struct entry *function, struct entry *body) {
    if (repeats_abstract_body(forest, function, body))
        return;
    give_attributes(forest, function, body);
    body->is_kept = !find_attribute(body, DW_AT_inline);
    adopt(function->parent, body);
    VECTOR_PUSH(forest->arena, &forest->bodies, (struct body){function, body});
}

static bool has_place(const struct entry *variable) {
    return find_attribute(variable, DW_AT_location) || find_attribute(variable, DW_AT_const_value);
}

static void place_variable(struct forest *forest, struct entry *variable,
                           const struct entry *placed) {
    if (has_place(variable))
        return;
    for (size_t i = 0; i < placed->attribute_count; i++)
        if (placed->attributes[i].name != DW_AT_name)
            add_attribute(forest, variable, placed->attributes[i]);
}

/* Code that is also inlined says only which abstract body it has. */
static void attach_instance(const struct forest *forest, const struct part *part,
                            struct entry *instance) {
    const struct attribute *origin = find_attribute(instance, DW_AT_abstract_origin);
    const struct entry *function = origin ? entity_named_by(forest, part, origin->entry) : NULL;
    instance->is_kept = true;
    if (function)
        adopt(function->parent, instance);
}

void attach_code(struct forest *forest, const struct part *part) {
    if (part->description.entries.count == 0)
        return;
    give_types(forest, part);
    for (struct entry *entry = take_children(part->entries), *next; entry; entry = next) {
        struct entry *entity = entity_named_by(forest, part, entry);
        next = entry->next;
        entry->parent = NULL;
        if (entity && entry->tag == DW_TAG_subprogram)
            attach_body(forest, entity, entry);
        else if (entity && entry->tag == DW_TAG_variable)
            place_variable(forest, entity, entry);
        else if (entry->tag == DW_TAG_subprogram)
            attach_instance(forest, part, entry);
    }
}

/* A debugger looks for a static variable in the body that it has stopped in, so each has them. */
static void give_children(struct forest *forest, struct body body) {
    bool is_first = !body.function->replacement;
    for (struct entry *child = take_children(body.function), *next; child; child = next) {
        next = child->next;
        if (is_type(child)) {
            adopt(body.entry, child);
        } else if (child->tag != DW_TAG_formal_parameter) {
            struct entry *copy = copy_of(forest, child);
            adopt(body.function, child);
            adopt(body.entry, copy);
            child->replacement = is_first ? copy : child->replacement;
        }
    }
    if (is_first)
        body.function->replacement = body.entry;
}

void finish_functions(struct forest *forest) {
    for (size_t i = 0; i < forest->bodies.count; i++)
        give_children(forest, forest->bodies.items[i]);
}
