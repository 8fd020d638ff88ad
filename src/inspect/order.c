#include "inspect/order.h"

#include "support/split.h"

#include <strings.h>

struct sorting {
    const struct inventory *inventory;
    const struct kernel_order *order;
};

static unsigned keys_named(const char *word) {
    if (strcasecmp(word, "name") == 0)
        return 1U << SORT_BY_NAME;
    return strcasecmp(word, "target") == 0 ? 1U << SORT_BY_TARGET : figures_by_key(word);
}

bool kernel_order_parse(struct job *job, const char *list, struct kernel_order *order) {
    string_vector words = split_at(job->arena, *list ? list : ",", ',');
    for (size_t i = 0; i < words.count; i++) {
        unsigned keys = keys_named(words.items[i]);
        if (!keys)
            return job_error(job, "--sort: unknown key '%s'; choose from name, target, %s",
                             words.items[i], figure_keys(job->arena));
        for (uint32_t key = 0; key <= SORT_BY_TARGET; key++)
            if (keys >> key & 1)
                VECTOR_PUSH(job->arena, &order->keys, key);
    }
    return true;
}

static int compare_by(const struct inventory *inventory, uint32_t key,
                      const struct listed_kernel *a, const struct listed_kernel *b) {
    if (key == SORT_BY_TARGET) /* gfx900, gfx90a, gfx1030 */
        return strlen(a->owner->processor) != strlen(b->owner->processor)
                   ? compare_numbers(strlen(a->owner->processor), strlen(b->owner->processor))
                   : strcmp(a->owner->target, b->owner->target);
    if (key == SORT_BY_NAME)
        return strverscmp(kernel_spelling(inventory, a, SPELLED_SIGNATURE),
                          kernel_spelling(inventory, b, SPELLED_SIGNATURE));
    int64_t worsening = figure_worsening(key, a->figures[key], b->figures[key]);
    if (worsening)
        return worsening > 0 ? 1 : -1;
    return (a->figures[key] == FIGURE_UNKNOWN) - (b->figures[key] == FIGURE_UNKNOWN);
}

static int compare_kernels(const void *left, const void *right, void *argument) {
    const struct sorting *sorting = argument;
    const struct kernel_order *order = sorting->order;
    const struct listed_kernel *a =
        *(struct listed_kernel *const *)(order->reversed ? right : left);
    const struct listed_kernel *b =
        *(struct listed_kernel *const *)(order->reversed ? left : right);
    for (size_t i = 0; i < order->keys.count; i++) {
        int result = compare_by(sorting->inventory, order->keys.items[i], a, b);
        if (result)
            return result;
    }
    return compare_positions(a, b);
}

listed_kernel_vector kernels_in_order(struct arena *arena, const struct inventory *inventory,
                                      const struct kernel_order *order) {
    listed_kernel_vector kernels = {0};
    VECTOR_RESERVE(arena, &kernels, inventory->kernels.count);
    for (size_t i = 0; i < inventory->kernels.count; i++)
        if (inventory->kernels.items[i]->selected)
            VECTOR_PUSH(arena, &kernels, inventory->kernels.items[i]);
    struct sorting sorting = {inventory, order};
    qsort_r((void *)kernels.items, kernels.count, sizeof *kernels.items, compare_kernels, &sorting);
    return kernels;
}
