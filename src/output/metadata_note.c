/* Merges the objects' metadata into one note. */
#include "amdgpu/abi/metadata_value.h"
#include "format/note.h"
#include "output/steps.h"

enum { KERNELS_PER_TASK = 128 };

/* A top-level value or a printf format, and the object that it came from. */
struct contribution {
    const struct object *object;
    const msgpack_object_kv *field;
    struct bytes format;
};

typedef VECTOR(struct contribution *) contribution_vector;

/* The kernels' entries are most of the note. They are packed in parallel, and stay in those parts
 * until they are written. */
struct note {
    struct buffer head; /* from the note's header to the start of the list of kernels */
    struct bytes *parts;
    size_t part_count;
    struct buffer tail; /* the rest of the map, and the other notes */
};

static void pack_patched_kernel(msgpack_packer *packer, struct buffer *scratch,
                                const struct kernel_resources *kernel) {
    const struct objlink_kernel *given = &kernel->given;
    struct {
        const char *key;
        msgpack_object value;
        bool missing; /* and worth adding */
    } patches[] = {
        {".agpr_count", number_value(given->agprs), given->agprs > 0},
        {".group_segment_fixed_size", number_value(given->lds_bytes), true},
        {".max_flat_workgroup_size", number_value(given->max_workgroup_size), true},
        {".private_segment_fixed_size", number_value(given->stack_bytes), true},
        {".sgpr_count", number_value(given->sgprs), true},
        {".uses_dynamic_stack", {MSGPACK_OBJECT_BOOLEAN, {.boolean = given->dynamic_stack}}, true},
        {".vgpr_count", number_value(given->vgprs), true},
    };
    const msgpack_object_map *map = &kernel->kernel->entry->map->via.map;
    scratch->size = 0;
    msgpack_object_kv *fields = (void *)buffer_reserve(scratch, map->size * sizeof *fields);
    memcpy(fields, map->ptr, map->size * sizeof *fields);
    for (uint32_t i = 0; i < map->size; i++)
        if (&map->ptr[i].val == kernel->kernel->entry->arguments)
            fields[i].val = *kernel->arguments;
    size_t size = map->size;
    for (size_t p = 0; p < COUNT_OF(patches); p++) {
        struct bytes key = bytes_of_string(patches[p].key);
        for (uint32_t i = 0; i < map->size; i++) {
            if (bytes_equal(value_text(&fields[i].key), key)) {
                fields[i].val = patches[p].value;
                patches[p].missing = false;
            }
        }
        size += patches[p].missing;
    }
    msgpack_pack_map(packer, size);
    for (uint32_t i = 0; i < map->size; i++) {
        msgpack_pack_object(packer, fields[i].key);
        msgpack_pack_object(packer, fields[i].val);
    }
    for (size_t p = 0; p < COUNT_OF(patches); p++) {
        if (patches[p].missing) {
            pack_text(packer, bytes_of_string(patches[p].key));
            msgpack_pack_object(packer, patches[p].value);
        }
    }
}

struct kernel_packing {
    const struct layout *layout;
    id_vector listed; /* the live kernels that have an entry */
    struct bytes *parts;
};

static void pack_some_kernels(struct job *job, void *shared, size_t part) {
    struct kernel_packing *packing = shared;
    struct buffer fields = {.arena = job->arena};
    job->scratch.size = 0;
    msgpack_packer packer = {&job->scratch, append_packed};
    size_t end = MIN((part + 1) * KERNELS_PER_TASK, packing->listed.count);
    for (size_t i = part * KERNELS_PER_TASK; i < end; i++) {
        const struct layout *layout = packing->layout;
        uint32_t index = packing->listed.items[i];
        if (layout->resources && layout->resources->kernels[index].patched)
            pack_patched_kernel(&packer, &fields, &layout->resources->kernels[index]);
        else
            msgpack_pack_object(&packer, *layout->selection->kernels.items[index]->entry->map);
    }
    packing->parts[part] =
        bytes_of(arena_copy(job->arena, job->scratch.data, job->scratch.size), job->scratch.size);
}

