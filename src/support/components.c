/* Tarjan's algorithm, with a stack of its own since a path may be very long. */
#include "support/components.h"

#define FINISHED UINT32_MAX /* as a position: above that of any open node */

struct visit {
    const uint32_t *next; /* the successors that are still to be followed */
    uint32_t left;
    uint32_t position; /* of its node in `open`, from 1 */
    uint32_t lowest;   /* the lowest position of an open node that it reaches */
};

struct search {
    struct arena *arena;
    struct vertex *vertices;
    struct components found;
    VECTOR(struct visit) path;
    id_vector open; /* the visited nodes whose component is not finished */
};

static void finish_component(struct search *search, uint32_t first_open) {
    struct components *found = &search->found;
    uint32_t end = found->starts[found->count];
    for (size_t i = first_open; i < search->open.count; i++) {
        uint32_t member = search->open.items[i];
        search->vertices[member].position = FINISHED;
        found->of_node[member] = found->count;
        found->members[end++] = member;
    }
    found->starts[++found->count] = end;
    search->open.count = first_open;
}

static void enter(struct search *search, uint32_t node) {
    struct vertex *vertex = &search->vertices[node];
    VECTOR_PUSH(search->arena, &search->open, node);
    vertex->position = (uint32_t)search->open.count;
    for (uint32_t i = 0; i < vertex->count; i++)
        __builtin_prefetch(search->vertices[vertex->successors[i]].successors);
    VECTOR_PUSH(
        search->arena, &search->path,
        (struct visit){vertex->successors, vertex->count, vertex->position, vertex->position});
}

static void leave(struct search *search) {
    struct visit done = search->path.items[--search->path.count];
    if (done.lowest == done.position) {
        finish_component(search, done.position - 1);
        return;
    }
    struct visit *parent = &search->path.items[search->path.count - 1];
    parent->lowest = MIN(parent->lowest, done.lowest);
}

static void search_from(struct search *search, uint32_t root) {
    if (!search->vertices[root].position)
        enter(search, root);
    while (search->path.count) {
        struct visit *visit = &search->path.items[search->path.count - 1];
        if (visit->left == 0) {
            leave(search);
            continue;
        }
        uint32_t next = *visit->next++;
        visit->left--;
        if (search->vertices[next].position)
            visit->lowest = MIN(visit->lowest, search->vertices[next].position);
        else
            enter(search, next);
    }
}

struct components find_components(struct arena *arena, struct vertex *vertices, uint32_t count,
                                  const id_vector *roots) {
    struct search search = {arena, vertices,
                            .found = {.of_node = ARENA_ARRAY(arena, uint32_t, count),
                                      .members = ARENA_ARRAY(arena, uint32_t, count),
                                      .starts = ARENA_ARRAY(arena, uint32_t, (size_t)count + 1)}};
    for (uint32_t i = 0; i < (roots ? roots->count : count); i++)
        search_from(&search, roots ? roots->items[i] : i);
    return search.found;
}
