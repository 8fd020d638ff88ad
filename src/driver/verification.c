#include "driver/verification.h"

#include "amdgpu/verify/driver/verifier.h"
#include "amdgpu/verify/read/findings.h"

static void pass_message_on(void *job, enum objlink_message_kind kind, const char *text) {
    job_report(job, kind, "--verify: %s", text);
}

static void pass_progress_on(void *user, const char *step, size_t done, size_t total) {
    const struct job *job = user;
    if (job->progress)
        job->progress(job->user, step, done, total);
}

static void destroy_verifier(void *verifier) {
    objlink_verifier_destroy(verifier);
}

static bool add_files(struct arena *arena, struct objlink_verifier *verifier,
                      const struct verification *verification) {
    bool added = objlink_verifier_add_memory(verifier, verification->name, verification->image.data,
                                             verification->image.size);
    const struct resolution *resolution = verification->resolution;
    for (size_t i = 0; resolution && i < resolution->objects.count && added; i++) {
        const struct object *object = resolution->objects.items[i];
        struct bytes content = object->elf.content;
        if (content.size == 0) /* the linker's own object has none */
            continue;
        added = objlink_verifier_add_memory(verifier, object->name, content.data, content.size);
        if (added)
            verifier_redirect_symbols(verifier, redirected_names(arena, resolution, object));
        if (added && object->is_closed)
            verifier_mark_closed(verifier);
    }
    return added;
}

bool verify_image(struct job *job, const struct verification *verification) {
    struct arena *scope = arena_child(job->arena);
    struct objlink_verifier *verifier = objlink_verifier_create(pass_message_on, job);
    if (!verifier)
        arena_exhausted(job->arena);
    arena_defer(scope, destroy_verifier, verifier);
    /* Disassembly is worth all processors even where the link itself was not. */
    verifier_configure(verifier, job->threads_are_fixed ? job->threads : 0, verification->libllvm);
    objlink_verifier_on_progress(verifier, pass_progress_on);
    enum objlink_verdict verdict;
    if (add_files(scope, verifier, verification))
        objlink_verify(verifier, 0, &verdict);
    const struct objlink_finding *finding;
    for (size_t i = 0; (finding = objlink_verifier_finding(verifier, i)); i++)
        if (finding->verdict != OBJLINK_PASS)
            pass_message_on(job,
                            finding->verdict == OBJLINK_FAULT ? OBJLINK_ERROR : OBJLINK_WARNING,
                            finding_line(scope, finding));
    arena_release(scope);
    return job_ok(job);
}
