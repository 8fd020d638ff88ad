/* A hash map from numbers to numbers. A zeroed map is empty. */
#ifndef SUPPORT_ID_MAP_H
#define SUPPORT_ID_MAP_H

#include "support/arena.h"

struct id_map_entry {
    uint64_t key;
    uint32_t value;
    bool is_used;
};

struct id_map {
    struct id_map_entry *entries;
    size_t count;
    size_t capacity; /* 0, or a power of two */
};

static inline struct id_map_entry *id_map_place(const struct id_map *map, uint64_t key) {
    size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; at++) {
        struct id_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->is_used || entry->key == key)
            return entry;
    }
}

/* The value of `key`, or 0. */
static inline uint32_t id_map_find(const struct id_map *map, uint64_t key) {
    return map->count ? id_map_place(map, key)->value : 0;
}

/* Where the value of `key` is kept, until the next call. It is 0 for a new key. */
static inline uint32_t *id_map_slot(struct arena *arena, struct id_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity) {
        struct id_map old = *map;
        map->capacity = MAX(4 * old.capacity, 16);
        map->entries = ARENA_ARRAY(arena, struct id_map_entry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].is_used)
                *id_map_place(map, old.entries[i].key) = old.entries[i];
    }
    struct id_map_entry *entry = id_map_place(map, key);
    map->count += !entry->is_used;
    entry->key = key;
    entry->is_used = true;
    return &entry->value;
}

/* For a map that serves as a set: adds `key`, and returns whether it is new. */
static inline bool id_map_add(struct arena *arena, struct id_map *map, uint64_t key) {
    uint32_t *slot = id_map_slot(arena, map, key);
    bool is_new = !*slot;
    *slot = 1;
    return is_new;
}

static inline uint64_t id_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
