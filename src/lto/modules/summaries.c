/* A module is parsed and verified once, when it is first seen. Later links read its summary. */
#include "lto/modules/modules.h"

struct summary_order {
    struct lto_module *module;
    struct buffer settings;
    struct fingerprint key;
    bool is_done;
};

struct summary_round {
    struct compiler *compiler;
    const struct lto_modules *modules;
    VECTOR(struct summary_order) orders;
    struct progress progress;
    uint64_t *started; /* by order */
};

#define TAKE_ARRAY(reader, vector)                                                                 \
    do {                                                                                           \
        struct bytes taken = take_bytes(reader);                                                   \
        (vector)->items = (const void *)taken.data;                                                \
        (vector)->count = taken.size / sizeof *(vector)->items;                                    \
    } while (0)

/* The message is our own worker's, and its hash has been checked. */
static bool read_summary(struct arena *arena, struct bytes message,
                         struct module_summary *summary) {
    struct message_reader reader = {.rest = message};
    summary->flags = take_number(&reader);
    summary->code_object_version = take_number(&reader);
    summary->inputs = take_strings(&reader, arena);
    summary->strings = (const char *)take_bytes(&reader).data;
    TAKE_ARRAY(&reader, &summary->values);
    summary->references = (const void *)take_bytes(&reader).data;
    summary->promises = (const void *)take_bytes(&reader).data;
    TAKE_ARRAY(&reader, &summary->structors);
    return !reader.damaged;
}

static void look_up(struct job *job, void *shared, size_t index) {
    struct summary_round *round = shared;
    struct summary_order *order = &round->orders.items[index];
    struct lto_module *module = order->module;
    struct machine_spec machine = machine_for_module(job->arena, round->modules, module);
    order->settings.arena = job->arena;
    put_machine(&order->settings, &machine);
    put_number(&order->settings, module->is_library ? round->modules->code_object_version : 0);
    module->source.content = fingerprint_of(module->source.bitcode);
    evict_source(&module->source);
    order->key = round->compiler->identity;
    fingerprint_add(&order->key, buffer_bytes(&order->settings));
    fingerprint_add(&order->key, fingerprint_bytes(&module->source.content));
    struct bytes stored;
    order->is_done = cache_load(job->arena, &round->compiler->cache, order->key, &stored) &&
                     read_summary(job->arena, stored, &module->summary);
}

static bool ask(void *shared, size_t index, struct request *request) {
    const struct summary_round *round = shared;
    const struct summary_order *order = &round->orders.items[index];
    round->started[index] = time_now();
    request_start(round->compiler, &request->head, TASK_SUMMARIZE);
    buffer_append(&request->head, order->settings.data, order->settings.size);
    VECTOR_PUSH(request->head.arena, &request->attachments, order->module->source.bitcode);
    return true;
}

static bool hear(void *shared, size_t index, size_t worker, const struct reply *reply) {
    struct summary_round *round = shared;
    struct job *job = round->compiler->job;
    struct lto_module *module = round->orders.items[index].module;
    struct bytes kept = bytes_of(arena_copy(job->arena, reply->output.data, reply->output.size),
                                 reply->output.size);
    if (!reply->succeeded || !read_summary(job->arena, kept, &module->summary)) {
        if (strstr(reply->log, "Expected a single module"))
            job_error(job,
                      "%s holds several modules of bitcode; compile it with -fno-split-lto-unit",
                      module->source.name);
        else
            report_llvm_failure(job, module->source.name, reply);
        return false;
    }
    evict_source(&module->source);
    cache_store(job, &round->compiler->cache, round->orders.items[index].key, kept);
    VECTOR_PUSH(job->arena, round->compiler->trace,
                (struct time_span){arena_format(job->arena, "summarize %s", module->source.name),
                                   round->started[index], time_now(), worker + 1});
    progress_advance(&round->progress, 1);
    return true;
}

static bool summarize_round(struct compiler *compiler, const struct lto_modules *modules,
                            bool libraries) {
    struct job *job = compiler->job;
    struct summary_round round = {compiler, .modules = modules};
    for (size_t i = 0; i < modules->count; i++)
        if (modules->items[i].is_library == libraries)
            VECTOR_PUSH(job->arena, &round.orders,
                        (struct summary_order){.module = &modules->items[i]});
    job_for_each(job, round.orders.count, look_up, &round);
    size_t missing = 0;
    for (size_t i = 0; i < round.orders.count; i++)
        if (!round.orders.items[i].is_done)
            round.orders.items[missing++] = round.orders.items[i];
    round.started = ARENA_ARRAY(job->arena, uint64_t, missing);
    progress_start(&round.progress, job, "reading bitcode", missing);
    compiler_run(compiler,
                 &(struct tasks){missing, &round, ask, hear, .progress = &round.progress});
    progress_end(&round.progress);
    return job_ok(job);
}

/* A library is built for no code object version. It waits for the other modules, to get theirs. */
bool summarize_modules(struct compiler *compiler, struct lto_modules *modules) {
    if (!summarize_round(compiler, modules, false))
        return false;
    const struct lto_module *first = NULL;
    for (const struct lto_module *module = modules->items; module < modules->items + modules->count;
         module++) {
        uint64_t version = module->summary.code_object_version;
        if (version && first && version != first->summary.code_object_version)
            return job_error(compiler->job,
                             "%s has code object version %u, but %s has version %u; compile both "
                             "with one -mcode-object-version",
                             module->source.name, (unsigned)version, first->source.name,
                             (unsigned)first->summary.code_object_version);
        first = first || !version ? first : module;
    }
    if (first)
        modules->code_object_version = first->summary.code_object_version;
    return summarize_round(compiler, modules, true);
}
