/* The verifier's half of the public interface, and the order of its passes. */
#include "amdgpu/verify/driver/verifier.h"

#include "amdgpu/verify/check/checks.h"
#include "amdgpu/verify/code/code.h"
#include "amdgpu/verify/read/inputs.h"
#include "amdgpu/verify/read/kernel.h"
#include "amdgpu/verify/read/records.h"
#include "support/input_file.h"
#include "support/map.h"
#include "support/progress.h"

struct source {
    const char *name;
    struct bytes content;
    bool is_path;
    bool is_closed;
    const char *const *redirections;
};

struct objlink_verifier {
    struct arena arena;
    struct job job;

    VECTOR(struct source) sources;
    struct source added;                     /* the argument of the call in progress */
    const struct disassembler *disassembler; /* NULL if libLLVM could not be loaded */
    module_vector modules;
    module_vector images;
    module_vector objects;
    VECTOR(struct objlink_finding) findings;
    VECTOR(struct objlink_verified_kernel) kernels;
    const char *libllvm; /* NULL searches */
    unsigned flags;
    bool has_run;
};

static bool open_sources(struct objlink_verifier *verifier) {
    struct job *job = &verifier->job;
    if (verifier->sources.count == 0)
        return job_error(job, "no input files");
    for (size_t i = 0; i < verifier->sources.count; i++) {
        const struct source *source = &verifier->sources.items[i];
        const struct input_file *file = source->is_path ? input_file_open(job, source->name) : NULL;
        size_t first = verifier->modules.count;
        if (file || !source->is_path)
            open_modules(job, job_path(job, source->name), file ? file->content : source->content,
                         &verifier->modules);
        for (size_t j = first; j < verifier->modules.count; j++) {
            verifier->modules.items[j]->source = file;
            verifier->modules.items[j]->redirections = source->redirections;
            verifier->modules.items[j]->is_closed = source->is_closed;
        }
    }
    for (size_t i = 0; i < verifier->modules.count; i++) {
        struct module *module = verifier->modules.items[i];
        module_vector *kind = module->is_image ? &verifier->images : &verifier->objects;
        VECTOR_PUSH(job->arena, kind, module);
    }
    return job_ok(job);
}

/* Features tell apart the images of one processor. With one image, they are checked instead. */
static bool goes_into(const struct objlink_verifier *verifier, const struct module *object,
                      const struct module *image) {
    if (object->target.processor != image->target.processor)
        return false;
    for (size_t i = 0; i < FEATURE_COUNT && verifier->images.count > 1; i++)
        if (object->target.features[i] >= FEATURE_OFF &&
            object->target.features[i] != image->target.features[i])
            return false;
    return true;
}

static module_vector objects_of(struct arena *arena, const struct objlink_verifier *verifier,
                                const struct module *image) {
    module_vector objects = {0};
    for (size_t i = 0; i < verifier->objects.count; i++)
        if (goes_into(verifier, verifier->objects.items[i], image))
            VECTOR_PUSH(arena, &objects, verifier->objects.items[i]);
    return objects;
}

/* Returns the first of the image's objects, or the image itself if it has none. */
static const struct module *source_of_code(const struct objlink_verifier *verifier,
                                           const struct module *image) {
    for (size_t i = 0; i < verifier->objects.count; i++)
        if (goes_into(verifier, verifier->objects.items[i], image))
            return verifier->objects.items[i];
    return image;
}

static bool is_linked(const struct objlink_verifier *verifier, const struct module *object) {
    for (size_t i = 0; i < verifier->images.count; i++)
        if (goes_into(verifier, object, verifier->images.items[i]))
            return true;
    return false;
}

/* Says so once for each processor whose code cannot be read. */
static bool can_disassemble(struct objlink_verifier *verifier, const struct module *module,
                            bool refused[UINT8_MAX + 1]) {
    const struct disassembler *disassembler = verifier->disassembler;
    const struct processor *processor = module->target.processor;
    if (!disassembler || refused[processor->number])
        return false;
    const char *refusal = disassembler_refusal(&verifier->arena, disassembler, processor);
    refused[processor->number] = refusal != NULL;
    return !refusal || job_error(&verifier->job, "%s: cannot check the machine code: %s",
                                 module->subject.file, refusal);
}

typedef void module_task(const struct objlink_verifier *verifier, struct module *module);