static void pack_kernels(struct job *job, const struct layout *layout, struct note *note) {
    struct kernel_packing packing = {.layout = layout};
    for (uint32_t i = 0; i < layout->selection->kernels.count; i++)
        if (layout->selection->kernels.items[i]->entry)
            VECTOR_PUSH(job->arena, &packing.listed, i);
    note->part_count = divide_up(packing.listed.count, KERNELS_PER_TASK);
    note->parts = packing.parts = ARENA_ARRAY(job->arena, struct bytes, note->part_count);
    job_for_each(job, note->part_count, pack_some_kernels, &packing);
    msgpack_packer packer = {&note->head, append_packed};
    pack_text(&packer, bytes_of_string(METADATA_KERNELS));
    msgpack_pack_array(&packer, packing.listed.count);
}

/* Appends `next` and returns NULL if `key` is new; else returns the first to have that key. */
static const struct contribution *contribute(struct job *job, struct map *known,
                                             contribution_vector *all, struct bytes key,
                                             struct contribution next) {
    void **slot = map_slot(job->arena, known, key);
    if (*slot)
        return *slot;
    *slot = memcpy(ARENA_NEW(job->arena, struct contribution), &next, sizeof next);
    VECTOR_PUSH(job->arena, all, *slot);
    return NULL;
}

/* A format is "ID:COUNT:...". Under id 0 it is "0:0:HASH,TEXT", and the code holds the hash. */
static struct bytes format_key(struct bytes format) {
    const uint8_t *end =
        memchr(format.data, bytes_start_with(format, "0:") ? ',' : ':', format.size);
    return end ? bytes_of(format.data, (size_t)(end - format.data)) : format;
}

static contribution_vector merge_formats(struct job *job, const struct resolution *resolution) {
    struct map known = {0};
    contribution_vector all = {0};
    for (size_t o = 0; o < resolution->objects.count; o++) {
        const struct object *object = resolution->objects.items[o];
        for (size_t i = 0; i < object->metadata.formats.count; i++) {
            struct bytes format = object->metadata.formats.items[i];
            const struct contribution *first = contribute(
                job, &known, &all, format_key(format), (struct contribution){object, NULL, format});
            if (first && !bytes_equal(first->format, format))
                job_error(job,
                          "two printf formats have one id, which is built into the code\n"
                          "  %s: %.*s\n  %s: %.*s\n"
                          "  call printf from one unit only, or in HIP compile with "
                          "-mprintf-kind=hostcall",
                          first->object->name, (int)first->format.size, first->format.data,
                          object->name, (int)format.size, format.data);
        }
    }
    return all;
}

static contribution_vector merge_other_fields(struct job *job, const struct resolution *resolution,
                                              bool *has_version) {
    struct map known = {0};
    contribution_vector all = {0};
    for (size_t o = 0; o < resolution->objects.count; o++) {
        const struct object *object = resolution->objects.items[o];
        for (size_t i = 0; i < object->metadata.others.count; i++) {
            const msgpack_object_kv *field = object->metadata.others.items[i];
            struct bytes key = value_text(&field->key);
            const struct contribution *first =
                contribute(job, &known, &all, key, (struct contribution){object, field, {0}});
            if (!first || msgpack_object_equal(first->field->val, field->val))
                continue;
            /* A runtime takes the version from the ELF header, so nothing is lost with that key. */
            bool is_version = bytes_equal(key, bytes_of_string(METADATA_VERSION));
            job_report(job, is_version ? OBJLINK_WARNING : OBJLINK_ERROR,
                       "the metadata's '%.*s' differs between %s and %s, and an image has only %s",
                       (int)key.size, key.data, first->object->name, object->name,
                       is_version ? "the first" : "one value for it");
        }
    }
    *has_version = map_find(&known, bytes_of_string(METADATA_VERSION)) != NULL;
    return all;
}

