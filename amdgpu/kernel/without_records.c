/* The compiler has allocated for a kernel without records all that it saw. These checks find such a
 * kernel that can reach more than that. */
#include "amdgpu/kernel/checks.h"

struct checker {
    struct job *job;
    const struct facts *facts;
    const struct selection *selection;
    struct path_finder paths;

    bool trusts_records;

    /* Objects that take addresses, among all and among the suspects. Two of each are
     * kept, so that one differs from the kernel's. */
    const bool *is_connected; /* by object; NULL until they are searched */
    const struct object *address_takers[2][2];

    /* The last answer of pointed_to_by_data, since an object's kernels are neighbours. */
    const struct object *last_asked;
    const struct object *last_answer;
};

static void refuse_direct_call(struct checker *checker, const struct kernel *kernel) {
    struct job *job = checker->job;
    struct path path = deciding_path(&checker->paths, job->arena, kernel->node,
                                     resource_of_flag(USES_OTHER_OBJECT));
    const struct node *caller = path_end(&path);
    for (uint32_t i = 0; i < caller->usage_edge_count; i++) {
        const struct node *callee = node_at(checker->facts, caller->edges[i].target);
        if (callee->kind == NODE_CODE &&
            (node_has_records(callee) || callee->object != caller->object)) {
            VECTOR_PUSH(job->arena, &path.nodes, callee);
            break;
        }
    }
    job_error(job,
              "%s has no resource records, but calls '%s', which was not compiled with it; "
              "compile %s with %s\n  call path: %s",
              kernel_label(job, kernel), node_label(job, checker->facts, path_end(&path)),
              kernel->object->name, AMDGPU_OBJECT_LINKING_FLAG,
              path_text(job, checker->facts, &path));
}

/* The compiler gives a kernel with an indirect call a dynamic stack, as it does for recursion; or
 * in code object version 4, a large one. */
static bool may_call_indirectly(const struct target *target, const struct kernel *kernel) {
    return descriptor_get(&kernel->descriptor, KD_DYNAMIC_STACK) ||
           (target->code_object_version < 5 && descriptor_get(&kernel->descriptor, KD_STACK_SIZE));
}

static bool takes_addresses(const struct checker *checker, const struct object_facts *object) {
    for (size_t i = 0; i < object->untyped.count; i++)
        if (node_is_live(checker->selection,
                         node_at(checker->facts, object->untyped.items[i].source)))
            return true;
    return object->typed.count > 0;
}

/* A dynamic stack may come from recursion alone, so an error needs more: a symbol through which a
 * pointer could pass, and records, beside which no stock link would have been right. */
static bool is_suspect(const struct checker *checker, const struct object *taker) {
    return checker->is_connected[taker->index] && taker->records.count &&
           !checker->facts->resolution->members.items[taker->index]->is_piece;
}

static void find_address_takers(struct checker *checker) {
    const object_vector *objects = &checker->facts->resolution->objects;
    checker->is_connected = find_connected_objects(checker->job->arena, objects);
    for (size_t i = 0; i < objects->count; i++) {
        if (!takes_addresses(checker, &checker->facts->objects[i]))
            continue;
        for (int list = 0; list <= is_suspect(checker, objects->items[i]); list++) {
            const struct object **found = checker->address_takers[list];
            if (!found[1])
                found[found[0] != NULL] = objects->items[i];
        }
    }
}

static const struct object *other_address_taker(const struct checker *checker,
                                                const struct object *own, bool must_be_suspect) {
    const struct object *const *found = checker->address_takers[must_be_suspect];
    return found[found[0] == own];
}

static bool has_entries_in(const struct selection *selection, const struct object *object,
                           const char *array) {
    for (uint32_t i = 0; i < object->section_count; i++)
        if (section_is_live(selection, &object->sections[i]) &&
            object->sections[i].relocations.count &&
            starts_with(object->sections[i].header->name, array))
            return true;
    return false;
}

/* The object of a function that `own`'s data points to, but that was not compiled with it; or NULL.
 */
static const struct object *pointed_to_by_data(struct checker *checker, const struct object *own) {
    if (checker->last_asked == own)
        return checker->last_answer;
    checker->last_asked = own;
    checker->last_answer = NULL;
    for (uint32_t s = 0; s < own->section_count; s++) {
        const struct node *data =
            node_at(checker->facts, checker->facts->sections[own->sections[s].id].node);
        for (uint32_t i = 0; data->kind == NODE_DATA && node_is_live(checker->selection, data) &&
                             i < data->edge_count;
             i++) {
            const struct node *target = node_at(checker->facts, data->edges[i].target);
            if (data->edges[i].kind == EDGE_ADDRESS &&
                (target->object != own || node_has_records(target)))
                checker->last_answer = target->object;
        }
    }
    return checker->last_answer;
}

/* The object whose functions the kernel is all but sure to call through pointers, or NULL. */
static const struct object *object_called_indirectly(struct checker *checker,
                                                     const struct kernel *kernel) {
    const object_vector *objects = &checker->facts->resolution->objects;
    const char *array = array_run_by(kernel);
    for (size_t i = 0; array && i < objects->count; i++)
        if (objects->items[i] != kernel->object &&
            has_entries_in(checker->selection, objects->items[i], array))
            return objects->items[i];
    return pointed_to_by_data(checker, kernel->object);
}

static void check_indirect_calls(struct checker *checker, const struct kernel *kernel) {
    struct job *job = checker->job;
    const struct object *own = kernel->object;
    if (!checker->is_connected)
        find_address_takers(checker);
    const struct object *called = object_called_indirectly(checker, kernel);
    const struct object *near = checker->is_connected[own->index] && !checker->trusts_records
                                    ? other_address_taker(checker, own, true)
                                    : NULL;
    const struct object *far = other_address_taker(checker, own, false);
    if (called || near)
        job_error(job,
                  "%s has no resource records, but can call functions of %s through pointers; "
                  "compile %s with %s%s",
                  kernel_label(job, kernel), (called ? called : near)->name, own->name,
                  AMDGPU_OBJECT_LINKING_FLAG,
                  called ? "" : ", or if it never does, give --indirect-calls=typeid");
    else if (far)
        job_warning(job,
                    "%s has no resource records; if it calls through a pointer to a function of "
                    "%s, it may have too few registers; compile it with %s",
                    kernel_label(job, kernel), far->name, AMDGPU_OBJECT_LINKING_FLAG);
}

void check_kernels_without_records(struct job *job, const struct totals *totals,
                                   enum indirect_calls indirect_calls) {
    struct checker checker = {job, totals->facts, totals->graph->selection,
                              .paths = {.job = job, .totals = totals},
                              .trusts_records = indirect_calls == INDIRECT_CALLS_TYPE_ID};
    for (size_t i = 0; i < checker.selection->kernels.count; i++) {
        const struct kernel *kernel = checker.selection->kernels.items[i];
        if (node_has_records(node_at(checker.facts, kernel->node)) || kernel->object->is_closed)
            continue;
        if (total_of(totals, kernel->node)->flags & USES_OTHER_OBJECT)
            refuse_direct_call(&checker, kernel);
        else if (may_call_indirectly(&checker.facts->resolution->target, kernel))
            check_indirect_calls(&checker, kernel);
    }
}
