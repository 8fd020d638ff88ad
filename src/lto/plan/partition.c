#include "lto/plan/partition.h"

#include "amdgpu/abi/backend.h"

/* In instructions of IR. LLVM's inliner takes about 700 on AMDGPU, and more where arguments are
 * constants or point to the stack. Past the second size, a function is worth a piece even if one
 * kernel has it to itself. */
enum { LARGEST_IMPORT = 3000, LARGEST_PASSENGER = 3000 };

#define SEVERAL_CLUSTERS (UINT32_MAX - 1)

struct partitioner {
    struct arena *arena;
    const struct program *program;
    struct partition *result;
    uint32_t *callers_cluster; /* by component: NO_CLUSTER, the only one, or SEVERAL_CLUSTERS */
    uint32_t *call_sites;      /* by entity */
};

static uint32_t add_cluster(struct partitioner *partitioner, enum cluster_kind kind,
                            uint32_t module, uint32_t head) {
    struct partition *result = partitioner->result;
    VECTOR_PUSH(partitioner->arena, &result->clusters,
                (struct cluster){kind, module, .head = head});
    return (uint32_t)result->clusters.count - 1;
}

static void add_member(struct partitioner *partitioner, uint32_t index, uint32_t id,
                       bool is_internal) {
    const struct entity *entity = &partitioner->program->entities[id];
    struct cluster *cluster = &partitioner->result->clusters.items[index];
    VECTOR_PUSH(partitioner->arena, &cluster->members, id);
    cluster->size += is_function(entity) ? entity->value->size : 0;
    cluster->is_root |= entity->root;
    partitioner->result->cluster_of[id] = index;
    partitioner->result->is_internal[id] = is_internal;
}

static void list_calls(struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *caller = &program->entities[id];
        for (uint32_t i = 0; caller->live && i < caller->value->reference_count; i++) {
            struct entity_reference reference = reference_of(program, caller, i);
            if (!reference.calls || reference.target == OUTSIDE ||
                !is_function(&program->entities[reference.target]))
                continue;
            VECTOR_PUSH(partitioner->arena, &partitioner->result->callees[id], reference.target);
            partitioner->call_sites[reference.target] += reference.calls;
        }
    }
}

/* A function that will stay out of line gains little from being beside its caller. Where the caller
 * may be copied, it would be copied too; and where it is large, it is better compiled at the same
 * time. */
static bool is_better_apart(const struct partitioner *partitioner, uint32_t id, uint32_t callers) {
    const struct entity *function = &partitioner->program->entities[id];
    bool is_large = function->value->size > LARGEST_PASSENGER;
    bool stays_out_of_line =
        !function->always_inlined &&
        (has_flag(function, VALUE_NEVER_INLINED) || (is_large && partitioner->call_sites[id] > 1));
    return stays_out_of_line &&
           (is_large || partitioner->result->clusters.items[callers].kind != CLUSTER_KERNEL);
}

/* The functions of a cycle stay together. */
static void place_component(struct partitioner *partitioner, uint32_t component) {
    const struct program *program = partitioner->program;
    struct partition *result = partitioner->result;
    const uint32_t *members = &result->components.members[result->components.starts[component]];
    uint32_t count =
        result->components.starts[component + 1] - result->components.starts[component];
    if (!program->entities[members[0]].live || !is_function(&program->entities[members[0]]))
        return;
    uint32_t cluster = partitioner->callers_cluster[component];
    bool is_head = cluster >= SEVERAL_CLUSTERS;
    for (uint32_t i = 0; i < count && !is_head; i++) {
        const struct entity *function = &program->entities[members[i]];
        is_head = function->root || function->address_taken ||
                  has_flag(function, VALUE_KERNEL | VALUE_ONLY_A_COPY) ||
                  is_better_apart(partitioner, members[i], cluster);
    }
    const struct entity *first = &program->entities[members[0]];
    if (is_head)
        cluster = add_cluster(partitioner,
                              count == 1 && has_flag(first, VALUE_KERNEL) ? CLUSTER_KERNEL
                                                                          : CLUSTER_FUNCTION,
                              module_index(program, first), members[0]);
    for (uint32_t i = 0; i < count; i++) {
        add_member(partitioner, cluster, members[i], !is_head);
        const id_vector *callees = &result->callees[members[i]];
        for (size_t c = 0; c < callees->count; c++) {
            uint32_t *callers =
                &partitioner->callers_cluster[result->components.of_node[callees->items[c]]];
            *callers = *callers == NO_CLUSTER || *callers == cluster ? cluster : SEVERAL_CLUSTERS;
        }
    }
}

static bool is_recursive(const struct partition *partition, uint32_t id) {
    const id_vector *callees = &partition->callees[id];
    for (size_t i = 0; i < callees->count; i++)
        if (partition->components.of_node[callees->items[i]] == partition->components.of_node[id])
            return true;
    return false;
}

