/* DWARF's numbers (version 5, section 7.6), read and written. */
#ifndef LTO_DWARF_CURSOR_H
#define LTO_DWARF_CURSOR_H

#include "support/buffer.h"

enum { ADDRESS_SIZE = 8, OFFSET_SIZE = 4, MD5_SIZE = 16 };

/* Past the end it gives zeros, and sets `*failed`. */
struct cursor {
    struct bytes whole;
    uint64_t at;
    bool *failed;
};

static inline bool cursor_has_more(const struct cursor *cursor) {
    return !*cursor->failed && cursor->at < cursor->whole.size;
}

static inline struct bytes take_block(struct cursor *cursor, uint64_t size) {
    struct bytes block = {0};
    if (bytes_slice(cursor->whole, cursor->at, size, &block))
        cursor->at += size;
    else
        *cursor->failed = true;
    return block;
}

static inline uint64_t take_fixed(struct cursor *cursor, size_t size) {
    struct bytes block = take_block(cursor, size);
    uint64_t number = 0;
    for (size_t i = block.size; i-- > 0;)
        number = number << 8 | block.data[i];
    return number;
}

static inline uint64_t take_leb(struct cursor *cursor, bool is_signed) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t byte = take_fixed(cursor, 1);
        number |= shift < 64 ? (byte & 0x7f) << shift : 0;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift + 7 < 64 ? number | UINT64_MAX << (shift + 7)
                                                                : number;
    }
}

static inline uint64_t take_uleb(struct cursor *cursor) {
    return take_leb(cursor, false);
}

static inline const char *take_terminated(struct cursor *cursor) {
    uint64_t start = cursor->at;
    while (take_fixed(cursor, 1))
        continue;
    return *cursor->failed ? "" : (const char *)cursor->whole.data + start;
}

static inline void put_fixed(struct buffer *out, uint64_t number, size_t size) {
    buffer_append(out, &number, size);
}

static inline void put_uleb(struct buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        put_fixed(out, number | 0x80, 1);
    put_fixed(out, number, 1);
}

static inline void put_sleb(struct buffer *out, int64_t number) {
    for (; number >= 0x40 || number < -0x40; number >>= 7)
        put_fixed(out, (uint64_t)number | 0x80, 1);
    put_fixed(out, (uint64_t)number & 0x7f, 1);
}

/* A number of 28 bits in four bytes, so that it can be changed in place. */
enum { PADDED_ULEB_SIZE = 4 };

static inline void store_padded_uleb(uint8_t *at, uint32_t number) {
    for (size_t i = 0; i < PADDED_ULEB_SIZE; i++, number >>= 7)
        at[i] = (uint8_t)((number & 0x7f) | (i + 1 < PADDED_ULEB_SIZE ? 0x80 : 0));
}

#endif
