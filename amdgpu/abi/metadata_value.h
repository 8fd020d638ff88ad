/* What reading and writing the metadata share. */
#ifndef AMDGPU_ABI_METADATA_VALUE_H
#define AMDGPU_ABI_METADATA_VALUE_H

#include "support/buffer.h"

#include <msgpack.h>

#define METADATA_KERNELS "amdhsa.kernels"
#define METADATA_PRINTF "amdhsa.printf"
#define METADATA_TARGET "amdhsa.target"
#define METADATA_VERSION "amdhsa.version"

/* Empty if the value is no string. */
static inline struct bytes value_text(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_STR ? bytes_of(value->via.str.ptr, value->via.str.size)
                                             : bytes_of("", 0);
}

static inline msgpack_object number_value(uint64_t number) {
    return (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = number}};
}

static inline bool value_is(const msgpack_object *value, const char *text) {
    return bytes_equal(value_text(value), bytes_of_string(text));
}

/* The writer of a packer whose data is a struct buffer. */
static inline int append_packed(void *buffer, const char *data, size_t size) {
    buffer_append(buffer, data, size);
    return 0;
}

static inline void pack_text(msgpack_packer *packer, struct bytes text) {
    msgpack_pack_str(packer, text.size);
    msgpack_pack_str_body(packer, text.data, text.size);
}

#endif
