#include "lto/plan/contents.h"

/* A constant is imported up to this many bytes, and counts as one instruction for each 64.
 * Constants, and functions that a call through a pointer might turn out to reach, come in only
 * while the piece has this many instructions to spare: unlike direct callees, they can lead on
 * without end. */
enum {
    LARGEST_IMPORTED_CONSTANT = 64 << 10,
    BYTES_PER_INSTRUCTION = 64,
    SPARE_INSTRUCTIONS = 10000
};

struct chooser {
    struct arena *arena;
    const struct partition *partition;
    const struct program *program;
    const struct cluster *own;
    struct contents result;
    struct map placed;   /* entities, by their address */
    struct map declared; /* likewise */
    size_t followed;     /* how many of the items */
    id_vector addressed; /* functions whose address the piece has, and that it could import */
    id_vector called;    /* functions that it could copy, but not inline; each once */
    struct map is_called;
    bool calls_indirectly;
    uint64_t spare;
};

static struct bytes key_of(const struct chooser *chooser, uint32_t id) {
    return bytes_of((const void *)&chooser->program->entities[id].value, sizeof(void *));
}

static bool is_placed(const struct chooser *chooser, uint32_t id) {
    return map_find(&chooser->placed, key_of(chooser, id));
}

static void place(struct chooser *chooser, uint32_t id, enum cut_action action) {
    const struct entity *entity = &chooser->program->entities[id];
    if (!map_add(chooser->arena, &chooser->placed, key_of(chooser, id)))
        return;
    VECTOR_PUSH(chooser->arena, &chooser->result.items, (struct content_item){id, action});
    chooser->result.weight += is_function(entity) ? entity->value->size : 1;
    chooser->calls_indirectly |= has_flag(entity, VALUE_CALLS_INDIRECTLY);
}

/* Only a head can have its address taken, so the members behind it can be copied. LLVM inlines a
 * variadic function only if it has the very definition, so such a head is copied likewise where it
 * can be, and so is one that stays a call. */
static void import_cluster(struct chooser *chooser, const struct cluster *cluster) {
    for (size_t i = 0; i < cluster->members.count; i++) {
        uint32_t id = cluster->members.items[i];
        const struct entity *member = &chooser->program->entities[id];
        bool is_own = chooser->partition->is_internal[id] ||
                      (has_flag(member, VALUE_VARIADIC | VALUE_NEVER_INLINED) &&
                       !member->address_taken && !has_flag(member, VALUE_ONLY_A_COPY));
        if (is_function(member))
            place(chooser, id, is_own ? CUT_INTERNAL : CUT_IMPORT);
    }
}

static bool spend(struct chooser *chooser, uint64_t instructions) {
    bool can_afford = instructions <= chooser->spare;
    chooser->spare -= can_afford ? instructions : 0;
    return can_afford;
}

static const struct cluster *cluster_of(const struct chooser *chooser, uint32_t id) {
    return &chooser->partition->clusters.items[chooser->partition->cluster_of[id]];
}

static void consider_function(struct chooser *chooser, struct entity_reference reference) {
    const struct cluster *cluster = cluster_of(chooser, reference.target);
    if (!cluster->is_importable)
        return;
    if (!reference.calls)
        VECTOR_PUSH(chooser->arena, &chooser->addressed, reference.target);
    else if (!stays_a_call(chooser->partition, cluster))
        import_cluster(chooser, cluster);
    else if (map_add(chooser->arena, &chooser->is_called, key_of(chooser, reference.target)))
        VECTOR_PUSH(chooser->arena, &chooser->called, reference.target);
}

static void consider(struct chooser *chooser, struct entity_reference reference) {
    const struct entity *target = &chooser->program->entities[reference.target];
    bool optimizes = chooser->own->kind == CLUSTER_FUNCTION || chooser->own->kind == CLUSTER_KERNEL;
    if (is_placed(chooser, reference.target))
        return;
    if (has_flag(target, VALUE_LDS))
        place(chooser, reference.target,
              chooser->partition->is_internal[reference.target] ? CUT_INTERNAL : CUT_DEFINE);
    else if (!optimizes)
        return;
    if (is_function(target))
        consider_function(chooser, reference);
    else if (is_read_only(target) && target->value->size <= LARGEST_IMPORTED_CONSTANT &&
             spend(chooser,
                   target->value->size / BYTES_PER_INSTRUCTION + target->value->reference_count))
        place(chooser, reference.target, CUT_IMPORT);
}

/* A variable of size 0 is dynamic LDS, unless an object has a definition. */
static bool is_dynamic_lds(const struct entity *variable) {
    const struct symbol *symbol = variable->symbol;
    return variable->value->size == 0 && (!symbol || symbol->kind == SYMBOL_UNDEFINED ||
                                          (symbol->kind == SYMBOL_LDS && symbol->size == 0));
}

