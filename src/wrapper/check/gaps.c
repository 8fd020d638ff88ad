#include "wrapper/check/gaps.h"

#include "amdgpu/abi/elf_abi.h"
#include "names/names.h"
#include "support/printable.h"
#include "wrapper/command/triple.h"
#include "wrapper/registration/image_entries.h"

enum { NAMES_SHOWN = 5 };

/* What one image lacks of one host file. */
struct gap {
    const struct host_file *file; /* NULL if we have not seen it */
    struct buffer names;
    size_t count;
    size_t unshown;
    bool has_kernel;
};

bool gaps_start(struct job *job, const struct program *program, const struct device_image *image,
                struct gaps *gaps) {
    *gaps =
        (struct gaps){job, program, image,
                      .of_file = ARENA_ARRAY(job->arena, struct gap, program->files->count + 1)};
    if (!image)
        return true;
    struct elf_file file;
    struct elf_symbols symbols;
    if (!elf_machine_of(image->content) || image->content.data[EI_CLASS] != ELFCLASS64 ||
        !elf_read(job, image->arch, image->content, &file) ||
        !read_image_symbols(job, &file, &symbols))
        return false;
    /* ROCm's loader shows the runtime no local symbol. */
    bool is_amdgpu = triple_family(image->triple) == TRIPLE_AMDGPU;
    for (uint32_t i = is_amdgpu ? symbols.first_global : 1; i < symbols.count; i++)
        if (symbols.items[i].st_shndx != SHN_UNDEF)
            map_add(job->arena, &gaps->image_symbols,
                    bytes_of_string(elf_symbol_name(&symbols, i)));
    return symbols.count > 0;
}

bool image_has(const struct gaps *gaps, const char *name, bool is_kernel) {
    if (is_kernel && gaps->image && triple_family(gaps->image->triple) == TRIPLE_AMDGPU)
        name = arena_format(gaps->job->arena, "%s" AMDGPU_DESCRIPTOR_SUFFIX, name);
    return map_find(&gaps->image_symbols, bytes_of_string(name));
}

void gaps_add(struct gaps *gaps, const struct host_file *file, const char *noun, const char *name,
              bool is_kernel) {
    const struct host_files *files = gaps->program->files;
    struct gap *gap = &gaps->of_file[file ? file->number : files->count];
    gap->file = file;
    gap->names.arena = gaps->job->arena;
    if (gap->count++ < NAMES_SHOWN || (is_kernel && !gap->has_kernel))
        buffer_printf(&gap->names, "\n  the %s '%s'", noun,
                      printable_name(gaps->job->arena, demangle(gaps->job->arena, name)));
    else
        gap->unshown++;
    gap->has_kernel |= is_kernel;
}

static const char *cause_of(const struct gaps *gaps, const struct host_file *file) {
    struct arena *arena = gaps->job->arena;
    if (gaps->program->wrapper->options.override_images.count)
        return "the image is the one of --override-image";
    if (!file)
        return "the host linker read an object that the wrapper did not find; name it, or its "
               "library and folder, on the command line";
    if (file->unit_count == 0)
        return arena_format(arena, "%s has no device code; was its section %s removed?", file->name,
                            OFFLOAD_SECTION);
    const struct device_link *link = gaps->image ? gaps->image->link : NULL;
    for (size_t i = 0; link && i < link->units.count; i++)
        if (link->units.items[i]->file == file)
            return "the device link did not export it; check for a definition that only the host "
                   "compilation sees, a version script or --kernels-used";
    if (link && file_suits_link(arena, file, link))
        return "its device code was not extracted; link its library with --whole-archive";
    return arena_format(arena,
                        "%s has device code for %s only; give every compilation and the link the "
                        "same --offload-arch options",
                        file->name, list_file_targets(arena, file));
}

static void report_gap(const struct gaps *gaps, struct gap *gap) {
    struct job *job = gaps->job;
    const struct device_image *image = gaps->image;
    bool is_error = gap->has_kernel && !gaps->program->wrapper->options.warn_missing_kernels;
    if (gap->unshown)
        buffer_printf(&gap->names, "\n  and %zu more", gap->unshown);
    const char *subject = image ? arena_format(job->arena, "the image for %s lacks",
                                               *image->arch ? image->arch : image->triple)
                                : "no image has";
    job_report(job, is_error ? OBJLINK_ERROR : OBJLINK_WARNING, "%s what %s registers:%s\n  %s%s",
               subject, gap->file ? gap->file->name : "the host", buffer_string(&gap->names),
               cause_of(gaps, gap->file),
               is_error ? "\n  -Wl,--warn-missing-kernels links the program anyway" : "");
}

void gaps_report(const struct gaps *gaps) {
    for (size_t i = 0; i <= gaps->program->files->count; i++)
        if (gaps->of_file[i].count)
            report_gap(gaps, &gaps->of_file[i]);
}
