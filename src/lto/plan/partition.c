#include "lto/plan/partitioner.h"

uint32_t add_group(const struct partitioner *partitioner, enum group_kind kind, uint32_t head) {
    const struct program *program = partitioner->program;
    uint32_t module = head == OUTSIDE ? 0 : module_index(program, &program->entities[head]);
    VECTOR_PUSH(partitioner->arena, &partitioner->result->groups,
                (struct group){kind, module, .head = head});
    return (uint32_t)partitioner->result->groups.count - 1;
}

void add_member(const struct partitioner *partitioner, uint32_t group, uint32_t entity,
                bool is_internal) {
    const struct entity *member = &partitioner->program->entities[entity];
    struct group *home = &partitioner->result->groups.items[group];
    VECTOR_PUSH(partitioner->arena, &home->members, entity);
    home->size += is_function(member) ? member->value->size : 0;
    home->is_root |= member->root;
    partitioner->result->home[entity] = group;
    partitioner->result->is_internal[entity] = is_internal;
}

static void keep_whole(const struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    uint32_t whole = add_group(partitioner, GROUP_PROGRAM, OUTSIDE);
    partitioner->result->groups.items[whole].is_root = true;
    partitioner->result->structor_home = whole;
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *entity = &program->entities[id];
        if (entity->live && (entity->root || entity->value->kind != VALUE_ALIAS))
            add_member(partitioner, is_common(entity) ? module_index(program, entity) : whole, id,
                       !entity->root);
    }
}

static void root_structors(const struct partitioner *partitioner) {
    struct partition *result = partitioner->result;
    for (uint32_t module = 0; module < partitioner->program->modules->count; module++)
        if (partitioner->program->structors[module].count)
            result->groups.items[result->structor_home == NO_GROUP ? module : result->structor_home]
                .is_root = true;
}

const struct partition *partition_program(struct arena *arena, const struct calls *calls,
                                          struct strategy strategy) {
    const struct program *program = calls->program;
    struct partition *result = ARENA_NEW(arena, struct partition);
    *result =
        (struct partition){calls, strategy, .home = ARENA_ARRAY(arena, uint32_t, program->count),
                           ARENA_ARRAY(arena, bool, program->count), NO_GROUP};
    memset(result->home, 0xff, program->count * sizeof(uint32_t));
    const struct partitioner partitioner = {arena, program, calls, result};
    for (uint32_t module = 0; module < program->modules->count; module++) {
        add_group(&partitioner, GROUP_DATA, OUTSIDE);
        result->groups.items[module].module = module;
    }
    if (strategy.is_whole)
        keep_whole(&partitioner);
    else if (strategy.is_closed)
        group_into_closed_pieces(&partitioner);
    else
        group_for_object_linking(&partitioner);
    group_data(&partitioner);
    root_structors(&partitioner);
    return result;
}
