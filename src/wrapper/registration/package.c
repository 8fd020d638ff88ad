#include "wrapper/registration/package.h"

#include "offload/bundle.h"
#include "wrapper/command/programs.h"
#include "wrapper/command/triple.h"

static const char *bundle_id(struct arena *arena, const char *kind, const char *triple,
                             const char *arch) {
    size_t dashes = 0;
    for (const char *at = triple; *at; at++)
        dashes += *at == '-';
    /* The triple has four parts here, even if the last is empty. */
    return arena_format(arena, "%s-%s%s-%s", kind, triple, dashes < 3 ? "-" : "", arch);
}

static bool package_hip(struct job *job, const struct wrapper *wrapper,
                        const device_image_vector *images, struct bytes *bundle) {
    struct arena *arena = job->arena;
    const struct wrapper_options *options = &wrapper->options;
    const char *host = triple_of_this_machine(arena);
    if (triple_family(options->host_triple) == TRIPLE_CPU)
        host = arena_format(arena, "%s-unknown-linux-gnu",
                            triple_machine(arena, options->host_triple));
    bundle_entry_vector entries = {0};
    VECTOR_PUSH(arena, &entries, (struct bundle_entry){.id = bundle_id(arena, "host", host, "")});
    for (size_t i = 0; i < images->count; i++) {
        const struct device_image *image = &images->items[i];
        VECTOR_PUSH(arena, &entries,
                    (struct bundle_entry){.id = bundle_id(arena, "hip", image->triple, image->arch),
                                          .content = image->content});
    }
    *bundle = bundle_write(arena, entries.items, entries.count);
    if (options->compress && !bundle_compress(job, *bundle, options->compression_level, bundle))
        return false;
    return !options->save_temps ||
           workspace_write(job, wrapper->workspace, intermediate_name(arena, wrapper, "hipfb"),
                           *bundle);
}

static bool package_cuda(struct job *job, const struct wrapper *wrapper,
                         const device_image_vector *images, struct bytes *fatbin) {
    const char *output =
        workspace_path(job, wrapper->workspace, intermediate_name(job->arena, wrapper, "fatbin"));
    if (!output)
        return false;
    string_vector command = {0};
    VECTOR_PUSH(job->arena, &command, find_fatbinary(job->arena, &wrapper->options));
    VECTOR_PUSH(job->arena, &command, "-64");
    VECTOR_PUSH(job->arena, &command, "--create");
    VECTOR_PUSH(job->arena, &command, output);
    for (size_t i = 0; i < images->count; i++) {
        const struct device_image *image = &images->items[i];
        if (!starts_with(image->arch, "sm_"))
            return job_error(job, "a CUDA fatbinary cannot hold an image for %s '%s'",
                             image->triple, image->arch);
        const char *path = workspace_write(
            job, wrapper->workspace, image_name(job->arena, wrapper, image->triple, image->arch),
            image->content);
        if (!path)
            return false;
        VECTOR_PUSH(job->arena, &command,
                    arena_format(job->arena, "--image3=kind=elf,sm=%s,file=%s",
                                 image->arch + strlen("sm_"), path));
    }
    return workspace_run(job, wrapper->workspace, &command) == 0 &&
           workspace_read(job, wrapper->workspace, command.items[0], output, fatbin);
}

static struct package package_openmp(struct job *job, const struct wrapper *wrapper,
                                     const struct device_image *image) {
    bool is_bitcode =
        wrapper->options.embed_bitcode || file_kind_of(image->content) == FILE_BITCODE;
    struct offload_image entry = {is_bitcode ? IMAGE_BITCODE : IMAGE_OBJECT, OFFLOAD_OPENMP,
                                  image->triple, image->arch, .content = image->content};
    struct package package = {.image_size = image->content.size};
    package.content = offload_binary_write(job->arena, &entry, &package.image_offset);
    return package;
}

bool package_images(struct job *job, const struct wrapper *wrapper,
                    const device_image_vector *images, enum offload_kind kind,
                    package_vector *packages) {
    struct arena *arena = job->arena;
    device_image_vector chosen = {0};
    for (size_t i = 0; i < images->count; i++)
        if (images->items[i].offload_kinds & kind)
            VECTOR_PUSH(arena, &chosen, images->items[i]);
    if (kind == OFFLOAD_OPENMP) {
        for (size_t i = 0; i < chosen.count; i++)
            VECTOR_PUSH(arena, packages, package_openmp(job, wrapper, &chosen.items[i]));
        return true;
    }
    struct package all = {0};
    if (!(kind == OFFLOAD_HIP ? package_hip : package_cuda)(job, wrapper, &chosen, &all.content))
        return false;
    VECTOR_PUSH(arena, packages, all);
    return true;
}
