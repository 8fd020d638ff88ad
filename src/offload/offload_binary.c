#include "offload/offload_binary.h"

#include "offload/expansion.h"
#include "support/buffer.h"

#include <zstd.h>

#define MAGIC "\x10\xff\x10\xad"

enum { ALIGNMENT = 8, FLAG_NO_IMAGE = 1 };

/* Offsets count from the start of the header. */
struct header {
    char magic[4];
    uint32_t version;
    uint64_t size;
    uint64_t entry_offset;
    uint64_t entry_extent; /* version 1: the size of its one entry; later: how many there are */
};

/* Version 3 follows the header with a u64. If that is not 0, all from the entries on is a zstd or a
 * zlib stream, and it is the size of the container once that is expanded. */
enum { COMPRESSING_VERSION = 3, LONG_HEADER_SIZE = sizeof(struct header) + sizeof(uint64_t) };

struct entry {
    uint16_t image_kind;
    uint16_t offload_kind;
    uint32_t flags;
    uint64_t string_offset;
    uint64_t string_count;
    uint64_t image_offset;
    uint64_t image_size;
};

/* Version 2 and later follow it with the length of the value. */
struct string_pair {
    uint64_t key_offset;
    uint64_t value_offset;
};

struct reader {
    struct job *job;
    const char *name;
    struct bytes container;
    uint64_t stored_size; /* of that container in the input */
    struct expansion expansion;
    uint32_t version;
    /* Entries could all name the same bytes. What no honest file exceeds bounds the work. */
    uint64_t pairs_left;
    uint64_t image_bytes_left;
};

static bool damaged(const struct reader *reader, const char *why) {
    return job_error(reader->job, "%s: damaged offload binary: %s", reader->name, why);
}

static bool key_is(const struct reader *reader, uint64_t offset, const char *key) {
    struct bytes text;
    return bytes_slice(reader->container, offset, strlen(key) + 1, &text) &&
           memcmp(text.data, key, text.size) == 0;
}

static bool read_value(const struct reader *reader, const uint8_t *pair, const char **value) {
    uint64_t offset = load64(pair + offsetof(struct string_pair, value_offset));
    const char *text = (const char *)reader->container.data + offset;
    uint64_t room = reader->container.size - offset;
    uint64_t length = reader->version == 1 ? strnlen(text, MIN(room, OFFLOAD_MAX_NAME + 1))
                                           : load64(pair + sizeof(struct string_pair));
    if (length >= room || length > OFFLOAD_MAX_NAME || text[length] != '\0')
        return damaged(reader, "a triple or an architecture does not end");
    *value = text;
    return true;
}

static bool read_strings(struct reader *reader, const struct entry *entry,
                         struct offload_image *image) {
    size_t pair_size = sizeof(struct string_pair) + (reader->version == 1 ? 0 : sizeof(uint64_t));
    struct bytes pairs;
    if (entry->string_count > reader->pairs_left ||
        !bytes_slice(reader->container, entry->string_offset, entry->string_count * pair_size,
                     &pairs))
        return damaged(reader, "its string table lies outside it");
    reader->pairs_left -= entry->string_count;
    for (size_t at = 0; at < pairs.size; at += pair_size) {
        struct string_pair pair;
        memcpy(&pair, pairs.data + at, sizeof pair);
        if (MAX(pair.key_offset, pair.value_offset) >= reader->container.size)
            return damaged(reader, "a string lies outside it");
        const char **value = key_is(reader, pair.key_offset, "triple") ? &image->triple
                             : key_is(reader, pair.key_offset, "arch") ? &image->arch
                                                                       : NULL;
        if (value && !read_value(reader, pairs.data + at, value))
            return false;
    }
    return true;
}

static bool read_entry(struct reader *reader, const uint8_t *at, offload_image_vector *images) {
    struct entry entry;
    memcpy(&entry, at, sizeof entry);
    if (reader->version > 1 && entry.flags & FLAG_NO_IMAGE)
        return true;
    struct offload_image image = {entry.image_kind, entry.offload_kind, .triple = "", .arch = ""};
    if (!bytes_slice(reader->container, entry.image_offset, entry.image_size, &image.content))
        return damaged(reader, "an image lies outside it");
    if (entry.image_size > reader->image_bytes_left)
        return damaged(reader, "its images overlap");
    reader->image_bytes_left -= entry.image_size;
    if (!read_strings(reader, &entry, &image))
        return false;
    /* As a set, that number is OpenMP and CUDA, which only an image for NVPTX can serve at once. */
    image.is_early_hip =
        image.offload_kind == OFFLOAD_EARLY_HIP && !starts_with(image.triple, "nvptx");
    if (image.is_early_hip)
        image.offload_kind = OFFLOAD_HIP;
    VECTOR_PUSH(reader->job->arena, images, image);
    return true;
}

