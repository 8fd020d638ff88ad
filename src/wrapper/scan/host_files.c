#include "wrapper/scan/host_files.h"

#include "offload/containers.h"
#include "support/printable.h"
#include "wrapper/scan/older_driver.h"

/* Whether the sections that the older HIP driver has put in an object are there to be linked. */
static bool has_older_units(struct job *job, const struct host_file *file,
                            const contained_vector *entries) {
    bool has_sections = false;
    for (size_t i = 0; i < entries->count; i++)
        has_sections |= entries->items[i].form == IN_OWN_SECTION;
    if (!has_sections)
        return false;
    enum older_object state = older_object_state(read_host_symbols(job, file));
    if (state == OLDER_OBJECT_MERGED)
        return job_error(job,
                         "%s: a plain 'ld -r' has merged objects of the older HIP driver, which "
                         "ruins their device code; link the objects themselves, or run -r through "
                         "clang --hip-link",
                         file->name);
    return state == OLDER_OBJECT_UNLINKED;
}

static bool is_unit(struct job *job, const struct host_file *file, const struct contained *entry) {
    if (entry->form == IN_OFFLOAD_BINARY)
        return true;
    if (entry->is_host || entry->image.content.size == 0)
        return false;
    if (entry->image.offload_kind != OFFLOAD_HIP)
        job_warning(job,
                    "%s: its device code for %s is not linked, since only HIP code is read from "
                    "bundles; compile it with --offload-new-driver",
                    file->name, printable_name(job->arena, entry->id));
    return entry->image.offload_kind == OFFLOAD_HIP;
}

static void extract(struct job *job, struct host_file *file, device_unit_vector *units) {
    const struct listed_file *listed = file->listed;
    contained_vector entries = {0};
    if (listed->kind == HOST_OBJECT)
        file->host_code = listed->content;
    if (listed->kind == HOST_SHARED_OBJECT || /* it has registered its own device code */
        !open_containers(job, file->name, listed->content, SECTIONS_TO_LINK, &entries))
        return;
    bool takes_sections = has_older_units(job, file, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const struct contained *entry = &entries.items[i];
        if (entry->form == IN_BUNDLE && entry->is_host)
            file->host_code = entry->image.content;
        if ((entry->form == IN_OWN_SECTION && !takes_sections) || !is_unit(job, file, entry))
            continue;
        file->from_older_driver |= entry->form != IN_OFFLOAD_BINARY;
        file->unit_count++;
        struct offload_image image = entry->image;
        image.triple = printable_name(job->arena, image.triple);
        image.arch = printable_name(job->arena, image.arch);
        VECTOR_PUSH(job->arena, units, (struct device_unit){file->name, image, listed->lazy, file});
    }
}

const struct host_files *extract_device_code(struct job *job, const struct listed_files *listed) {
    struct host_file *items = ARENA_ARRAY(job->arena, struct host_file, listed->all.count);
    struct host_files *files = ARENA_NEW(job->arena, struct host_files);
    *files = (struct host_files){listed, items, .count = listed->all.count};
    for (size_t i = 0; i < files->count; i++) {
        items[i] = (struct host_file){printable_name(job->arena, listed->all.items[i].name), i,
                                      .listed = &listed->all.items[i]};
        extract(job, &items[i], &files->units);
    }
    for (size_t i = files->units.count; i-- > 0;)
        items[files->units.items[i].file->number].units = &files->units.items[i];
    return files;
}

static const struct object *read_dynamic_symbols(struct job *job, const struct listed_file *file) {
    struct object *object = ARENA_NEW(job->arena, struct object);
    bool is_read = elf_read(job, file->name, file->content, &object->elf) &&
                   elf_read_symbols(job, &object->elf, SHT_DYNSYM, &object->entries);
    return is_read ? object : NULL;
}

const struct object *read_host_symbols(struct job *job, const struct host_file *file) {
    const struct object *object = NULL;
    if (file->listed->kind == HOST_SHARED_OBJECT)
        object = read_dynamic_symbols(job, file->listed);
    else if (file->host_code.size)
        object = object_read_symbols(job, file->name, file->host_code);
    return object ? object : ARENA_NEW(job->arena, struct object);
}

bool object_mentions(const struct object *object, const char *name) {
    for (uint32_t i = object->entries.first_global; i < object->entries.count; i++)
        if (strcmp(elf_symbol_name(&object->entries, i), name) == 0)
            return true;
    return false;
}
