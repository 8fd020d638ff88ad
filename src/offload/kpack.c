#include "offload/kpack.h"

#include "format/msgpack_bounds.h"
#include "offload/expansion.h"
#include "support/input_file.h"
#include "support/map.h"

#include <glob.h>
#include <limits.h>
#include <msgpack.h>
#include <zstd.h>

/* In the path of an archive, this stands for each target. */
#define ARCH_PLACEHOLDER "@GFXARCH@"

/* The stored code objects follow it, and then the index, which is a MessagePack map. */
struct header {
    char magic[4];
    uint32_t version;
    uint64_t index_offset;
};

struct reader {
    struct job *job;
    const char *name;
    struct bytes content;
    const char *library; /* the only one whose entries are wanted; or NULL */
    kpack_entry_vector *entries;
    bool is_compressed;
    VECTOR(struct bytes) blobs; /* by their ordinals */
    struct expansion expansion;
};

static void destroy_unpacked(void *unpacked) {
    msgpack_unpacked_destroy(unpacked);
}

/* NULL unless `packed` starts with a whole value. */
static const msgpack_object *unpack(struct arena *arena, struct bytes packed) {
    msgpack_unpacked *unpacked = ARENA_NEW(arena, msgpack_unpacked);
    msgpack_unpacked_init(unpacked);
    arena_defer(arena, destroy_unpacked, unpacked);
    size_t used = 0;
    bool is_whole = msgpack_count_values(packed) &&
                    msgpack_unpack_next(unpacked, (const char *)packed.data, packed.size, &used) ==
                        MSGPACK_UNPACK_SUCCESS;
    return is_whole ? &unpacked->data : NULL;
}

static struct bytes text_of(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_STR ? bytes_of(value->via.str.ptr, value->via.str.size)
                                             : bytes_of_string("");
}

static const char *string_of(struct arena *arena, const msgpack_object *value) {
    struct bytes text = text_of(value);
    return arena_copy(arena, text.data, text.size);
}

