#include "lto/protocol/message.h"

enum { WORD_SIZE = sizeof(uint64_t) };

void put_number(struct buffer *message, uint64_t number) {
    buffer_append(message, &number, sizeof number);
}

void put_bytes(struct buffer *message, struct bytes data) {
    put_number(message, data.size);
    buffer_append(message, data.data, data.size);
    buffer_align(message, WORD_SIZE);
}

void put_string(struct buffer *message, const char *text) {
    put_bytes(message, bytes_of(text, strlen(text) + 1));
}

void put_strings(struct buffer *message, const string_vector *texts) {
    put_number(message, texts->count);
    for (size_t i = 0; i < texts->count; i++)
        put_string(message, texts->items[i]);
}

static struct bytes take(struct message_reader *reader, uint64_t size) {
    struct bytes rest = reader->rest;
    reader->damaged |= size > rest.size || align_up(size, WORD_SIZE) > rest.size;
    if (reader->damaged || size == 0)
        return bytes_of("", 0);
    reader->rest =
        bytes_of(rest.data + align_up(size, WORD_SIZE), rest.size - align_up(size, WORD_SIZE));
    return bytes_of(rest.data, size);
}

uint64_t take_number(struct message_reader *reader) {
    struct bytes word = take(reader, WORD_SIZE);
    return word.size ? load64(word.data) : 0;
}

struct bytes take_bytes(struct message_reader *reader) {
    return take(reader, take_number(reader));
}

const char *take_string(struct message_reader *reader) {
    struct bytes text = take_bytes(reader);
    reader->damaged |= text.size == 0 || text.data[text.size - 1] != '\0';
    return reader->damaged ? "" : (const char *)text.data;
}

string_vector take_strings(struct message_reader *reader, struct arena *arena) {
    string_vector texts = {0};
    for (uint64_t count = take_number(reader); count && !reader->damaged; count--)
        VECTOR_PUSH(arena, &texts, take_string(reader));
    return texts;
}