static bool inflate_container(struct reader *reader, uint64_t entry_offset) {
    struct bytes stored = reader->container;
    uint64_t size = load64(stored.data + sizeof(struct header));
    if (size == 0)
        return true;
    if (entry_offset < LONG_HEADER_SIZE || entry_offset > MIN(stored.size, size))
        return damaged(reader, "its compressed part lies outside it");
    if (!expansion_take(reader->job, reader->name, "a compressed offload binary", size,
                        &reader->expansion))
        return false;
    uint8_t *plain =
        memcpy(ARENA_ARRAY(reader->job->arena, uint8_t, size), stored.data, entry_offset);
    struct bytes stream = bytes_of(stored.data + entry_offset, stored.size - entry_offset);
    bool is_zstd = stream.size >= sizeof(uint32_t) && load32(stream.data) == ZSTD_MAGICNUMBER;
    reader->container = bytes_of(plain, size);
    return expand_stream(is_zstd ? METHOD_ZSTD : METHOD_ZLIB, stream, plain + entry_offset,
                         size - entry_offset) ||
           damaged(reader, "it does not decompress");
}

/* Reads the container that `rest` starts with, and leaves its extent in the reader. */
static bool read_container(struct reader *reader, struct bytes rest, offload_image_vector *images) {
    struct header header;
    if (file_kind_of(rest) != FILE_OFFLOAD_BINARY)
        return damaged(reader, "the magic number is wrong");
    if (rest.size < sizeof header)
        return damaged(reader, "its header is cut short");
    memcpy(&header, rest.data, sizeof header);
    if (header.version < 1 || header.version > COMPRESSING_VERSION)
        return job_error(reader->job, "%s: offload binary version %u is not supported, only 1 to 3",
                         reader->name, header.version);
    bool is_long = header.version == COMPRESSING_VERSION;
    if (header.size < (is_long ? LONG_HEADER_SIZE : sizeof header) ||
        !bytes_slice(rest, 0, header.size, &reader->container))
        return damaged(reader, "it is cut short, or its size is wrong");
    reader->stored_size = header.size;
    if (is_long && !inflate_container(reader, header.entry_offset))
        return false;
    reader->version = header.version;
    reader->pairs_left = reader->container.size / sizeof(struct string_pair);
    reader->image_bytes_left = reader->container.size;
    if (header.version == 1 && header.entry_extent != sizeof(struct entry))
        return damaged(reader, "its entry has the wrong size");
    uint64_t count = header.version == 1 ? 1 : header.entry_extent;
    struct bytes entries;
    if (count > reader->container.size || !bytes_slice(reader->container, header.entry_offset,
                                                       count * sizeof(struct entry), &entries))
        return damaged(reader, "its entries lie outside it");
    for (size_t at = 0; at < entries.size; at += sizeof(struct entry))
        if (!read_entry(reader, entries.data + at, images))
            return false;
    return true;
}

bool offload_binary_read(struct job *job, const char *name, struct bytes content,
                         offload_image_vector *images) {
    struct reader reader = {
        .job = job, .name = name, .expansion = expansion_for_input(content.size)};
    for (size_t at = 0; at < content.size;) {
        if (!read_container(&reader, bytes_of(content.data + at, content.size - at), images))
            return false;
        at += reader.stored_size;
        while (at < content.size && content.data[at] == 0) /* a linker's padding */
            at++;
    }
    return true;
}

static uint64_t append_string(struct buffer *out, const char *text) {
    uint64_t offset = out->size;
    buffer_append(out, text, strlen(text) + 1);
    return offset;
}

struct bytes offload_binary_write(struct arena *arena, const struct offload_image *image,
                                  uint64_t *image_offset) {
    const char *strings[][2] = {{"triple", image->triple}, {"arch", image->arch}};
    struct front {
        struct header header;
        struct entry entry;
        struct string_pair pairs[COUNT_OF(strings)];
    } front = {
        .header = {.version = 1,
                   .entry_offset = offsetof(struct front, entry),
                   .entry_extent = sizeof(struct entry)},
        .entry = {.image_kind = image->image_kind,
                  .offload_kind = image->offload_kind,
                  .string_offset = offsetof(struct front, pairs),
                  .string_count = COUNT_OF(strings),
                  .image_size = image->content.size},
    };
    struct buffer out = {.arena = arena};
    buffer_extend(&out, sizeof front);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        front.pairs[i].key_offset = append_string(&out, strings[i][0]);
        front.pairs[i].value_offset = append_string(&out, strings[i][1]);
    }
    buffer_align(&out, ALIGNMENT);
    *image_offset = front.entry.image_offset = out.size;
    buffer_append(&out, image->content.data, image->content.size);
    buffer_align(&out, ALIGNMENT);
    memcpy(front.header.magic, MAGIC, sizeof front.header.magic);
    front.header.size = out.size;
    memcpy(out.data, &front, sizeof front);
    return buffer_bytes(&out);
}

static const struct {
    enum offload_kind kind;
    const char *name;
} KINDS[] = {
    {OFFLOAD_OPENMP, "openmp"},
    {OFFLOAD_CUDA, "cuda"},
    {OFFLOAD_HIP, "hip"},
    {OFFLOAD_SYCL, "sycl"},
};

const char *offload_kind_name(unsigned kind) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (KINDS[i].kind == kind)
            return KINDS[i].name;
    return "none";
}

enum offload_kind offload_kind_by_name(struct bytes name) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (bytes_equal(name, bytes_of_string(KINDS[i].name)))
            return KINDS[i].kind;
    return OFFLOAD_NONE;
}
