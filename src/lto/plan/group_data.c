/* Groups the variables and the aliases of a program. */
#include "lto/plan/partitioner.h"
#include "support/disjoint_sets.h"

static bool lacks_home(const struct partitioner *partitioner, uint32_t id, enum value_kind kind) {
    const struct entity *entity = &partitioner->program->entities[id];
    return entity->live && entity->value->kind == kind && partitioner->result->home[id] == NO_GROUP;
}

/* Its home must not depend on which module's copy has prevailed. The variables of a section keep
 * their order only within one piece. */
static bool stands_alone(const struct entity *variable) {
    return has_flag(variable, VALUE_ONLY_A_COPY) ||
           (has_flag(variable, VALUE_REPEATED) && !has_flag(variable, VALUE_IN_SECTION));
}

static bool may_be_in_table(const struct partitioner *partitioner, uint32_t id) {
    const struct entity *variable = &partitioner->program->entities[id];
    return lacks_home(partitioner, id, VALUE_VARIABLE) && variable->value->reference_count &&
           !variable->root && !stands_alone(variable);
}

/* Variables of one module that point to each other stay together. Returns, by the representative of
 * such a set, whether it may lead to code: that is then compiled only if the set is needed. */
static const bool *join_tables(const struct partitioner *partitioner, struct disjoint_sets sets) {
    const struct program *program = partitioner->program;
    bool *leads_on = ARENA_ARRAY(partitioner->arena, bool, program->count);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *variable = &program->entities[id];
        for (uint32_t i = 0;
             may_be_in_table(partitioner, id) && i < variable->value->reference_count; i++) {
            uint32_t other = referent(reference_of(program, variable, i));
            const struct entity *target = &program->entities[other];
            if (target->module == variable->module && may_be_in_table(partitioner, other))
                disjoint_sets_join(sets, other, id);
            else
                leads_on[id] |= is_function(target) || target->value->reference_count;
        }
    }
    for (uint32_t id = 0; id < program->count; id++)
        leads_on[disjoint_sets_find(sets, id)] |= leads_on[id];
    return leads_on;
}

static void place_variables(const struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    struct disjoint_sets sets = disjoint_sets_create(partitioner->arena, program->count);
    const bool *leads_on = join_tables(partitioner, sets);
    uint32_t *tables = ARENA_ARRAY(partitioner->arena, uint32_t, program->count);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *variable = &program->entities[id];
        uint32_t set = disjoint_sets_find(sets, id);
        if (!lacks_home(partitioner, id, VALUE_VARIABLE) ||
            (has_flag(variable, VALUE_LDS) && !variable->root))
            continue;
        if (!tables[set] && (leads_on[set] || stands_alone(variable)))
            tables[set] = add_group(partitioner, GROUP_TABLE, id);
        add_member(partitioner, tables[set] ? tables[set] : module_index(program, variable), id,
                   false);
    }
}

/* An alias must be defined beside what it names. Only other code than ours needs it: in a piece,
 * its expression takes its place. */
static void place_alias(const struct partitioner *partitioner, uint32_t id) {
    const struct program *program = partitioner->program;
    uint32_t aliasee = id;
    while (aliasee != OUTSIDE && program->entities[aliasee].value->kind == VALUE_ALIAS)
        aliasee = program->entities[aliasee].value->reference_count
                      ? reference_of(program, &program->entities[aliasee], 0).target
                      : OUTSIDE;
    uint32_t group = aliasee == OUTSIDE ? NO_GROUP : partitioner->result->home[aliasee];
    add_member(partitioner,
               group == NO_GROUP ? module_index(program, &program->entities[id]) : group, id,
               false);
}

void group_data(const struct partitioner *partitioner) {
    place_variables(partitioner);
    for (uint32_t id = 0; id < partitioner->program->count; id++)
        if (lacks_home(partitioner, id, VALUE_ALIAS) && partitioner->program->entities[id].root)
            place_alias(partitioner, id);
}
