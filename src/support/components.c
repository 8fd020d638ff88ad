/* Tarjan's algorithm, with a stack of its own since a path may be very long. */
#include "support/components.h"

#define UNFINISHED UINT32_MAX

struct open_visit {
    uint32_t node;
    uint32_t next;   /* of its successors */
    uint32_t lowest; /* the lowest position of an open node that it reaches */
};

struct component_search {
    struct arena *arena;
    struct components found;
    uint32_t finished;
    uint32_t *positions; /* by node: its place in `open`, from 1 */
    id_vector open;
    VECTOR(struct open_visit) path;
};

static void enter(struct component_search *search, uint32_t node) {
    VECTOR_PUSH(search->arena, &search->open, node);
    search->positions[node] = (uint32_t)search->open.count;
    search->found.of_node[node] = UNFINISHED;
    VECTOR_PUSH(search->arena, &search->path,
                (struct open_visit){node, 0, search->positions[node]});
}

static void leave(struct component_search *search) {
    struct open_visit done = search->path.items[--search->path.count];
    if (done.lowest < search->positions[done.node]) {
        struct open_visit *parent = &search->path.items[search->path.count - 1];
        parent->lowest = MIN(parent->lowest, done.lowest);
        return;
    }
    struct components *found = &search->found;
    for (size_t i = done.lowest - 1; i < search->open.count; i++) {
        found->of_node[search->open.items[i]] = found->count;
        found->members[search->finished++] = search->open.items[i];
    }
    search->open.count = done.lowest - 1;
    found->starts[++found->count] = search->finished;
}

struct components find_components(struct arena *arena, const id_vector *successors,
                                  uint32_t count) {
    struct component_search search = {arena,
                                      {.of_node = ARENA_ARRAY(arena, uint32_t, count),
                                       .members = ARENA_ARRAY(arena, uint32_t, count),
                                       .starts = ARENA_ARRAY(arena, uint32_t, count + 1)},
                                      .positions = ARENA_ARRAY(arena, uint32_t, count)};
    for (uint32_t root = 0; root < count; root++) {
        if (!search.positions[root])
            enter(&search, root);
        while (search.path.count) {
            struct open_visit *visit = &search.path.items[search.path.count - 1];
            if (visit->next == successors[visit->node].count) {
                leave(&search);
                continue;
            }
            uint32_t next = successors[visit->node].items[visit->next++];
            if (!search.positions[next])
                enter(&search, next);
            else if (search.found.of_node[next] == UNFINISHED)
                visit->lowest = MIN(visit->lowest, search.positions[next]);
        }
    }
    return search.found;
}
