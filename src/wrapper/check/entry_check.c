#include "wrapper/check/entry_check.h"

#include "amdgpu/abi/elf_abi.h"
#include "format/file_kind.h"
#include "names/names.h"
#include "support/input_file.h"
#include "support/map.h"
#include "wrapper/check/linked_entries.h"
#include "wrapper/command/triple.h"
#include "wrapper/registration/entry_format.h"
#include "wrapper/registration/image_entries.h"
#include "wrapper/scan/unit_symbols.h"

enum { NAMES_SHOWN = 5 };

/* What one image lacks of one host file. */
struct gap {
    const struct host_file *file; /* NULL if we have not seen it */
    struct buffer names;
    size_t count;
    size_t unshown;
    bool has_kernel;
};

struct check {
    const struct program *program;
    struct job *job;
    struct map files_by_entry; /* filled when the first entry is missing */

    /* These are for one image. */
    const struct device_image *image; /* NULL for the entries whose language has no image */
    struct map image_symbols;
    struct gap *gaps; /* one for each host file, and a last one for all others */
};

/* Returns false for an image whose symbols we cannot read, such as bitcode or SPIR-V. */
static bool start_image(struct check *check, const struct device_image *image) {
    struct job *job = check->job;
    check->image = image;
    check->image_symbols = (struct map){0};
    check->gaps = ARENA_ARRAY(job->arena, struct gap, check->program->files->count + 1);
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
            map_add(job->arena, &check->image_symbols,
                    bytes_of_string(elf_symbol_name(&symbols, i)));
    return symbols.count > 0;
}

static bool image_has(const struct check *check, const char *name, bool is_kernel) {
    if (is_kernel && check->image && triple_family(check->image->triple) == TRIPLE_AMDGPU)
        name = arena_format(check->job->arena, "%s" AMDGPU_DESCRIPTOR_SUFFIX, name);
    return map_find(&check->image_symbols, bytes_of_string(name));
}

static void add_gap(struct check *check, const struct host_file *file, const char *noun,
                    const char *name, bool is_kernel) {
    const struct host_files *files = check->program->files;
    struct gap *gap = &check->gaps[file ? file->number : files->count];
    gap->file = file;
    gap->names.arena = check->job->arena;
    if (gap->count++ < NAMES_SHOWN || (is_kernel && !gap->has_kernel))
        buffer_printf(&gap->names, "\n  the %s '%s'", noun, demangle(check->job->arena, name));
    else
        gap->unshown++;
    gap->has_kernel |= is_kernel;
}

static const char *cause_of(const struct check *check, const struct host_file *file) {
    struct arena *arena = check->job->arena;
    if (check->program->wrapper->options.override_images.count)
        return "the image is the one of --override-image";
    if (!file)
        return "the host linker read an object that the wrapper did not find; name it, or its "
               "library and folder, on the command line";
    if (file->unit_count == 0)
        return arena_format(arena, "%s has no device code; was its section %s removed?", file->name,
                            OFFLOAD_SECTION);
    const struct device_link *link = check->image ? check->image->link : NULL;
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

static void report_gap(const struct check *check, struct gap *gap) {
    struct job *job = check->job;
    const struct device_image *image = check->image;
    bool is_error = gap->has_kernel && !check->program->wrapper->options.warn_missing_kernels;
    if (gap->unshown)
        buffer_printf(&gap->names, "\n  and %zu more", gap->unshown);
    const char *subject = image ? arena_format(job->arena, "the image for %s lacks",
                                               *image->arch ? image->arch : image->triple)
                                : "no image has";
    job_report(job, is_error ? OBJLINK_ERROR : OBJLINK_WARNING, "%s what %s registers:%s\n  %s%s",
               subject, gap->file ? gap->file->name : "the host", buffer_string(&gap->names),
               cause_of(check, gap->file),
               is_error ? "\n  -Wl,--warn-missing-kernels links the program anyway" : "");
}

static void report_gaps(const struct check *check) {
    for (size_t i = 0; i <= check->program->files->count; i++)
        if (check->gaps[i].count)
            report_gap(check, &check->gaps[i]);
}

static bool is_linked(const struct check *check, const struct host_file *file) {
    return check->program->members->is_linked[file->number];
}

static void index_entries(struct check *check) {
    const struct host_files *files = check->program->files;
    for (size_t f = 0; f < files->count; f++) {
        const struct elf_symbols *symbols =
            &read_host_symbols(check->job, &files->items[f])->entries;
        for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
            const char *name = elf_symbol_name(symbols, i);
            if (!starts_with(name, ENTRY_SYMBOL_PREFIX))
                continue;
            void **slot = map_slot(check->job->arena, &check->files_by_entry,
                                   bytes_of_string(name + strlen(ENTRY_SYMBOL_PREFIX)));
            if (!*slot || !is_linked(check, *slot))
                *slot = (void *)&files->items[f];
        }
    }
    map_slot(check->job->arena, &check->files_by_entry, bytes_of_string(""));
}

