/* Vectors of plain structs in a message. They are read in place. */
#ifndef LTO_PROTOCOL_ARRAYS_H
#define LTO_PROTOCOL_ARRAYS_H

#include "lto/protocol/message.h"

#define PUT_VECTOR(message, vector)                                                                \
    put_bytes(message, bytes_of((vector)->items, (vector)->count * sizeof *(vector)->items))

#define TAKE_VECTOR(reader, vector)                                                                \
    do {                                                                                           \
        struct bytes taken = take_bytes(reader);                                                   \
        (vector)->items = (void *)taken.data;                                                      \
        (vector)->count = taken.size / sizeof *(vector)->items;                                    \
    } while (0)

#endif
