#include "offload/device_files.h"

#include "format/archive.h"
#include "offload/containers.h"

#include <elf.h>

#define SPIRV_MAGIC "\x03\x02\x23\x07"

/* Containers nest in this order and no other, which also bounds the depth. */
enum layer { LAYER_ARCHIVE, LAYER_HOST, LAYER_DEVICE };

struct part {
    struct device_file file;
    enum layer layer; /* the outermost kind of container that it may be */
};

struct opener {
    struct job *job;
    enum device_search search;
    VECTOR(struct part) found; /* the parts inside the one that is being opened */
};

static bool open_archive(struct opener *opener, const struct device_file *file) {
    struct job *job = opener->job;
    struct archive archive;
    archive_member_vector members = {0};
    if (!archive_read(job, file->name, file->content, &archive) ||
        !archive_list_members(job, &archive, &members))
        return false;
    for (size_t i = 0; i < members.count; i++) {
        struct archive_member *member = &members.items[i];
        if (!archive_load_member(job, &archive, member))
            return false;
        struct device_file found = {archive_member_label(job->arena, &archive, member), "",
                                    member->content, .is_member = true};
        VECTOR_PUSH(job->arena, &opener->found, (struct part){found, LAYER_HOST});
    }
    return true;
}

static bool open_entries(struct opener *opener, const struct device_file *file) {
    struct arena *arena = opener->job->arena;
    unsigned others =
        opener->search == SEARCH_EVERYWHERE ? SECTIONS_OF_DATA | SECTIONS_THAT_REFER : 0;
    contained_vector entries = {0};
    if (!open_containers(opener->job, file->name, file->content,
                         SECTIONS_TO_LINK | SECTIONS_OF_IMAGES | others, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const struct contained *entry = &entries.items[i];
        struct device_file found = {arena_format(arena, "%s(%s)", file->name, entry->label),
                                    entry->id, entry->image.content, .is_member = file->is_member};
        if (found.content.size)
            VECTOR_PUSH(arena, &opener->found, (struct part){found, LAYER_DEVICE});
    }
    return true;
}

/* Skips parts that are for another device or are not code. */
static bool open_container(struct opener *opener, const struct part *part) {
    if (file_kind_of(part->file.content) == FILE_ARCHIVE)
        return part->layer > LAYER_ARCHIVE || open_archive(opener, &part->file);
    return part->layer > LAYER_HOST || open_entries(opener, &part->file);
}

bool find_device_files(struct job *job, const char *name, struct bytes content,
                       enum device_search search, device_file_vector *files) {
    struct opener opener = {.job = job, .search = search};
    VECTOR(struct part) waiting = {0}; /* a stack */
    VECTOR_PUSH(job->arena, &waiting,
                (struct part){{.name = name, .id = "", .content = content}, LAYER_ARCHIVE});
    while (waiting.count) {
        struct part part = waiting.items[--waiting.count];
        part.file.is_bitcode = file_kind_of(part.file.content) == FILE_BITCODE;
        part.file.is_spirv =
            search == SEARCH_EVERYWHERE && bytes_start_with(part.file.content, SPIRV_MAGIC);
        if (part.file.is_bitcode || part.file.is_spirv ||
            elf_machine_of(part.file.content) == EM_AMDGPU)
            VECTOR_PUSH(job->arena, files, part.file);
        else if (!open_container(&opener, &part))
            return false;
        while (opener.found.count)
            VECTOR_PUSH(job->arena, &waiting, opener.found.items[--opener.found.count]);
    }
    return true;
}
