#include "lto/debug/tree.h"

struct text *text_for(struct forest *forest, struct bytes letters) {
    void **slot = map_slot(forest->arena, &forest->texts, letters);
    if (!*slot) {
        struct text *text = *slot = ARENA_NEW(forest->arena, struct text);
        text->letters = arena_copy(forest->arena, letters.data, letters.size);
    }
    return *slot;
}

struct attribute *find_attribute(const struct entry *entry, uint16_t name) {
    for (size_t i = 0; i < entry->attribute_count; i++)
        if (entry->attributes[i].name == name)
            return &entry->attributes[i];
    return NULL;
}

void add_attribute(struct forest *forest, struct entry *entry, struct attribute attribute) {
    struct attribute *all =
        ARENA_ARRAY(forest->arena, struct attribute, entry->attribute_count + 1U);
    memcpy(all, entry->attributes, entry->attribute_count * sizeof *all);
    all[entry->attribute_count++] = attribute;
    entry->attributes = all;
}

void adopt(struct entry *parent, struct entry *child) {
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
    child->parent = parent;
    child->next = NULL;
}

struct entry *take_children(struct entry *parent) {
    struct entry *first = parent->first_child;
    parent->first_child = parent->last_child = NULL;
    return first;
}

/* The copy shares the attributes, which nothing changes in place. */
struct entry *copy_of(struct forest *forest, const struct entry *entry) {
    struct entry *copy = ARENA_NEW(forest->arena, struct entry);
    *copy = (struct entry){entry->tag, entry->attribute_count, .attributes = entry->attributes};
    for (const struct entry *child = entry->first_child; child; child = child->next)
        adopt(copy, copy_of(forest, child));
    return copy;
}
