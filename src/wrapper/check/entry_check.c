#include "wrapper/check/entry_check.h"

#include "names/names.h"
#include "support/printable.h"
#include "wrapper/check/gaps.h"
#include "wrapper/check/linked_entries.h"
#include "wrapper/registration/entry_format.h"

struct check {
    const struct program *program;
    struct job *job;
    struct map files_by_entry; /* filled when the first entry is missing */
};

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
            if (!*slot || !program_links(check->program, *slot))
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
    struct gaps gaps;
    if (!gaps_start(check->job, check->program, image, &gaps))
        return;
    struct map seen = {0}; /* each user of a template has an entry for it */
    for (size_t i = 0; i < entries->count; i++) {
        const struct linked_entry *entry = &entries->items[i];
        if (entry->kind & kinds && !entry->is_extern && !is_private_variable(entry) &&
            !image_has(&gaps, entry->name, entry->is_kernel) &&
            map_add(check->job->arena, &seen, bytes_of_string(entry->name)))
            gaps_add(&gaps, file_of_entry(check, entry->name),
                     entry->is_kernel ? "kernel" : "variable", entry->name, entry->is_kernel);
    }
    gaps_report(&gaps);
}

static bool check_forms(struct check *check, const linked_entry_vector *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        const struct linked_entry *entry = &entries->items[i];
        if (entry->is_registrable)
            continue;
        const struct host_file *file = file_of_entry(check, entry->name);
        return job_error(
            check->job,
            "%s: cannot register '%s', whose entry has the form of clang %s or older; "
            "compile it with a newer one",
            file ? file->name : check->program->wrapper->host.output,
            printable_name(check->job->arena, demangle(check->job->arena, entry->name)),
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
