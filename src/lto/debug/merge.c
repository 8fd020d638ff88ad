#include "lto/debug/tree.h"

struct marker {
    struct arena *arena;
    entry_vector pending;
};

static void mark(struct marker *marker, struct entry *entry) {
    if (entry->is_live)
        return;
    entry->is_live = true;
    VECTOR_PUSH(marker->arena, &marker->pending, entry);
}

/* Variables and using-declarations are wanted for their own sake. */
static void mark_roots(struct marker *marker, struct entry *unit, struct entry *scope) {
    scope->unit = unit;
    for (struct entry *entry = scope->first_child; entry; entry = entry->next) {
        if (entry->replacement)
            continue;
        bool is_outside_code = scope == unit || scope->tag == DW_TAG_namespace;
        bool is_import =
            entry->tag == DW_TAG_imported_declaration || entry->tag == DW_TAG_imported_module;
        bool has_address = entry->tag == DW_TAG_variable && scope->is_definition &&
                           find_attribute(entry, DW_AT_location);
        if (entry->is_kept || has_address ||
            (is_outside_code && (is_import || entry->tag == DW_TAG_variable)))
            mark(marker, entry);
        mark_roots(marker, unit, entry);
    }
}

/* An entry needs its scope, what it refers to, and its parts: but not the types within it. */
static void mark_needs(struct marker *marker, struct entry *entry) {
    if (entry->parent)
        mark(marker, entry->parent);
    for (size_t i = 0; i < entry->attribute_count; i++) {
        struct entry *target =
            entry->attributes[i].kind == AS_ENTRY ? standing_for(entry->attributes[i].entry) : NULL;
        if (target && target->unit)
            mark(marker, target);
    }
    if (!entry->parent || entry->tag == DW_TAG_namespace)
        return;
    for (struct entry *child = entry->first_child; child; child = child->next)
        if (!child->replacement && !is_type(child))
            mark(marker, child);
}

static void mark_live_entries(struct forest *forest) {
    struct marker marker = {.arena = forest->arena};
    for (size_t i = 0; i < forest->units.count; i++)
        mark_roots(&marker, forest->units.items[i], forest->units.items[i]);
    while (marker.pending.count)
        mark_needs(&marker, marker.pending.items[--marker.pending.count]);
}

bool merge_debug_parts(struct job *job, debug_part_vector parts, struct draft *object) {
    struct forest forest = {job, .arena = job->arena};
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i]->holds_declarations)
            add_declarations(&forest, load_part(&forest, parts.items[i]));
    share_declarations(&forest);
    for (size_t i = 0; i < parts.count; i++)
        if (!parts.items[i]->holds_declarations)
            attach_code(&forest, load_part(&forest, parts.items[i]));
    finish_functions(&forest);
    mark_live_entries(&forest);
    write_dwarf(&forest, object);
    return job_ok(job);
}
