/* The records of .amdgpu.info: a kind, a length and a payload each. */
#ifndef INPUT_RECORDS_H
#define INPUT_RECORDS_H

#include "amdgpu/abi/elf_abi.h"
#include "input/object.h"

enum { RECORD_HEADER_SIZE = 2 };

struct record {
    uint8_t kind;
    struct bytes payload;
    struct elf_relocations relocations; /* those in the payload */
};

/* Start one as `{section}`. */
struct record_cursor {
    const struct section *section;
    uint32_t at;
    uint32_t relocation;
};

/* Checks all records of an object, so that the functions below cannot fail on them. Counts its
 * scopes. */
bool records_check(struct job *job, struct object *object);

static inline bool record_next(struct record_cursor *cursor, struct record *record) {
    struct bytes content = cursor->section->header->content;
    struct elf_relocations all = cursor->section->relocations;
    if (cursor->at == content.size)
        return false;
    const uint8_t *header = content.data + cursor->at;
    *record = (struct record){
        header[0], bytes_of(header + RECORD_HEADER_SIZE, header[1]), {all.items, 0}};
    cursor->at += RECORD_HEADER_SIZE + header[1];
    for (; cursor->relocation < all.count && all.items[cursor->relocation].r_offset < cursor->at;
         cursor->relocation++)
        if (record->relocations.count++ == 0)
            record->relocations.items = &all.items[cursor->relocation];
    return true;
}

static inline bool record_next_in_scope(struct record_cursor *cursor, struct record *record) {
    return record_next(cursor, record) && record->kind != RECORD_FUNCTION;
}

static inline uint32_t record_number(const struct record *record) {
    return load32(record->payload.data);
}

static inline const char *record_string(const struct object *object, const struct record *record) {
    return (const char *)object->record_strings.data + record_number(record);
}

static inline bool record_has_string(uint8_t kind) {
    return kind == RECORD_INDIRECT_CALL || kind == RECORD_TYPE_ID;
}

static inline bool record_is_cast_call(const struct object *object, const struct record *record) {
    return record->kind == RECORD_INDIRECT_CALL &&
           strcmp(record_string(object, record), TYPE_ID_OF_CAST_CALL) == 0;
}

/* Whether the kind says what a function needs. A scope with none of these only names a type id. */
static inline bool record_describes_body(uint8_t kind) {
    return (kind >= RECORD_FLAGS && kind <= RECORD_INDIRECT_CALL) || kind == RECORD_OCCUPANCY;
}

/* The code that a RECORD_FUNCTION describes: this object's own, even if another's definition of
 * the name wins. NULL where the object only declares the function. */
const struct section *record_body(const struct object *object, const elf_relocation *function,
                                  uint64_t *offset);

#endif
