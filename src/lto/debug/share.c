/* Finds the declarations that several units have, and keeps the first. A class or an enumeration is
 * the same as another only by C++'s one-definition rule. Anything else is the same if its scope,
 * its attributes and its parameters are. Every cycle of types goes through a class, so that ends.
 */
#include "lto/debug/tree.h"

struct sharing {
    struct forest *forest;
    struct map by_odr_name;
    struct map by_key;
    struct buffer keys; /* a stack of those that are being made */
    entry_vector replaced;
};

static bool is_class(const struct entry *entry) {
    return entry->tag == DW_TAG_structure_type || entry->tag == DW_TAG_class_type ||
           entry->tag == DW_TAG_union_type || entry->tag == DW_TAG_enumeration_type;
}

bool is_type(const struct entry *entry) {
    switch (entry->tag) {
    case DW_TAG_array_type:
    case DW_TAG_atomic_type:
    case DW_TAG_base_type:
    case DW_TAG_const_type:
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
    case DW_TAG_reference_type:
    case DW_TAG_restrict_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_subroutine_type:
    case DW_TAG_template_alias:
    case DW_TAG_typedef:
    case DW_TAG_unspecified_type:
    case DW_TAG_volatile_type:
        return true;
    default:
        return is_class(entry);
    }
}

static bool can_be_shared(const struct entry *entry) {
    if (entry->tag == DW_TAG_subprogram)
        return !entry->is_definition;
    return is_type(entry) || (is_class(entry->parent) && find_attribute(entry, DW_AT_declaration));
}

static struct entry *identity_of(struct sharing *sharing, struct entry *entry);

static void add_to_key(struct sharing *sharing, uint64_t word) {
    buffer_append(&sharing->keys, &word, sizeof word);
}

/* Units may spell the path of a class's header differently. */
static void add_content(struct sharing *sharing, const struct entry *entry, bool is_in_class) {
    add_to_key(sharing, id_pair(entry->tag, entry->attribute_count));
    for (size_t i = 0; i < entry->attribute_count; i++) {
        const struct attribute *attribute = &entry->attributes[i];
        add_to_key(sharing, id_pair((uint32_t)attribute->name << 8 | attribute->form,
                                    attribute->kind == AS_TEXT ? 0 : attribute->size));
        if (attribute->kind == AS_ENTRY && attribute->name != DW_AT_object_pointer)
            add_to_key(sharing, (uintptr_t)identity_of(sharing, attribute->entry));
        else if (attribute->kind == AS_BLOCK || attribute->kind == AS_EXPRESSION)
            buffer_append(&sharing->keys,
                          attribute->part->description.bytes.data + attribute->value,
                          attribute->size);
        else if (attribute->kind != AS_ENTRY && !(is_in_class && attribute->kind == AS_FILE))
            add_to_key(sharing, attribute->value);
    }
    for (const struct entry *child = entry->first_child; child && entry->tag != DW_TAG_namespace;
         child = child->next)
        if (!is_type(child) && child->tag != DW_TAG_variable)
            add_content(sharing, child, is_in_class);
    add_to_key(sharing, 0);
}

static struct entry *first_with_key(struct sharing *sharing, struct entry *entry) {
    struct arena *arena = sharing->forest->arena;
    size_t start = sharing->keys.size;
    add_to_key(sharing, entry->parent->parent ? (uintptr_t)identity_of(sharing, entry->parent) : 0);
    add_content(sharing, entry, is_class(entry->parent));
    struct bytes key = bytes_of(sharing->keys.data + start, sharing->keys.size - start);
    struct entry *first = map_find(&sharing->by_key, key);
    if (!first)
        first = *map_slot(arena, &sharing->by_key,
                          bytes_of(arena_copy(arena, key.data, key.size), key.size)) = entry;
    sharing->keys.size = start;
    return first;
}

static struct entry *first_with_odr_name(struct sharing *sharing, struct entry *entry) {
    void **slot = map_slot(sharing->forest->arena, &sharing->by_odr_name,
                           bytes_of_string(entry->odr_name->letters));
    return *slot = *slot ? *slot : entry;
}

static struct entry *identity_of(struct sharing *sharing, struct entry *entry) {
    if (entry->identity)
        return entry->identity;
    entry->identity = entry;
    if (entry->odr_name)
        entry->identity = first_with_odr_name(sharing, entry);
    else if (entry->tag == DW_TAG_namespace
                 ? find_attribute(entry, DW_AT_name) != NULL
                 : entry->parent && can_be_shared(entry) && !is_class(entry))
        entry->identity = first_with_key(sharing, entry);
    return entry->identity;
}

static void prefer_definitions(struct sharing *sharing) {
    const entry_vector *entities = &sharing->forest->entities;
    for (size_t i = 0; i < entities->count; i++)
        if (entities->items[i]->odr_name && !find_attribute(entities->items[i], DW_AT_declaration))
            first_with_odr_name(sharing, entities->items[i]);
}

static void find_repeats(struct sharing *sharing, const struct entry *scope) {
    for (struct entry *entry = scope->first_child; entry; entry = entry->next) {
        if (can_be_shared(entry) && identity_of(sharing, entry) != entry) {
            entry->replacement = entry->identity;
            entry->replacement->is_kept |= entry->is_kept;
            VECTOR_PUSH(sharing->forest->arena, &sharing->replaced, entry);
        }
        find_repeats(sharing, entry);
    }
}

/* A unit lists only those instances of a class's templates, and those inner types, that it uses. */
static void rescue_children(struct entry *replaced) {
    for (struct entry *child = take_children(replaced), *next; child; child = next) {
        next = child->next;
        if (!child->replacement && (can_be_shared(child) || child->tag == DW_TAG_variable))
            adopt(replaced->replacement, child);
    }
}

void share_declarations(struct forest *forest) {
    struct sharing sharing = {forest, .keys.arena = forest->arena};
    prefer_definitions(&sharing);
    for (size_t i = 0; i < forest->units.count; i++)
        find_repeats(&sharing, forest->units.items[i]);
    for (size_t i = 0; i < sharing.replaced.count; i++)
        rescue_children(sharing.replaced.items[i]);
}
