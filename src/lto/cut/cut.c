#include "lto/cut/cutter.h"

/* Writing a fragment may use more of them. */
static void put_fragments(struct cutter *cutter) {
    static const char *const STARTS[] = {
        [HOLE_TYPE] = "%t", [HOLE_GROUP] = "attributes #", [HOLE_NODE] = "!"};
    for (size_t i = 0; i < cutter->used.count; i++) {
        struct used_fragment used = cutter->used.items[i];
        struct buffer *out = used.kind == HOLE_TYPE ? &cutter->types : &cutter->text;
        if (used.kind == HOLE_TYPE_NAME)
            continue;
        if (used.kind == HOLE_INTRINSIC) {
            buffer_puts(out, "declare ");
        } else {
            put_decimal(out, STARTS[used.kind], used.number);
            buffer_puts(out, " = ");
        }
        if (used.kind == HOLE_NODE)
            put_node(cutter, &used);
        else
            put_filled(cutter, out, used.source,
                       fragment_text(listing_of(cutter, used.source), used.fragment));
        buffer_puts(out, "\n");
    }
}

static void put_target_and_assembly(struct cutter *cutter) {
    const struct recipe *recipe = cutter->recipe;
    struct bytes lines = span_text(listing_of(cutter, 0), listing_of(cutter, 0)->target);
    buffer_append(&cutter->types, lines.data, lines.size);
    for (uint32_t source = 0; recipe->is_verbatim && source < recipe->sources.count; source++) {
        lines = span_text(listing_of(cutter, source), listing_of(cutter, source)->assembly);
        buffer_append(&cutter->types, lines.data, lines.size);
    }
}

static struct bytes join(struct arena *arena, struct bytes first, struct bytes second) {
    uint8_t *both = ARENA_ARRAY(arena, uint8_t, first.size + second.size + 1);
    memcpy(both, first.data, first.size);
    memcpy(both + first.size, second.data, second.size);
    return bytes_of(both, first.size + second.size);
}

bool cut_piece(struct job *job, const struct recipe *recipe, const struct listing *listings,
               struct cut *cut) {
    struct arena *scratch = arena_child(job->arena);
    struct cutter cutter = {
        job, scratch, recipe, listings, .types.arena = scratch, .text.arena = scratch};
    for (uint32_t i = 0; i < recipe->bindings.count; i++) {
        const struct step_binding *binding = &recipe->bindings.items[i];
        *id_map_slot(scratch, &cutter.bindings, id_pair(binding->source, binding->value)) = i + 1;
    }
    buffer_puts(&cutter.text, "\n");
    buffer_puts(&cutter.types, "\n");
    put_target_and_assembly(&cutter);
    *cut = (struct cut){.preamble = fingerprint_of(buffer_bytes(&cutter.types)).words[0]};
    put_preamble(&cutter, cut);
    start_nodes(&cutter);
    put_values(&cutter);
    put_fragments(&cutter);
    finish_nodes(&cutter, cut);
    cut->text = join(job->arena, buffer_bytes(&cutter.types), buffer_bytes(&cutter.text));
    arena_release(scratch);
    return job_ok(job);
}
