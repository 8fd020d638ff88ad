#include "wrapper/device/unused_definitions.h"

#include "offload/containers.h"
#include "wrapper/scan/unit_symbols.h"

enum { FILES_SHOWN = 3 };

/* A later kind says more than an earlier one. */
enum sighting_kind {
    ON_THE_HOST,
    ON_THE_HOST_WITHOUT_RDC,
    IN_SHARED_LIBRARY,
    WITHOUT_RDC,
    FOR_ANOTHER_TARGET
};

struct sighting {
    enum sighting_kind kind;
    const struct host_file *file;
};

/* Several links may ask at once, so each reads for itself. */
struct survey {
    struct job job; /* silent: a file that cannot be read just gives no hint */
    struct unused_definitions *found;
    const struct host_file *file;
};

static void note_definitions(struct survey *survey, const struct elf_symbols *symbols,
                             uint32_t first, enum sighting_kind kind) {
    struct arena *arena = survey->job.arena;
    for (uint32_t i = first; i < symbols->count; i++) {
        if (symbols->items[i].st_shndx == SHN_UNDEF)
            continue;
        void **slot = map_slot(arena, &survey->found->sightings,
                               bytes_of_string(elf_symbol_name(symbols, i)));
        if (*slot && ((const struct sighting *)*slot)->kind >= kind)
            continue;
        struct sighting *sighting = *slot = ARENA_NEW(arena, struct sighting);
        *sighting = (struct sighting){kind, survey->file};
    }
}

static void note_device_code(struct survey *survey, struct bytes code, enum sighting_kind kind) {
    const struct object *object = object_read_symbols(&survey->job, survey->file->name, code);
    if (object)
        note_definitions(survey, &object->entries,
                         kind == FOR_ANOTHER_TARGET ? object->entries.first_global : 1, kind);
}

static void note_finished_images(struct survey *survey, enum sighting_kind kind) {
    contained_vector entries = {0};
    if (file_kind_of(survey->file->listed->content) == FILE_ELF)
        open_containers(&survey->job, survey->file->name, survey->file->listed->content,
                        SECTIONS_OF_IMAGES, &entries);
    for (size_t i = 0; i < entries.count; i++)
        if (elf_machine_of(entries.items[i].image.content))
            note_device_code(survey, entries.items[i].image.content, kind);
}

static bool is_hip_unit(const struct elf_symbols *symbols) {
    for (uint32_t i = symbols->first_global; i < symbols->count; i++)
        if (starts_with(elf_symbol_name(symbols, i), UNIT_ID_PREFIX))
            return true;
    return false;
}

static void survey_file(struct survey *survey) {
    const struct host_file *file = survey->file;
    for (size_t i = 0; i < file->unit_count; i++)
        if (unit_has_readable_symbols(&file->units[i]) &&
            !file_suits_link(survey->job.arena, file, survey->found->link))
            note_device_code(survey, file->units[i].image.content, FOR_ANOTHER_TARGET);
    const struct object *host = read_host_symbols(&survey->job, file);
    bool is_shared = file->listed->kind == HOST_SHARED_OBJECT;
    bool is_finished = file->unit_count == 0 && is_hip_unit(&host->entries);
    note_definitions(survey, &host->entries, host->entries.first_global,
                     is_finished && !is_shared ? ON_THE_HOST_WITHOUT_RDC : ON_THE_HOST);
    note_finished_images(survey, is_shared ? IN_SHARED_LIBRARY : WITHOUT_RDC);
    if (is_finished && !is_shared)
        VECTOR_PUSH(survey->job.arena, &survey->found->files_without_rdc, file->name);
}

/* Without RDC, the compiler drops a device function that its own unit does not call, or inlines it.
 */
static const char *list_files_without_rdc(struct arena *arena, const string_vector *files) {
    struct buffer text = {.arena = arena};
    buffer_puts(&text, "it may be in a file that was compiled without -fgpu-rdc:");
    for (size_t i = 0; i < MIN(files->count, FILES_SHOWN); i++)
        buffer_printf(&text, "%s %s", i ? "," : "", files->items[i]);
    if (files->count > FILES_SHOWN)
        buffer_printf(&text, " and %zu more", files->count - FILES_SHOWN);
    return buffer_string(&text);
}

static const char *describe(struct arena *arena, const struct sighting *sighting) {
    const char *file = sighting->file->name;
    switch (sighting->kind) {
    case FOR_ANOTHER_TARGET:
        return arena_format(
            arena, "%s defines it, but only for %s; add this target to its --offload-arch options",
            file, list_file_targets(arena, sighting->file));
    case WITHOUT_RDC:
        return arena_format(
            arena, "%s defines it, but was compiled without -fgpu-rdc, or has been linked with -r",
            file);
    case IN_SHARED_LIBRARY:
        return arena_format(
            arena,
            "%s defines it, but device code cannot use a shared library's; link a static one",
            file);
    case ON_THE_HOST_WITHOUT_RDC:
        return arena_format(arena,
                            "%s defines it for the host, and was compiled without -fgpu-rdc; "
                            "compile it with that, and as __device__",
                            file);
    default:
        return arena_format(arena,
                            "%s defines it, but only for the host; mark its definition __device__, "
                            "or 'declare target' in OpenMP",
                            file);
    }
}

const char *explain_unused_definition(void *user, struct arena *arena, const char *name) {
    struct unused_definitions *found = user;
    for (size_t i = 0; i < found->files->count && !found->has_read_files; i++)
        survey_file(&(struct survey){{.arena = arena}, found, &found->files->items[i]});
    found->has_read_files = true;
    const struct sighting *sighting = map_find(&found->sightings, bytes_of_string(name));
    if (sighting)
        return describe(arena, sighting);
    return found->files_without_rdc.count ? list_files_without_rdc(arena, &found->files_without_rdc)
                                          : NULL;
}
