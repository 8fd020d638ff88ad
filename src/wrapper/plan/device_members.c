#include "wrapper/plan/members.h"

#include "amdgpu/abi/target_id.h"
#include "resolve/resolver.h"
#include "wrapper/scan/unit_symbols.h"

struct chooser {
    struct resolver resolver;
    const unit_list *units;    /* a member's position is its place here */
    struct target_name target; /* of the units that are linked for a need */
    struct map strong_offers;  /* by name: the first member whose definition is not weak */
    size_t searched;           /* how many linked objects have had their weak symbols looked up */
};

static const elf_symbol *entry_of(const struct object *object, size_t definition) {
    return &object->entries.items[object->definitions.items[definition]];
}

static struct symbol *symbol_of(struct chooser *chooser, const struct object *object,
                                size_t definition) {
    return resolver_intern(
        &chooser->resolver,
        elf_symbol_name(&object->entries, object->definitions.items[definition]));
}

static bool is_for_host(const struct device_unit *unit, const struct object *object,
                        size_t definition) {
    return unit->image.offload_kind != OFFLOAD_NONE &&
           host_may_register(object, object->definitions.items[definition]);
}

static bool is_strong(const elf_symbol *definition) {
    return ELF64_ST_BIND(definition->st_info) != STB_WEAK &&
           definition->st_shndx != AMDGPU_LDS_SECTION && definition->st_shndx != SHN_COMMON;
}

/* The first offer stands, except that the host's choice of a member decides whose kernel is linked.
 */
static void offer_member(struct chooser *chooser, const struct device_unit *unit,
                         bool host_links_it, struct member *member) {
    for (size_t d = 0; d < member->object->definitions.count; d++) {
        struct symbol *symbol = symbol_of(chooser, member->object, d);
        bool is_registered = host_links_it && is_for_host(unit, member->object, d);
        if (!symbol->offer || (is_registered && !symbol->needed))
            symbol->offer = member;
        if (is_registered)
            resolver_need(&chooser->resolver, symbol, NULL);
        if (is_strong(entry_of(member->object, d))) {
            void **first = map_slot(chooser->resolver.job->arena, &chooser->strong_offers,
                                    symbol_name(symbol));
            *first = *first ? *first : member;
        }
    }
}

static void link_unless_it_clashes(struct chooser *chooser, struct member *member) {
    if (member->state == MEMBER_LINKED)
        return;
    for (size_t d = 0; d < member->object->definitions.count; d++) {
        const struct symbol *symbol = symbol_of(chooser, member->object, d);
        if (symbol->kind == SYMBOL_OPAQUE && !symbol->weak &&
            is_strong(entry_of(member->object, d)))
            return;
    }
    resolver_link(&chooser->resolver, (member_vector){&member, 1, 1});
    resolver_extract(&chooser->resolver);
}

/* Returns whether the unit's xnack or sramecc has narrowed `target`. */
static bool narrow_to(struct arena *arena, const struct device_unit *unit,
                      struct target_name *target) {
    struct target_name before = *target;
    struct target_name own;
    if (target_name_parse(arena, unit->image.arch, &own)) {
        own.processor = "";
        target_name_narrow(target, &own);
    }
    return !target_name_equal(target, &before);
}

/* The stock tools link every member that suits the image, but for the new driver up to release 20
 * (llvm-project 114843). */
static void link_as_stock(struct chooser *chooser, struct member *member) {
    enum { LAST_RELEASE_THAT_EXTRACTS = 20 };
    if (!member || member->state == MEMBER_LINKED)
        return;
    const struct device_unit *unit = chooser->units->items[member->key.position];
    unsigned release = member->object->module ? member->object->module->producer : 0;
    struct target_name target = chooser->target;
    if ((!release || release > LAST_RELEASE_THAT_EXTRACTS || unit->file->from_older_driver) &&
        !narrow_to(chooser->resolver.job->arena, unit, &target))
        link_unless_it_clashes(chooser, member);
}

/* A member satisfies a weak reference, and overrides a weak definition. */
static void link_for_weak_symbols(struct chooser *chooser) {
    const object_vector *linked = &chooser->resolver.result->objects;
    while (chooser->searched < linked->count) {
        const struct elf_symbols *entries = &linked->items[chooser->searched++]->entries;
        for (uint32_t i = entries->first_global; i < entries->count; i++) {
            if (ELF64_ST_BIND(entries->items[i].st_info) != STB_WEAK)
                continue;
            struct symbol *symbol =
                resolver_intern(&chooser->resolver, elf_symbol_name(entries, i));
            if (symbol->kind == SYMBOL_UNDEFINED)
                link_as_stock(chooser, symbol->offer);
            if (symbol->kind == SYMBOL_UNDEFINED || symbol->weak)
                link_as_stock(chooser, map_find(&chooser->strong_offers, symbol_name(symbol)));
        }
    }
}

/* Our prediction of the host link may have missed such a member. */
static bool has_news_for_host(struct chooser *chooser, const struct device_unit *unit,
                              const struct object *object) {
    for (size_t d = 0; d < object->definitions.count; d++)
        if (symbol_of(chooser, object, d)->kind == SYMBOL_UNDEFINED && is_for_host(unit, object, d))
            return true;
    return false;
}

/* What nothing needs by name. A member whose host code is linked may have constructors. */
static void link_harmless_members(struct chooser *chooser, const struct host_members *host,
                                  struct member *members) {
    const unit_list *units = chooser->units;
    for (size_t i = 0; i < units->count; i++)
        if (members[i].object && has_news_for_host(chooser, units->items[i], members[i].object))
            link_unless_it_clashes(chooser, &members[i]);
    for (size_t i = 0; i < units->count; i++)
        if (members[i].state == MEMBER_LINKED)
            narrow_to(chooser->resolver.job->arena, units->items[i], &chooser->target);
    for (size_t i = 0; host->is_predicted && i < units->count; i++)
        if (members[i].object && host->is_linked[units->items[i]->file->number])
            link_as_stock(chooser, &members[i]);
    link_for_weak_symbols(chooser);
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
    struct chooser chooser = {.resolver = resolver_start(job, &options), .units = units};
    target_name_parse(job->arena, "", &chooser.target);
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
            offer_member(&chooser, unit, host->is_linked[unit->file->number], &members[i]);
        else
            VECTOR_PUSH(job->arena, &required, &members[i]);
    }
    resolver_link(&chooser.resolver, required);
    resolver_extract(&chooser.resolver);
    link_harmless_members(&chooser, host, members);
    sort_units(job->arena, units, members, false, chosen);
    sort_units(job->arena, units, members, true, chosen);
    return true;
}
