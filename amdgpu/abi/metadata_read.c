#include "amdgpu/abi/metadata.h"

#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/metadata_value.h"
#include "format/elf_file.h"
#include "format/msgpack_bounds.h"

enum { WORKGROUP_DIMENSIONS = 3 };

static bool is_metadata(const struct elf_note *note) {
    return note->type == AMDGPU_METADATA_NOTE &&
           bytes_equal(note->owner, bytes_of_string(AMDGPU_NOTE_OWNER));
}

bool metadata_is_in(struct bytes notes) {
    for (struct elf_note note; elf_next_note(&notes, &note);)
        if (is_metadata(&note))
            return true;
    return false;
}

static bool read_count(const msgpack_object *value, uint32_t *count) {
    *count = (uint32_t)value->via.u64;
    return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER && value->via.u64 <= UINT16_MAX;
}

static bool read_required_size(const msgpack_object *value, uint32_t *size) {
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size != WORKGROUP_DIMENSIONS)
        return false;
    uint64_t product = 1;
    for (size_t i = 0; i < WORKGROUP_DIMENSIONS; i++) {
        uint32_t extent;
        if (!read_count(&value->via.array.ptr[i], &extent))
            return false;
        product *= extent;
    }
    *size = (uint32_t)product;
    return product <= UINT16_MAX;
}

static bool read_kernel_field(const msgpack_object_kv *field, struct kernel_entry *entry) {
    if (value_is(&field->key, ".symbol"))
        entry->descriptor_name = value_text(&field->val);
    else if (value_is(&field->key, ".args") && field->val.type == MSGPACK_OBJECT_ARRAY)
        entry->arguments = &field->val;
    else if (value_is(&field->key, ".max_flat_workgroup_size"))
        return read_count(&field->val, &entry->max_workgroup_size) && entry->max_workgroup_size;
    else if (value_is(&field->key, ".reqd_workgroup_size"))
        return read_required_size(&field->val, &entry->required_workgroup_size);
    else if (value_is(&field->key, ".vgpr_count"))
        return read_count(&field->val, &entry->vgprs);
    else if (value_is(&field->key, ".agpr_count"))
        return read_count(&field->val, &entry->agprs);
    else if (value_is(&field->key, ".sgpr_count"))
        return read_count(&field->val, &entry->sgprs);
    return true;
}

static bool read_kernel(struct arena *arena, const msgpack_object *map,
                        struct object_metadata *metadata) {
    struct kernel_entry entry = {.map = map, .max_workgroup_size = DEFAULT_MAX_WORKGROUP_SIZE};
    if (map->type != MSGPACK_OBJECT_MAP)
        return false;
    for (uint32_t i = 0; i < map->via.map.size; i++)
        if (!read_kernel_field(&map->via.map.ptr[i], &entry))
            return false;
    VECTOR_PUSH(arena, &metadata->kernels, entry);
    return entry.descriptor_name.size > 0;
}

static bool read_format(struct arena *arena, const msgpack_object *text,
                        struct object_metadata *metadata) {
    VECTOR_PUSH(arena, &metadata->formats, value_text(text));
    return value_text(text).size > 0;
}

typedef bool item_reader(struct arena *, const msgpack_object *, struct object_metadata *);

static bool read_list(struct arena *arena, const msgpack_object *list, item_reader *read_item,
                      struct object_metadata *metadata) {
    if (list->type != MSGPACK_OBJECT_ARRAY)
        return false;
    for (uint32_t i = 0; i < list->via.array.size; i++)
        if (!read_item(arena, &list->via.array.ptr[i], metadata))
            return false;
    return true;
}

static bool read_field(struct arena *arena, const msgpack_object_kv *field,
                       struct object_metadata *metadata) {
    if (value_is(&field->key, METADATA_KERNELS))
        return read_list(arena, &field->val, read_kernel, metadata);
    if (value_is(&field->key, METADATA_PRINTF))
        return read_list(arena, &field->val, read_format, metadata);
    if (value_is(&field->key, METADATA_TARGET))
        metadata->target = value_text(&field->val);
    else
        VECTOR_PUSH(arena, &metadata->others, field);
    return field->key.type == MSGPACK_OBJECT_STR;
}

static void destroy_zone(void *zone) {
    msgpack_zone_destroy(zone);
}

/* One chunk holds all the values. */
static msgpack_zone *zone_for(struct arena *arena, size_t values) {
    msgpack_zone *zone = ARENA_NEW(arena, msgpack_zone);
    if (!msgpack_zone_init(zone, values * sizeof(msgpack_object)))
        arena_exhausted(arena);
    arena_defer(arena, destroy_zone, zone);
    return zone;
}

static bool read_note(struct job *job, const char *file, struct bytes packed,
                      struct object_metadata *metadata) {
    size_t values = msgpack_count_values(packed);
    if (values == 0)
        return job_error(job, "%s: damaged metadata: the note's MessagePack is cut short", file);
    msgpack_object *root = ARENA_NEW(job->arena, msgpack_object);
    size_t used = 0;
    msgpack_unpack_return status = msgpack_unpack((const char *)packed.data, packed.size, &used,
                                                  zone_for(job->arena, values), root);
    /* msgpack-c has one status for a lack of memory and for its own limit on nesting. */
    if (status == MSGPACK_UNPACK_NOMEM_ERROR)
        return job_error(job,
                         "%s: the metadata nests more than 32 deep, or reading it ran out of "
                         "memory",
                         file);
    if (status <= MSGPACK_UNPACK_CONTINUE || root->type != MSGPACK_OBJECT_MAP)
        return job_error(job, "%s: damaged metadata: the note is not a MessagePack map", file);
    for (uint32_t i = 0; i < root->via.map.size; i++) {
        struct bytes key = value_text(&root->via.map.ptr[i].key);
        if (!read_field(job->arena, &root->via.map.ptr[i], metadata))
            return job_error(job, "%s: damaged metadata: '%s' is malformed", file,
                             arena_copy(job->arena, key.data, key.size));
    }
    return true;
}

bool metadata_read(struct job *job, const char *file, struct bytes notes,
                   struct object_metadata *metadata) {
    while (notes.size) {
        struct bytes before = notes;
        struct elf_note note;
        if (!elf_next_note(&notes, &note))
            return job_error(job, "%s: damaged metadata: a note is cut short", file);
        if (!is_metadata(&note))
            VECTOR_PUSH(job->arena, &metadata->foreign_notes,
                        bytes_of(before.data, before.size - notes.size));
        else if (!read_note(job, file, note.description, metadata))
            return false;
    }
    return true;
}
