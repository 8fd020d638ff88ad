/* Writes the metadata of a piece. */
#include "lto/cut/cutter.h"

static bool ends_in(struct bytes text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(text.data + text.size - size, suffix, size) == 0;
}

/* These fields list things of the whole unit. */
static size_t size_of_unit_list(struct bytes before_hole) {
    static const char *const FIELDS[] = {
        ", enums: ", ", retainedTypes: ", ", globals: ", ", imports: ", ", macros: "};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        if (ends_in(before_hole, FIELDS[i]))
            return strlen(FIELDS[i]);
    return 0;
}

static void put_compile_unit(struct cutter *cutter, const struct used_fragment *node) {
    struct bytes rest = fragment_text(listing_of(cutter, node->source), node->fragment);
    struct bytes plain;
    for (struct hole hole; next_hole(&rest, &plain, &hole);) {
        size_t dropped = size_of_unit_list(plain);
        put_filled(cutter, &cutter->text, node->source,
                   bytes_of(plain.data, dropped ? plain.size - dropped : plain.size + HOLE_SIZE));
    }
    buffer_append(&cutter->text, plain.data, plain.size);
    VECTOR_PUSH(cutter->arena, &cutter->compile_units, node->number);
}

void put_node(struct cutter *cutter, const struct used_fragment *node) {
    struct bytes text = fragment_text(listing_of(cutter, node->source), node->fragment);
    if (bytes_start_with(text, "distinct !DICompileUnit("))
        put_compile_unit(cutter, node);
    else
        put_filled(cutter, &cutter->text, node->source, text);
}

void put_compile_units(struct cutter *cutter) {
    for (size_t i = 0; i < cutter->compile_units.count; i++)
        buffer_printf(&cutter->text, "!llvm.dbg.cu = !{!%u}\n", cutter->compile_units.items[i]);
}