struct module_loop {
    const struct objlink_verifier *verifier;
    module_task *task;
    struct progress progress;
};

static void run_module_task(struct job *worker, void *shared, size_t index) {
    struct module_loop *loop = shared;
    struct module *module = loop->verifier->modules.items[index];
    module->findings.arena = worker->arena;
    loop->task(loop->verifier, module);
    progress_advance(&loop->progress, 1);
}

/* Runs in parallel, so a task must write only to its own module. */
static void for_each_module(struct objlink_verifier *verifier, const char *step,
                            module_task *task) {
    struct module_loop loop = {verifier, .task = task};
    progress_start(&loop.progress, &verifier->job, step, verifier->modules.count);
    job_for_each(&verifier->job, verifier->modules.count, run_module_task, &loop);
    progress_end(&loop.progress);
}

static void read_module(const struct objlink_verifier *verifier, struct module *module) {
    struct decoder decoder = {verifier->disassembler, .arena = arena_child(module->findings.arena)};
    if (!module->is_image)
        module_read_records(module);
    module_read_kernels(module);
    module_find_functions(module, module->disassembled ? &decoder : NULL);
    arena_release(decoder.arena);
    module_evict(module, module->elf.content);
}

/* An image with objects is not disassembled: they are, and it is compared with them. */
static void read_modules(struct objlink_verifier *verifier) {
    struct job *job = &verifier->job;
    const module_vector *modules = &verifier->modules;
    bool refused[UINT8_MAX + 1] = {false};
    verifier->disassembler = disassembler_load(job, verifier->libllvm);
    for (size_t i = 0; i < modules->count; i++) {
        struct module *module = modules->items[i];
        module->findings.exact = verifier->flags & OBJLINK_VERIFY_EXACT;
        module->disassembled = (!module->is_image || source_of_code(verifier, module) == module) &&
                               can_disassemble(verifier, module, refused);
    }
    for_each_module(verifier, "reading code objects", read_module);
    for (size_t i = 0; i < verifier->objects.count && (verifier->flags & OBJLINK_VERIFY_DUMP); i++)
        module_dump_records(job, verifier->objects.items[i]);
    summarize_code(job, verifier->disassembler, modules);
}

static struct objlink_verified_kernel result_of(const struct module_kernel *kernel) {
    const struct decoded_descriptor *given = &kernel->descriptor;
    return (struct objlink_verified_kernel){
        .name = kernel->subject.symbol,
        .file = kernel->subject.file,
        .given = {given->vgprs, given->sgprs ? given->sgprs : SGPR_COUNT, given->stack_bytes,
                  given->lds_bytes, given->dynamic_stack},
        .needed = kernel->needed};
}

/* A fault that is about no kernel may harm any, so it keeps them all from passing. */
static void list_kernels(struct objlink_verifier *verifier, const struct module *module,
                         bool code_was_read) {
    struct arena *arena = &verifier->arena;
    struct map by_name = {0};
    VECTOR_RESERVE(arena, &verifier->kernels, module->kernels.count);
    struct objlink_verified_kernel *results = &verifier->kernels.items[verifier->kernels.count];
    for (size_t i = 0; i < module->kernels.count; i++) {
        results[i] = result_of(&module->kernels.items[i]);
        *map_slot(arena, &by_name, bytes_of_string(results[i].name)) = &results[i];
    }
    enum objlink_verdict best = code_was_read ? OBJLINK_PASS : OBJLINK_UNDECIDED;
    for (size_t i = 0; i < module->findings.list.count; i++) {
        const struct objlink_finding *finding = &module->findings.list.items[i];
        struct objlink_verified_kernel *result =
            finding->symbol ? map_find(&by_name, bytes_of_string(finding->symbol)) : NULL;
        if (result)
            result->verdict = MAX(result->verdict, finding->verdict);
        else if (finding->verdict == OBJLINK_FAULT)
            best = OBJLINK_UNDECIDED;
    }
    for (size_t i = 0; i < module->kernels.count; i++)
        results[i].verdict = MAX(results[i].verdict, best);
    verifier->kernels.count += module->kernels.count;
}

static void check_object(const struct objlink_verifier *verifier, struct module *object) {
    bool linked = is_linked(verifier, object);
    check_object_records(object, linked);
    if (linked)
        return;
    check_kernels_alone(object);
    if (verifier->images.count && !object->is_member)
        report_fault(&object->subject, "target", "the object is for %s, but no image is",
                     target_id(object->findings.arena, &object->target));
}

