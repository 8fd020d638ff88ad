/* Runs the device links side by side, each with the linker for its target. */
#include "wrapper/device/device_link.h"
#include "driver/verification.h"
#include "support/time_trace.h"
#include "system/jobserver.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/output_names.h"
#include "wrapper/device/stock_link.h"

struct link_batch {
    struct link_task common; /* without what differs from link to link */
    const device_link_vector *links;
    const struct report_plan *reports;
    struct device_image *images;
};

/* Returns "b" for "dir/b.o" and for "libx.a(b.o)". */
static const char *stem_of(struct arena *arena, const char *origin) {
    const char *start = origin;
    for (const char *at = origin; *at; at++)
        if (*at == '/' || *at == '(')
            start = at + 1;
    return arena_copy(arena, start, strcspn(start, ".)"));
}

bool write_units(struct job *job, const struct link_task *task, string_vector *paths) {
    const struct wrapper *wrapper = task->wrapper;
    const struct device_link *link = task->link;
    for (size_t i = 0; i < link->units.count; i++) {
        const struct device_unit *unit = link->units.items[i];
        /* Under any other suffix, clang would compile bitcode instead of linking it. */
        const char *suffix =
            arena_format(job->arena, "%s-%s-%s.%zu.o", stem_of(job->arena, unit->origin),
                         link->triple, *link->arch ? link->arch : "generic", i);
        const char *path =
            workspace_write(job, wrapper->workspace, intermediate_name(job->arena, wrapper, suffix),
                            unit->image.content);
        if (!path)
            return false;
        VECTOR_PUSH(job->arena, paths, path);
    }
    return true;
}

/* Our own linker verifies its images against their objects. Those of the stock link have none. */
static void verify_stock_image(struct job *job, const struct wrapper_options *options,
                               const struct device_image *image) {
    if (options->verify && !options->dry_run)
        verify_image(
            job, &(struct verification){image->arch, image->content, .libllvm = options->libllvm});
}

/* No runtime would choose an image whose label lacks a processor. If no unit's label had one, the
 * code itself tells. */
static void label_from_content(struct job *job, struct device_image *image) {
    struct elf_file file;
    struct target target;
    if (!*image->link->name.processor && elf_machine_of(image->content) == AMDGPU_MACHINE &&
        elf_read(job, "the image", image->content, &file) && target_read(job, &file, &target))
        image->arch = target_id(job->arena, &target);
}

static bool is_unknown_processor(const char *name) {
    return *name && !processor_by_name(bytes_of_string(name));
}

static void link_for_amdgpu(struct job *job, const struct link_task *task,
                            struct device_image *image) {
    const struct wrapper_options *options = &task->wrapper->options;
    const char *processor = task->link->name.processor;
    struct refusal refusal = {0};
    if (options->amdgpu_lto)
        refusal = (struct refusal){"--amdgpu-lto asks for the stock link",
                                   .remedy = "leave that option out"};
    else if (task->wrapper->stands_in && is_unknown_processor(processor))
        refusal = (struct refusal){
            arena_format(job->arena, "amdgpu-objlink does not know the processor %s", processor),
            .remedy = "install a release of it that does"};
    if (!refusal.reason)
        link_amdgpu(job, task, image, &refusal);
    else if (!check_lld_may_link(job, task, &refusal))
        return;
    if (refusal.reason && link_with_clang(job, task, options->amdgpu_lto ? NULL : &refusal, image))
        verify_stock_image(job, options, image);
}

static void link_one(struct job *worker, void *shared, size_t index) {
    const struct link_batch *batch = shared;
    const struct device_link *link = &batch->links->items[index];
    struct link_task task = batch->common;
    task.link = link;
    task.taken_reports = batch->reports->taken[index];
    task.image_name = image_name(worker->arena, task.wrapper, link->triple, link->arch);
    struct device_image *image = &batch->images[index];
    *image = (struct device_image){link->triple, link->arch, link->offload_kinds, .link = link,
                                   .started = time_now()};
    if (triple_family(link->triple) == TRIPLE_AMDGPU)
        link_for_amdgpu(worker, &task, image);
    else
        link_with_clang(worker, &task, NULL, image);
    label_from_content(worker, image);
    image->ended = time_now();
}

static bool check_links(struct job *job, const struct wrapper_options *options,
                        const device_link_vector *links) {
    for (size_t i = 0; i < links->count; i++) {
        struct refusal refusal = refusal_of_link(job->arena, &links->items[i]);
        if (refusal.reason)
            return job_error(job, "%s", refusal.reason);
    }
    return !(options->verify && options->embed_bitcode) ||
           job_error(job, "--verify needs machine code, so it cannot go with --embed-bitcode");
}

/* A link takes slots for its workers as it goes, so none is kept here. */
static unsigned count_free_slots(struct jobserver *jobserver, size_t wanted) {
    unsigned count = 0;
    while (count < wanted && jobserver_try(jobserver))
        count++;
    for (unsigned i = 0; i < count; i++)
        jobserver_give(jobserver);
    return MAX(count, 1);
}

static void give_generator_notice(struct job *job, const device_image_vector *images) {
    const char *notice = NULL;
    for (size_t i = 0; i < images->count && !notice; i++)
        notice = images->items[i].generator_notice;
    if (notice)
        job_notice(job, notice);
}

const device_image_vector *link_devices(struct job *job, const struct wrapper *wrapper,
                                        const struct host_files *files,
                                        const device_link_vector *links,
                                        const struct report_plan *reports) {
    device_image_vector *images = ARENA_NEW(job->arena, device_image_vector);
    if (links->count == 0 || !check_links(job, &wrapper->options, links))
        return images;
    VECTOR_RESERVE(job->arena, images, links->count);
    images->count = links->count;
    job->threads = wrapper->options.jobs;
    unsigned processors = job_thread_count(job);
    unsigned side_by_side =
        count_free_slots(workspace_jobserver(wrapper->workspace), MIN(links->count, processors));
    job->threads =
        wrapper->options.dry_run ? 1 : side_by_side; /* so that the commands come in order */
    struct link_batch batch = {
        {wrapper, files, .command = job, .threads = processors / side_by_side},
        links,
        reports,
        images->items};
    job_for_each(job, links->count, link_one, &batch);
    give_generator_notice(job, images);
    return images;
}