static const struct host_file *file_of_entry(struct check *check, const char *name) {
    if (check->files_by_entry.count == 0)
        index_entries(check);
    return map_find(&check->files_by_entry, bytes_of_string(name));
}

/* Clang registers a static variable that is marked "used", but exports it from the device only if
 * the host refers to it, and then under a name with ".static.". */
static bool is_private_variable(const struct linked_entry *entry) {
    return !entry->is_kernel && !strstr(entry->name, ".static.") &&
           (starts_with(entry->name, "_ZL") || strstr(entry->name, "_GLOBAL__N_"));
}

static void check_image(struct check *check, const struct device_image *image, unsigned kinds,
                        const linked_entry_vector *entries) {
    if (!start_image(check, image))
        return;
    struct map seen = {0}; /* each user of a template has an entry for it */
    for (size_t i = 0; i < entries->count; i++) {
        const struct linked_entry *entry = &entries->items[i];
        if (entry->kind & kinds && !entry->is_extern && !is_private_variable(entry) &&
            !image_has(check, entry->name, entry->is_kernel) &&
            map_add(check->job->arena, &seen, bytes_of_string(entry->name)))
            add_gap(check, file_of_entry(check, entry->name),
                    entry->is_kernel ? "kernel" : "variable", entry->name, entry->is_kernel);
    }
    report_gaps(check);
}

static bool check_forms(struct check *check, const linked_entry_vector *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        const struct linked_entry *entry = &entries->items[i];
        if (entry->is_registrable)
            continue;
        const struct host_file *file = file_of_entry(check, entry->name);
        return job_error(check->job,
                         "%s: cannot register '%s', whose entry has the form of clang %s or older; "
                         "compile it with a newer one",
                         file ? file->name : check->program->wrapper->host.output,
                         demangle(check->job->arena, entry->name),
                         entry->kind == OFFLOAD_HIP ? "19" : "20");
    }
    return true;
}

bool check_linked_entries(struct job *job, const struct program *program) {
    const struct wrapper *wrapper = program->wrapper;
    const device_image_vector *images = program->images;
    const char *path = wrapper->host.output;
    if (wrapper->options.dry_run || !is_regular_file(path))
        return true;
    struct check check = {.program = program, .job = job};
    const struct input_file *output = input_file_open(job, path);
    linked_entry_vector entries = {0};
    if (!output || !read_linked_entries(job, path, output->content, &entries) ||
        !check_forms(&check, &entries))
        return false;
    for (size_t i = 0; i < images->count; i++)
        check_image(&check, &images->items[i], images->items[i].offload_kinds, &entries);
    check_image(&check, NULL, ~offload_kinds_of(images), &entries);
    return job_ok(job);
}

/* Such an object registers what its device code exports, which we read from another target's. */
static void check_older_object(struct check *check, const struct host_file *file) {
    const struct device_unit *unit = &file->units[0];
    const struct object *host = read_host_symbols(check->job, file);
    if (!object_mentions(host, "__hipRegisterFatBinary") || !unit_has_readable_symbols(unit))
        return;
    bool has_kernels = object_mentions(host, "__hipRegisterFunction");
    const struct object *object = object_read_symbols(check->job, file->name, unit->image.content);
    for (size_t d = 0; object && d < object->definitions.count; d++) {
        uint32_t index = object->definitions.items[d];
        const char *name = elf_symbol_name(&object->entries, index);
        if (host_may_register(object, index) && !image_has(check, name, false) &&
            !ends_with(name, AMDGPU_DESCRIPTOR_SUFFIX))
            add_gap(check, file, "symbol", name, has_kernels);
    }
}

static void check_older_objects_in(struct check *check, const struct device_image *image) {
    const struct host_files *files = check->program->files;
    bool started = false;
    for (size_t i = 0; i < files->count; i++) {
        const struct host_file *file = &files->items[i];
        if (!file->from_older_driver || !is_linked(check, file) ||
            (image && file_suits_link(check->job->arena, file, image->link)))
            continue;
        if (!started && !start_image(check, image))
            return;
        started = true;
        check_older_object(check, file);
    }
    if (started)
        report_gaps(check);
}

bool check_older_objects(struct job *job, const struct program *program) {
    const struct wrapper *wrapper = program->wrapper;
    const device_image_vector *images = program->images;
    struct check check = {.program = program, .job = job};
    if (wrapper->options.dry_run || wrapper->options.override_images.count)
        return true;
    for (size_t i = 0; i < images->count; i++)
        if (images->items[i].offload_kinds & OFFLOAD_HIP)
            check_older_objects_in(&check, &images->items[i]);
    if (!(offload_kinds_of(images) & OFFLOAD_HIP))
        check_older_objects_in(&check, NULL);
    return job_ok(job);
}
