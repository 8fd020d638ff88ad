/* Has workers compile the codes that the cache lacks. Small ones go together, since starting LLVM's
 * pipelines costs more than they do. Each is split out again and stored on its own, and its bytes
 * do not depend on its batch; so any batches will do. */
#include "lto/driver/diagnostics.h"
#include "lto/driver/ledger.h"

/* In instructions. Each worker should get a few batches, to even out their times. */
enum { LEAST_BATCH = 400, LARGEST_BATCH = 4000, MOST_MEMBERS = 100, BATCHES_PER_WORKER = 3 };

/* How long another link may take over a piece, in microseconds. It may have been stopped. */
enum { LEAST_PATIENCE = 5000000, PATIENCE_PER_INSTRUCTION = 2000 };

struct batch {
    code_vector members;
    uint64_t weight;
};

struct pass {
    struct build *build;
    struct progress *progress;
    VECTOR(struct batch) batches;
    bool ignores_claims;
    code_vector again;   /* whose batch has failed */
    code_vector claimed; /* by another link */
    bool stops;
};

static uint64_t weight_of(const struct code *code) {
    return code->first->plan.weight;
}

static int heaviest_first(const void *left, const void *right) {
    const struct batch *a = left;
    const struct batch *b = right;
    return a->weight != b->weight ? compare_numbers(b->weight, a->weight)
                                  : compare_numbers(a->members.items[0]->key.words[0],
                                                    b->members.items[0]->key.words[0]);
}

/* Pieces may share a batch if this is the same. */
static uint64_t batch_class(const struct build *build, const struct piece *piece) {
    struct buffer settings = {.arena = build->job->arena};
    put_settings(&settings, build, piece);
    put_number(&settings, piece->cut.preamble);
    return hash_bytes(buffer_bytes(&settings));
}

static uint64_t batch_limit(const struct build *build, code_vector codes) {
    const struct codegen_options *options = build->compiler->options;
    uint64_t workers = options->launcher.count && options->launcher_jobs
                           ? options->launcher_jobs
                           : job_thread_count(build->job);
    uint64_t total = 0;
    for (size_t i = 0; i < codes.count; i++)
        total += weight_of(codes.items[i]);
    uint64_t share = total / (workers * BATCHES_PER_WORKER);
    return MIN(MAX(share, LEAST_BATCH), LARGEST_BATCH);
}

static void form_batches(struct pass *pass, code_vector codes) {
    struct arena *arena = pass->build->job->arena;
    uint64_t limit = batch_limit(pass->build, codes);
    struct id_map open = {0}; /* by class: the batch that is being filled, from 1 */
    VECTOR_RESERVE(arena, &pass->batches, codes.count);
    for (size_t i = 0; i < codes.count; i++) {
        struct code *code = codes.items[i];
        bool is_alone = code->goes_alone || !(code->first->plan.flags & COMPILE_SEPARABLE);
        uint32_t *place = is_alone
                              ? &(uint32_t){0}
                              : id_map_slot(arena, &open, batch_class(pass->build, code->first));
        if (!*place || pass->batches.items[*place - 1].weight >= limit ||
            pass->batches.items[*place - 1].members.count == MOST_MEMBERS) {
            VECTOR_PUSH(arena, &pass->batches, (struct batch){0});
            *place = (uint32_t)pass->batches.count;
        }
        struct batch *batch = &pass->batches.items[*place - 1];
        VECTOR_PUSH(arena, &batch->members, code);
        batch->weight += weight_of(code);
    }
    VECTOR_SORT(&pass->batches, heaviest_first);
}

/* Whether this link is to compile the code. Another may be at it, or may just have finished. */
static bool take(struct pass *pass, struct code *code) {
    struct build *build = pass->build;
    struct cache *cache = &build->compiler->cache;
    if (!code->first->plan.reads_files && !cache_claim(cache, code->key) && !pass->ignores_claims) {
        VECTOR_PUSH(build->job->arena, &pass->claimed, code);
        return false;
    }
    if (!load_code(build->job->arena, build, code))
        return true;
    cache_release(cache, code->key);
    progress_advance(pass->progress, 1);
    return false;
}

bool put_unit(const struct build *build, const struct piece *piece, struct request *request) {
    const struct recipe *recipe = &piece->plan.recipe;
    put_number(&request->head, MERGE_AS_UNIT);
    put_number(&request->head, recipe->code_object_version);
    for (size_t i = 0; i < recipe->sources.count; i++)
        if (!attach_module(build->job, &build->modules->items[recipe->sources.items[i]], request))
            return false;
    return true;
}

