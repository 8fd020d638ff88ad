#include "format/compression.h"
#include "format/elf_file.h"

#include <inttypes.h>

enum { COMPRESSED_WITH_ZLIB = 1, COMPRESSED_WITH_ZSTD = 2 };

/* Real debug sections shrink tenfold or so; a bound on the ratio keeps a tiny file cheap. */
enum { MAX_RATIO = 1000, ALWAYS_ALLOWED_SIZE = 1 << 20 };

static bool expand(uint32_t method, struct bytes stream, uint8_t *plain, size_t size) {
    if (method == COMPRESSED_WITH_ZSTD)
        return expand_stream(METHOD_ZSTD, stream, plain, size);
    return method == COMPRESSED_WITH_ZLIB && expand_stream(METHOD_ZLIB, stream, plain, size);
}

bool elf_expand_section(struct job *job, const struct elf_file *file, struct elf_section *section) {
    Elf64_Chdr header;
    struct bytes stream;
    if (!bytes_slice(section->content, sizeof header, section->size - sizeof header, &stream))
        return elf_damaged(job, file, "%s has no compression header", section->name);
    memcpy(&header, section->content.data, sizeof header);
    if (header.ch_size > MIN(ELF_MAX_EXPANDED_SIZE, ALWAYS_ALLOWED_SIZE + MAX_RATIO * stream.size))
        return job_error(job,
                         "%s: %s expands from %zu to %" PRIu64 " bytes, past the limit of %d times "
                         "its size or %" PRIu64 " GiB; compile it without -gz",
                         file->name, section->name, stream.size, header.ch_size, MAX_RATIO,
                         ELF_MAX_EXPANDED_SIZE >> 30);
    uint8_t *plain = ARENA_ARRAY(job->arena, uint8_t, header.ch_size);
    section->alignment = MAX(header.ch_addralign, 1);
    if (!is_power_of_two(section->alignment) ||
        !expand(header.ch_type, stream, plain, header.ch_size))
        return elf_damaged(job, file, "%s does not decompress", section->name);
    section->content = bytes_of(plain, header.ch_size);
    section->size = header.ch_size;
    section->flags &= ~(uint64_t)SHF_COMPRESSED;
    return true;
}
