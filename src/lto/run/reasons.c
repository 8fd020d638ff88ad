/* Why a piece is compiled again. The cache keeps a note of how each piece was last made, under the
 * piece's name. Notes only explain: no object is ever found through one. */
#include "lto/run/pieces.h"

static struct fingerprint note_key(const struct piece *piece) {
    struct fingerprint key = fingerprint_of(bytes_of_string(piece->kind ? piece->kind : "unit"));
    fingerprint_add(&key, bytes_of_string(piece->symbol ? piece->symbol : basename(piece->home)));
    fingerprint_add(&key, bytes_of_string(piece->machine.processor));
    return key;
}

static uint64_t settings_of(const struct compiler *compiler, const struct piece *piece) {
    struct fingerprint settings = compiler->identity;
    fingerprint_add(&settings, bytes_of_string(piece->machine.features));
    return settings.words[0] + piece->machine.level;
}

void note_piece(struct compiler *compiler, const struct piece *piece) {
    struct buffer note = {.arena = compiler->job->arena};
    put_number(&note, settings_of(compiler, piece));
    put_number(&note, piece->key.words[0]);
    for (size_t i = 0; i < piece->sources.count; i++)
        put_number(&note, piece->sources.items[i]->content.words[0]);
    cache_store(compiler->job, &compiler->cache, note_key(piece), buffer_bytes(&note));
}

static bool lists(struct message_reader numbers, uint64_t wanted) {
    while (numbers.rest.size && !numbers.damaged)
        if (take_number(&numbers) == wanted)
            return true;
    return false;
}

const char *reason_to_compile(struct compiler *compiler, const struct piece *piece) {
    struct arena *arena = compiler->job->arena;
    struct message_reader note = {0};
    if (!compiler->cache.folder)
        return "there is no cache";
    if (!cache_load(arena, &compiler->cache, note_key(piece), &note.rest))
        return "it is new to the cache";
    if (take_number(&note) != settings_of(compiler, piece))
        return "the options or LLVM changed";
    if (take_number(&note) == piece->key.words[0])
        return "its entry in the cache is gone or damaged";
    struct buffer changed = {.arena = arena};
    for (size_t i = 0; i < piece->sources.count; i++)
        if (!lists(note, piece->sources.items[i]->content.words[0]))
            buffer_printf(&changed, "%s%s", changed.size ? " or " : "its code from ",
                          piece->sources.items[i]->name);
    return changed.size ? arena_format(arena, "%s changed", buffer_string(&changed))
                        : "what it knows of its callers or callees changed";
}
