#include "lto/driver/ledger.h"

#include "lto/driver/reasons.h"
#include "names/names.h"

enum { MOST_REASONS = 6, MOST_SLOW_PIECES = 5, NAME_WIDTH = 60 };

struct compilation {
    const struct piece *piece;
    const char *reason;
    uint64_t microseconds;
};

struct reason_total {
    const char *reason;
    size_t count;
    uint64_t microseconds;
};

struct ledger {
    const struct build *build;
    struct notes *notes;
    piece_vector pieces;
    VECTOR(struct compilation) compilations;
};

struct ledger *ledger_open(const struct build *build) {
    struct ledger *ledger = ARENA_NEW(build->job->arena, struct ledger);
    *ledger = (struct ledger){build, .notes = notes_open(build)};
    return ledger;
}

/* The members of a batch share its time by their sizes. */
void enter_compilation(struct ledger *ledger, code_vector codes, size_t lane,
                       uint64_t microseconds) {
    struct job *job = ledger->build->job;
    uint64_t weight = 0;
    for (size_t i = 0; i < codes.count; i++)
        weight += codes.items[i]->first->plan.weight + 1;
    uint64_t start = time_now() - microseconds;
    for (size_t i = 0; i < codes.count; i++) {
        const struct piece *piece = codes.items[i]->first;
        struct compilation made = {piece, reason_to_compile(ledger->notes, piece),
                                   microseconds * (piece->plan.weight + 1) / MAX(weight, 1)};
        VECTOR_PUSH(job->arena, &ledger->compilations, made);
        VECTOR_PUSH(job->arena, ledger->build->compiler->trace,
                    (struct time_span){
                        arena_format(job->arena, "%s (%s)", piece_label(job, piece), made.reason),
                        start, start + made.microseconds, lane + 1});
        start += made.microseconds;
    }
}

void enter_pieces(struct ledger *ledger, piece_vector pieces) {
    for (size_t i = 0; i < pieces.count; i++)
        VECTOR_PUSH(ledger->build->job->arena, &ledger->pieces, pieces.items[i]);
}

static double seconds(uint64_t microseconds) {
    return (double)microseconds / 1e6;
}

static void print_counts(const struct ledger *ledger, struct buffer *text) {
    size_t cached = 0;
    size_t equal = 0;
    uint64_t microseconds = 0;
    for (size_t i = 0; i < ledger->pieces.count; i++) {
        const struct piece *piece = ledger->pieces.items[i];
        cached += piece->code->state == CODE_CACHED;
        equal += piece->code->state == CODE_COMPILED && piece->code->first != piece;
    }
    for (size_t i = 0; i < ledger->compilations.count; i++)
        microseconds += ledger->compilations.items[i].microseconds;
    buffer_printf(text, "%s: %zu of %zu pieces compiled in %.2f s, %zu found in the cache",
                  ledger->build->modules->processor, ledger->compilations.count,
                  ledger->pieces.count, seconds(microseconds), cached);
    if (equal)
        buffer_printf(text, ", %zu equal to another", equal);
}

static int costliest_first(const void *left, const void *right) {
    return compare_numbers((*(struct reason_total *const *)right)->microseconds,
                           (*(struct reason_total *const *)left)->microseconds);
}

static void print_reasons(const struct ledger *ledger, struct buffer *text) {
    struct arena *arena = text->arena;
    struct map by_reason = {0};
    VECTOR(struct reason_total *) totals = {0};
    for (size_t i = 0; i < ledger->compilations.count; i++) {
        const struct compilation *made = &ledger->compilations.items[i];
        void **slot = map_slot(arena, &by_reason, bytes_of_string(made->reason));
        if (!*slot)
            VECTOR_PUSH(arena, &totals, *slot = ARENA_NEW(arena, struct reason_total));
        struct reason_total *total = *slot;
        *total = (struct reason_total){made->reason, total->count + 1,
                                       total->microseconds + made->microseconds};
    }
    VECTOR_SORT(&totals, costliest_first);
    for (size_t i = 0; i < MIN(totals.count, MOST_REASONS); i++)
        buffer_printf(text, "\n  %zu in %.2f s, since %s", totals.items[i]->count,
                      seconds(totals.items[i]->microseconds), totals.items[i]->reason);
    if (totals.count > MOST_REASONS)
        buffer_printf(text, "\n  and others for %zu more reasons, which --time-trace lists",
                      totals.count - MOST_REASONS);
}

static int slowest_first(const void *left, const void *right) {
    return compare_numbers(((const struct compilation *)right)->microseconds,
                           ((const struct compilation *)left)->microseconds);
}

static void print_slowest(struct ledger *ledger, struct buffer *text) {
    VECTOR_SORT(&ledger->compilations, slowest_first);
    size_t count = MIN(ledger->compilations.count, MOST_SLOW_PIECES);
    struct name_index index = {0};
    for (size_t i = 0; i < count; i++) {
        const char *symbol = ledger->compilations.items[i].piece->plan.symbol;
        if (symbol)
            name_index_add(text->arena, &index, symbol);
    }
    const char **names = short_names(text->arena, &index, NAME_WIDTH);
    buffer_puts(text, count ? "\n  the slowest:" : "");
    for (size_t i = 0; i < count; i++) {
        const struct compilation *made = &ledger->compilations.items[i];
        const struct piece_plan *plan = &made->piece->plan;
        buffer_printf(text, "\n  %7.2f s  %s", seconds(made->microseconds), plan->home);
        if (plan->kind)
            buffer_printf(text, ": %s", plan->kind);
        if (plan->symbol)
            buffer_printf(text, " '%s'", *names++);
    }
}

/* It is one message, so that the accounts of targets that are linked at once do not mix. */
void ledger_close(struct ledger *ledger) {
    struct job *job = ledger->build->job;
    notes_write(ledger->notes, ledger->pieces);
    if (!ledger->build->compiler->options->verbose)
        return;
    struct buffer text = {.arena = job->arena};
    print_counts(ledger, &text);
    print_reasons(ledger, &text);
    print_slowest(ledger, &text);
    job_print(job, "%s", buffer_string(&text));
}
