/* Objects decide which targets there are, and archives as a rule only add code to them. A unit that
 * leaves a feature open, or names no processor, goes into each link that it suits and gets none of
 * its own, since an image of such units alone would lack the kernels of the others. */
#include "wrapper/plan/targets.h"

#include "format/subarch.h"
#include "support/map.h"
#include "wrapper/command/triple.h"

struct target_id {
    const char *triple;
    struct target_name name;
    bool wanted; /* by an object or by --should-extract */
};

typedef VECTOR(struct target_id *) id_list;

struct plan {
    struct job *job;
    const device_unit_vector *units;
    const struct host_members *host;
    struct target_id **id_of_unit;
    id_list ids;
    struct map ids_by_text;
};

static bool parse_name(struct arena *arena, const char *triple, const char *arch,
                       struct target_name *name) {
    if (triple_is_amdgpu(triple))
        return target_name_parse(arena, arch, name);
    target_name_parse(arena, "", name);
    name->processor = strcmp(arch, "generic") == 0 ? "" : arch;
    return true;
}

/* The processor comes from the triple if the target id has none. */
static bool unit_target(struct arena *arena, const struct device_unit *unit,
                        struct target_name *name) {
    if (!parse_name(arena, unit->image.triple, unit->image.arch, name))
        return false;
    if (!*name->processor)
        name->processor = triple_processor(arena, unit->image.triple);
    return true;
}

static const char *canonical_triple(const char *triple) {
    return triple_is_amdgpu(triple) ? AMDGPU_TRIPLE : triple;
}

static struct target_id *intern(struct plan *plan, const char *triple,
                                const struct target_name *name) {
    struct arena *arena = plan->job->arena;
    triple = canonical_triple(triple);
    const char *text = arena_format(arena, "%s %s", triple, target_name_id(arena, name));
    void **slot = map_slot(arena, &plan->ids_by_text, bytes_of_string(text));
    if (!*slot) {
        struct target_id *id = ARENA_NEW(arena, struct target_id);
        *id = (struct target_id){triple, *name, .wanted = false};
        *slot = id;
        VECTOR_PUSH(arena, &plan->ids, id);
    }
    return *slot;
}

static bool identify_units(struct plan *plan) {
    struct job *job = plan->job;
    for (size_t i = 0; i < plan->units->count; i++) {
        const struct device_unit *unit = &plan->units->items[i];
        struct target_name name;
        if (!unit_target(job->arena, unit, &name))
            return job_error(job, "%s: '%s' is not a valid target id", unit->origin,
                             unit->image.arch);
        plan->id_of_unit[i] = intern(plan, unit->image.triple, &name);
        plan->id_of_unit[i]->wanted |= !unit->optional;
        if (plan->ids.count > MAX_TARGET_IDS)
            return job_error(job, "%s: the inputs are for more than %d targets", unit->origin,
                             MAX_TARGET_IDS);
    }
    return true;
}

/* Whether some device runs code for both. If so, `*both` describes such a device. */
static bool find_common_target(const struct target_id *a, const struct target_id *b,
                               struct target_name *both) {
    *both = a->name;
    return strcmp(a->triple, b->triple) == 0 && target_name_narrow(both, &b->name);
}

static bool same_processor(const struct target_id *a, const struct target_id *b) {
    return strcmp(a->name.processor, b->name.processor) == 0;
}

static void want_extracted(struct plan *plan, const string_vector *archs) {
    size_t count = plan->ids.count;
    for (size_t a = 0; a < archs->count; a++) {
        for (size_t i = 0; i < count; i++) {
            const struct target_id *found = plan->ids.items[i];
            struct target_id asked = {.triple = found->triple};
            struct target_name both;
            if (parse_name(plan->job->arena, asked.triple, archs->items[a], &asked.name) &&
                same_processor(&asked, found) && find_common_target(&asked, found, &both))
                intern(plan, asked.triple, &both)->wanted = true;
        }
    }
}

/* A host program may have all its device code in libraries, and be linked without --offload-arch.
 */
static void want_targets_of_members(struct plan *plan) {
    const device_unit_vector *units = plan->units;
    unsigned languages = OFFLOAD_NONE;
    for (size_t i = 0; i < units->count; i++)
        if (!units->items[i].optional)
            languages |= units->items[i].image.offload_kind;
    for (size_t i = 0; i < units->count; i++)
        if (plan->host->is_linked[units->items[i].file->number] &&
            units->items[i].image.offload_kind & ~languages)
            plan->id_of_unit[i]->wanted = true;
}

