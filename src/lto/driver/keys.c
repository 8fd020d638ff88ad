/* Finds the code of pieces in the cache.
 *
 * The key of a piece is a hash of its text. Cutting that needs the listings of its sources, so the
 * cache also has a memo for each module: from the recipes of its pieces, and their sources, to
 * their keys and their legends. A module that nothing has touched then costs one small entry. */
#include "lto/driver/pieces.h"

struct memo {
    struct fingerprint key;
    piece_vector pieces;
    bool is_found;
};

struct search {
    const struct build *build;
    VECTOR(struct memo) memos;
    piece_vector pieces;
    code_vector codes;
    const struct listing *listings;
};

void put_settings(struct buffer *message, const struct build *build, const struct piece *piece) {
    const char *remark_passes = build->compiler->options->remark_passes;
    put_machine(message, &piece->plan.machine);
    put_number(message, piece->plan.flags);
    put_string(message, remark_passes ? remark_passes : "");
}

bool load_code(struct arena *arena, const struct build *build, struct code *code) {
    struct message_reader entry = {0};
    if (code->first->plan.reads_files ||
        !cache_load(arena, &build->compiler->cache, code->key, &entry.rest))
        return false;
    code->flags = take_number(&entry);
    code->reply = (struct reply){true, .log = take_string(&entry)};
    code->reply.output = take_bytes(&entry);
    code->state = entry.damaged ? CODE_MISSING : CODE_CACHED;
    return !entry.damaged;
}

void store_code(const struct build *build, const struct code *code) {
    struct buffer entry = {.arena = arena_child(build->job->arena)};
    put_number(&entry, code->flags);
    put_string(&entry, code->reply.log);
    put_bytes(&entry, code->reply.output);
    if (!code->first->plan.reads_files)
        cache_store(build->job, &build->compiler->cache, code->key, buffer_bytes(&entry));
    arena_release(entry.arena);
}

static struct fingerprint key_for(struct arena *arena, const struct build *build,
                                  const struct piece *piece, enum worker_task task) {
    struct buffer settings = {.arena = arena};
    put_number(&settings, task);
    put_settings(&settings, build, piece);
    struct fingerprint key = build->compiler->identity;
    fingerprint_add(&key, buffer_bytes(&settings));
    return key;
}

/* For a unit, this is the key of its code. */
static struct fingerprint recipe_key(struct arena *arena, const struct build *build,
                                     const struct piece *piece) {
    const struct recipe *recipe = &piece->plan.recipe;
    struct fingerprint key = key_for(arena, build, piece, TASK_COMPILE_UNIT);
    struct fingerprint of_recipe = recipe_fingerprint(arena, recipe);
    fingerprint_add(&key, fingerprint_bytes(&of_recipe));
    for (size_t i = 0; i < recipe->sources.count; i++)
        fingerprint_add(&key,
                        fingerprint_bytes(&build->modules->items[recipe->sources.items[i]].key));
    return key;
}

static void read_memo(struct job *job, void *shared, size_t index) {
    const struct search *search = shared;
    struct memo *memo = &search->memos.items[index];
    struct arena *scratch = arena_child(job->arena);
    for (size_t i = 0; i < memo->pieces.count; i++) {
        struct piece *piece = memo->pieces.items[i];
        piece->key = recipe_key(scratch, search->build, piece);
        fingerprint_add(&memo->key, fingerprint_bytes(&piece->key));
    }
    arena_release(scratch);
    struct message_reader entry = {0};
    memo->is_found = is_unit(memo->pieces.items[0]);
    if (memo->is_found ||
        !cache_load(job->arena, &search->build->compiler->cache, memo->key, &entry.rest))
        return;
    for (size_t i = 0; i < memo->pieces.count; i++) {
        memo->pieces.items[i]->key.words[0] = take_number(&entry);
        memo->pieces.items[i]->key.words[1] = take_number(&entry);
        memo->pieces.items[i]->cut.legend = take_bytes(&entry);
    }
    memo->is_found = !entry.damaged;
}

static void write_memo(struct job *job, void *shared, size_t index) {
    const struct search *search = shared;
    const struct memo *memo = &search->memos.items[index];
    if (memo->is_found)
        return;
    struct buffer entry = {.arena = arena_child(job->arena)};
    for (size_t i = 0; i < memo->pieces.count; i++) {
        put_number(&entry, memo->pieces.items[i]->key.words[0]);
        put_number(&entry, memo->pieces.items[i]->key.words[1]);
        put_bytes(&entry, memo->pieces.items[i]->cut.legend);
    }
    cache_store(job, &search->build->compiler->cache, memo->key, buffer_bytes(&entry));
    arena_release(entry.arena);
}

