/* Streams of zlib and of zstd. */
#ifndef FORMAT_COMPRESSION_H
#define FORMAT_COMPRESSION_H

#include "support/bytes.h"

/* The numbers are those in a compressed bundle. */
enum compression_method { METHOD_ZLIB = 0, METHOD_ZSTD = 1 };

/* Whether the stream has exactly filled `plain`. */
bool expand_stream(unsigned method, struct bytes stream, uint8_t *plain, size_t size);

#endif
