/* Fills the holes of a listing's text with the names and the numbers of the piece. */
#include "lto/cut/cutter.h"
#include "lto/protocol/placeholder.h"

#include <ctype.h>

/* printf would be most of the time that cutting takes. */
void put_decimal(struct buffer *out, const char *prefix, uint32_t number) {
    char digits[10];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    buffer_puts(out, prefix);
    buffer_append(out, digits + start, sizeof digits - start);
}

void put_step_name(const struct cutter *cutter, struct buffer *out, uint32_t step) {
    if (!step_is_named(cutter->recipe, step)) {
        put_decimal(out, "@" PLACEHOLDER_PREFIX "_", step);
        buffer_puts(out, "_");
        return;
    }
    buffer_puts(out, "@\"");
    for (const char *at = cutter->recipe->names.items[step]; *at; at++) {
        if (isprint((unsigned char)*at) && *at != '"' && *at != '\\')
            buffer_append(out, at, 1);
        else
            buffer_printf(out, "\\%02X", (unsigned char)*at);
    }
    buffer_puts(out, "\"");
}

uint32_t step_for(const struct cutter *cutter, uint32_t source, uint32_t value,
                  enum value_use use) {
    uint32_t place = id_map_find(&cutter->bindings, id_pair(source, value));
    return place ? cutter->recipe->bindings.items[place - 1].steps[use] : NO_STEP;
}

uint32_t use_fragment(struct cutter *cutter, enum hole_kind kind, uint32_t source,
                      uint32_t fragment) {
    uint64_t content = listing_of(cutter, source)->fragments.items[fragment].content;
    /* A content is odd. */
    uint32_t *number = id_map_slot(cutter->arena, &cutter->numbers[kind],
                                   content ? content : id_pair(source, fragment) << 1);
    if (!*number) {
        *number = ++cutter->counts[kind];
        VECTOR_PUSH(cutter->arena, &cutter->used,
                    (struct used_fragment){kind, source, fragment, *number - 1});
    }
    return *number - 1;
}

static void put_fragment_use(struct cutter *cutter, struct buffer *out, uint32_t source,
                             struct hole hole) {
    static const char *const SIGILS[] = {
        [HOLE_TYPE] = "%t", [HOLE_GROUP] = "#", [HOLE_NODE] = "!", [HOLE_TYPE_NAME] = "!\"_ZTS"};
    uint32_t number = use_fragment(cutter, hole.kind, source, hole.number);
    if (hole.kind == HOLE_TYPE_NAME && cutter->recipe->is_verbatim) {
        struct bytes name = fragment_text(listing_of(cutter, source), hole.number);
        buffer_append(out, name.data, name.size);
    } else if (hole.kind != HOLE_INTRINSIC) {
        put_decimal(out, SIGILS[hole.kind], number);
        buffer_puts(out, hole.kind == HOLE_TYPE_NAME ? "\"" : "");
    }
}

/* In C, a declaration without `const` puts a constant in another address space. */
static void put_value_use(struct cutter *cutter, struct buffer *out, uint32_t source,
                          struct hole hole, enum value_use use) {
    uint32_t step = step_for(cutter, source, hole.number, use);
    if (step == NO_STEP) {
        if (hole.kind != HOLE_MENTION && job_ok(cutter->job))
            job_error(cutter->job, "a piece refers to a value that its plan does not have");
        buffer_puts(out, "poison");
        return;
    }
    uint32_t wanted = listing_of(cutter, source)->values.items[hole.number].address_space;
    uint32_t actual = value_of(cutter, step)->address_space;
    if (wanted != actual)
        buffer_printf(out, "addrspacecast (ptr addrspace(%u) ", actual);
    if (cutter->recipe->steps.items[step].action == CUT_EXPAND)
        put_aliasee(cutter, out, step);
    else
        put_step_name(cutter, out, step);
    if (wanted != actual)
        buffer_printf(out, " to ptr addrspace(%u))", wanted);
}

static enum value_use use_in_hole(const struct cutter *cutter, uint32_t source, struct hole hole) {
    if (hole.kind == HOLE_MENTION && step_for(cutter, source, hole.number, USE_ADDRESS) == NO_STEP)
        return USE_CALL;
    return hole.kind == HOLE_CALL ? USE_CALL : USE_ADDRESS;
}

static void fill(struct cutter *cutter, struct buffer *out, uint32_t source, struct bytes text,
                 bool is_aliasee) {
    struct bytes plain;
    for (struct hole hole; next_hole(&text, &plain, &hole);) {
        buffer_append(out, plain.data, plain.size);
        if (hole.kind < FRAGMENT_KIND_COUNT)
            put_fragment_use(cutter, out, source, hole);
        else
            put_value_use(cutter, out, source, hole,
                          is_aliasee ? USE_AS_ALIASEE : use_in_hole(cutter, source, hole));
    }
    buffer_append(out, plain.data, plain.size);
}

void put_filled(struct cutter *cutter, struct buffer *out, uint32_t source, struct bytes text) {
    fill(cutter, out, source, text, false);
}

void put_aliasee(struct cutter *cutter, struct buffer *out, uint32_t step) {
    uint32_t source = cutter->recipe->steps.items[step].source;
    fill(cutter, out, source, span_text(listing_of(cutter, source), value_of(cutter, step)->body),
         true);
}
