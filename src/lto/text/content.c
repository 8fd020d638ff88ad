#include "lto/text/lister.h"
#include "support/fingerprint.h"

enum state { UNSEEN, OPEN, HASHED };

struct open_fragment {
    uint32_t number;
    struct bytes rest;
    struct fingerprint hash;
    bool is_shared;
};

struct hasher {
    struct arena *arena;
    struct listing *listing;
    uint8_t *states;
    VECTOR(struct open_fragment) path; /* a chain of nodes may be very long */
};

static void enter(struct hasher *hasher, uint32_t number) {
    struct bytes text = fragment_text(hasher->listing, number);
    hasher->states[number] = OPEN;
    VECTOR_PUSH(
        hasher->arena, &hasher->path,
        (struct open_fragment){number, text, .is_shared = !bytes_start_with(text, "distinct ")});
}

static void leave(struct hasher *hasher) {
    const struct open_fragment *done = &hasher->path.items[--hasher->path.count];
    hasher->states[done->number] = HASHED;
    hasher->listing->fragments.items[done->number].content =
        done->is_shared ? done->hash.words[0] | 1 : 0;
}

/* A fragment that is still open has no content yet, so all of a cycle gets none. */
static void advance(struct hasher *hasher) {
    struct open_fragment *open = &hasher->path.items[hasher->path.count - 1];
    struct bytes rest = open->rest;
    struct bytes plain = {0};
    struct hole hole = {0};
    bool has_hole = open->is_shared && next_hole(&rest, &plain, &hole);
    if (has_hole && hole.kind < FRAGMENT_KIND_COUNT && hasher->states[hole.number] == UNSEEN) {
        enter(hasher, hole.number);
        return;
    }
    fingerprint_add(&open->hash, plain);
    if (!has_hole) {
        leave(hasher);
        return;
    }
    uint64_t content =
        hole.kind < FRAGMENT_KIND_COUNT ? hasher->listing->fragments.items[hole.number].content : 0;
    open->hash.words[1] ^= content;
    open->is_shared = content != 0;
    open->rest = rest;
}

void hash_fragments(struct arena *arena, struct listing *listing) {
    struct hasher hasher = {arena, listing,
                            .states = ARENA_ARRAY(arena, uint8_t, listing->fragments.count)};
    for (uint32_t number = 0; number < listing->fragments.count; number++) {
        if (hasher.states[number] == UNSEEN)
            enter(&hasher, number);
        while (hasher.path.count)
            advance(&hasher);
    }
}