/* Code for xnack+ and code for sramecc- together need a link for both features. There are only nine
 * ids for a processor, so this adds few. */
static void want_combinations(struct plan *plan) {
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t a = 0; a < plan->ids.count; a++) {
            for (size_t b = 0; b < plan->ids.count && plan->ids.items[a]->wanted; b++) {
                struct target_name both;
                if (!same_processor(plan->ids.items[a], plan->ids.items[b]) ||
                    !find_common_target(plan->ids.items[a], plan->ids.items[b], &both))
                    continue;
                struct target_id *combined = intern(plan, plan->ids.items[a]->triple, &both);
                grew |= !combined->wanted;
                combined->wanted = true;
            }
        }
    }
}

/* Whether code for `id` runs wherever code for `target` does. */
static bool runs_on(const struct target_id *id, const struct target_id *target) {
    struct target_name both;
    return find_common_target(target, id, &both) && target_name_equal(&both, &target->name);
}

static bool needs_own_link(const struct plan *plan, const struct target_id *id) {
    for (size_t i = 0; i < plan->ids.count; i++)
        if (plan->ids.items[i] != id && plan->ids.items[i]->wanted &&
            runs_on(id, plan->ids.items[i]))
            return false;
    return id->wanted;
}

/* Bitcode in an archive that is built for a family serves each of its processors, as it does in the
 * stock wrapper (llvm-project 209563). */
static bool serves_through_family(struct arena *arena, const struct device_unit *unit,
                                  struct target_id id, const struct target_id *target) {
    const char *processor = target->name.processor;
    if (!unit->optional || triple_subarch(unit->image.triple).size == 0 ||
        file_kind_of(unit->image.content) != FILE_BITCODE ||
        strcmp(id.name.processor, triple_processor(arena, unit->image.triple)) != 0 ||
        !processor_by_name(bytes_of_string(processor)) ||
        !triple_covers_processor(arena, unit->image.triple, processor))
        return false;
    id.name.processor = processor;
    return runs_on(&id, target);
}

static const struct target_id *id_of(const struct plan *plan, const struct device_unit *unit) {
    return plan->id_of_unit[unit - plan->units->items];
}

/* A file's code for the processor itself comes before its code for the family. */
static bool goes_into(const struct plan *plan, const struct device_unit *unit,
                      const struct target_id *target) {
    if (runs_on(id_of(plan, unit), target))
        return true;
    if (!serves_through_family(plan->job->arena, unit, *id_of(plan, unit), target))
        return false;
    for (size_t i = 0; i < unit->file->unit_count; i++)
        if (runs_on(id_of(plan, &unit->file->units[i]), target))
            return false;
    return true;
}

/* The linked units decide the image's features, so that a library for xnack+ of which nothing is
 * linked does not tie the program to xnack+. */
static bool fill_link(struct plan *plan, const struct target_id *target, struct device_link *link) {
    struct arena *arena = plan->job->arena;
    unit_list suitable = {0};
    for (size_t i = 0; i < plan->units->count; i++)
        if (goes_into(plan, &plan->units->items[i], target))
            VECTOR_PUSH(arena, &suitable, &plan->units->items[i]);
    struct device_members members;
    if (!choose_device_members(plan->job, plan->host, &suitable, &members))
        return false;
    *link = (struct device_link){.triple = target->triple, .units = members.linked};
    target_name_parse(arena, "", &link->name);
    link->name.processor = target->name.processor;
    for (size_t i = 0; i < link->units.count; i++) {
        const struct device_unit *unit = link->units.items[i];
        struct target_name features = id_of(plan, unit)->name;
        features.processor = "";
        target_name_narrow(&link->name, &features);
        link->offload_kinds |= unit->image.offload_kind;
    }
    link->arch = target_name_id(arena, &link->name);
    const struct target_id image = {.triple = link->triple, .name = link->name};
    for (size_t i = 0; i < members.spare.count; i++)
        if (goes_into(plan, members.spare.items[i], &image))
            VECTOR_PUSH(arena, &link->spare_units, members.spare.items[i]);
    return true;
}