/* A function that is never inlined still gains from a copy beside its caller, whose registers LLVM
 * then allocates around those that the function uses. Nothing may be able to tell the copies apart.
 */
static bool can_be_called_as_copy(const struct program *program, const struct cluster *cluster) {
    for (size_t i = 0; i < cluster->members.count; i++) {
        const struct entity *member = &program->entities[cluster->members.items[i]];
        if (member->address_taken || has_flag(member, VALUE_NEVER_COPIED | VALUE_ONLY_A_COPY |
                                                          VALUE_IN_SECTION | VALUE_USED))
            return false;
    }
    return true;
}

static bool is_worth_importing(const struct partition *partition, const struct cluster *cluster) {
    uint64_t size = cluster->inlined_size;
    const struct program *program = partition->program;
    const struct entity *head = &program->entities[cluster->head];
    bool optimizes = program->modules->options->level > 0;
    if (has_flag(head, VALUE_KERNEL) || is_recursive(partition, cluster->head))
        return false;
    if (stays_a_call(partition, cluster))
        return optimizes && size <= MOST_CALLED_COPIES && can_be_called_as_copy(program, cluster);
    return head->always_inlined || (optimizes && size <= LARGEST_IMPORT);
}

/* A cluster comes after all that call it. */
static void choose_importable(struct partitioner *partitioner) {
    struct partition *result = partitioner->result;
    uint32_t *counted_for = ARENA_ARRAY(partitioner->arena, uint32_t, result->clusters.count);
    for (uint32_t index = (uint32_t)result->clusters.count; index-- > 0;) {
        struct cluster *cluster = &result->clusters.items[index];
        if (cluster->kind != CLUSTER_FUNCTION)
            continue;
        uint64_t size = cluster->size;
        for (size_t m = 0; m < cluster->members.count; m++) {
            const id_vector *callees = &result->callees[cluster->members.items[m]];
            for (size_t i = 0; i < callees->count; i++) {
                uint32_t number = result->cluster_of[callees->items[i]];
                const struct cluster *callee = &result->clusters.items[number];
                if (callee->is_importable && !stays_a_call(result, callee) &&
                    counted_for[number] != index)
                    size = MIN(size + callee->inlined_size, UINT32_MAX);
                counted_for[number] = index;
            }
        }
        cluster->inlined_size = size;
        cluster->is_importable = is_worth_importing(result, cluster);
    }
}

static bool leads_to_code(const struct program *program, const struct entity *variable) {
    for (uint32_t i = 0; i < variable->value->reference_count; i++) {
        struct entity_reference reference = reference_of(program, variable, i);
        const struct entity *target =
            &program->entities[reference.target == OUTSIDE ? reference.named : reference.target];
        if (is_function(target) || target->value->reference_count)
            return true;
    }
    return false;
}

/* The variables of a section keep their order only within one piece. */
static void place_variable(struct partitioner *partitioner, uint32_t id) {
    const struct entity *variable = &partitioner->program->entities[id];
    uint32_t module = module_index(partitioner->program, variable);
    bool is_table = !variable->root && (has_flag(variable, VALUE_ONLY_A_COPY) ||
                                        leads_to_code(partitioner->program, variable));
    add_member(partitioner, is_table ? add_cluster(partitioner, CLUSTER_TABLE, module, id) : module,
               id, false);
}

/* An alias must be defined beside what it names. */
static void place_alias(struct partitioner *partitioner, uint32_t id) {
    const struct program *program = partitioner->program;
    uint32_t aliasee = id;
    for (uint32_t steps = 0; steps < program->count && aliasee != OUTSIDE &&
                             program->entities[aliasee].value->kind == VALUE_ALIAS;
         steps++)
        aliasee = program->entities[aliasee].value->reference_count
                      ? reference_of(program, &program->entities[aliasee], 0).target
                      : OUTSIDE;
    uint32_t cluster = aliasee == OUTSIDE ? NO_CLUSTER : partitioner->result->cluster_of[aliasee];
    add_member(partitioner,
               cluster == NO_CLUSTER ? module_index(program, &program->entities[id]) : cluster, id,
               false);
}

/* LDS that only kernels' own code uses can be optimized in each of them. */
static void find_private_lds(struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    struct partition *result = partitioner->result;
    for (uint32_t id = 0; id < program->count; id++)
        if (has_flag(&program->entities[id], VALUE_LDS))
            result->is_internal[id] =
                !program->entities[id].root && !has_flag(&program->entities[id], VALUE_BARRIER);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *user = &program->entities[id];
        if (result->cluster_of[id] == NO_CLUSTER ||
            result->clusters.items[result->cluster_of[id]].kind == CLUSTER_KERNEL)
            continue;
        for (uint32_t i = 0; i < user->value->reference_count; i++) {
            uint32_t target = reference_of(program, user, i).target;
            if (target != OUTSIDE && has_flag(&program->entities[target], VALUE_LDS))
                result->is_internal[target] = false;
        }
    }
}

