#include "lto/driver/reasons.h"

/* A note is a hash of the settings, and then hashes of the pieces' keys and of their sources. */
struct note {
    bool is_read;
    bool exists;
    uint64_t settings;
    struct id_map hashes;
};

struct notes {
    const struct build *build;
    struct note *of_module;
};

struct notes *notes_open(const struct build *build) {
    struct notes *notes = ARENA_NEW(build->job->arena, struct notes);
    *notes =
        (struct notes){build, ARENA_ARRAY(build->job->arena, struct note, build->modules->count)};
    return notes;
}

static struct fingerprint note_key(const struct build *build, uint32_t module) {
    struct fingerprint key = fingerprint_of(bytes_of_string("note"));
    fingerprint_add(&key, bytes_of_string(build->modules->items[module].name));
    fingerprint_add(&key, bytes_of_string(build->modules->processor));
    return key;
}

static uint64_t settings_of(const struct build *build) {
    const struct lto_options *options = build->modules->options;
    const uint64_t numbers[] = {options->mode, options->level, lto_generation_level(options)};
    struct fingerprint settings = build->compiler->identity;
    fingerprint_add(&settings, bytes_of_string(build->modules->features));
    fingerprint_add(&settings, bytes_of(numbers, sizeof numbers));
    return settings.words[0];
}

static const struct note *note_of(struct notes *notes, uint32_t module) {
    const struct build *build = notes->build;
    struct note *note = &notes->of_module[module];
    struct message_reader entry = {0};
    if (note->is_read)
        return note;
    note->is_read = true;
    note->exists = cache_load(build->job->arena, &build->compiler->cache, note_key(build, module),
                              &entry.rest);
    note->settings = take_number(&entry);
    while (entry.rest.size && !entry.damaged)
        id_map_add(build->job->arena, &note->hashes, take_number(&entry));
    return note;
}

const char *reason_to_compile(struct notes *notes, const struct piece *piece) {
    const struct build *build = notes->build;
    const id_vector *sources = &piece->plan.recipe.sources;
    if (piece->plan.reads_files)
        return "its assembly reads files";
    if (!build->compiler->cache.folder)
        return "there is no cache";
    const struct note *note = note_of(notes, sources->items[0]);
    if (!note->exists)
        return "it is new to the cache";
    if (note->settings != settings_of(build))
        return "the options or LLVM changed";
    if (id_map_find(&note->hashes, piece->key.words[0]))
        return "its entry in the cache is gone or damaged";
    struct buffer changed = {.arena = build->job->arena};
    for (size_t i = 0, named = 0; i < sources->count && named < 3; i++) {
        const struct lto_module *source = &build->modules->items[sources->items[i]];
        if (!id_map_find(&note->hashes, source->content.words[0]))
            buffer_printf(&changed, "%s%s", named++ ? " or " : "its code from ", source->name);
    }
    return changed.size ? arena_format(changed.arena, "%s changed", buffer_string(&changed))
                        : "what it knows of its callers or callees changed";
}

struct draft_note {
    struct buffer content;
    struct id_map listed;
    bool is_stale;
};

static void add_hash(struct draft_note *note, uint64_t hash) {
    if (id_map_add(note->content.arena, &note->listed, hash))
        put_number(&note->content, hash);
}

void notes_write(const struct notes *notes, piece_vector pieces) {
    const struct build *build = notes->build;
    struct arena *scratch = arena_child(build->job->arena);
    struct draft_note *drafts = ARENA_ARRAY(scratch, struct draft_note, build->modules->count);
    for (size_t i = 0; i < pieces.count; i++)
        drafts[pieces.items[i]->plan.recipe.sources.items[0]].is_stale |=
            pieces.items[i]->cut.text.size || pieces.items[i]->code->state == CODE_COMPILED;
    for (size_t i = 0; i < pieces.count; i++) {
        const id_vector *sources = &pieces.items[i]->plan.recipe.sources;
        struct draft_note *note = &drafts[sources->items[0]];
        if (!note->is_stale)
            continue;
        if (!note->content.arena) {
            note->content.arena = scratch;
            put_number(&note->content, settings_of(build));
        }
        add_hash(note, pieces.items[i]->key.words[0]);
        for (size_t s = 0; s < sources->count; s++)
            add_hash(note, build->modules->items[sources->items[s]].content.words[0]);
    }
    for (uint32_t module = 0; module < build->modules->count; module++)
        if (drafts[module].is_stale)
            cache_store(build->job, &build->compiler->cache, note_key(build, module),
                        buffer_bytes(&drafts[module].content));
    arena_release(scratch);
}