static bool ask(void *shared, size_t index, struct request *request) {
    struct pass *pass = shared;
    code_vector *members = &pass->batches.items[index].members;
    size_t taken = 0;
    for (size_t i = 0; job_ok(pass->build->job) && i < members->count; i++)
        if (take(pass, members->items[i]))
            members->items[taken++] = members->items[i];
    members->count = taken;
    if (taken == 0)
        return false;
    const struct piece *first = members->items[0]->first;
    request_start(pass->build->compiler, &request->head,
                  is_unit(first) ? TASK_COMPILE_UNIT : TASK_COMPILE);
    put_settings(&request->head, pass->build, first);
    for (size_t i = 0; !is_unit(first) && i < members->count; i++) {
        struct bytes text = members->items[i]->first->cut.text;
        VECTOR_PUSH(request->head.arena, &request->attachments, bytes_of(text.data, text.size + 1));
    }
    return !is_unit(first) || put_unit(pass->build, first, request);
}

static void keep_results(struct build *build, code_vector members, const struct reply *reply) {
    struct arena *arena = build->job->arena;
    struct message_reader results = {
        .rest = bytes_of(arena_copy(arena, reply->output.data, reply->output.size),
                         reply->output.size)};
    const char *log = without_needless_lines(arena, reply->log);
    for (size_t i = 0; i < members.count; i++) {
        struct code *code = members.items[i];
        code->state = reply->succeeded ? CODE_COMPILED : CODE_FAILED;
        code->flags = take_number(&results);
        code->reply =
            (struct reply){reply->succeeded, reply->signal, log, .output = take_bytes(&results)};
        if (reply->succeeded)
            store_code(build, code);
    }
}

/* What LLVM prints does not say which member it is about, so each is then compiled alone. */
static bool hear(void *shared, size_t index, size_t lane, const struct reply *reply) {
    struct pass *pass = shared;
    struct build *build = pass->build;
    code_vector members = pass->batches.items[index].members;
    bool is_in_vain = members.count > 1 && (!reply->succeeded || !reply->output.size ||
                                            *without_needless_lines(build->job->arena, reply->log));
    if (!is_in_vain) {
        keep_results(build, members, reply);
        enter_compilation(build->ledger, members, lane, reply->microseconds);
        progress_advance(pass->progress, members.count);
        pass->stops |= !reply->succeeded && !members.items[0]->is_speculative;
    }
    for (size_t i = 0; i < members.count; i++) {
        cache_release(&build->compiler->cache, members.items[i]->key);
        members.items[i]->goes_alone = true;
        if (is_in_vain)
            VECTOR_PUSH(build->job->arena, &pass->again, members.items[i]);
    }
    return !pass->stops;
}

static const char *label(void *shared, size_t index) {
    const struct pass *pass = shared;
    code_vector members = pass->batches.items[index].members;
    const char *first = piece_label(pass->build->job, members.items[0]->first);
    return members.count <= 1
               ? first
               : arena_format(pass->build->job->arena, "%s and %zu more", first, members.count - 1);
}

static void run_pass(struct pass *pass, code_vector codes, bool may_launch) {
    form_batches(pass, codes);
    uint64_t *weights = ARENA_ARRAY(pass->build->job->arena, uint64_t, pass->batches.count);
    for (size_t i = 0; i < pass->batches.count; i++)
        weights[i] = pass->batches.items[i].weight;
    compiler_run(pass->build->compiler,
                 &(struct tasks){pass->batches.count, pass, ask, hear, pass->progress, weights,
                                 label, may_launch});
}

/* Returns whether the time was up first. */
static bool await_other_links(struct build *build, code_vector claimed) {
    uint64_t patience = LEAST_PATIENCE;
    for (size_t i = 0; i < claimed.count; i++)
        patience += PATIENCE_PER_INSTRUCTION * weight_of(claimed.items[i]);
    uint64_t start = time_now();
    for (size_t i = 0; i < claimed.count; i++) {
        uint64_t waited = time_now() - start;
        cache_await(&build->compiler->cache, claimed.items[i]->key,
                    patience - MIN(waited, patience));
    }
    return time_now() - start >= patience;
}

static bool compile_all(struct build *build, struct progress *progress, code_vector codes,
                        bool may_launch) {
    for (bool ignores_claims = false; codes.count;) {
        struct pass pass = {build, progress, .ignores_claims = ignores_claims};
        run_pass(&pass, codes, may_launch);
        if (pass.stops || !job_ok(build->job))
            return false;
        codes = pass.again;
        if (codes.count == 0)
            ignores_claims |= await_other_links(build, pass.claimed);
        for (size_t i = 0; i < pass.claimed.count; i++)
            VECTOR_PUSH(build->job->arena, &codes, pass.claimed.items[i]);
    }
    return true;
}

/* Another machine may have other files, so assembly that reads any is compiled here. */
bool compile_codes(struct build *build, code_vector codes) {
    code_vector anywhere = {0};
    code_vector here = {0};
    for (size_t i = 0; i < codes.count; i++) {
        code_vector *list = codes.items[i]->first->plan.reads_files ? &here : &anywhere;
        VECTOR_PUSH(build->job->arena, list, codes.items[i]);
    }
    struct progress progress;
    progress_start(&progress, build->job, "compiling pieces", codes.count);
    if (compile_all(build, &progress, anywhere, true))
        compile_all(build, &progress, here, false);
    progress_end(&progress);
    return job_ok(build->job);
}
