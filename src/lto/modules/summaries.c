/* A module is parsed and verified once, when it is first seen. Later links read its summary, and
 * its listing if they have a piece to cut from it. */
#include "lto/modules/modules.h"

/* Modules for workers to read. */
struct reading {
    struct compiler *compiler;
    const struct lto_modules *modules;
    id_vector indices;
    bool *is_done; /* by place in `indices` */
    struct progress progress;

    /* By module: where the summaries go, unless that is NULL; and the listings. */
    struct lto_module *summarized;
    struct bytes *packed;
    struct listing *listings;
    struct arena **scopes;
};

/* Lets the bitcode's pages go from this process. They come back if they are read again. */
static void evict(const struct lto_module *module) {
    if (module->object->file)
        input_file_evict(module->object->file, module->object->module->content, NULL);
}

/* A mapped file may be rewritten at any time, as ar does with an archive. */
bool attach_module(struct job *job, const struct lto_module *module, struct request *request) {
    struct bytes mapped = module->object->module->content;
    struct bytes copy =
        bytes_of(arena_copy(request->head.arena, mapped.data, mapped.size), mapped.size);
    struct fingerprint now = fingerprint_of(copy);
    evict(module);
    VECTOR_PUSH(request->head.arena, &request->attachments, copy);
    return memcmp(&now, &module->content, sizeof now) == 0 ||
           job_error(job, "%s changed during the link", module->name);
}

/* Under --wrap an entry leads to another symbol, and then nothing is known to have lost. */
static string_vector lost_definitions(struct arena *arena, const struct object *object) {
    string_vector names = {0};
    for (uint32_t i = 0; i < object->module->symbols.count; i++) {
        const struct bitcode_symbol *own = &object->module->symbols.items[i];
        if (own->defined && own->weak && !object_definition(object, i + 1) &&
            strcmp(object->symbols[i + 1]->name, own->name) == 0)
            VECTOR_PUSH(arena, &names, own->name);
    }
    return names;
}

static void put_settings(struct buffer *message, const struct lto_modules *modules,
                         const struct lto_module *module) {
    struct machine_spec machine = machine_for_module(message->arena, modules, module);
    put_machine(message, &machine);
    put_number(message, module->is_library ? modules->code_object_version : 0);
    string_vector lost = lost_definitions(message->arena, module->object);
    put_strings(message, &lost);
}

static struct fingerprint listing_key(const struct lto_module *module) {
    struct fingerprint key = module->key;
    fingerprint_add(&key, bytes_of_string("listing"));
    return key;
}

static const struct lto_module *module_at(const struct reading *reading, size_t place) {
    return &reading->modules->items[reading->indices.items[place]];
}

static bool ask(void *shared, size_t place, struct request *request) {
    const struct reading *reading = shared;
    request_start(reading->compiler, &request->head, TASK_SUMMARIZE);
    put_settings(&request->head, reading->modules, module_at(reading, place));
    return job_ok(reading->compiler->job) &&
           attach_module(reading->compiler->job, module_at(reading, place), request);
}

static bool hear(void *shared, size_t place, size_t lane, const struct reply *reply) {
    struct reading *reading = shared;
    struct compiler *compiler = reading->compiler;
    struct job *job = compiler->job;
    uint32_t index = reading->indices.items[place];
    const struct lto_module *module = module_at(reading, place);
    if (!reply->succeeded)
        return report_llvm_failure(job, module->name, reply);
    struct message_reader output = {
        .rest = bytes_of(arena_copy(job->arena, reply->output.data, reply->output.size),
                         reply->output.size)};
    struct bytes summary = take_bytes(&output);
    reading->packed[index] = take_bytes(&output);
    if (reading->summarized)
        summary_read(job->arena, summary, &reading->summarized[index].summary);
    cache_store(job, &compiler->cache, listing_key(module), reading->packed[index]);
    cache_store(job, &compiler->cache, module->key, summary);
    VECTOR_PUSH(job->arena, compiler->trace,
                (struct time_span){arena_format(job->arena, "summarize %s", module->name),
                                   time_now() - reply->microseconds, time_now(), lane + 1});
    progress_advance(&reading->progress, 1);
    return true;
}

static const char *label(void *shared, size_t place) {
    return module_at(shared, place)->name;
}

/* Has workers read the modules that `look_up` does not mark as done, and leaves those in `indices`.
 */
