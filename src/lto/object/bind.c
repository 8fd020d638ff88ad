#include "lto/object/bind.h"

#include "lto/protocol/placeholder.h"

bool edit_names(struct job *job, const char *label, struct draft *draft, name_editor *edit,
                const void *argument) {
    for (size_t i = 1; i < draft->symbols.count; i++)
        draft->symbols.items[i].name = edit(job->arena, draft->symbols.items[i].name, argument);
    for (size_t i = 1; i < draft->sections.count; i++) {
        struct elf_section *section = &draft->sections.items[i].header;
        section->name = edit(job->arena, section->name, argument);
        if (section->type != SHT_NOTE || !metadata_is_in(section->content))
            continue;
        struct object_metadata metadata = {0};
        if (!metadata_read(job, label, section->content, &metadata))
            return false;
        section->content = write_notes(job->arena, &metadata, edit, argument);
    }
    return true;
}

static const char *fill(struct arena *arena, const char *name, const void *names) {
    return fill_placeholders(arena, name, names);
}

bool bind_names(struct job *job, const char *label, struct draft *draft,
                const string_vector *names) {
    return edit_names(job, label, draft, fill, names);
}
