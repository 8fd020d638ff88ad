#include "format/compression.h"

#include <zlib.h>
#include <zstd.h>

bool expand_stream(unsigned method, struct bytes stream, uint8_t *plain, size_t size) {
    if (method == METHOD_ZSTD)
        return ZSTD_decompress(plain, size, stream.data, stream.size) == size;
    uLongf written = size;
    return method == METHOD_ZLIB && uncompress(plain, &written, stream.data, stream.size) == Z_OK &&
           written == size;
}
