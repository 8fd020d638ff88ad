/* An object of the older HIP driver registers its kernels in code of its own, so what it registers
 * is told from its symbols. */
#include "amdgpu/abi/elf_abi.h"
#include "wrapper/check/entry_check.h"
#include "wrapper/check/gaps.h"
#include "wrapper/scan/unit_symbols.h"

#include <ctype.h>

/* The host has a function for each kernel, whose identifier is this and the kernel's. */
#define STUB_PREFIX "__device_stub__"

/* On the device, a kernel that only its own unit sees has this and the unit's id after its name. */
#define PRIVATE_KERNEL_MARK ".intern."

struct older_file {
    const struct host_file *file;
    const struct object *host;
    struct map host_names; /* of its global definitions */
};

static const char *defined_name(const struct object *object, size_t definition) {
    return elf_symbol_name(&object->entries, object->definitions.items[definition]);
}

/* The kernel of a stub; NULL for any other name. In a mangled name the identifier follows its
 * length, which may itself follow a digit. The host also defines a handle under the kernel's name,
 * and that tells which reading is right. */
static const char *kernel_of_stub(struct arena *arena, const struct older_file *older,
                                  const char *name) {
    const char *mark = strstr(name, STUB_PREFIX);
    if (!mark)
        return NULL;
    const char *rest = mark + strlen(STUB_PREFIX);
    if (mark == name)
        return map_find(&older->host_names, bytes_of_string(rest)) ? rest : NULL;
    enum { MOST_DIGITS = 6 };
    for (const char *at = mark;
         at > name && mark - at < MOST_DIGITS && isdigit((unsigned char)at[-1]);) {
        unsigned long length = strtoul(--at, NULL, 10);
        const char *kernel = arena_format(arena, "%.*s%lu%s", (int)(at - name), name,
                                          length - strlen(STUB_PREFIX), rest);
        if (map_find(&older->host_names, bytes_of_string(kernel)))
            return kernel;
    }
    return NULL;
}

static void check_stubs(struct gaps *gaps, struct older_file *older) {
    struct arena *arena = gaps->job->arena;
    for (size_t d = 0; d < older->host->definitions.count; d++)
        map_add(arena, &older->host_names, bytes_of_string(defined_name(older->host, d)));
    for (size_t d = 0; d < older->host->definitions.count; d++) {
        const char *kernel = kernel_of_stub(arena, older, defined_name(older->host, d));
        if (kernel && !image_has(gaps, kernel, true))
            gaps_add(gaps, older->file, "kernel", kernel, true);
    }
}

/* An object registers what its device code exports. If the image has none of that code, all of it
 * is missing. Otherwise only the kernels that check_stubs cannot name are left to look for. */
static void check_exports(struct gaps *gaps, const struct older_file *older, bool suits_image) {
    const struct device_unit *unit = &older->file->units[0];
    for (size_t i = 0; suits_image && i < older->file->unit_count; i++)
        if (unit_suits_link(gaps->job->arena, &older->file->units[i], gaps->image->link))
            unit = &older->file->units[i];
    if (!unit_has_readable_symbols(unit))
        return;
    bool has_kernels = object_mentions(older->host, "__hipRegisterFunction");
    const struct object *object = object_read_symbols(gaps->job, unit->origin, unit->image.content);
    for (size_t d = 0; object && d < object->definitions.count; d++) {
        const char *name = defined_name(object, d);
        bool is_wanted = !suits_image || (has_kernels && strstr(name, PRIVATE_KERNEL_MARK));
        if (is_wanted && host_may_register(object, object->definitions.items[d]) &&
            !ends_with(name, AMDGPU_DESCRIPTOR_SUFFIX) && !image_has(gaps, name, suits_image))
            gaps_add(gaps, older->file, suits_image ? "kernel" : "symbol", name, has_kernels);
    }
}

static void check_file(struct gaps *gaps, const struct host_file *file) {
    struct older_file older = {file, .host = read_host_symbols(gaps->job, file)};
    if (!object_mentions(older.host, "__hipRegisterFatBinary"))
        return;
    bool suits_image = gaps->image && file_suits_link(gaps->job->arena, file, gaps->image->link);
    if (suits_image)
        check_stubs(gaps, &older);
    check_exports(gaps, &older, suits_image);
}

static void check_image(struct job *job, const struct program *program,
                        const struct device_image *image) {
    struct gaps gaps = {0};
    for (size_t i = 0; i < program->files->count; i++) {
        const struct host_file *file = &program->files->items[i];
        if (!file->from_older_driver || !program_links(program, file))
            continue;
        if (!gaps.job && !gaps_start(job, program, image, &gaps))
            return;
        check_file(&gaps, file);
    }
    if (gaps.job)
        gaps_report(&gaps);
}

bool check_older_objects(struct job *job, const struct program *program) {
    const device_image_vector *images = program->images;
    if (program->wrapper->options.dry_run || program->wrapper->options.override_images.count)
        return true;
    for (size_t i = 0; i < images->count; i++)
        if (images->items[i].offload_kinds & OFFLOAD_HIP)
            check_image(job, program, &images->items[i]);
    if (!(offload_kinds_of(images) & OFFLOAD_HIP))
        check_image(job, program, NULL);
    return job_ok(job);
}
