#include "lto/run/pieces.h"

#include "names/names.h"
#include "support/output_file.h"

struct piece_run {
    struct compiler *compiler;
    piece_vector pieces;
    struct bytes *bitcode; /* by piece, from its cut until it is sent to be compiled */
    struct progress progress;
    bool stops;
};

void evict_source(const struct piece_source *source) {
    if (source->file)
        input_file_evict(source->file, source->bitcode, NULL);
}

const char *piece_label(const struct job *job, const struct piece *piece) {
    if (!piece->kind)
        return piece->home;
    if (!piece->symbol)
        return arena_format(job->arena, "%s: %s", piece->home, piece->kind);
    return arena_format(job->arena, "%s: %s '%s'", piece->home, piece->kind,
                        job->no_demangle ? piece->symbol : demangle(job->arena, piece->symbol));
}

static void put_settings(struct buffer *message, const struct compiler *compiler,
                         const struct piece *piece) {
    put_machine(message, &piece->machine);
    put_number(message, piece->flags);
    put_string(message, compiler->options->remark_passes ? compiler->options->remark_passes : "");
}

static struct fingerprint key_for(struct arena *arena, const struct compiler *compiler,
                                  const struct piece *piece, enum worker_task task,
                                  struct bytes content) {
    struct buffer settings = {.arena = arena};
    put_number(&settings, task);
    put_settings(&settings, compiler, piece);
    struct fingerprint key = compiler->identity;
    fingerprint_add(&key, buffer_bytes(&settings));
    fingerprint_add(&key, content);
    return key;
}

static bool load_object(struct arena *arena, const struct compiler *compiler, struct piece *piece) {
    struct bytes stored;
    piece->is_finished = cache_load(arena, &compiler->cache, piece->key, &stored) &&
                         reply_read(stored, &piece->reply);
    return piece->is_finished;
}

/* --save-temps wants the bitcode, so then each piece is cut. */
static void look_up(struct job *job, void *shared, size_t index) {
    const struct piece_run *run = shared;
    struct piece *piece = run->pieces.items[index];
    piece->recipe_key = key_for(job->arena, run->compiler, piece, TASK_CUT, piece->recipe);
    for (size_t i = 0; i < piece->sources.count; i++)
        fingerprint_add(&piece->recipe_key, fingerprint_bytes(&piece->sources.items[i]->content));
    struct bytes key;
    if (run->compiler->options->temporaries ||
        !cache_load(job->arena, &run->compiler->cache, piece->recipe_key, &key) ||
        key.size != sizeof piece->key)
        return;
    memcpy(&piece->key, key.data, key.size);
    load_object(job->arena, run->compiler, piece);
}

static void save_temporary(const struct compiler *compiler, const struct piece *piece,
                           const char *suffix, struct bytes content) {
    struct job *job = compiler->job;
    if (compiler->options->temporaries)
        output_file_save(job,
                         arena_format(job->arena, "%s.%.48s.%08x.%s",
                                      compiler->options->temporaries,
                                      basename(piece->symbol ? piece->symbol : piece->home),
                                      (unsigned)piece->key.words[0], suffix),
                         content, OUTPUT_PLAIN);
}

static void tell_of_hit(const struct compiler *compiler, const struct piece *piece) {
    if (compiler->options->verbose)
        job_print(compiler->job, "%s: found in the cache", piece_label(compiler->job, piece));
}

static void tell_of_compilation(struct compiler *compiler, const struct piece *piece, size_t lane) {
    struct job *job = compiler->job;
    uint64_t now = time_now();
    const char *name = piece_label(job, piece);
    const char *reason = reason_to_compile(compiler, piece);
    VECTOR_PUSH(job->arena, compiler->trace,
                (struct time_span){arena_format(job->arena, "%s (%s)", name, reason),
                                   piece->started, now, lane + 1});
    if (compiler->options->verbose && piece->kind)
        job_print(job, "%s (%s; %.2f s): compiled", name, reason,
                  (double)(now - piece->started) / 1e6);
    else if (compiler->options->verbose)
        job_print(job, "%s: compiled", name);
}

void finish_piece(struct compiler *compiler, struct piece *piece, const struct reply *reply,
                  size_t lane) {
    struct job *job = compiler->job;
    piece->is_finished = true;
    if (!reply->succeeded) {
        piece->reply = (struct reply){.signal = reply->signal,
                                      .log = arena_format(job->arena, "%s", reply->log)};
        return;
    }
    cache_store(job, &compiler->cache, piece->key, reply->whole);
    reply_read(
        bytes_of(arena_copy(job->arena, reply->whole.data, reply->whole.size), reply->whole.size),
        &piece->reply);
    tell_of_compilation(compiler, piece, lane);
    note_piece(compiler, piece);
    save_temporary(compiler, piece, "o", reply->output);
}