static void check_image(const struct objlink_verifier *verifier, struct module *image) {
    module_vector objects = objects_of(image->findings.arena, verifier, image);
    check_loader_rules(image);
    if (objects.count)
        check_image_with_objects(image, &objects);
    else
        check_kernels_alone(image);
}

static void check_module(const struct objlink_verifier *verifier, struct module *module) {
    (module->is_image ? check_image : check_object)(verifier, module);
}

static void collect_results(struct objlink_verifier *verifier, const struct module *module) {
    for (size_t i = 0; i < module->findings.list.count; i++)
        VECTOR_PUSH(&verifier->arena, &verifier->findings, module->findings.list.items[i]);
    if (module->is_image)
        list_kernels(verifier, module, source_of_code(verifier, module)->disassembled);
    else if (!is_linked(verifier, module))
        list_kernels(verifier, module, module->disassembled);
}

static bool verify(void *argument) {
    struct objlink_verifier *verifier = argument;
    if (verifier->has_run)
        return job_error(&verifier->job, "a verifier runs only once");
    verifier->has_run = true;
    if (!open_sources(verifier))
        return false;
    read_modules(verifier);
    for_each_module(verifier, "checking code objects", check_module);
    for (size_t i = 0; i < verifier->modules.count; i++)
        collect_results(verifier, verifier->modules.items[i]);
    return job_ok(&verifier->job);
}

struct objlink_verifier *objlink_verifier_create(objlink_handler *handler, void *user) {
    struct objlink_verifier *verifier = calloc(1, sizeof *verifier);
    if (!verifier)
        return NULL;
    verifier->job = (struct job){.arena = &verifier->arena, .handler = handler, .user = user};
    return verifier;
}

void objlink_verifier_on_progress(struct objlink_verifier *verifier,
                                  objlink_progress_handler *progress) {
    verifier->job.progress = progress;
}

void verifier_redirect_symbols(struct objlink_verifier *verifier, const char *const *names) {
    verifier->sources.items[verifier->sources.count - 1].redirections = names;
}

void verifier_mark_closed(struct objlink_verifier *verifier) {
    verifier->sources.items[verifier->sources.count - 1].is_closed = true;
}

void verifier_configure(struct objlink_verifier *verifier, unsigned threads, const char *libllvm) {
    verifier->job.threads = threads;
    verifier->libllvm = libllvm;
}

static bool add_source(void *argument) {
    struct objlink_verifier *verifier = argument;
    struct source source = verifier->added;
    if (verifier->has_run)
        return job_error(&verifier->job, "%s: the verifier has run already", source.name);
    source.name = arena_copy(&verifier->arena, source.name, strlen(source.name));
    VECTOR_PUSH(&verifier->arena, &verifier->sources, source);
    return true;
}

bool objlink_verifier_add_file(struct objlink_verifier *verifier, const char *path) {
    verifier->added = (struct source){.name = path, .is_path = true};
    return job_run(&verifier->job, add_source, verifier);
}

bool objlink_verifier_add_memory(struct objlink_verifier *verifier, const char *name,
                                 const void *data, size_t size) {
    verifier->added = (struct source){.name = name, .content = bytes_of(data, size)};
    return job_run(&verifier->job, add_source, verifier);
}

bool objlink_verify(struct objlink_verifier *verifier, unsigned flags,
                    enum objlink_verdict *verdict) {
    verifier->flags = flags;
    bool checked = job_run(&verifier->job, verify, verifier);
    *verdict = checked ? OBJLINK_PASS : OBJLINK_UNDECIDED;
    for (size_t i = 0; i < verifier->findings.count; i++)
        *verdict = MAX(*verdict, verifier->findings.items[i].verdict);
    return checked;
}

const struct objlink_finding *objlink_verifier_finding(const struct objlink_verifier *verifier,
                                                       size_t index) {
    return index < verifier->findings.count ? &verifier->findings.items[index] : NULL;
}

const struct objlink_verified_kernel *
objlink_verifier_kernel(const struct objlink_verifier *verifier, size_t index) {
    return index < verifier->kernels.count ? &verifier->kernels.items[index] : NULL;
}

void objlink_verifier_destroy(struct objlink_verifier *verifier) {
    if (!verifier)
        return;
    arena_release(&verifier->arena);
    free(verifier);
}
