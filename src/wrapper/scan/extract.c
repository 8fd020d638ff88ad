#include "wrapper/scan/extract.h"

#include "format/bitcode.h"
#include "format/elf_file.h"
#include "offload/bundle.h"
#include "wrapper/scan/older_driver.h"

struct extraction {
    struct job *job;
    device_unit_vector *units;
    struct host_file *file; /* the current one */
};

static void add_unit(const struct extraction *extraction, struct offload_image image) {
    struct host_file *file = extraction->file;
    file->unit_count++;
    VECTOR_PUSH(extraction->job->arena, extraction->units,
                (struct device_unit){file->name, image, file->lazy, file});
}

static bool add_containers(const struct extraction *extraction, struct bytes content) {
    offload_image_vector images = {0};
    if (!offload_binary_read(extraction->job, extraction->file->name, content, &images))
        return false;
    for (size_t i = 0; i < images.count; i++)
        add_unit(extraction, images.items[i]);
    return true;
}

static void add_bundle_entry(const struct extraction *extraction, const char *id,
                             struct bytes content) {
    struct bundle_target target = bundle_id_parse(extraction->job->arena, id);
    if (target.is_host || content.size == 0)
        return;
    if (target.is_hip) {
        extraction->file->from_older_driver = true;
        add_unit(extraction, (struct offload_image){IMAGE_NONE, OFFLOAD_HIP, target.triple,
                                                    target.arch, .content = content});
    } else {
        job_warning(extraction->job,
                    "%s: its device code for %s is not linked, since only HIP code is read from "
                    "bundles; compile it with --offload-new-driver",
                    extraction->file->name, id);
    }
}

/* An allocated section holds the finished images of an earlier -r link. */
static bool holds_containers(const struct elf_section *section) {
    return strcmp(section->name, OFFLOAD_SECTION) == 0 ||
           (section->type == OFFLOAD_SECTION_TYPE && !(section->flags & SHF_ALLOC));
}

static bool scan_elf(const struct extraction *extraction) {
    struct host_file *file = extraction->file;
    struct elf_file elf;
    if (!elf_read(extraction->job, file->name, file->content, &elf))
        return false;
    enum older_object older = OLDER_OBJECT_UNLINKED;
    for (size_t i = 0; i < elf.section_count; i++) {
        const struct elf_section *section = &elf.sections[i];
        if (holds_containers(section) && !add_containers(extraction, section->content))
            return false;
        if (!starts_with(section->name, BUNDLE_MAGIC))
            continue;
        if (!file->from_older_driver)
            older = older_object_state(extraction->job, file);
        if (older == OLDER_OBJECT_UNLINKED)
            add_bundle_entry(extraction, section->name + strlen(BUNDLE_MAGIC), section->content);
    }
    return older != OLDER_OBJECT_MERGED ||
           job_error(extraction->job,
                     "%s: a plain 'ld -r' has merged objects of the older HIP driver, which ruins "
                     "their device code; link the objects themselves, or run -r through clang "
                     "--hip-link",
                     file->name);
}

static bool scan_bitcode(const struct extraction *extraction) {
    struct bitcode_module module;
    if (!bitcode_read(extraction->job, extraction->file->name, extraction->file->content, &module))
        return false;
    for (size_t i = 0; i < module.offloading.count; i++)
        if (!add_containers(extraction, module.offloading.items[i]))
            return false;
    return true;
}

static bool scan_bundle(const struct extraction *extraction) {
    struct host_file *file = extraction->file;
    bundle_entry_vector entries = {0};
    if (!bundle_read(extraction->job, file->name, file->content, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        if (bundle_id_parse(extraction->job->arena, entries.items[i].id).is_host)
            file->host_code = entries.items[i].content;
        add_bundle_entry(extraction, entries.items[i].id, entries.items[i].content);
    }
    return true;
}

static bool scan_file(const struct extraction *extraction) {
    struct host_file *file = extraction->file;
    switch (file->kind) {
    case HOST_OBJECT:
        file->host_code = file->content;
        return file_kind_of(file->content) == FILE_ELF ? scan_elf(extraction)
                                                       : scan_bitcode(extraction);
    case HOST_OFFLOAD_BINARY:
        return add_containers(extraction, file->content);
    case HOST_BUNDLE:
        return scan_bundle(extraction);
    default: /* a shared object has registered its own device code */
        return true;
    }
}

bool extract_device_code(struct job *job, struct host_files *files, device_unit_vector *units) {
    for (size_t i = 0; i < files->all.count; i++)
        scan_file(&(struct extraction){job, units, &files->all.items[i]});
    for (size_t i = units->count; i-- > 0;)
        files->all.items[units->items[i].file - files->all.items].units = &units->items[i];
    return job_ok(job);
}
