#include "lto/plan/contents.h"

#include "lto/plan/copies.h"

/* Constants, and functions that a call through a pointer might turn out to reach, can lead on
 * without end, and most of them are imported in vain. So a piece has only so many instructions to
 * spare for each: some in any case, and more for each of its own. A mere number is always folded.
 */
enum { LEAST_SPARE = 1000, SPARE_PER_INSTRUCTION = 20, MOST_SPARE = 10000 };
enum { LEAST_DATA = 128, DATA_PER_INSTRUCTION = 4, BYTES_PER_INSTRUCTION = 8, LARGEST_NUMBER = 16 };

struct chooser {
    struct arena *arena;
    const struct plan *plan;
    const struct program *program;
    uint32_t group;
    const struct group *own;
    struct contents result;
    size_t followed;     /* how many of the items */
    id_vector addressed; /* functions whose address the piece has, and that it could import */
    bool copies_lds;     /* it copies each function that leads to LDS */
    uint64_t spare;
    uint64_t data_weight; /* of the constants that it has imported */
};

static uint64_t key_of(const struct program *program, struct entity_reference reference) {
    const struct symbol *symbol = program->entities[reference.named].symbol;
    return reference.target == OUTSIDE && symbol ? id_pair(1, symbol->id) : referent(reference);
}

uint32_t item_for(const struct program *program, const struct contents *contents,
                  struct entity_reference reference, bool is_call) {
    uint32_t copy = id_map_find(&contents->copies, referent(reference));
    uint32_t other = id_map_find(&contents->others, key_of(program, reference));
    bool is_alias = copy && contents->items.items[copy - 1].action == CUT_EXPAND;
    return (other && !is_alias && !(copy && is_call) ? other : copy) - 1;
}

static bool has_body(const struct chooser *chooser, uint32_t id) {
    return id_map_find(&chooser->result.copies, id) || id_map_find(&chooser->result.others, id);
}

static void add_item(struct chooser *chooser, uint64_t key, uint32_t id, enum cut_action action) {
    struct contents *result = &chooser->result;
    bool is_copy = action == CUT_INTERNAL || action == CUT_EXPAND;
    uint32_t *slot = id_map_slot(chooser->arena, is_copy ? &result->copies : &result->others, key);
    if (*slot)
        return;
    *slot = (uint32_t)result->items.count + 1;
    VECTOR_PUSH(chooser->arena, &result->items, (struct content_item){id, action, false});
}

static uint64_t weight_of(const struct entity *entity) {
    return is_function(entity) ? entity->value->size
           : has_flag(entity, VALUE_LDS)
               ? 0
               : entity->value->size / BYTES_PER_INSTRUCTION + entity->value->reference_count;
}

static void place(struct chooser *chooser, uint32_t id, enum cut_action action) {
    const struct entity *entity = &chooser->program->entities[id];
    add_item(chooser, id, id, action);
    chooser->result.weight += weight_of(entity);
    chooser->result.calls_indirectly |= has_flag(entity, VALUE_CALLS_INDIRECTLY);
}

static bool spend(struct chooser *chooser, uint64_t instructions) {
    bool can_afford = instructions <= chooser->spare;
    chooser->spare -= can_afford ? instructions : 0;
    return can_afford;
}

/* A function whose address is taken is rather imported, so that a call through it can be inlined.
 */
static bool wants_private_copy(const struct chooser *chooser, uint32_t id) {
    const struct plan *plan = chooser->plan;
    const struct entity *function = &chooser->program->entities[id];
    const struct call_facts *facts = &plan->calls->of[id];
    if (has_flag(function, VALUE_ONLY_A_COPY | VALUE_KERNEL))
        return false;
    if (plan->partition->is_internal[id] || chooser->result.is_closed)
        return true;
    if (facts->is_small && !function->address_taken)
        return true;
    return chooser->own->kind == GROUP_KERNEL && facts->reaches_lds &&
           can_be_copied(plan->calls, id) &&
           (chooser->copies_lds || group_of(plan->partition, id)->is_importable);
}

static void consider_function(struct chooser *chooser, struct entity_reference reference) {
    const struct group *home = group_of(chooser->plan->partition, reference.target);
    bool is_importable = !home || home->is_importable;
    if (reference.calls && wants_private_copy(chooser, reference.target))
        place(chooser, reference.target, CUT_INTERNAL);
    else if (reference.calls && is_importable)
        place(chooser, reference.target, CUT_IMPORT);
    else if (home && is_importable)
        VECTOR_PUSH(chooser->arena, &chooser->addressed, reference.target);
}

