/* The formats are in clang's documentation, under "Clang Offload Bundler". */
#include "offload/bundle.h"

#include "offload/expansion.h"
#include "support/buffer.h"

#include <md5.h>
#include <zstd.h>

#define COMPRESSED_MAGIC "CCOB"

enum { MAGIC_SIZE = sizeof BUNDLE_MAGIC - 1, FIRST_RECORD = MAGIC_SIZE + sizeof(uint64_t) };

/* The id follows it, without a NUL. */
struct record {
    uint64_t offset;
    uint64_t size;
    uint64_t id_length;
};

/* A compressed bundle is this, its own size (from version 2 on), the plain bundle's size, the
 * plain bundle's hash, and the stream. */
struct compressed_prefix {
    char magic[4];
    uint16_t version;
    uint16_t method;
};

struct reader {
    struct job *job;
    const char *name;
    bundle_entry_vector *entries;
    size_t bundle;
    struct expansion expansion;
};

static bool damaged(const struct reader *reader, const char *why) {
    return job_error(reader->job, "%s: damaged offload bundle: %s", reader->name, why);
}

/* The first bytes of the MD5. */
static uint64_t hash_of(struct bytes plain) {
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, plain.data, plain.size);
    MD5Final(digest, &state);
    return load64(digest);
}

/* `*end` is where the last of its parts ends: a plain bundle does not state its size. */
static bool read_plain(const struct reader *reader, struct bytes bundle, uint64_t *end) {
    if (!bytes_start_with(bundle, BUNDLE_MAGIC))
        return damaged(reader, "the magic number is wrong");
    if (bundle.size < FIRST_RECORD)
        return damaged(reader, "its header is cut short");
    uint64_t at = FIRST_RECORD;
    uint64_t payload = 0;
    *end = at;
    for (uint64_t left = load64(bundle.data + MAGIC_SIZE); left > 0; left--) {
        struct record record;
        struct bytes id;
        struct bundle_entry entry = {.bundle = reader->bundle};
        if (!range_fits(at, sizeof record, bundle.size))
            return damaged(reader, "its list of entries is cut short");
        memcpy(&record, bundle.data + at, sizeof record);
        if (!bytes_slice(bundle, at + sizeof record, record.id_length, &id))
            return damaged(reader, "the id of an entry lies outside it");
        if (!bytes_slice(bundle, record.offset, record.size, &entry.content))
            return damaged(reader, "an entry lies outside it");
        at += sizeof record + id.size;
        payload += record.size;
        *end = MAX(*end, MAX(at, record.offset + record.size));
        if (payload > *end) /* else a small file could stand for any amount of work */
            return damaged(reader, "its entries overlap");
        entry.id = arena_copy(reader->job->arena, id.data, id.size);
        VECTOR_PUSH(reader->job->arena, reader->entries, entry);
    }
    return true;
}

