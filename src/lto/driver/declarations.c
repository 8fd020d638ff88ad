#include "lto/driver/declarations.h"

/* Nothing is said of a module that has given the link nothing. */
static piece_vector plan_all(const struct build *build, const piece_vector *by_module) {
    struct arena *arena = build->job->arena;
    bool *is_used = ARENA_ARRAY(arena, bool, build->modules->count);
    for (size_t m = 0; m < build->modules->count; m++)
        for (size_t p = 0; p < by_module[m].count; p++)
            for (size_t i = 0; i < by_module[m].items[p]->plan.recipe.sources.count; i++)
                is_used[by_module[m].items[p]->plan.recipe.sources.items[i]] = true;
    piece_vector pieces = {0};
    for (uint32_t m = 0; m < build->modules->count; m++) {
        if (!is_used[m] || !(build->modules->items[m].summary.flags & MODULE_HAS_DEBUG_INFO))
            continue;
        struct piece *piece = ARENA_NEW(arena, struct piece);
        piece->plan = plan_declarations(arena, build->modules, m);
        VECTOR_PUSH(arena, &pieces, piece);
    }
    return pieces;
}

/* False if one of them needs true lines. */
static bool list_parts(struct arena *arena, piece_vector pieces, debug_part_vector *parts) {
    for (size_t i = 0; i < pieces.count; i++) {
        struct piece *piece = pieces.items[i];
        if (piece->code->flags & RESULT_NEEDS_TRUE_LINES)
            return false;
        piece->debug.legend = piece->cut.legend;
        piece->debug.sources = piece->plan.recipe.sources;
        piece->debug.holds_declarations = piece->plan.recipe.holds_declarations;
        if (piece->debug.description.size)
            VECTOR_PUSH(arena, parts, &piece->debug);
    }
    return true;
}

static bool merge_into(struct build *build, struct piece *holder, debug_part_vector parts) {
    struct job *job = build->job;
    uint64_t start = time_now();
    struct job merger = *job;
    struct draft draft;
    merger.arena = arena_child(job->arena);
    if (draft_read(&merger, holder->plan.home, holder->object, &draft) &&
        merge_debug_parts(&merger, parts, &draft))
        holder->object = draft_write(job->arena, merger.arena, &draft);
    job->errors = merger.errors;
    arena_release(merger.arena);
    time_trace_add(job->arena, build->compiler->trace, "merge debug information", start);
    return job_ok(job);
}

static bool compile_all(struct build *build, piece_vector pieces) {
    if (!compile_pieces(build, pieces))
        return false;
    for (size_t i = 0; i < pieces.count; i++)
        if (piece_is_finished(pieces.items[i]) && !check_piece(build->job, pieces.items[i]))
            return false;
    return true;
}

const piece_vector *add_debug_information(struct build *build, const piece_vector *by_module) {
    struct arena *arena = build->job->arena;
    size_t count = build->modules->count;
    piece_vector declarations = plan_all(build, by_module);
    debug_part_vector parts = {0};
    if (declarations.count == 0)
        return by_module;
    if (!compile_all(build, declarations))
        return NULL;
    for (size_t m = 0; m <= count; m++) {
        if (list_parts(arena, m < count ? by_module[m] : declarations, &parts))
            continue;
        build->keeps_lines = true;
        return NULL;
    }
    piece_vector *all =
        memcpy(ARENA_ARRAY(arena, piece_vector, count), by_module, count * sizeof *all);
    struct piece *holder = NULL;
    for (size_t i = 0; i < declarations.count; i++) {
        struct piece *piece = declarations.items[i];
        holder = !holder && piece->debug.description.size ? piece : holder;
        if (piece == holder || !piece->debug.description.size)
            VECTOR_PUSH(arena, &all[piece->plan.recipe.sources.items[0]], piece);
    }
    return !holder || merge_into(build, holder, parts) ? all : NULL;
}