/* A string that a constant points to is hardly ever folded, and OpenMP's hold lines of source. */
static bool is_worth_folding(const struct entity *user, const struct entity *variable) {
    return is_read_only(variable) && (is_function(user) || !has_flag(variable, VALUE_MERGEABLE));
}

static bool can_afford_constant(struct chooser *chooser, const struct entity *constant) {
    if (constant->value->size <= LARGEST_NUMBER && constant->value->reference_count == 0)
        return true;
    uint64_t code_weight = chooser->result.weight - chooser->data_weight;
    uint64_t wanted = chooser->data_weight + weight_of(constant);
    if (wanted > MIN(LEAST_DATA + DATA_PER_INSTRUCTION * code_weight, MOST_SPARE))
        return false;
    chooser->data_weight = wanted;
    return true;
}

static void consider(struct chooser *chooser, const struct entity *user,
                     struct entity_reference reference) {
    const struct entity *target = &chooser->program->entities[reference.target];
    if (target->value->kind == VALUE_ALIAS)
        add_item(chooser, reference.target, reference.target, CUT_EXPAND);
    else if (has_body(chooser, reference.target))
        return;
    else if (has_flag(target, VALUE_LDS))
        place(chooser, reference.target, CUT_DEFINE);
    else if (holds_code(chooser->own) && is_function(target))
        consider_function(chooser, reference);
    else if (holds_code(chooser->own) && is_worth_folding(user, target) &&
             can_afford_constant(chooser, target))
        place(chooser, reference.target, CUT_IMPORT);
}

static void follow_references(struct chooser *chooser) {
    for (; chooser->followed < chooser->result.items.count; chooser->followed++) {
        const struct entity *user =
            &chooser->program->entities[chooser->result.items.items[chooser->followed].entity];
        for (uint32_t i = 0; i < user->value->reference_count; i++) {
            struct entity_reference reference = reference_of(chooser->program, user, i);
            if (reference.target != OUTSIDE)
                consider(chooser, user, reference);
        }
    }
}

/* A callback or a virtual call may become direct once its caller is inlined. */
static void import_addressed(struct chooser *chooser) {
    for (size_t i = 0; chooser->result.calls_indirectly && i < chooser->addressed.count; i++) {
        uint32_t id = chooser->addressed.items[i];
        if (has_body(chooser, id) || !spend(chooser, group_of(chooser->plan->partition, id)->size))
            continue;
        place(chooser, id, CUT_IMPORT);
        follow_references(chooser);
    }
}

/* Dynamic LDS has no definition, so it must be aligned for the strictest of its users. */
static void prefer_stricter_lds(struct chooser *chooser, struct entity_reference reference) {
    const struct entity *entities = chooser->program->entities;
    uint32_t id = referent(reference);
    uint32_t place = item_for(chooser->program, &chooser->result, reference, false);
    if (!has_flag(&entities[id], VALUE_LDS) || place >= chooser->result.items.count)
        return;
    struct content_item *declared = &chooser->result.items.items[place];
    if (entities[id].value->alignment > entities[declared->entity].value->alignment)
        declared->entity = id;
}

/* A private copy cannot stand for the address of a function that has a home elsewhere. */
static void declare(struct chooser *chooser, struct entity_reference reference) {
    uint32_t id = referent(reference);
    bool copy_serves = !reference.takes_address || chooser->plan->partition->is_internal[id] ||
                       !is_function(&chooser->program->entities[id]);
    if (!(copy_serves && id_map_find(&chooser->result.copies, id)))
        add_item(chooser, key_of(chooser->program, reference), id, CUT_DECLARE);
}

static void declare_the_rest(struct chooser *chooser) {
    const struct program *program = chooser->program;
    for (size_t item = 0, count = chooser->result.items.count; item < count; item++) {
        const struct entity *user = &program->entities[chooser->result.items.items[item].entity];
        for (uint32_t i = 0; i < user->value->reference_count; i++) {
            declare(chooser, reference_of(program, user, i));
            prefer_stricter_lds(chooser, reference_of(program, user, i));
        }
    }
    const struct partition *partition = chooser->plan->partition;
    bool holds_all = partition->structor_home == chooser->group;
    uint32_t end = holds_all ? (uint32_t)program->modules->count : chooser->own->module + 1;
    for (uint32_t module = holds_all ? 0 : chooser->own->module; module < end; module++)
        for (size_t i = 0; holds_structors(partition, chooser->group, module) &&
                           i < program->structors[module].count;
             i++)
            declare(chooser,
                    structor_reference(program, module, program->structors[module].items[i]));
}

