#include "lto/dwarf/description.h"

#include "lto/protocol/arrays.h"

struct bytes description_write(struct arena *arena, const struct description *description) {
    struct buffer message = {.arena = arena};
    put_number(&message, description->version);
    put_bytes(&message, description->bytes);
    PUT_VECTOR(&message, &description->entries);
    PUT_VECTOR(&message, &description->attributes);
    PUT_VECTOR(&message, &description->ranges);
    PUT_VECTOR(&message, &description->rows);
    return buffer_bytes(&message);
}

struct description description_read(struct bytes message) {
    struct message_reader reader = {.rest = message};
    struct description description = {.version = take_number(&reader)};
    description.bytes = take_bytes(&reader);
    TAKE_VECTOR(&reader, &description.entries);
    TAKE_VECTOR(&reader, &description.attributes);
    TAKE_VECTOR(&reader, &description.ranges);
    TAKE_VECTOR(&reader, &description.rows);
    return description;
}
