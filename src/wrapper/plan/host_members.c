#include "wrapper/plan/members.h"

#include "support/map.h"
#include "wrapper/command/programs.h"

/* Where two archives define a name, GNU ld and gold take the first one that follows the reference,
 * and ld.lld and mold the first one on the line. */
enum archive_search { SEARCH_FORWARD, SEARCH_WHOLE_LINE };

struct host_symbol {
    bool defined;
    bool needed;
    const struct host_file *offer; /* the lazy file that would define it */
};

struct prediction {
    struct job *job;
    enum archive_search search;
    bool *is_linked;
    const struct object **objects; /* both for each file */
    struct map symbols;
    VECTOR(struct host_symbol *) needed;
    size_t searched; /* how many of `needed` */
    const char *current_archive;
};

static struct host_symbol *intern(struct prediction *prediction, const char *name) {
    struct arena *arena = prediction->job->arena;
    void **slot = map_slot(arena, &prediction->symbols, bytes_of_string(name));
    if (!*slot)
        *slot = ARENA_NEW(arena, struct host_symbol);
    return *slot;
}

static void need(struct prediction *prediction, struct host_symbol *symbol) {
    symbol->needed = true;
    if (!symbol->defined && symbol->offer)
        VECTOR_PUSH(prediction->job->arena, &prediction->needed, symbol);
}

static void link_file(struct prediction *prediction, const struct host_file *file) {
    const struct elf_symbols *symbols = &prediction->objects[file->number]->entries;
    prediction->is_linked[file->number] = true;
    for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
        struct host_symbol *symbol = intern(prediction, elf_symbol_name(symbols, i));
        if (symbols->items[i].st_shndx != SHN_UNDEF)
            symbol->defined = true;
        else if (ELF64_ST_BIND(symbols->items[i].st_info) != STB_WEAK)
            need(prediction, symbol);
    }
}

/* A forward search prefers a later archive to one that the linker has passed. */
static bool is_in_reach(const struct prediction *prediction, const struct host_file *offer) {
    return offer && (prediction->search == SEARCH_WHOLE_LINE ||
                     offer->listed->archive == prediction->current_archive);
}

static void offer_file(struct prediction *prediction, const struct host_file *file) {
    const struct elf_symbols *symbols = &prediction->objects[file->number]->entries;
    for (uint32_t i = symbols->first_global; i < symbols->count; i++) {
        if (symbols->items[i].st_shndx == SHN_UNDEF)
            continue;
        struct host_symbol *symbol = intern(prediction, elf_symbol_name(symbols, i));
        if (!is_in_reach(prediction, symbol->offer))
            symbol->offer = file;
        if (symbol->needed)
            need(prediction, symbol);
    }
}

static void extract(struct prediction *prediction) {
    while (prediction->searched < prediction->needed.count) {
        const struct host_symbol *symbol = prediction->needed.items[prediction->searched++];
        if (!symbol->defined && is_in_reach(prediction, symbol->offer))
            link_file(prediction, symbol->offer);
    }
}

static void follow_line(struct prediction *prediction, const struct host_files *files) {
    const string_vector *needed = &files->listed->needed_symbols;
    for (size_t i = 0; i < needed->count; i++)
        need(prediction, intern(prediction, needed->items[i]));
    for (size_t i = 0; i < files->count; i++) {
        const struct host_file *file = &files->items[i];
        prediction->objects[i] = read_host_symbols(prediction->job, file);
        prediction->current_archive = file->listed->archive;
        if (file->listed->lazy)
            offer_file(prediction, file);
        else
            link_file(prediction, file);
        extract(prediction);
    }
    /* What is still undefined comes from an archive that is in a group, or is named again. */
    prediction->search = SEARCH_WHOLE_LINE;
    prediction->searched = 0;
    extract(prediction);
}

static bool has_optional_units(const struct host_files *files) {
    for (size_t i = 0; i < files->units.count; i++)
        if (files->units.items[i].optional)
            return true;
    return false;
}

const struct host_members *predict_host_members(struct job *job, const struct wrapper *wrapper,
                                                const struct host_files *files) {
    const struct wrapper_options *options = &wrapper->options;
    struct prediction prediction = {
        .job = job,
        .is_linked = ARENA_ARRAY(job->arena, bool, files->count),
        .objects = ARENA_ARRAY(job->arena, const struct object *, files->count)};
    /* Where no host linker runs, the host may come to use any member. */
    for (size_t i = 0; i < files->count; i++)
        prediction.is_linked[i] = options->fatbin_only || !files->items[i].listed->lazy;
    if (!options->fatbin_only && has_optional_units(files)) {
        bool looks_back =
            linker_is(options->linker_path, "lld") || linker_is(options->linker_path, "mold");
        prediction.search = looks_back ? SEARCH_WHOLE_LINE : SEARCH_FORWARD;
        follow_line(&prediction, files);
    }
    struct host_members *members = ARENA_NEW(job->arena, struct host_members);
    *members = (struct host_members){prediction.is_linked, !options->fatbin_only};
    return members;
}
