/* Numbers and byte strings, one after another, for another process of this release. */
#ifndef LTO_PROTOCOL_MESSAGE_H
#define LTO_PROTOCOL_MESSAGE_H

#include "support/buffer.h"
#include "support/vector.h"

void put_number(struct buffer *message, uint64_t number);
void put_bytes(struct buffer *message, struct bytes data);
void put_string(struct buffer *message, const char *text);
void put_strings(struct buffer *message, const string_vector *texts);

/* Start one as `{.rest = bytes}`. Past the end it gives zeros and empty strings. */
struct message_reader {
    struct bytes rest;
    bool damaged;
};

/* What these return is borrowed from the message, and aligned to 8 bytes if that is. */
uint64_t take_number(struct message_reader *reader);
struct bytes take_bytes(struct message_reader *reader);
const char *take_string(struct message_reader *reader);
string_vector take_strings(struct message_reader *reader, struct arena *arena);

#endif
