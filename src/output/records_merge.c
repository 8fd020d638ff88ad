#include "output/records_merge.h"

#include "input/records.h"

struct merger {
    struct arena *arena;
    struct merged_records *merged;
    struct map string_offsets;
    const struct object *object;
};

static uint32_t string_offset(struct merger *merger, const char *text) {
    void **slot = map_slot(merger->arena, &merger->string_offsets, bytes_of_string(text));
    if (!*slot) {
        uint32_t *offset = *slot = ARENA_NEW(merger->arena, uint32_t);
        *offset = (uint32_t)merger->merged->strings.size;
        buffer_append(&merger->merged->strings, text, strlen(text) + 1);
    }
    return *(uint32_t *)*slot;
}

/* Returns the offset of the payload. */
static uint64_t append(struct merger *merger, uint8_t kind, struct bytes payload) {
    struct buffer *content = &merger->merged->content;
    buffer_append(content, (const uint8_t[]){kind, (uint8_t)payload.size}, RECORD_HEADER_SIZE);
    buffer_append(content, payload.data, payload.size);
    return content->size - payload.size;
}

static void copy(struct merger *merger, const struct section *from, const struct record *record) {
    struct bytes payload = record->payload;
    uint32_t string;
    if (record_has_string(record->kind)) {
        string = string_offset(merger, record_string(merger->object, record));
        payload = bytes_of(&string, sizeof string);
    }
    uint64_t old_offset = (uint64_t)(record->payload.data - from->header->content.data);
    uint64_t new_offset = append(merger, record->kind, payload);
    for (size_t i = 0; i < record->relocations.count; i++) {
        const elf_relocation *relocation = &record->relocations.items[i];
        struct record_reference reference = {
            .offset = relocation->r_offset - old_offset + new_offset,
            .type = relocation_type(relocation),
            .symbol = relocation_symbol(merger->object, relocation),
            .addend = relocation->r_addend};
        VECTOR_PUSH(merger->arena, &merger->merged->references, reference);
    }
}

/* The call keeps its own id too, for a link that trusts type ids. */
static void add_cast_call(struct merger *merger) {
    uint32_t string = string_offset(merger, TYPE_ID_OF_CAST_CALL);
    append(merger, RECORD_INDIRECT_CALL, bytes_of(&string, sizeof string));
}

enum scope_part { PART_BODY = 1, PART_TYPE_IDS = 2 };

static enum scope_part part_of(const struct record *record) {
    return record->kind == RECORD_TYPE_ID ? PART_TYPE_IDS : PART_BODY;
}

/* Copies the `parts` of the scope at `cursor`, if it has any, into a scope for `function`. */
static void copy_scope(struct merger *merger, struct record_cursor cursor, unsigned parts,
                       struct record_reference function) {
    static const uint8_t NO_ADDRESS[8];
    bool opened = false;
    bool calls_indirectly = false;
    struct record record;
    while (record_next_in_scope(&cursor, &record)) {
        if (!(part_of(&record) & parts))
            continue;
        if (!opened) {
            function.offset =
                append(merger, RECORD_FUNCTION, bytes_of(NO_ADDRESS, sizeof NO_ADDRESS));
            VECTOR_PUSH(merger->arena, &merger->merged->references, function);
            opened = true;
        }
        copy(merger, cursor.section, &record);
        calls_indirectly |= record.kind == RECORD_INDIRECT_CALL;
    }
    if (calls_indirectly && merger->object->calls_any_function)
        add_cast_call(merger);
}

/* A copy that lost still marks the winner as address-taken. Its needs stay with its own code, if
 * that is in the output, which the name no longer leads to. */
static void merge_scope(struct merger *merger, struct record_cursor cursor,
                        const elf_relocation *function) {
    const struct symbol *symbol = relocation_symbol(merger->object, function);
    struct record_reference named = {
        .type = RELOC_ABS64, .symbol = symbol, .addend = function->r_addend};
    uint64_t offset;
    const struct section *body = record_body(merger->object, function, &offset);
    bool lost = symbol->kind != SYMBOL_IN_SECTION || symbol->section != body;
    if (body && section_is_linked(body) && !lost) {
        copy_scope(merger, cursor, PART_BODY | PART_TYPE_IDS, named);
        return;
    }
    if (body && section_is_linked(body))
        copy_scope(merger, cursor, PART_BODY,
                   (struct record_reference){
                       .type = RELOC_ABS64, .section = body, .addend = (int64_t)offset});
    if (!symbol->local)
        copy_scope(merger, cursor, PART_TYPE_IDS, named);
}

void records_merge(struct arena *arena, const object_vector *objects,
                   struct merged_records *merged) {
    *merged = (struct merged_records){.content.arena = arena, .strings.arena = arena};
    struct merger merger = {.arena = arena, .merged = merged};
    string_offset(&merger, "");
    for (size_t o = 0; o < objects->count; o++) {
        merger.object = objects->items[o];
        for (size_t i = 0; i < merger.object->records.count; i++) {
            struct record_cursor cursor = {.section = merger.object->records.items[i]};
            for (struct record record; record_next(&cursor, &record);)
                if (record.kind == RECORD_FUNCTION)
                    merge_scope(&merger, cursor, record.relocations.items);
        }
    }
}
