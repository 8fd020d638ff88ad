#include "driver/refusal.h"

#include "amdgpu/abi/elf_abi.h"
#include "driver/options.h"
#include "format/file_kind.h"

static bool has_records(struct job *quiet, struct bytes content) {
    struct elf_file file;
    return elf_machine_of(content) == AMDGPU_MACHINE && elf_read(quiet, "", content, &file) &&
           elf_find_section(&file, AMDGPU_RECORDS_SECTION);
}

/* Every member counts, since another linker's code generation may need others than ours. */
static const char *member_with_records(struct job *quiet, const struct input *input) {
    struct archive archive;
    archive_member_vector members = {0};
    if (archive_read(quiet, input->path, input->content, &archive))
        archive_list_members(quiet, &archive, &members);
    for (size_t i = 0; i < members.count; i++)
        if (archive_load_member(quiet, &archive, &members.items[i]) &&
            has_records(quiet, members.items[i].content))
            return archive_member_label(quiet->arena, &archive, &members.items[i]);
    return NULL;
}

static const char *input_with_records(struct arena *arena, const struct inputs *inputs) {
    const char *name = NULL;
    for (size_t i = 0; i < inputs->count && !name; i++) {
        const struct input *input = &inputs->items[i];
        struct job quiet = {.arena = arena}; /* damage is for the other linker to report */
        if (input->is_archive)
            name = member_with_records(&quiet, input);
        else if (has_records(&quiet, input->content))
            name = input->path;
    }
    return name;
}

static const char *why_lld_cannot(struct arena *arena, const struct link_options *options,
                                  const struct inputs *inputs) {
    const char *object = input_with_records(arena, inputs);
    if (object)
        return arena_format(arena, "it would ignore the records of %s", object);
    const char *option = link_option_for_images(options);
    return option ? arena_format(arena, "it has no %s", option) : NULL;
}

bool refuse_link(struct job *job, const struct link_options *options, const struct inputs *inputs,
                 const struct refusal *refusal) {
    if (!options->may_decline)
        return job_error(job, "%s; %s", refusal->reason, refusal->remedy);
    const char *hindrance = why_lld_cannot(job->arena, options, inputs);
    if (hindrance)
        return job_error(job, "%s; %s. ld.lld cannot do this link instead, since %s",
                         refusal->reason, refusal->remedy, hindrance);
    job->errors++;
    return true;
}
