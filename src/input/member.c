#include "input/member.h"

#include "amdgpu/abi/elf_abi.h"
#include "format/file_kind.h"
#include "input/eviction.h"

bool member_open(struct job *job, struct member *member, input_file_vector *files) {
    if (member->name)
        return true;
    struct archive_member entry;
    if (!archive_member_at(job, member->archive, member->key.offset, &entry) ||
        !archive_load_member(job, member->archive, &entry))
        return false;
    member->name = archive_member_label(job->arena, member->archive, &entry);
    member->content = entry.content;
    if (entry.file) {
        member->file = entry.file;
        VECTOR_PUSH(job->arena, files, entry.file);
    }
    return true;
}

void member_read(struct job *job, struct member *member, bool strip_debug) {
    if (member->object || member->content.size == 0)
        return;
    if (file_kind_of(member->content) == FILE_BITCODE)
        member->object = object_read_symbols(job, member->name, member->content);
    else if (elf_machine_of(member->content) == AMDGPU_MACHINE)
        member->object = object_read(job, member->name, member->content, strip_debug);
    else
        report_wrong_input(job, member->name, member->content);
    if (member->object && member->file) {
        member->object->file = member->file;
        evict_content(job, member->object);
    }
}
