/* Sorts LDS variables by who reaches them, without listing any kernel. Going down the call graph, a
 * component is reached by the same kernels as its callers together. So it takes over their class if
 * they all have one, and shares a new class with the components that have the same mix of callers.
 */
#include "amdgpu/lds/steps.h"

#define NO_CLASS UINT32_MAX

/* A class goes by the index of its first component. */
struct classifier {
    struct arena *arena;
    const struct totals *totals;
    const struct lds_users *users;
    uint32_t *class_of;
    struct map by_callers;
    id_vector caller_classes;
};

/* Lists the distinct classes of a component's callers; and its own index, if it holds a kernel. */
static void list_caller_classes(struct classifier *classifier, uint32_t index, bool holds_kernel) {
    const struct totals *totals = classifier->totals;
    const struct component *component = &totals->components.items[index];
    id_vector *classes = &classifier->caller_classes;
    classes->count = 0;
    if (holds_kernel)
        VECTOR_PUSH(classifier->arena, classes, index);
    for (uint32_t n = 0; n < component->count; n++) {
        node_id member = totals->reached.items[component->first + n];
        id_vector callers = callers_of(classifier->users->callers, member);
        for (size_t i = 0; i < callers.count; i++)
            if (component_index(totals, callers.items[i]) != index &&
                !may_have_own_copy(classifier->users, callers.items[i], member))
                VECTOR_PUSH(classifier->arena, classes,
                            classifier->class_of[component_index(totals, callers.items[i])]);
    }
    ids_sort_unique(classes);
}

static void classify(struct classifier *classifier, uint32_t index, bool holds_kernel) {
    struct arena *arena = classifier->arena;
    list_caller_classes(classifier, index, holds_kernel);
    const id_vector *classes = &classifier->caller_classes;
    if (classes->count <= 1) {
        classifier->class_of[index] = classes->count ? classes->items[0] : NO_CLASS;
        return;
    }
    size_t size = classes->count * sizeof *classes->items;
    void **first = map_slot(arena, &classifier->by_callers,
                            bytes_of(arena_copy(arena, classes->items, size), size));
    classifier->class_of[index] = *first ? *(uint32_t *)*first : index;
    *first = &classifier->class_of[index];
}

static const uint32_t *classify_components(struct arena *arena, const struct lds_users *users) {
    const struct totals *totals = users->totals;
    const kernel_vector *kernels = &totals->graph->selection->kernels;
    struct classifier classifier = {
        arena, totals, users, .class_of = ARENA_ARRAY(arena, uint32_t, totals->components.count)};
    bool *holds_kernel = ARENA_ARRAY(arena, bool, totals->components.count);
    for (size_t i = 0; i < kernels->count; i++)
        holds_kernel[component_index(totals, kernels->items[i]->node)] = true;
    for (uint32_t index = (uint32_t)totals->components.count; index-- > 0;)
        if (totals->components.items[index].total.flags & USES_LDS)
            classify(&classifier, index, holds_kernel[index]);
    return classifier.class_of;
}

static int by_shape(const void *left, const void *right) {
    const struct lds_variable *a = left;
    const struct lds_variable *b = right;
    if (a->symbol->alignment_shift != b->symbol->alignment_shift)
        return compare_numbers(b->symbol->alignment_shift, a->symbol->alignment_shift);
    return a->symbol->size != b->symbol->size ? compare_numbers(b->symbol->size, a->symbol->size)
                                              : compare_lds_names(a, b);
}

void sort_lds_class(struct lds_class *class) {
    VECTOR_SORT(&class->variables, by_shape);
}

/* The classes come out in the order of their components, so neighbours in the graph share a batch.
 */
lds_class_vector classify_lds(struct arena *arena, const struct lds_users *users) {
    const struct totals *totals = users->totals;
    const symbol_vector *symbols = &totals->facts->resolution->lds_variables;
    const uint32_t *class_of = classify_components(arena, users);
    lds_variable_vector *members =
        ARENA_ARRAY(arena, lds_variable_vector, totals->components.count);
    for (uint32_t i = 0; i < symbols->count; i++) {
        node_id node = totals->facts->lds_variables.first + i;
        uint32_t class = totals->ranks[node] ? class_of[component_index(totals, node)] : NO_CLASS;
        if (class != NO_CLASS)
            VECTOR_PUSH(arena, &members[class], (struct lds_variable){symbols->items[i], node, i});
    }
    lds_class_vector classes = {0};
    for (uint32_t index = 0; index < totals->components.count; index++)
        if (members[index].count)
            VECTOR_PUSH(arena, &classes, (struct lds_class){members[index], index});
    return classes;
}
