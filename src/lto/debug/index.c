/* Reads the index of a module's declarations, and takes it and the stand-ins out of the tree. */
#include "lto/debug/tree.h"

struct entry *entity_of(const struct forest *forest, const struct part *part, uint32_t source,
                        uint32_t fragment) {
    uint32_t place =
        id_map_find(&forest->entity_places, id_pair(part->given->sources.items[source], fragment));
    return place ? forest->entities.items[place - 1] : NULL;
}

static enum name_role role_of(const struct entry *entry) {
    return entry->token ? entry->token->role : NAME_PLAIN;
}

static void learn_entity(struct forest *forest, const struct part *part,
                         const struct entry *import) {
    const struct attribute *target = find_attribute(import, DW_AT_import);
    const struct attribute *odr_name = find_attribute(import, DW_AT_name);
    if (!target)
        return;
    if (odr_name)
        target->entry->odr_name = odr_name->text;
    target->entry->is_kept |= role_of(import) == NAME_OF_KEPT;
    target->entry->is_definition = role_of(import) == NAME_OF_FUNCTION;
    VECTOR_PUSH(forest->arena, &forest->entities, target->entry);
    *id_map_slot(forest->arena, &forest->entity_places,
                 id_pair(part->given->sources.items[0], import->token->entity)) =
        (uint32_t)forest->entities.count;
}

static void move_children(struct entry *from, struct entry *to) {
    for (struct entry *child = take_children(from), *next; child; child = next) {
        next = child->next;
        adopt(to, child);
    }
}

static void clear_unit(struct forest *forest, const struct part *part, struct entry *unit) {
    for (struct entry *child = take_children(unit), *next; child; child = next) {
        next = child->next;
        struct entry *entity =
            role_of(child) == NAME_PLAIN ? NULL : entity_of(forest, part, 0, child->token->entity);
        if (role_of(child) == NAME_PLAIN)
            adopt(unit, child);
        else if (entity && role_of(child) == NAME_OF_SCOPE)
            move_children(child, entity);
        else if (entity && role_of(child) == NAME_OF_FUNCTION)
            entity->declaration = entity_of(forest, part, 0, child->token->declaration);
    }
}

void add_declarations(struct forest *forest, const struct part *part) {
    struct entry *end = part->entries + part->description.entries.count;
    for (const struct entry *entry = part->entries; entry < end; entry++)
        if (role_of(entry) >= NAME_IN_INDEX)
            learn_entity(forest, part, entry);
    for (struct entry *entry = part->entries; entry < end; entry++) {
        if (entry->parent)
            continue;
        clear_unit(forest, part, entry);
        VECTOR_PUSH(forest->arena, &forest->units, entry);
    }
}
