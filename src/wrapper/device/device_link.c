/* Runs the device links side by side, each with the linker for its target. */
#include "wrapper/device/device_link.h"
#include "driver/verification.h"
#include "support/time_trace.h"
#include "wrapper/command/triple.h"

struct link_batch {
    struct link_task common; /* without what differs from link to link */
    const device_link_vector *links;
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

static bool check_link(struct job *job, const struct device_link *link) {
    const char *origin = link->units.items[0]->origin;
    if (triple_family(link->triple) == TRIPLE_UNKNOWN)
        return job_error(job, "%s: linking for the target '%s' is not supported", origin,
                         link->triple);
    for (size_t i = 0; i < link->units.count; i++) {
        const struct device_unit *unit = link->units.items[i];
        if (unit->image.offload_kind & ~(OFFLOAD_OPENMP | OFFLOAD_CUDA | OFFLOAD_HIP))
            return job_error(job,
                             "%s: device code of offload kind %u (%s) is not supported, only HIP, "
                             "CUDA and OpenMP",
                             unit->origin, unit->image.offload_kind,
                             unit->image.offload_kind == OFFLOAD_SYCL ? "SYCL" : "unknown");
    }
    return true;
}

/* Our own linker verifies its images against their objects. Those of the stock link have none. */
static void verify_stock_image(struct job *job, const struct wrapper_options *options,
                               const struct device_image *image) {
    if (options->verify && !options->dry_run && triple_family(image->triple) == TRIPLE_AMDGPU)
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

static void link_one(struct job *worker, void *shared, size_t index) {
    const struct link_batch *batch = shared;
    const struct device_link *link = &batch->links->items[index];
    const struct wrapper_options *options = &batch->common.wrapper->options;
    struct link_task task = batch->common;
    task.link = link;
    task.image_name = image_name(worker->arena, task.wrapper, link->triple, link->arch);
    struct device_image *image = &batch->images[index];
    *image = (struct device_image){link->triple, link->arch, link->offload_kinds, .link = link,
                                   .started = time_now()};
    if (triple_family(link->triple) == TRIPLE_AMDGPU && !options->amdgpu_lto)
        link_amdgpu(worker, &task, image);
    else if (link_with_clang(worker, &task, image))
        verify_stock_image(worker, options, image);
    label_from_content(worker, image);
    image->ended = time_now();
}

static bool check_links(struct job *job, const struct wrapper_options *options,
                        const device_link_vector *links) {
    for (size_t i = 0; i < links->count; i++)
        if (!check_link(job, &links->items[i]))
            return false;
    return !(options->verify && options->embed_bitcode) ||
           job_error(job, "--verify needs machine code, so it cannot go with --embed-bitcode");
}

const device_image_vector *link_devices(struct job *job, const struct wrapper *wrapper,
                                        const struct host_files *files,
                                        const device_link_vector *links) {
    device_image_vector *images = ARENA_NEW(job->arena, device_image_vector);
    if (links->count == 0 || !check_links(job, &wrapper->options, links))
        return images;
    VECTOR_RESERVE(job->arena, images, links->count);
    images->count = links->count;
    job->threads = wrapper->options.jobs;
    unsigned jobs = job_thread_count(job);
    if (wrapper->options.use_jobserver)
        jobs = workspace_take_slots(wrapper->workspace, jobs);
    job->threads = wrapper->options.dry_run ? 1 : jobs; /* so that the commands come in order */
    struct link_batch batch = {
        {wrapper, files, .command = job, .threads = (unsigned)MAX(jobs / links->count, 1)},
        links,
        images->items};
    job_for_each(job, links->count, link_one, &batch);
    workspace_return_slots(wrapper->workspace);
    return images;
}