static bool read_missing(struct reading *reading, job_task *look_up) {
    struct job *job = reading->compiler->job;
    id_vector missing = {0};
    reading->is_done = ARENA_ARRAY(job->arena, bool, reading->indices.count);
    job_for_each(job, reading->indices.count, look_up, reading);
    for (size_t i = 0; i < reading->indices.count; i++)
        if (!reading->is_done[i])
            VECTOR_PUSH(job->arena, &missing, reading->indices.items[i]);
    reading->indices = missing;
    progress_start(&reading->progress, job, "reading bitcode", missing.count);
    compiler_run(reading->compiler, &(struct tasks){missing.count, reading, ask, hear,
                                                    &reading->progress, .label = label});
    progress_end(&reading->progress);
    return job_ok(job);
}

static void look_up_summary(struct job *job, void *shared, size_t place) {
    const struct reading *reading = shared;
    struct lto_module *module = &reading->summarized[reading->indices.items[place]];
    struct buffer settings = {.arena = job->arena};
    put_settings(&settings, reading->modules, module);
    module->content = fingerprint_of(module->object->module->content);
    evict(module);
    module->key = reading->compiler->identity;
    fingerprint_add(&module->key, buffer_bytes(&settings));
    fingerprint_add(&module->key, fingerprint_bytes(&module->content));
    struct bytes stored;
    reading->is_done[place] =
        cache_load(job->arena, &reading->compiler->cache, module->key, &stored) &&
        summary_read(job->arena, stored, &module->summary);
}

static bool summarize_some(struct compiler *compiler, struct lto_modules *modules, bool libraries) {
    struct arena *arena = compiler->job->arena;
    struct reading reading = {compiler, modules, .summarized = modules->items,
                              .packed = ARENA_ARRAY(arena, struct bytes, modules->count)};
    for (uint32_t i = 0; i < modules->count; i++)
        if (modules->items[i].is_library == libraries)
            VECTOR_PUSH(arena, &reading.indices, i);
    bool is_read = read_missing(&reading, look_up_summary);
    for (size_t i = 0; i < reading.indices.count; i++)
        modules->items[reading.indices.items[i]].packed_listing =
            reading.packed[reading.indices.items[i]];
    return is_read;
}

/* A library is built for no code object version. It waits for the other modules, to get theirs. */
bool summarize_modules(struct compiler *compiler, struct lto_modules *modules) {
    if (!summarize_some(compiler, modules, false))
        return false;
    const struct lto_module *first = NULL;
    for (const struct lto_module *module = modules->items; module < modules->items + modules->count;
         module++) {
        uint64_t version = module->summary.code_object_version;
        if (version && first && version != first->summary.code_object_version)
            return job_error(compiler->job,
                             "%s has code object version %u, but %s has version %u; compile both "
                             "with one -mcode-object-version",
                             module->name, (unsigned)version, first->name,
                             (unsigned)first->summary.code_object_version);
        first = first || !version ? first : module;
    }
    if (first)
        modules->code_object_version = first->summary.code_object_version;
    return summarize_some(compiler, modules, true);
}

static void look_up_listing(struct job *job, void *shared, size_t place) {
    const struct reading *reading = shared;
    uint32_t index = reading->indices.items[place];
    const struct lto_module *module = module_at(reading, place);
    struct arena *scope = reading->scopes[index] = arena_child(job->arena);
    struct bytes packed =
        reading->packed[index].size ? reading->packed[index] : module->packed_listing;
    reading->is_done[place] = (packed.size || cache_load(scope, &reading->compiler->cache,
                                                         listing_key(module), &packed)) &&
                              listing_unpack(scope, packed, &reading->listings[index]);
}

const struct listing *load_listings(struct compiler *compiler, const struct lto_modules *modules,
                                    id_vector wanted, arena_vector *scopes) {
    struct job *job = compiler->job;
    struct reading reading = {compiler,
                              modules,
                              wanted,
                              .packed = ARENA_ARRAY(job->arena, struct bytes, modules->count),
                              ARENA_ARRAY(job->arena, struct listing, modules->count),
                              ARENA_ARRAY(job->arena, struct arena *, modules->count)};
    if (!read_missing(&reading, look_up_listing))
        return NULL;
    job_for_each(job, reading.indices.count, look_up_listing, &reading);
    for (size_t i = 0; i < reading.indices.count; i++)
        if (!reading.is_done[i])
            job_error(job, "%s: its listing is damaged", module_at(&reading, i)->name);
    for (size_t i = 0; i < wanted.count; i++)
        VECTOR_PUSH(job->arena, scopes, reading.scopes[wanted.items[i]]);
    return job_ok(job) ? reading.listings : NULL;
}