static void note_lds(struct chooser *chooser, struct entity_reference reference) {
    const struct entity *variable =
        &chooser->program
             ->entities[reference.target == OUTSIDE ? reference.named : reference.target];
    if (has_flag(variable, VALUE_LDS))
        chooser->result.shares_lds |= variable->root || variable->in_data ||
                                      has_flag(variable, VALUE_BARRIER) ||
                                      (reference.target == OUTSIDE && !is_dynamic_lds(variable));
}

static void follow_references(struct chooser *chooser) {
    for (; chooser->followed < chooser->result.items.count; chooser->followed++) {
        const struct entity *user =
            &chooser->program->entities[chooser->result.items.items[chooser->followed].entity];
        for (uint32_t i = 0; i < user->value->reference_count; i++) {
            struct entity_reference reference = reference_of(chooser->program, user, i);
            note_lds(chooser, reference);
            if (reference.target != OUTSIDE)
                consider(chooser, reference);
        }
    }
}

/* A callback or a virtual call may become direct once its caller is inlined. */
static void import_addressed(struct chooser *chooser) {
    for (size_t i = 0; chooser->calls_indirectly && i < chooser->addressed.count; i++) {
        const struct cluster *cluster = cluster_of(chooser, chooser->addressed.items[i]);
        if (is_placed(chooser, cluster->head) || !spend(chooser, cluster->size))
            continue;
        import_cluster(chooser, cluster);
        follow_references(chooser);
    }
}

/* One call that leaves the piece costs as many registers as several do. So the callees of each
 * depth are copied all together, or not at all. */
static void copy_called(struct chooser *chooser) {
    uint64_t size = 0;
    for (size_t done = 0; done < chooser->called.count;) {
        size_t end = chooser->called.count;
        for (size_t i = done; i < end; i++)
            size += cluster_of(chooser, chooser->called.items[i])->inlined_size;
        if (size > MOST_CALLED_COPIES)
            return;
        for (; done < end; done++)
            import_cluster(chooser, cluster_of(chooser, chooser->called.items[done]));
        follow_references(chooser);
    }
}

/* A source's own value serves as it is where it is the piece's definition, or a mere declaration of
 * a symbol that is outside the modules. */
static void declare(struct chooser *chooser, uint32_t named) {
    const struct entity *entity = &chooser->program->entities[named];
    bool serves =
        entity->target == OUTSIDE
            ? !has_flag(entity, VALUE_DEFINED) &&
                  (!entity->symbol || strcmp(entity->symbol->name, source_name(entity)) == 0)
            : entity->target == named && is_placed(chooser, named);
    if (!serves && map_add(chooser->arena, &chooser->declared, key_of(chooser, named)))
        VECTOR_PUSH(chooser->arena, &chooser->result.items,
                    (struct content_item){named, CUT_DECLARE});
}

static void declare_the_rest(struct chooser *chooser) {
    const struct program *program = chooser->program;
    for (size_t item = 0, count = chooser->result.items.count; item < count; item++) {
        const struct entity *user = &program->entities[chooser->result.items.items[item].entity];
        for (uint32_t i = 0; !has_flag(user, VALUE_PLAIN_ALIAS) && i < user->value->reference_count;
             i++)
            declare(chooser, reference_of(program, user, i).named);
    }
    uint32_t module = chooser->own->module;
    for (size_t i = 0; chooser->own->kind == CLUSTER_DATA && i < program->structors[module].count;
         i++)
        declare(chooser,
                program->first_entity[module] + program->structors[module].items[i]->function);
}

static int by_entity(const void *left, const void *right) {
    const struct content_item *a = left;
    const struct content_item *b = right;
    return a->entity != b->entity ? compare_numbers(a->entity, b->entity)
                                  : compare_numbers(a->action, b->action);
}

struct contents choose_contents(struct arena *arena, const struct partition *partition,
                                uint32_t cluster) {
    struct chooser chooser = {arena, partition, partition->program,
                              &partition->clusters.items[cluster], .spare = SPARE_INSTRUCTIONS};
    for (size_t i = 0; i < chooser.own->members.count; i++) {
        uint32_t id = chooser.own->members.items[i];
        bool is_copy = has_flag(&partition->program->entities[id], VALUE_ONLY_A_COPY);
        place(&chooser, id,
              is_copy                      ? CUT_IMPORT
              : partition->is_internal[id] ? CUT_INTERNAL
                                           : CUT_DEFINE);
    }
    follow_references(&chooser);
    import_addressed(&chooser);
    copy_called(&chooser);
    declare_the_rest(&chooser);
    VECTOR_SORT(&chooser.result.items, by_entity);
    return chooser.result;
}