/* The keys of the variables that the piece's callees in other pieces reach. */
static struct id_map lds_of_other_pieces(const struct chooser *chooser) {
    const struct contents *result = &chooser->result;
    id_vector callees = {0};
    for (size_t i = 0; i < result->items.count; i++) {
        struct content_item item = result->items.items[i];
        if ((item.action == CUT_IMPORT || item.action == CUT_DECLARE) && !result->is_closed &&
            !id_map_find(&result->copies, item.entity))
            VECTOR_PUSH(chooser->arena, &callees, item.entity);
    }
    id_vector variables = reach_lds(chooser->arena, chooser->plan->calls, callees);
    struct id_map keys = {0};
    for (size_t i = 0; i < variables.count; i++)
        id_map_add(chooser->arena, &keys, lds_key(chooser->program, variables.items[i]));
    return keys;
}

/* LDS lasts for one launch. So a kernel has a variable to itself, unless other code that it runs
 * names it too. */
static void find_private_lds(struct chooser *chooser) {
    const struct plan *plan = chooser->plan;
    struct contents *result = &chooser->result;
    bool is_sealed = plan->partition->strategy.is_closed && holds_code(chooser->own);
    bool is_kernel = chooser->own->kind == GROUP_KERNEL && !is_sealed;
    bool calls_unseen = is_kernel && plan->calls->of[chooser->own->head].calls_unseen;
    struct id_map elsewhere = is_kernel ? lds_of_other_pieces(chooser) : (struct id_map){0};
    result->meets_other_lds = elsewhere.count || (calls_unseen && plan->lds.unseen_code_has_lds);
    for (struct content_item *item = result->items.items;
         item < result->items.items + result->items.count; item++) {
        const struct entity *variable = &chooser->program->entities[item->entity];
        if (!has_flag(variable, VALUE_LDS))
            continue;
        uint64_t key = lds_key(chooser->program, item->entity);
        bool is_seen = variable->in_data || variable->named_by_assembly ||
                       has_flag(variable, VALUE_BARRIER) || id_map_find(&elsewhere, key) ||
                       (calls_unseen && (variable->root || item->action == CUT_DECLARE
                                             ? result->meets_other_lds
                                             : id_map_find(&plan->lds.behind_unseen, key)));
        item->is_private_lds = is_sealed ? !variable->root : is_kernel && !is_seen;
        if (item->is_private_lds && item->action == CUT_DEFINE)
            item->action = CUT_INTERNAL;
    }
}

/* In a program that is one piece, everything keeps the order of the link. */
static void place_members(struct chooser *chooser) {
    const struct partition *partition = chooser->plan->partition;
    for (size_t i = 0; i < chooser->own->members.count; i++) {
        uint32_t id = chooser->own->members.items[i];
        if (has_flag(&chooser->program->entities[id], VALUE_ONLY_A_COPY))
            place(chooser, id, CUT_IMPORT);
        else if (!partition->is_internal[id])
            place(chooser, id, CUT_DEFINE);
        else if (chooser->own->kind == GROUP_PROGRAM)
            place(chooser, id, CUT_INTERNAL);
    }
    const id_vector *helpers = &chooser->program->openmp_helpers;
    follow_references(chooser);
    bool is_for_openmp = false;
    for (size_t i = 0; helpers->count && i < chooser->result.items.count; i++)
        is_for_openmp |=
            !is_outside_openmp_runtime(chooser->plan->calls, chooser->result.items.items[i].entity);
    for (size_t i = 0; is_for_openmp && holds_code(chooser->own) && i < helpers->count; i++)
        if (!has_body(chooser, helpers->items[i]))
            place(chooser, helpers->items[i], CUT_INTERNAL);
}

static bool can_close(struct arena *arena, const struct plan *plan, const struct group *group) {
    if (plan->partition->strategy.is_closed)
        return holds_code(group);
    return group->kind == GROUP_KERNEL && !plan->calls->of[group->head].calls_unseen &&
           copies_are_cheap(arena, plan->calls, group->head);
}

struct contents choose_contents(struct arena *arena, const struct plan *plan, uint32_t group) {
    const struct group *own = &plan->partition->groups.items[group];
    struct chooser chooser = {arena,
                              plan,
                              plan->program,
                              group,
                              own,
                              .result.is_closed = can_close(arena, plan, own),
                              .copies_lds = own->kind == GROUP_KERNEL && plan->lds.needs_copies &&
                                            plan->lds.needs_copies[own->head],
                              .spare =
                                  MIN(LEAST_SPARE + SPARE_PER_INSTRUCTION * own->size, MOST_SPARE)};
    place_members(&chooser);
    follow_references(&chooser);
    import_addressed(&chooser);
    declare_the_rest(&chooser);
    find_private_lds(&chooser);
    return chooser.result;
}