/* The order is descending, as in the stock wrapper: a runtime takes the first image that fits, and
 * "gfx90a:xnack+" then precedes "gfx90a". */
static int by_target(const void *left, const void *right) {
    const struct device_link *a = left;
    const struct device_link *b = right;
    int by_triple = strcmp(b->triple, a->triple);
    return by_triple ? by_triple : strcmp(b->arch, a->arch);
}

static bool is_planned(const device_link_vector *links, const struct device_link *link) {
    for (size_t i = 0; i < links->count; i++)
        if (by_target(&links->items[i], link) == 0)
            return true;
    return false;
}

const device_link_vector *plan_device_links(struct job *job, const struct wrapper *wrapper,
                                            const struct host_files *files,
                                            const struct host_members *host) {
    const string_vector *should_extract = &wrapper->options.should_extract;
    device_link_vector *links = ARENA_NEW(job->arena, device_link_vector);
    struct plan plan = {job, &files->units, host,
                        .id_of_unit =
                            ARENA_ARRAY(job->arena, struct target_id *, files->units.count)};
    if (!identify_units(&plan))
        return NULL;
    want_extracted(&plan, should_extract);
    if (should_extract->count == 0)
        want_targets_of_members(&plan);
    want_combinations(&plan);
    for (size_t i = 0; i < plan.ids.count; i++) {
        struct device_link link;
        if (!needs_own_link(&plan, plan.ids.items[i]))
            continue;
        if (!fill_link(&plan, plan.ids.items[i], &link))
            return NULL;
        if (link.units.count && !is_planned(links, &link))
            VECTOR_PUSH(job->arena, links, link);
    }
    for (size_t i = 0; i < links->count; i++)
        links->items[i].has_siblings = links->count > 1;
    VECTOR_SORT(links, by_target);
    return links;
}

const char *list_file_targets(struct arena *arena, const struct host_file *file) {
    struct buffer list = {.arena = arena};
    struct map seen = {0};
    for (size_t i = 0; i < file->unit_count; i++) {
        struct target_name name;
        unit_target(arena, &file->units[i], &name);
        const char *id =
            *name.processor ? target_name_id(arena, &name) : file->units[i].image.triple;
        if (map_add(arena, &seen, bytes_of_string(id)))
            buffer_printf(&list, "%s%s", list.size ? ", " : "", id);
    }
    return buffer_string(&list);
}

bool unit_suits_link(struct arena *arena, const struct device_unit *unit,
                     const struct device_link *link) {
    const struct target_id target = {.triple = link->triple, .name = link->name};
    struct target_id id = {.triple = canonical_triple(unit->image.triple)};
    return unit_target(arena, unit, &id.name) &&
           (runs_on(&id, &target) || serves_through_family(arena, unit, id, &target));
}

bool file_suits_link(struct arena *arena, const struct host_file *file,
                     const struct device_link *link) {
    for (size_t i = 0; i < file->unit_count; i++)
        if (unit_suits_link(arena, &file->units[i], link))
            return true;
    return false;
}

/* An AMDGPU triple may name a processor or a family, and then it is not meant for every link. */
static bool triple_means_link(struct arena *arena, const char *triple,
                              const struct device_link *link) {
    if (strcmp(canonical_triple(triple), link->triple) != 0)
        return false;
    const char *processor = triple_processor(arena, triple);
    bool is_meant = !*processor || strcmp(processor, link->name.processor) == 0;
    for (size_t i = 0; i < link->units.count && !is_meant; i++)
        is_meant = strcmp(link->units.items[i]->image.triple, triple) == 0;
    return is_meant;
}

const char *triple_of_value(struct arena *arena, const char *value) {
    size_t length = strcspn(value, "=");
    const char *named = arena_copy(arena, value, length);
    return value[length] && triple_family(named) != TRIPLE_UNKNOWN ? named : NULL;
}

string_vector options_for_link(struct arena *arena, const string_vector *values,
                               const struct device_link *link) {
    string_vector chosen = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        const char *triple = triple_of_value(arena, value);
        const char *argument = triple ? value + strlen(triple) + 1 : value;
        if (!triple || (*argument && triple_means_link(arena, triple, link)))
            VECTOR_PUSH(arena, &chosen, argument);
    }
    return chosen;
}