static size_t size_field_width(uint16_t version) {
    return version < 3 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static size_t compressed_header_size(uint16_t version) {
    return sizeof(struct compressed_prefix) + (version < 2 ? 1 : 2) * size_field_width(version) +
           sizeof(uint64_t);
}

static uint64_t take_number(const uint8_t **at, size_t width) {
    uint64_t number = 0;
    memcpy(&number, *at, width);
    *at += width;
    return number;
}

static bool read_compressed(struct reader *reader, struct bytes bundle, uint64_t *end) {
    struct compressed_prefix prefix;
    if (bundle.size < sizeof prefix)
        return damaged(reader, "its header is cut short");
    memcpy(&prefix, bundle.data, sizeof prefix);
    if (prefix.version < 1 || prefix.version > 3)
        return job_error(reader->job,
                         "%s: compressed offload bundle version %u is not supported, only 1 to 3",
                         reader->name, prefix.version);
    size_t header_size = compressed_header_size(prefix.version);
    if (bundle.size < header_size)
        return damaged(reader, "its header is cut short");
    const uint8_t *at = bundle.data + sizeof prefix;
    *end = prefix.version < 2 ? bundle.size : take_number(&at, size_field_width(prefix.version));
    uint64_t plain_size = take_number(&at, size_field_width(prefix.version));
    if (*end < header_size || *end > bundle.size)
        return damaged(reader, "it is cut short, or its size is wrong");
    if (!expansion_take(reader->job, reader->name, "a compressed offload bundle", plain_size,
                        &reader->expansion))
        return false;
    uint8_t *plain = ARENA_ARRAY(reader->job->arena, uint8_t, plain_size);
    if (!expand_stream(prefix.method, bytes_of(bundle.data + header_size, *end - header_size),
                       plain, plain_size))
        return damaged(reader, "it does not decompress");
    if (hash_of(bytes_of(plain, plain_size)) != load64(at))
        return damaged(reader, "its hash does not match its content");
    return read_plain(reader, bytes_of(plain, plain_size), &plain_size);
}

bool bundle_read(struct job *job, const char *name, struct bytes content,
                 bundle_entry_vector *entries) {
    struct reader reader = {job, name, entries, .expansion = expansion_for_input(content.size)};
    for (size_t at = 0; at < content.size; reader.bundle++) {
        struct bytes rest = bytes_of(content.data + at, content.size - at);
        uint64_t size;
        if (!(bytes_start_with(rest, COMPRESSED_MAGIC) ? read_compressed(&reader, rest, &size)
                                                       : read_plain(&reader, rest, &size)))
            return false;
        at += size;
        while (at < content.size && content.data[at] == 0)
            at++;
    }
    return true;
}

static const char *after_dash(const char *text) {
    const char *dash = strchrnul(text, '-');
    return *dash ? dash + 1 : dash;
}

/* KIND-MACHINE-VENDOR-SYSTEM-ENVIRONMENT-ARCH. Older bundlers leave the environment out, and an
 * architecture may itself have dashes, as "gfx10-3-generic" and "gfx90a:xnack-" do. */
struct bundle_target bundle_id_parse(struct arena *arena, const char *id) {
    const char *triple = after_dash(id);
    const char *triple_end = strchrnul(after_dash(after_dash(triple)), '-');
    const char *rest = after_dash(triple_end);
    bool has_environment = !starts_with(rest, "gfx") && strchr(rest, '-');
    return (struct bundle_target){
        .is_host = starts_with(id, "host-"),
        .is_hip = starts_with(id, "hip-") || starts_with(id, "hipv4-"),
        .triple = arena_copy(arena, triple, (size_t)(triple_end - triple)),
        .arch = has_environment ? after_dash(rest) : rest,
    };
}

struct bytes bundle_write(struct arena *arena, const struct bundle_entry *entries, size_t count) {
    struct buffer out = {.arena = arena};
    buffer_puts(&out, BUNDLE_MAGIC);
    store64(buffer_extend(&out, sizeof(uint64_t)), count);
    uint64_t end = FIRST_RECORD;
    for (size_t i = 0; i < count; i++)
        end += sizeof(struct record) + strlen(entries[i].id);
    for (size_t i = 0; i < count; i++) {
        struct record record = {align_up(end, BUNDLE_ALIGNMENT), entries[i].content.size,
                                strlen(entries[i].id)};
        buffer_append(&out, &record, sizeof record);
        buffer_puts(&out, entries[i].id);
        end = record.offset + record.size;
    }
    for (size_t i = 0; i < count; i++) {
        buffer_align(&out, BUNDLE_ALIGNMENT);
        buffer_append(&out, entries[i].content.data, entries[i].content.size);
    }
    return buffer_bytes(&out);
}

/* The images for related processors are much alike but lie far apart, hence the long window. */
static size_t compress_stream(struct arena *arena, struct bytes plain, int level, uint8_t *stream,
                              size_t room) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (!context)
        arena_exhausted(arena);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    size_t size = ZSTD_compress2(context, stream, room, plain.data, plain.size);
    ZSTD_freeCCtx(context);
    return size;
}

bool bundle_compress(struct job *job, struct bytes plain, int level, struct bytes *compressed) {
    size_t room = ZSTD_compressBound(plain.size);
    struct compressed_prefix prefix = {.method = METHOD_ZSTD};
    memcpy(prefix.magic, COMPRESSED_MAGIC, sizeof prefix.magic);
    prefix.version = compressed_header_size(2) + room <= UINT32_MAX ? 2 : 3;
    size_t header_size = compressed_header_size(prefix.version);
    uint8_t *out = ARENA_ARRAY(job->arena, uint8_t, header_size + room);
    size_t stream_size = compress_stream(job->arena, plain, level, out + header_size, room);
    if (ZSTD_isError(stream_size))
        return job_error(job, "cannot compress the bundle: %s", ZSTD_getErrorName(stream_size));
    *compressed = bytes_of(out, header_size + stream_size);
    size_t width = size_field_width(prefix.version);
    memcpy(out, &prefix, sizeof prefix);
    memcpy(out + sizeof prefix, &compressed->size, width);
    memcpy(out + sizeof prefix + width, &plain.size, width);
    store64(out + sizeof prefix + 2 * width, hash_of(plain));
    return true;
}