/* Releases of clang spell the triple differently, so the inputs' spelling is kept. */
static struct bytes merged_target(struct job *job, const struct resolution *resolution) {
    struct bytes triple = bytes_of_string("amdgcn-amd-amdhsa--");
    for (size_t i = 0; i < resolution->objects.count; i++) {
        struct bytes given = resolution->objects.items[i]->metadata.target;
        const uint8_t *processor = given.size ? memmem(given.data, given.size, "gfx", 3) : NULL;
        if (processor) {
            triple = bytes_of(given.data, (size_t)(processor - given.data));
            break;
        }
    }
    return bytes_of_string(arena_format(job->arena, "%.*s%s", (int)triple.size, triple.data,
                                        target_id(job->arena, &resolution->target)));
}

static void pack_default_version(const struct resolution *resolution, msgpack_packer *packer) {
    pack_text(packer, bytes_of_string(METADATA_VERSION));
    msgpack_pack_array(packer, 2);
    msgpack_pack_int(packer, 1);
    msgpack_pack_int(packer, resolution->target.code_object_version == 4 ? 1 : 2);
}

static void pack_metadata(struct job *job, const struct layout *layout, struct note *note) {
    const struct resolution *resolution = layout->resolution;
    bool has_version;
    contribution_vector formats = merge_formats(job, resolution);
    contribution_vector others = merge_other_fields(job, resolution, &has_version);
    msgpack_packer packer = {&note->head, append_packed};
    msgpack_pack_map(&packer, 2U + (formats.count > 0) + !has_version + others.count);
    pack_kernels(job, layout, note);
    packer.data = &note->tail;
    if (formats.count) {
        pack_text(&packer, bytes_of_string(METADATA_PRINTF));
        msgpack_pack_array(&packer, formats.count);
        for (size_t i = 0; i < formats.count; i++)
            pack_text(&packer, formats.items[i]->format);
    }
    pack_text(&packer, bytes_of_string(METADATA_TARGET));
    pack_text(&packer, merged_target(job, resolution));
    if (!has_version)
        pack_default_version(resolution, &packer);
    for (size_t i = 0; i < others.count; i++) {
        msgpack_pack_object(&packer, others.items[i]->field->key);
        msgpack_pack_object(&packer, others.items[i]->field->val);
    }
}

static size_t size_of_note(const struct note *note) {
    size_t size = note->head.size + note->tail.size;
    for (size_t i = 0; i < note->part_count; i++)
        size += note->parts[i].size;
    return size;
}

static void write_note(struct job *job, const struct layout *layout, const struct chunk *chunk,
                       uint8_t *out) {
    (void)job, (void)layout;
    const struct note *note = chunk->source;
    out = mempcpy(out, note->head.data, note->head.size);
    for (size_t i = 0; i < note->part_count; i++)
        out = mempcpy(out, note->parts[i].data, note->parts[i].size);
    memcpy(out, note->tail.data, note->tail.size);
}

/* Pads the metadata, and appends the notes that shared its sections. */
static void append_foreign_notes(const struct resolution *resolution, struct note *note) {
    size_t size = size_of_note(note);
    buffer_extend(&note->tail, align_up(size, 4) - size);
    for (size_t o = 0; o < resolution->objects.count; o++) {
        const struct object_metadata *metadata = &resolution->objects.items[o]->metadata;
        for (size_t i = 0; i < metadata->foreign_notes.count; i++) {
            struct bytes foreign = metadata->foreign_notes.items[i];
            buffer_append(&note->tail, foreign.data, foreign.size);
            buffer_extend(&note->tail, align_up(foreign.size, 4) - foreign.size);
        }
    }
}

void add_metadata_note(struct job *job, struct layout *layout) {
    struct note *note = ARENA_NEW(job->arena, struct note);
    note->head.arena = note->tail.arena = job->arena;
    elf_append_note(&note->head, AMDGPU_NOTE_OWNER, AMDGPU_METADATA_NOTE, bytes_of("", 0));
    size_t start = note->head.size;
    pack_metadata(job, layout, note);
    store32(note->head.data + offsetof(Elf64_Nhdr, n_descsz),
            (uint32_t)(size_of_note(note) - start));
    append_foreign_notes(layout->resolution, note);
    struct elf_section header = {".note", .type = SHT_NOTE, .flags = SHF_ALLOC, .alignment = 4,
                                 .size = size_of_note(note)};
    output_add_alone(job->arena, layout, chunk_create(job->arena, header, write_note, note));
}
