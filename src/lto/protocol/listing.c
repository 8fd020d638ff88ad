#include "lto/protocol/listing.h"

#include "lto/protocol/arrays.h"

#include <zstd.h>

enum { FAST_COMPRESSION = -1 };

struct bytes listing_pack(struct arena *arena, const struct listing *listing) {
    struct buffer message = {.arena = arena};
    buffer_reserve(&message, listing->text.size +
                                 listing->values.count * sizeof(struct listed_value) +
                                 listing->fragments.count * sizeof(struct fragment) + 1024);
    const struct span spans[] = {listing->target, listing->assembly};
    put_bytes(&message, bytes_of(spans, sizeof spans));
    put_number(&message, listing->debug_form);
    PUT_VECTOR(&message, &listing->values);
    PUT_VECTOR(&message, &listing->fragments);
    PUT_VECTOR(&message, &listing->lists);
    put_bytes(&message, listing->text);
    size_t room = ZSTD_compressBound(message.size);
    uint8_t *packed = ARENA_ARRAY(arena, uint8_t, room);
    size_t size = ZSTD_compress(packed, room, message.data, message.size, FAST_COMPRESSION);
    if (ZSTD_isError(size))
        arena_exhausted(arena);
    return bytes_of(packed, size);
}

bool listing_unpack(struct arena *arena, struct bytes packed, struct listing *listing) {
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size >= ZSTD_CONTENTSIZE_ERROR)
        return false;
    uint8_t *message = ARENA_ARRAY(arena, uint8_t, size);
    if (ZSTD_decompress(message, size, packed.data, packed.size) != size)
        return false;
    struct message_reader reader = {.rest = bytes_of(message, size)};
    const struct span *spans = (const void *)take_bytes(&reader).data;
    listing->debug_form = (enum debug_form)take_number(&reader);
    TAKE_VECTOR(&reader, &listing->values);
    TAKE_VECTOR(&reader, &listing->fragments);
    TAKE_VECTOR(&reader, &listing->lists);
    listing->text = take_bytes(&reader);
    if (reader.damaged)
        return false;
    listing->target = spans[0];
    listing->assembly = spans[1];
    return true;
}
