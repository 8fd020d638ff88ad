#include "wrapper/scan/older_driver.h"

#include "offload/bundle.h"
#include "support/map.h"

/* What follows FATBIN_SYMBOL in the name of global entry `index`; NULL if it has another name. */
static const char *fatbin_suffix(const struct elf_symbols *symbols, uint32_t index) {
    const char *name = elf_symbol_name(symbols, index);
    return starts_with(name, FATBIN_SYMBOL) ? name + strlen(FATBIN_SYMBOL) : NULL;
}

/* The bundler gives each object a section of one byte for the host, and a linker joins those too.
 */
static bool has_merged_sections(const struct elf_file *elf) {
    for (size_t i = 0; i < elf->section_count; i++)
        if (starts_with(elf->sections[i].name, BUNDLE_MAGIC "host-") && elf->sections[i].size > 1)
            return true;
    return false;
}

enum older_object older_object_state(const struct object *host) {
    const struct elf_symbols *symbols = &host->entries;
    bool defines = false;
    bool needs = false;
    for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
        bool is_defined = symbols->items[i].st_shndx != SHN_UNDEF;
        defines |= fatbin_suffix(symbols, i) && is_defined;
        needs |= fatbin_suffix(symbols, i) && !is_defined;
    }
    if (defines && !needs)
        return OLDER_OBJECT_FINISHED;
    return has_merged_sections(&host->elf) ? OLDER_OBJECT_MERGED : OLDER_OBJECT_UNLINKED;
}

string_vector older_driver_suffixes(struct job *job, const struct host_files *files) {
    string_vector suffixes = {0};
    struct map seen = {0};
    for (size_t f = 0; f < files->count; f++) {
        if (!files->items[f].from_older_driver)
            continue;
        const struct elf_symbols *symbols = &read_host_symbols(job, &files->items[f])->entries;
        for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
            const char *suffix = fatbin_suffix(symbols, i);
            if (suffix && symbols->items[i].st_shndx == SHN_UNDEF &&
                map_add(job->arena, &seen, bytes_of_string(suffix)))
                VECTOR_PUSH(job->arena, &suffixes, suffix);
        }
    }
    return suffixes;
}
