#include "wrapper/plan/members.h"

#include "resolve/resolver.h"
#include "wrapper/scan/unit_symbols.h"

static struct symbol *symbol_of(struct resolver *resolver, const struct object *object,
                                size_t definition) {
    return resolver_intern(
        resolver, elf_symbol_name(&object->entries, object->definitions.items[definition]));
}

static bool is_for_host(const struct device_unit *unit, const struct object *object,
                        size_t definition) {
    return unit->image.offload_kind != OFFLOAD_NONE &&
           host_may_register(object, object->definitions.items[definition]);
}

/* The first offer stands, except that the host's choice of a member decides whose kernel is linked.
 */
static void offer_member(struct resolver *resolver, const struct device_unit *unit,
                         bool host_links_it, struct member *member) {
    for (size_t d = 0; d < member->object->definitions.count; d++) {
        struct symbol *symbol = symbol_of(resolver, member->object, d);
        bool is_registered = host_links_it && is_for_host(unit, member->object, d);
        if (!symbol->offer || (is_registered && !symbol->needed))
            symbol->offer = member;
        if (is_registered)
            resolver_need(resolver, symbol, NULL);
    }
}

static bool would_clash(const struct symbol *symbol, const struct object *object,
                        size_t definition) {
    const elf_symbol *entry = &object->entries.items[object->definitions.items[definition]];
    return symbol->kind == SYMBOL_OPAQUE && !symbol->weak &&
           ELF64_ST_BIND(entry->st_info) != STB_WEAK && entry->st_shndx != AMDGPU_LDS_SECTION &&
           entry->st_shndx != SHN_COMMON;
}

/* Our prediction of the host link may have missed the member, so it is linked if that does no harm.
 */
static void link_as_precaution(struct resolver *resolver, const struct device_unit *unit,
                               struct member *member) {
    bool has_something_new = false;
    for (size_t d = 0; d < member->object->definitions.count; d++) {
        const struct symbol *symbol = symbol_of(resolver, member->object, d);
        if (would_clash(symbol, member->object, d))
            return;
        has_something_new |=
            symbol->kind == SYMBOL_UNDEFINED && is_for_host(unit, member->object, d);
    }
    if (!has_something_new)
        return;
    resolver_link(resolver, (member_vector){&member, 1, 1});
    resolver_extract(resolver);
}

static bool has_optional(const unit_list *units) {
    for (size_t i = 0; i < units->count; i++)
        if (units->items[i]->optional)
            return true;
    return false;
}

static void sort_units(struct arena *arena, const unit_list *units, const struct member *members,
                       bool optional, struct device_members *chosen) {
    for (size_t i = 0; i < units->count; i++) {
        bool is_linked = !members[i].object || members[i].state == MEMBER_LINKED;
        unit_list *list = is_linked ? &chosen->linked : &chosen->spare;
        if (units->items[i]->optional == optional)
            VECTOR_PUSH(arena, list, units->items[i]);
    }
}

bool choose_device_members(struct job *job, const struct host_members *host, const unit_list *units,
                           struct device_members *chosen) {
    *chosen = (struct device_members){0};
    if (!has_optional(units)) {
        chosen->linked = *units;
        return true;
    }
    const struct resolve_options options = {.selects_only = true};
    struct resolver resolver = resolver_start(job, &options);
    struct member *members = ARENA_ARRAY(job->arena, struct member, units->count);
    member_vector required = {0};
    for (size_t i = 0; i < units->count; i++) {
        const struct device_unit *unit = units->items[i];
        if (!unit_has_readable_symbols(unit))
            continue;
        members[i] =
            (struct member){.key.position = i,
                            .name = unit->origin,
                            .object = object_read_symbols(job, unit->origin, unit->image.content)};
        if (!members[i].object)
            return false;
        if (unit->optional)
            offer_member(&resolver, unit, host->is_linked[unit->file->number], &members[i]);
        else
            VECTOR_PUSH(job->arena, &required, &members[i]);
    }
    resolver_link(&resolver, required);
    resolver_extract(&resolver);
    for (size_t i = 0; i < units->count; i++)
        if (members[i].object && members[i].state != MEMBER_LINKED)
            link_as_precaution(&resolver, units->items[i], &members[i]);
    sort_units(job->arena, units, members, false, chosen);
    sort_units(job->arena, units, members, true, chosen);
    return true;
}
