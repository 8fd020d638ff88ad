#include "lto/driver/demand.h"

struct demand {
    struct build *build;
    const struct plan *plan;
    struct map homes;      /* by the name of a symbol: its entry in the partition's `home` */
    struct piece **pieces; /* by group, once it has been in a round */
    bool *is_needed;       /* by group */
    id_vector needed;
    id_vector round;
    size_t planned; /* of the round */
};

const char *unplanned_callee(struct arena *arena, const struct piece *piece) {
    struct map planned = {0};
    if (!(piece->code->flags & RESULT_CLOSED) || piece->undefined.count == 0)
        return NULL;
    for (size_t i = 0; i < piece->plan.recipe.names.count; i++)
        map_add(arena, &planned, bytes_of_string(piece->plan.recipe.names.items[i]));
    for (size_t i = 0; i < piece->undefined.count; i++) {
        const char *name = piece->undefined.items[i];
        if (!map_find(&planned, bytes_of_string(name)) && !starts_with(name, "__init_array_") &&
            !starts_with(name, "__fini_array_"))
            return name;
    }
    return NULL;
}

static void start(struct demand *demand, uint32_t group) {
    struct arena *arena = demand->build->job->arena;
    if (demand->pieces[group])
        return;
    demand->pieces[group] = ARENA_NEW(arena, struct piece);
    VECTOR_PUSH(arena, &demand->round, group);
}

static void need(struct demand *demand, uint32_t group) {
    if (demand->is_needed[group])
        return;
    demand->is_needed[group] = true;
    VECTOR_PUSH(demand->build->job->arena, &demand->needed, group);
    start(demand, group);
}

static void plan_one(struct job *job, void *shared, size_t index) {
    const struct demand *demand = shared;
    uint32_t group = demand->round.items[demand->planned + index];
    *demand->pieces[group] = (struct piece){plan_piece(job->arena, demand->plan, group),
                                            .is_speculative = !demand->is_needed[group]};
}

static bool compile_round(struct demand *demand) {
    struct job *job = demand->build->job;
    piece_vector pieces = {0};
    uint64_t start_time = time_now();
    for (demand->planned = 0; demand->planned < demand->round.count;) {
        size_t end = demand->round.count;
        job_for_each(job, end - demand->planned, plan_one, demand);
        for (; demand->planned < end; demand->planned++) {
            struct piece *piece = demand->pieces[demand->round.items[demand->planned]];
            VECTOR_PUSH(job->arena, &pieces, piece);
            for (size_t i = 0; i < piece->plan.likely_needs.count; i++)
                start(demand, piece->plan.likely_needs.items[i]);
        }
    }
    demand->round.count = 0;
    time_trace_add(job->arena, demand->build->compiler->trace, "plan pieces", start_time);
    return pieces.count == 0 || compile_pieces(demand->build, pieces);
}

/* A piece is unfinished only if a needed one has failed, which is then reported. */
static bool follow_piece(struct demand *demand, const struct piece *piece) {
    if (piece_is_finished(piece) && !check_piece(demand->build->job, piece))
        return false;
    for (size_t i = 0; i < piece->undefined.count; i++) {
        const uint32_t *home = map_find(&demand->homes, bytes_of_string(piece->undefined.items[i]));
        if (home)
            need(demand, *home);
    }
    return true;
}

static void start_from_roots(struct demand *demand) {
    const struct partition *partition = demand->plan->partition;
    const struct program *program = demand->plan->program;
    for (uint32_t id = 0; id < program->count; id++)
        if (partition->home[id] != NO_GROUP && !partition->is_internal[id] &&
            !has_flag(&program->entities[id], VALUE_ONLY_A_COPY))
            *map_slot(demand->build->job->arena, &demand->homes,
                      bytes_of_string(program->entities[id].name)) = &partition->home[id];
    for (uint32_t group = 0; group < partition->groups.count; group++)
        if (partition->groups.items[group].is_root)
            need(demand, group);
    /* Even if nothing is live, an object must tell the link its target. */
    if (demand->needed.count == 0)
        need(demand, 0);
}

/* A module's data comes first, and then its code in the order of the source. */
static const piece_vector *sort_by_module(const struct demand *demand) {
    struct arena *arena = demand->build->job->arena;
    const struct partition *partition = demand->plan->partition;
    const struct program *program = demand->plan->program;
    const struct group *groups = partition->groups.items;
    piece_vector *by_module = ARENA_ARRAY(arena, piece_vector, program->modules->count);
    for (uint32_t group = 0; group < partition->groups.count; group++)
        if (demand->is_needed[group] && groups[group].head == OUTSIDE)
            VECTOR_PUSH(arena, &by_module[groups[group].module], demand->pieces[group]);
    for (uint32_t id = 0; id < program->count; id++) {
        uint32_t group = partition->home[id];
        if (group != NO_GROUP && demand->is_needed[group] && groups[group].head == id)
            VECTOR_PUSH(arena, &by_module[groups[group].module], demand->pieces[group]);
    }
    return by_module;
}

const piece_vector *compile_needed_pieces(struct build *build, const struct plan *plan) {
    struct arena *arena = build->job->arena;
    size_t count = plan->partition->groups.count;
    struct demand demand = {build, plan, .pieces = ARENA_ARRAY(arena, struct piece *, count),
                            .is_needed = ARENA_ARRAY(arena, bool, count)};
    start_from_roots(&demand);
    for (size_t followed = 0; followed < demand.needed.count;) {
        size_t end = demand.needed.count;
        if (!compile_round(&demand))
            return NULL;
        for (; followed < end; followed++)
            if (!follow_piece(&demand, demand.pieces[demand.needed.items[followed]]))
                return NULL;
    }
    return sort_by_module(&demand);
}
