/* -Map, in the columns of ld.lld. */
#include "report/report.h"
#include "support/printable.h"

#include <inttypes.h>

enum { INDENT = 8 };

static void put_line(struct buffer *text, uint64_t address, uint64_t size, uint64_t alignment,
                     int depth) {
    buffer_printf(text, "%16" PRIx64 " %16" PRIx64 " %8" PRIx64 " %5" PRIu64 " %*s", address,
                  address, size, alignment, depth * INDENT, "");
}

static int by_place(const void *left, const void *right) {
    const struct symbol *a = *(struct symbol *const *)left;
    const struct symbol *b = *(struct symbol *const *)right;
    return a->value != b->value ? compare_numbers(a->value, b->value)
                                : compare_numbers(a->index, b->index);
}

/* The symbols of each section of an object. */
static symbol_vector *symbols_by_section(struct arena *arena, const struct selection *selection,
                                         const struct object *object) {
    symbol_vector *lists = ARENA_ARRAY(arena, symbol_vector, object->section_count);
    for (uint32_t i = 0; i < object_own_count(object); i++) {
        const struct symbol *symbol = object_definition(object, object_own_entry(object, i));
        if (symbol && symbol->kind == SYMBOL_IN_SECTION && symbol->type != STT_SECTION &&
            symbol_is_live(selection, symbol))
            VECTOR_PUSH(arena, &lists[symbol->section - object->sections], symbol);
    }
    return lists;
}

static void put_member(const struct job *job, const struct layout *layout, struct buffer *text,
                       const struct chunk *chunk, symbol_vector **symbols_by_object) {
    if (!chunk->input)
        return;
    const struct object *object = chunk->input->object;
    put_line(text, chunk->address, chunk->size, chunk->alignment, 1);
    buffer_printf(text, "%s:(%s)\n", object->name, printable_name(job->arena, chunk->header->name));
    symbol_vector *symbols = &symbols_by_object[object->index][chunk->input - object->sections];
    VECTOR_SORT(symbols, by_place);
    for (size_t i = 0; i < symbols->count; i++) {
        put_line(text, layout->addresses[symbols->items[i]->id], symbols->items[i]->size, 1, 2);
        buffer_printf(text, "%s\n", display_name(job, symbols->items[i]->name));
    }
}

static void put_lds(const struct job *job, const struct layout *layout, struct buffer *text) {
    const symbol_vector *variables = &layout->resolution->lds_variables;
    if (layout_is_relocatable(layout) || variables->count == 0)
        return;
    put_line(text, 0, 0, 1, 0);
    buffer_puts(text, "<LDS>\n");
    for (size_t i = 0; i < variables->count; i++) {
        const struct symbol *variable = variables->items[i];
        put_line(text, layout->addresses[variable->id], variable->size, symbol_alignment(variable),
                 2);
        buffer_printf(text, "%s\n", display_name(job, variable->name));
    }
    const struct facts *facts = layout->resources->facts;
    const struct lds_layout *lds = layout->resources->lds;
    for (size_t i = 0; i < lds->reach->copies.count; i++) {
        struct lds_copy copy = lds->reach->copies.items[i];
        const struct symbol *variable =
            variables->items[copy.variable - facts->lds_variables.first];
        put_line(text, lds->addresses[variables->count + i], variable->size,
                 symbol_alignment(variable), 2);
        buffer_printf(text, "%s (in kernel %s)\n", display_name(job, variable->name),
                      node_label(job, facts, node_at(facts, copy.kernel)));
    }
}

void report_map(struct job *job, const struct layout *layout,
                const struct report_options *options) {
    if (!options->map)
        return;
    symbol_vector **symbols =
        ARENA_ARRAY(job->arena, symbol_vector *, layout->resolution->objects.count);
    for (size_t i = 0; i < layout->resolution->objects.count; i++)
        symbols[i] =
            symbols_by_section(job->arena, layout->selection, layout->resolution->objects.items[i]);
    struct buffer text = {.arena = job->arena};
    buffer_printf(&text, "%16s %16s %8s %5s Out     In      Symbol\n", "VMA", "LMA", "Size",
                  "Align");
    for (size_t o = 0; o < layout->sections.count; o++) {
        const struct output_section *output = layout->sections.items[o];
        put_line(&text, output->header.address, output->header.size, output->header.alignment, 0);
        buffer_printf(&text, "%s\n", printable_name(job->arena, output->header.name));
        for (size_t i = 0; i < output->chunks.count; i++)
            put_member(job, layout, &text, output->chunks.items[i], symbols);
    }
    put_lds(job, layout, &text);
    report_save(job, options->map, &text);
}
