#include "lto/object/note.h"

#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/metadata_value.h"
#include "format/note.h"
#include "lto/protocol/placeholder.h"

const char *untag_name(struct arena *arena, const char *name, const void *unused) {
    (void)unused;
    return untag_placeholders(arena, name);
}

static void pack_kernel(struct arena *arena, msgpack_packer *packer, const msgpack_object_map *map,
                        name_editor *edit, const void *argument) {
    msgpack_pack_map(packer, map->size);
    for (const msgpack_object_kv *field = map->ptr; field < map->ptr + map->size; field++) {
        struct bytes text = value_text(&field->val);
        msgpack_pack_object(packer, field->key);
        if (value_is(&field->key, ".name") || value_is(&field->key, ".symbol"))
            pack_text(packer, bytes_of_string(
                                  edit(arena, arena_copy(arena, text.data, text.size), argument)));
        else
            msgpack_pack_object(packer, field->val);
    }
}

struct bytes write_notes(struct arena *arena, const struct object_metadata *metadata,
                         name_editor *edit, const void *argument) {
    struct buffer packed = {.arena = arena};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &packed, append_packed);
    msgpack_pack_map(&packer, (metadata->formats.count ? 2U : 1U) +
                                  (metadata->target.size ? 1U : 0U) + metadata->others.count);
    pack_text(&packer, bytes_of_string(METADATA_KERNELS));
    msgpack_pack_array(&packer, metadata->kernels.count);
    for (size_t i = 0; i < metadata->kernels.count; i++)
        pack_kernel(arena, &packer, &metadata->kernels.items[i].map->via.map, edit, argument);
    if (metadata->formats.count) {
        pack_text(&packer, bytes_of_string(METADATA_PRINTF));
        msgpack_pack_array(&packer, metadata->formats.count);
    }
    for (size_t i = 0; i < metadata->formats.count; i++)
        pack_text(&packer, metadata->formats.items[i]);
    if (metadata->target.size) {
        pack_text(&packer, bytes_of_string(METADATA_TARGET));
        pack_text(&packer, metadata->target);
    }
    for (size_t i = 0; i < metadata->others.count; i++) {
        msgpack_pack_object(&packer, metadata->others.items[i]->key);
        msgpack_pack_object(&packer, metadata->others.items[i]->val);
    }
    struct buffer notes = {.arena = arena};
    elf_append_note(&notes, AMDGPU_NOTE_OWNER, AMDGPU_METADATA_NOTE, buffer_bytes(&packed));
    for (size_t i = 0; i < metadata->foreign_notes.count; i++)
        buffer_append(&notes, metadata->foreign_notes.items[i].data,
                      metadata->foreign_notes.items[i].size);
    return buffer_bytes(&notes);
}
