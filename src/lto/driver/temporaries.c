/* --save-temps: the bitcode and the object of each piece, with their names. */
#include "lto/driver/pieces.h"
#include "support/output_file.h"
#include "support/printable.h"

struct saving {
    const struct build *build;
    piece_vector pieces;
    piece_vector named; /* the same, cut anew for people to read */
};

static void save(const struct build *build, const struct piece *piece, const char *suffix,
                 struct bytes content) {
    struct job *job = build->job;
    const char *name = basename(piece->plan.symbol ? piece->plan.symbol : piece->plan.home);
    struct fingerprint hash = piece->key;
    fingerprint_add(&hash,
                    bytes_of_string(piece->plan.symbol ? piece->plan.symbol : piece->plan.home));
    output_file_save(
        job,
        arena_format(job->arena, "%s.%.48s.%08x.%s", build->compiler->options->temporaries,
                     printable_name(job->arena, name), (unsigned)hash.words[0], suffix),
        content, OUTPUT_DISPOSABLE);
}

static bool ask(void *shared, size_t index, struct request *request) {
    const struct saving *saving = shared;
    const struct piece *piece = saving->named.items[index];
    request_start(saving->build->compiler, &request->head,
                  is_unit(piece) ? TASK_MERGE : TASK_ASSEMBLE);
    if (is_unit(piece))
        return put_unit(saving->build, piece, request);
    VECTOR_PUSH(request->head.arena, &request->attachments,
                bytes_of(piece->cut.text.data, piece->cut.text.size + 1));
    return true;
}

static bool hear(void *shared, size_t index, size_t lane, const struct reply *reply) {
    (void)lane;
    const struct saving *saving = shared;
    const struct piece *piece = saving->pieces.items[index];
    if (!reply->succeeded)
        return report_llvm_failure(saving->build->job, piece_label(saving->build->job, piece),
                                   reply);
    save(saving->build, piece, "bc", reply->output);
    if (piece->object.size)
        save(saving->build, piece, "o", piece->object);
    return true;
}

bool save_temporaries(const struct build *build, piece_vector pieces) {
    struct arena *arena = build->job->arena;
    struct saving saving = {build, .pieces = pieces};
    for (size_t i = 0; i < pieces.count; i++) {
        struct piece *copy = ARENA_NEW(arena, struct piece);
        copy->plan = pieces.items[i]->plan;
        copy->plan.recipe = recipe_with_names(arena, &copy->plan.recipe);
        VECTOR_PUSH(arena, &saving.named, copy);
    }
    return (pieces.count == 0 || is_unit(pieces.items[0]) || cut_pieces(build, saving.named)) &&
           compiler_run(build->compiler, &(struct tasks){pieces.count, &saving, ask, .hear = hear});
}