static void ask_to_compile(const struct compiler *compiler, const struct piece *piece,
                           struct bytes bitcode, struct request *request) {
    request_start(compiler, &request->head, TASK_COMPILE);
    put_settings(&request->head, compiler, piece);
    VECTOR_PUSH(request->head.arena, &request->attachments, bitcode);
}

static bool ask(void *shared, size_t index, struct request *request) {
    const struct piece_run *run = shared;
    struct piece *piece = run->pieces.items[index];
    if (piece->is_finished)
        return false;
    if (run->bitcode[index].size) {
        ask_to_compile(run->compiler, piece, run->bitcode[index], request);
        return true;
    }
    piece->started = time_now();
    request_start(run->compiler, &request->head, piece->kind ? TASK_CUT : TASK_MERGE);
    put_bytes(&request->head, piece->recipe);
    for (size_t i = 0; i < piece->sources.count; i++)
        VECTOR_PUSH(request->head.arena, &request->attachments, piece->sources.items[i]->bitcode);
    return true;
}

static bool hear_of_cut(struct piece_run *run, size_t index, size_t worker, struct bytes bitcode) {
    struct compiler *compiler = run->compiler;
    struct arena *arena = compiler->job->arena;
    struct piece *piece = run->pieces.items[index];
    for (size_t i = 0; i < piece->sources.count; i++)
        evict_source(piece->sources.items[i]);
    VECTOR_PUSH(arena, compiler->trace,
                (struct time_span){"cut", piece->started, time_now(), worker + 1});
    piece->started = time_now();
    piece->key = key_for(arena, compiler, piece, TASK_COMPILE, bitcode);
    cache_store(compiler->job, &compiler->cache, piece->recipe_key, fingerprint_bytes(&piece->key));
    save_temporary(compiler, piece, "bc", bitcode);
    if (load_object(arena, compiler, piece)) {
        tell_of_hit(compiler, piece);
        note_piece(compiler, piece);
        save_temporary(compiler, piece, "o", piece->reply.output);
        progress_advance(&run->progress, 1);
        return true;
    }
    run->bitcode[index] = bytes_of(arena_copy(arena, bitcode.data, bitcode.size), bitcode.size);
    return true;
}

static bool hear(void *shared, size_t index, size_t worker, const struct reply *reply) {
    struct piece_run *run = shared;
    struct piece *piece = run->pieces.items[index];
    if (reply->succeeded && run->bitcode[index].size == 0)
        return hear_of_cut(run, index, worker, reply->output);
    piece->started = time_now() - reply->microseconds;
    run->stops |= !reply->succeeded && !piece->is_speculative;
    finish_piece(run->compiler, piece, reply, worker);
    progress_advance(&run->progress, 1);
    return reply->succeeded || piece->is_speculative;
}

static const char *label(void *shared, size_t index) {
    const struct piece_run *run = shared;
    return piece_label(run->compiler->job, run->pieces.items[index]);
}

static int heaviest_first(const void *left, const void *right) {
    const struct piece *a = *(struct piece *const *)left;
    const struct piece *b = *(struct piece *const *)right;
    return a->weight != b->weight ? compare_numbers(b->weight, a->weight)
                                  : compare_numbers(a->recipe_key.words[0], b->recipe_key.words[0]);
}

bool compile_pieces(struct compiler *compiler, piece_vector pieces) {
    struct job *job = compiler->job;
    uint64_t start = time_now();
    struct piece_run run = {compiler, .pieces = pieces};
    job_for_each(job, pieces.count, look_up, &run);
    run.pieces = (piece_vector){0};
    for (size_t i = 0; i < pieces.count; i++) {
        if (pieces.items[i]->is_finished)
            tell_of_hit(compiler, pieces.items[i]);
        else
            VECTOR_PUSH(job->arena, &run.pieces, pieces.items[i]);
    }
    VECTOR_SORT(&run.pieces, heaviest_first);
    run.bitcode = ARENA_ARRAY(job->arena, struct bytes, run.pieces.count);
    uint64_t *weights = ARENA_ARRAY(job->arena, uint64_t, run.pieces.count);
    for (size_t i = 0; i < run.pieces.count; i++)
        weights[i] = run.pieces.items[i]->weight;
    progress_start(&run.progress, job, "compiling pieces", run.pieces.count);
    struct tasks tasks = {run.pieces.count, &run,    ask,           hear,
                          &run.progress,    weights, .label = label};
    if (compiler_run(compiler, &tasks) && !run.stops) {
        tasks.may_launch = true;
        compiler_run(compiler, &tasks);
    }
    progress_end(&run.progress);
    time_trace_add(job->arena, compiler->trace, "wave of pieces", start);
    return job_ok(job);
}