static void cut_apart(struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    uint32_t components = partitioner->result->components.count;
    partitioner->callers_cluster = ARENA_ARRAY(partitioner->arena, uint32_t, components);
    memset(partitioner->callers_cluster, 0xff, components * sizeof(uint32_t));
    while (components-- > 0)
        place_component(partitioner, components);
    choose_importable(partitioner);
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *entity = &program->entities[id];
        if (entity->live && entity->value->kind == VALUE_VARIABLE &&
            (entity->root || !has_flag(entity, VALUE_LDS)))
            place_variable(partitioner, id);
    }
    for (uint32_t id = 0; id < program->count; id++)
        if (program->entities[id].live && program->entities[id].value->kind == VALUE_ALIAS)
            place_alias(partitioner, id);
    find_private_lds(partitioner);
}

static void keep_whole(struct partitioner *partitioner) {
    const struct program *program = partitioner->program;
    uint32_t whole = add_cluster(partitioner, CLUSTER_PROGRAM, 0, OUTSIDE);
    partitioner->result->clusters.items[whole].is_root = true;
    for (uint32_t id = 0; id < program->count; id++) {
        const struct entity *entity = &program->entities[id];
        bool is_common = entity->symbol && entity->symbol->kind == SYMBOL_COMMON;
        if (entity->live)
            add_member(partitioner, is_common ? module_index(program, entity) : whole, id,
                       !entity->root);
    }
}

/* LLVM numbers the format strings of OpenCL's printf through a module. */
static bool calls_opencl_printf(const struct program *program, size_t module) {
    for (uint32_t id = program->first_entity[module];
         program->modules->family && id < program->first_entity[module + 1]; id++)
        if (program->entities[id].target == OUTSIDE &&
            strcmp(source_name(&program->entities[id]), "printf") == 0 &&
            program->entities[id].symbol && program->entities[id].symbol->kind == SYMBOL_UNDEFINED)
            return true;
    return false;
}

/* These passes of LLVM take a module for the whole program, or tie its functions together. */
static const char *reason_for_whole(struct arena *arena, const struct program *program,
                                    const string_vector *llvm_options) {
    static const struct {
        enum module_flag flag;
        const char *text;
    } REASONS[] = {{MODULE_USES_OPENMP, "uses OpenMP"},
                   {MODULE_IS_SANITIZED, "uses AddressSanitizer"},
                   {MODULE_HAS_ASSEMBLY, "has assembly outside functions"},
                   {MODULE_TESTS_TYPES, "uses whole-program vtables"},
                   {MODULE_HAS_LOWERED_LDS, "has its LDS laid out already"}};
    const struct lto_modules *modules = program->modules;
    for (size_t m = 0; m < modules->count; m++) {
        for (size_t i = 0; i < COUNT_OF(REASONS); i++)
            if (modules->items[m].summary.flags & REASONS[i].flag)
                return arena_format(arena, "%s %s", modules->items[m].source.name, REASONS[i].text);
        if (calls_opencl_printf(program, m))
            return arena_format(arena, "%s uses OpenCL's printf", modules->items[m].source.name);
    }
    return backend_option_is_on(llvm_options, BACKEND_STDPAR) ? "it uses --hipstdpar" : NULL;
}

const struct partition *partition_program(struct arena *arena, const struct program *program,
                                          const string_vector *llvm_options) {
    struct partition *result = ARENA_NEW(arena, struct partition);
    *result = (struct partition){program, ARENA_ARRAY(arena, id_vector, program->count),
                                 .cluster_of = ARENA_ARRAY(arena, uint32_t, program->count),
                                 .is_internal = ARENA_ARRAY(arena, bool, program->count),
                                 .why_whole = reason_for_whole(arena, program, llvm_options)};
    memset(result->cluster_of, 0xff, program->count * sizeof(uint32_t));
    struct partitioner partitioner = {arena, program, result,
                                      .call_sites = ARENA_ARRAY(arena, uint32_t, program->count)};
    list_calls(&partitioner);
    result->components = find_components(arena, result->callees, program->count);
    VECTOR_RESERVE(arena, &result->clusters, program->modules->count + 1);
    for (uint32_t module = 0; module < program->modules->count; module++) {
        add_cluster(&partitioner, CLUSTER_DATA, module, OUTSIDE);
        result->clusters.items[module].is_root = program->structors[module].count > 0;
    }
    if (result->why_whole || program->modules->options->mode == LTO_WHOLE)
        keep_whole(&partitioner);
    else
        cut_apart(&partitioner);
    return result;
}