static void cut_one(struct job *job, void *shared, size_t index) {
    const struct search *search = shared;
    struct piece *piece = search->pieces.items[index];
    if (!cut_piece(job, &piece->plan.recipe, search->listings, &piece->cut))
        return;
    if (piece->cut.stands_alone)
        piece->plan.flags &= ~(uint64_t)COMPILE_SEPARABLE;
    if (piece->cut.legend.size)
        piece->plan.flags |= COMPILE_WITH_TOKENS;
    piece->key = key_for(job->arena, search->build, piece, TASK_COMPILE);
    fingerprint_add(&piece->key, piece->cut.text);
}

bool cut_pieces(const struct build *build, piece_vector pieces) {
    struct job *job = build->job;
    if (pieces.count == 0)
        return true;
    uint64_t start = time_now();
    id_vector sources = {0};
    for (size_t p = 0; p < pieces.count; p++)
        for (size_t i = 0; i < pieces.items[p]->plan.recipe.sources.count; i++)
            VECTOR_PUSH(job->arena, &sources, pieces.items[p]->plan.recipe.sources.items[i]);
    ids_sort_unique(&sources);
    arena_vector scopes = {0};
    struct search search = {build, .pieces = pieces,
                            .listings =
                                load_listings(build->compiler, build->modules, sources, &scopes)};
    if (search.listings)
        job_for_each(job, pieces.count, cut_one, &search);
    for (size_t i = 0; i < scopes.count; i++)
        arena_release(scopes.items[i]);
    time_trace_add(job->arena, build->compiler->trace, "cut", start);
    return job_ok(job);
}

static bool find_keys(struct search *search) {
    struct job *job = search->build->job;
    struct id_map places = {0}; /* by module: of its memo, from 1 */
    VECTOR_RESERVE(job->arena, &search->memos, 1);
    for (size_t i = 0; i < search->pieces.count; i++) {
        struct piece *piece = search->pieces.items[i];
        uint32_t *place = id_map_slot(job->arena, &places, piece->plan.recipe.sources.items[0]);
        if (!*place) {
            VECTOR_PUSH(job->arena, &search->memos, (struct memo){0});
            *place = (uint32_t)search->memos.count;
        }
        VECTOR_PUSH(job->arena, &search->memos.items[*place - 1].pieces, piece);
    }
    job_for_each(job, search->memos.count, read_memo, search);
    piece_vector unknown = {0};
    for (const struct memo *memo = search->memos.items;
         memo < search->memos.items + search->memos.count; memo++)
        for (size_t i = 0; !memo->is_found && i < memo->pieces.count; i++)
            VECTOR_PUSH(job->arena, &unknown, memo->pieces.items[i]);
    return cut_pieces(search->build, unknown) &&
           (unknown.count == 0 || job_for_each(job, search->memos.count, write_memo, search));
}

static void load_one(struct job *job, void *shared, size_t index) {
    const struct search *search = shared;
    load_code(job->arena, search->build, search->codes.items[index]);
}

bool find_codes(struct build *build, piece_vector pieces, code_vector *missing) {
    struct arena *arena = build->job->arena;
    struct search search = {build, .pieces = pieces};
    if (!find_keys(&search))
        return false;
    for (size_t i = 0; i < pieces.count; i++) {
        struct piece *piece = pieces.items[i];
        void **slot = map_slot(arena, &build->codes, fingerprint_bytes(&piece->key));
        piece->code = *slot;
        if (!piece->code) {
            piece->code = *slot = ARENA_NEW(arena, struct code);
            *piece->code = (struct code){piece->key, piece, .is_speculative = true};
            VECTOR_PUSH(arena, &search.codes, piece->code);
        }
        piece->code->is_speculative &= piece->is_speculative;
    }
    job_for_each(build->job, search.codes.count, load_one, &search);
    piece_vector uncut = {0};
    for (size_t i = 0; i < search.codes.count; i++) {
        struct code *code = search.codes.items[i];
        if (code->state == CODE_MISSING)
            VECTOR_PUSH(arena, missing, code);
        if (code->state == CODE_MISSING && !is_unit(code->first) && !code->first->cut.text.size)
            VECTOR_PUSH(arena, &uncut, code->first);
    }
    return cut_pieces(build, uncut);
}
