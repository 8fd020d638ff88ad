#include "lto/plan/lds.h"

uint64_t lds_key(const struct program *program, uint32_t variable) {
    const struct entity *entity = &program->entities[variable];
    return entity->symbol && (entity->prevails || entity->target == OUTSIDE)
               ? id_pair(1, entity->symbol->id)
               : variable;
}

bool is_dynamic_lds(const struct entity *variable) {
    const struct symbol *symbol = variable->symbol;
    return variable->value->size == 0 && (!symbol || symbol->kind == SYMBOL_UNDEFINED ||
                                          (symbol->kind == SYMBOL_LDS && symbol->size == 0));
}

static bool leads_to_lds(const struct calls *calls, uint32_t function) {
    return calls->of[function].reaches_lds;
}

id_vector reach_lds(struct arena *arena, const struct calls *calls, id_vector functions) {
    const struct program *program = calls->program;
    id_vector variables = {0};
    functions = reach_functions(arena, calls, functions, leads_to_lds);
    for (size_t f = 0; f < functions.count; f++) {
        const struct entity *user = &program->entities[functions.items[f]];
        for (uint32_t i = 0; i < user->value->reference_count; i++) {
            uint32_t used = referent(reference_of(program, user, i));
            if (has_flag(&program->entities[used], VALUE_LDS))
                VECTOR_PUSH(arena, &variables, used);
        }
    }
    ids_sort_unique(&variables);
    return variables;
}

static id_vector lds_behind_unseen_calls(struct arena *arena, const struct calls *calls) {
    id_vector callees = {0};
    for (uint32_t id = 0; id < calls->program->count; id++) {
        const struct entity *entity = &calls->program->entities[id];
        if (calls->of[id].reaches_lds && !has_flag(entity, VALUE_KERNEL) &&
            (entity->address_taken || entity->seen_by_object))
            VECTOR_PUSH(arena, &callees, id);
    }
    return reach_lds(arena, calls, callees);
}

bool pointers_lead_to_dynamic_lds(struct arena *arena, const struct calls *calls) {
    id_vector variables = lds_behind_unseen_calls(arena, calls);
    for (size_t i = 0; i < variables.count; i++)
        if (is_dynamic_lds(&calls->program->entities[variables.items[i]]))
            return true;
    return false;
}

struct variable_use {
    uint64_t signature; /* of the set that its first kernel reaches; or 0 */
    bool is_contested;
};

struct contest {
    const struct calls *calls;
    id_vector behind_unseen;
    struct id_map places; /* by key, of variables in shared functions: in `uses`, from 1 */
    struct variable_use *uses;
};

static void list_shared_variables(struct arena *arena, const struct partition *partition,
                                  struct contest *contest) {
    const struct program *program = partition->calls->program;
    id_vector functions = {0};
    for (uint32_t id = 0; id < program->count; id++) {
        const struct group *group = group_of(partition, id);
        if (group && group->kind == GROUP_FUNCTION &&
            (!group->is_importable || program->entities[id].address_taken))
            VECTOR_PUSH(arena, &functions, id);
    }
    id_vector variables = reach_lds(arena, partition->calls, functions);
    contest->uses = ARENA_ARRAY(arena, struct variable_use, variables.count);
    for (uint32_t i = 0; i < variables.count; i++) {
        *id_map_slot(arena, &contest->places, lds_key(program, variables.items[i])) = i + 1;
        contest->uses[i].is_contested = is_dynamic_lds(&program->entities[variables.items[i]]);
    }
}

/* Places in `uses`, in order. */
static id_vector shared_variables_of(struct arena *arena, const struct contest *contest,
                                     uint32_t kernel) {
    const struct calls *calls = contest->calls;
    const id_vector lists[] = {reach_lds(arena, calls, (id_vector){&kernel, 1, 0}),
                               calls->of[kernel].calls_unseen ? contest->behind_unseen
                                                              : (id_vector){0}};
    id_vector places = {0};
    for (const id_vector *list = lists; list < lists + COUNT_OF(lists); list++)
        for (size_t i = 0; i < list->count; i++) {
            uint32_t place = id_map_find(&contest->places, lds_key(calls->program, list->items[i]));
            if (place)
                VECTOR_PUSH(arena, &places, place - 1);
        }
    ids_sort_unique(&places);
    return places;
}

/* Returns whether any of the kernel's variables is known to be contested. */
static bool enter_contest(struct arena *scratch, const struct contest *contest, uint32_t kernel) {
    id_vector places = shared_variables_of(scratch, contest, kernel);
    uint64_t signature = hash_bytes(bytes_of(places.items, places.count * sizeof(uint32_t))) | 1;
    bool is_contested = false;
    for (size_t i = 0; i < places.count; i++) {
        struct variable_use *use = &contest->uses[places.items[i]];
        use->signature = use->signature ? use->signature : signature;
        is_contested |= use->is_contested |= use->signature != signature;
    }
    arena_release(scratch);
    return is_contested;
}

static bool any_object_has_lds(const struct resolution *resolution) {
    for (size_t i = 0; i < resolution->objects.count; i++)
        if (!resolution->objects.items[i]->module && resolution->objects.items[i]->has_lds)
            return true;
    return false;
}

struct lds_sharing find_lds_sharing(struct arena *arena, const struct partition *partition) {
    const struct program *program = partition->calls->program;
    struct contest contest = {partition->calls,
                              .behind_unseen = lds_behind_unseen_calls(arena, partition->calls)};
    struct lds_sharing sharing = {ARENA_ARRAY(arena, bool, program->count),
                                  .unseen_code_has_lds =
                                      contest.behind_unseen.count ||
                                      any_object_has_lds(program->modules->resolution)};
    for (size_t i = 0; i < contest.behind_unseen.count; i++)
        id_map_add(arena, &sharing.behind_unseen, lds_key(program, contest.behind_unseen.items[i]));
    for (uint32_t id = 0; id < program->count; id++)
        sharing.unseen_code_has_lds |=
            has_flag(&program->entities[id], VALUE_LDS) && program->entities[id].in_data;
    list_shared_variables(arena, partition, &contest);
    struct arena *scratch = arena_child(arena);
    /* In the second pass, each kernel sees what the later ones have contested. */
    for (int pass = 0; pass < 2 && contest.places.count; pass++)
        for (uint32_t id = 0; id < program->count; id++)
            if (program->entities[id].live && has_flag(&program->entities[id], VALUE_KERNEL))
                sharing.needs_copies[id] = enter_contest(scratch, &contest, id);
    return sharing;
}