/* NULL unless `map` is a map with a value of that type under `key`. */
static const msgpack_object *field(const msgpack_object *map, const char *key,
                                   msgpack_object_type type) {
    for (uint32_t i = 0; map && map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (bytes_equal(text_of(&map->via.map.ptr[i].key), bytes_of_string(key)))
            return map->via.map.ptr[i].val.type == type ? &map->via.map.ptr[i].val : NULL;
    return NULL;
}

/* A missing number is out of every range. */
static uint64_t number_field(const msgpack_object *map, const char *key) {
    const msgpack_object *value = field(map, key, MSGPACK_OBJECT_POSITIVE_INTEGER);
    return value ? value->via.u64 : UINT64_MAX;
}

static bool damaged(const struct reader *reader, const char *why) {
    return job_error(reader->job, "%s: damaged kpack archive: %s", reader->name, why);
}

static bool list_plain_blobs(struct reader *reader, const msgpack_object *index) {
    const msgpack_object *blobs = field(index, "blobs", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; blobs && i < blobs->via.array.size; i++) {
        const msgpack_object *place = &blobs->via.array.ptr[i];
        struct bytes blob;
        if (!bytes_slice(reader->content, number_field(place, "offset"),
                         number_field(place, "size"), &blob))
            return damaged(reader, "a code object lies outside it");
        VECTOR_PUSH(reader->job->arena, &reader->blobs, blob);
    }
    return true;
}

/* A u32 counts the frames, and another precedes each with its size. */
static bool list_frames(struct reader *reader, const msgpack_object *index) {
    struct bytes all;
    if (!bytes_slice(reader->content, number_field(index, "zstd_offset"),
                     number_field(index, "zstd_size"), &all) ||
        all.size < sizeof(uint32_t))
        return damaged(reader, "its compressed part lies outside it");
    uint64_t at = sizeof(uint32_t);
    for (uint32_t left = load32(all.data); left > 0; left--) {
        struct bytes frame;
        if (!range_fits(at, sizeof(uint32_t), all.size) ||
            !bytes_slice(all, at + sizeof(uint32_t), load32(all.data + at), &frame))
            return damaged(reader, "a code object lies outside it");
        VECTOR_PUSH(reader->job->arena, &reader->blobs, frame);
        at += sizeof(uint32_t) + frame.size;
    }
    return true;
}

static bool list_blobs(struct reader *reader, const msgpack_object *index) {
    const msgpack_object *named = field(index, "compression_scheme", MSGPACK_OBJECT_STR);
    const char *scheme = named ? string_of(reader->job->arena, named) : "none";
    reader->is_compressed = strcmp(scheme, "zstd-per-kernel") == 0;
    if (!reader->is_compressed && strcmp(scheme, "none") != 0)
        return job_error(reader->job, "%s: the kpack compression '%s' is not supported",
                         reader->name, scheme);
    return reader->is_compressed ? list_frames(reader, index) : list_plain_blobs(reader, index);
}

/* A plain one counts against the limit too, since every entry could name the same bytes. */
static bool read_content(struct reader *reader, const msgpack_object *description,
                         struct bytes *content) {
    uint64_t ordinal = number_field(description, "ordinal");
    if (ordinal >= reader->blobs.count)
        return damaged(reader, "its index names a code object that it lacks");
    struct bytes blob = *content = reader->blobs.items[ordinal];
    uint64_t size =
        reader->is_compressed ? ZSTD_getFrameContentSize(blob.data, blob.size) : blob.size;
    if (size == ZSTD_CONTENTSIZE_UNKNOWN)
        size = number_field(description, "original_size");
    if (size >= ZSTD_CONTENTSIZE_ERROR)
        return damaged(reader, "a code object does not decompress");
    if (!expansion_take(reader->job, reader->name, "a code object", size, &reader->expansion))
        return false;
    if (!reader->is_compressed)
        return true;
    uint8_t *plain = ARENA_ARRAY(reader->job->arena, uint8_t, size);
    *content = bytes_of(plain, size);
    return expand_stream(METHOD_ZSTD, blob, plain, size) ||
           damaged(reader, "a code object does not decompress");
}

static bool is_wanted(const struct reader *reader, const char *owner) {
    return !reader->library ||
           (starts_with(owner, reader->library) && strchr("#", owner[strlen(reader->library)]));
}

static bool read_owner(struct reader *reader, const msgpack_object_kv *listing) {
    struct arena *arena = reader->job->arena;
    if (listing->val.type != MSGPACK_OBJECT_MAP || text_of(&listing->key).size > PATH_MAX)
        return damaged(reader, "its index has another form");
    const char *owner = string_of(arena, &listing->key);
    const msgpack_object_map *targets = &listing->val.via.map;
    for (uint32_t i = 0; i < targets->size && is_wanted(reader, owner); i++) {
        struct kpack_entry entry = {owner, .arch = string_of(arena, &targets->ptr[i].key)};
        if (!read_content(reader, &targets->ptr[i].val, &entry.content))
            return false;
        VECTOR_PUSH(arena, reader->entries, entry);
    }
    return true;
}

static bool read_archive(struct reader reader) {
    struct header header;
    struct bytes packed;
    if (!bytes_start_with(reader.content, KPACK_MAGIC) || reader.content.size < sizeof header)
        return damaged(&reader, "it has no header");
    memcpy(&header, reader.content.data, sizeof header);
    if (header.version != 1)
        return job_error(reader.job, "%s: kpack version %u is not supported, only 1", reader.name,
                         header.version);
    if (!bytes_slice(reader.content, header.index_offset, reader.content.size - header.index_offset,
                     &packed))
        return damaged(&reader, "it is cut short");
    const msgpack_object *index = unpack(reader.job->arena, packed);
    const msgpack_object *owners = field(index, "toc", MSGPACK_OBJECT_MAP);
    if (!owners)
        return damaged(&reader, "its index is cut short, or has another form");
    reader.expansion = expansion_for_input(reader.content.size);
    bool is_read = list_blobs(&reader, index);
    for (uint32_t i = 0; is_read && i < owners->via.map.size; i++)
        is_read = read_owner(&reader, &owners->via.map.ptr[i]);
    return is_read;
}

bool kpack_read(struct job *job, const char *name, struct bytes content,
                kpack_entry_vector *entries) {
    return read_archive((struct reader){job, name, content, .entries = entries});
}

static string_vector files_matching(struct arena *arena, const char *path) {
    struct buffer pattern = {.arena = arena};
    bool has_wildcard = false; /* the runtime replaces only the first */
    for (const char *at = path; *at;) {
        bool is_placeholder = !has_wildcard && starts_with(at, ARCH_PLACEHOLDER);
        if (is_placeholder)
            buffer_puts(&pattern, "*");
        else
            buffer_printf(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
        has_wildcard |= is_placeholder;
        at += is_placeholder ? strlen(ARCH_PLACEHOLDER) : 1;
    }
    string_vector files = {0};
    glob_t found;
    if (glob(buffer_string(&pattern), 0, NULL, &found) != 0)
        return files;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (is_regular_file(found.gl_pathv[i]))
            VECTOR_PUSH(arena, &files, arena_format(arena, "%s", found.gl_pathv[i]));
    globfree(&found);
    return files;
}

/* A relative place starts at the library itself, and not at a symbolic link to it. */
static const char *place_of_archive(struct arena *arena, const char *library, const char *place) {
    char resolved[PATH_MAX];
    const char *folder = path_folder(arena, realpath(library, resolved) ? resolved : library);
    return *place == '/' ? place : arena_format(arena, "%s/%s", folder, place);
}

static bool read_place(struct reader reader, const char *place, struct map *seen) {
    struct arena *arena = reader.job->arena;
    string_vector paths = files_matching(arena, place);
    for (size_t i = 0; i < paths.count; i++) {
        char resolved[PATH_MAX];
        reader.name = paths.items[i];
        const char *key =
            arena_format(arena, "%s", realpath(reader.name, resolved) ? resolved : reader.name);
        if (!map_add(arena, seen, bytes_of_string(key)))
            continue;
        const struct input_file *file = input_file_open(reader.job, reader.name);
        if (!file)
            return false;
        reader.content = file->content;
        if (!read_archive(reader))
            return false;
    }
    return true;
}

bool kpack_follow(struct job *job, const char *path, struct bytes reference,
                  kpack_entry_vector *entries) {
    struct arena *arena = job->arena;
    const msgpack_object *root = unpack(arena, reference);
    const msgpack_object *library = field(root, "kernel_name", MSGPACK_OBJECT_STR);
    const msgpack_object *places = field(root, "kpack_search_paths", MSGPACK_OBJECT_ARRAY);
    if (!library || !places || places->via.array.size == 0)
        return job_error(job, "%s: its section " KPACK_REFERENCE_SECTION " is damaged",
                         job_path(job, path));
    struct reader reader = {job, .library = string_of(arena, library), .entries = entries};
    struct buffer tried = {.arena = arena};
    struct map seen = {0};
    size_t before = entries->count;
    for (uint32_t i = 0; i < places->via.array.size; i++) {
        const char *place =
            place_of_archive(arena, path, string_of(arena, &places->via.array.ptr[i]));
        buffer_printf(&tried, "%s%s", i ? " or " : "", place);
        if (!read_place(reader, place, &seen))
            return false;
    }
    return entries->count > before ||
           job_error(job, "%s: its code has been moved to kpack archives, but %s %s",
                     job_path(job, path), seen.count ? "is not in" : "none is installed as",
                     buffer_string(&tried));
}
