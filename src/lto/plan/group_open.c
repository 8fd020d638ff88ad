/* Groups the functions of a program whose pieces may call each other. */
#include "lto/plan/copies.h"
#include "lto/plan/partitioner.h"

/* In instructions of IR. LLVM's inliner takes about 700 on AMDGPU, and more where arguments are
 * constants or point to the stack. Past the second size, a function is worth a piece even if one
 * group has it to itself. */
enum { LARGEST_IMPORT = 3000, LARGEST_PASSENGER = 3000 };

#define SEVERAL_GROUPS (UINT32_MAX - 1)

/* A function that will stay out of line gains little from being beside its caller. Where the caller
 * may be copied, it would be copied too; and where it is large, it is better compiled at the same
 * time. */
static bool is_better_apart(const struct partitioner *partitioner, uint32_t id, uint32_t callers) {
    const struct entity *function = &partitioner->program->entities[id];
    bool is_beside_kernel = partitioner->result->groups.items[callers].kind == GROUP_KERNEL;
    bool is_large = function->value->size > LARGEST_PASSENGER;
    bool stays_out_of_line =
        !function->always_inlined && (has_flag(function, VALUE_NEVER_INLINED) ||
                                      (is_large && partitioner->calls->of[id].call_sites > 1));
    return (stays_out_of_line && (is_large || !is_beside_kernel)) ||
           (!can_be_copied(partitioner->calls, id) && !is_beside_kernel);
}

/* The functions of a cycle stay together. `callers` has, by component, the group of its callers:
 * NO_GROUP, the only one, or SEVERAL_GROUPS. */
static void place_component(const struct partitioner *partitioner, uint32_t component,
                            uint32_t *callers) {
    const struct program *program = partitioner->program;
    const struct components *components = &partitioner->calls->components;
    const uint32_t *members = &components->members[components->starts[component]];
    uint32_t count = components->starts[component + 1] - components->starts[component];
    const struct entity *first = &program->entities[members[0]];
    if (!is_live_function(first))
        return;
    uint32_t group = callers[component];
    bool is_head = group >= SEVERAL_GROUPS;
    for (uint32_t i = 0; i < count && !is_head; i++) {
        const struct entity *function = &program->entities[members[i]];
        is_head = function->root || function->address_taken ||
                  has_flag(function, VALUE_KERNEL | VALUE_ONLY_A_COPY) ||
                  is_better_apart(partitioner, members[i], group);
    }
    if (is_head)
        group =
            add_group(partitioner,
                      count == 1 && has_flag(first, VALUE_KERNEL) ? GROUP_KERNEL : GROUP_FUNCTION,
                      members[0]);
    for (uint32_t i = 0; i < count; i++) {
        add_member(partitioner, group, members[i], !is_head);
        const id_vector *callees = &partitioner->calls->of[members[i]].callees;
        for (size_t c = 0; c < callees->count; c++) {
            uint32_t *theirs = &callers[components->of_node[callees->items[c]]];
            *theirs = *theirs == NO_GROUP || *theirs == group ? group : SEVERAL_GROUPS;
        }
    }
}

static bool is_worth_importing(const struct partitioner *partitioner, const struct group *group) {
    const struct entity *head = &partitioner->program->entities[group->head];
    bool optimizes = partitioner->program->modules->options->level > 0;
    if (has_flag(head, VALUE_KERNEL) || partitioner->calls->of[group->head].is_recursive)
        return false;
    return head->always_inlined || (optimizes && !has_flag(head, VALUE_NEVER_INLINED) &&
                                    group->inlined_size <= LARGEST_IMPORT);
}

/* A group comes after all that call it. */
static void choose_importable(const struct partitioner *partitioner) {
    struct partition *result = partitioner->result;
    uint32_t *counted_for = ARENA_ARRAY(partitioner->arena, uint32_t, result->groups.count);
    for (uint32_t index = (uint32_t)result->groups.count; index-- > 0;) {
        struct group *group = &result->groups.items[index];
        if (group->kind != GROUP_FUNCTION)
            continue;
        uint64_t size = group->size;
        for (size_t m = 0; m < group->members.count; m++) {
            const id_vector *callees = &partitioner->calls->of[group->members.items[m]].callees;
            for (size_t i = 0; i < callees->count; i++) {
                uint32_t number = result->home[callees->items[i]];
                const struct group *callee = &result->groups.items[number];
                if (callee->is_importable && counted_for[number] != index)
                    size = MIN(size + callee->inlined_size, UINT32_MAX);
                counted_for[number] = index;
            }
        }
        group->inlined_size = size;
        group->is_importable = is_worth_importing(partitioner, group);
    }
}

void group_for_object_linking(const struct partitioner *partitioner) {
    uint32_t components = partitioner->calls->components.count;
    uint32_t *callers = ARENA_ARRAY(partitioner->arena, uint32_t, components);
    memset(callers, 0xff, components * sizeof *callers);
    while (components-- > 0)
        place_component(partitioner, components, callers);
    choose_importable(partitioner);
}
