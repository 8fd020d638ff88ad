#include "wrapper/registration/outputs.h"

#include "wrapper/registration/registration.h"
#include "wrapper/scan/older_driver.h"

struct writer {
    struct job *job;
    const struct wrapper *wrapper;
    const device_image_vector *images;
    time_trace *trace;
};

static bool package(const struct writer *writer, enum offload_kind kind, package_vector *packages) {
    uint64_t start = time_now();
    bool packaged = package_images(writer->job, writer->wrapper, writer->images, kind, packages);
    time_trace_add(writer->job->arena, writer->trace, "Bundle linked output", start);
    return packaged;
}

/* Some modes write one file for one runtime, so their device code must be of one language. */
static bool package_only_kind(const struct writer *writer, const char *option,
                              package_vector *packages) {
    unsigned kinds = offload_kinds_of(writer->images);
    if (kinds == OFFLOAD_NONE)
        return job_error(writer->job, "%s: the inputs hold no device code", option);
    if (!is_power_of_two(kinds))
        return job_error(writer->job, "%s: the device code is of more than one language", option);
    return package(writer, (enum offload_kind)kinds, packages);
}

static struct output_file *write_output(const struct writer *writer, struct bytes content) {
    const char *path = writer->wrapper->host.output;
    if (writer->wrapper->options.dry_run)
        return NULL;
    struct output_file *file = output_file_open(
        writer->job, strcmp(path, "-") == 0 ? "/dev/stdout" : path, content.size, OUTPUT_PLAIN);
    return file && output_file_write(writer->job, file, 0, content) ? file : NULL;
}

struct output_file *write_fatbin(struct job *job, const struct wrapper *wrapper,
                                 const device_image_vector *images, time_trace *trace) {
    const struct writer writer = {job, wrapper, images, trace};
    package_vector packages = {0};
    if (!package_only_kind(&writer, "--emit-fatbin-only", &packages))
        return NULL;
    struct buffer all = {.arena = job->arena};
    for (size_t i = 0; i < packages.count; i++)
        buffer_append(&all, packages.items[i].content.data, packages.items[i].content.size);
    return write_output(&writer, buffer_bytes(&all));
}

static bool choose_module_format(struct job *job, const struct host_line *line,
                                 enum module_format *format) {
    const char *output = line->output;
    *format = ends_with(output, ".ll") || strcmp(output, "-") == 0 ? MODULE_TEXT
              : ends_with(output, ".bc")                           ? MODULE_BITCODE
                                                                   : MODULE_OBJECT;
    if (!line->has_output || (*format == MODULE_OBJECT && !ends_with(output, ".o")))
        return job_error(job, "--embed-image needs -o with a name in .o, .bc or .ll");
    return line->inputs.count == 0 ||
           job_error(job, "--embed-image takes no other input, but got %s",
                     line->inputs.items[0].name);
}

struct output_file *write_jit_module(struct job *job, const struct wrapper *wrapper,
                                     const device_image_vector *images, time_trace *trace) {
    const struct writer writer = {job, wrapper, images, trace};
    image_entry_vector entries = {0};
    struct registration registration = {(enum offload_kind)offload_kinds_of(images),
                                        .entries = &entries};
    enum module_format format;
    struct bytes module;
    bool is_built = choose_module_format(job, &wrapper->host, &format) &&
                    package_only_kind(&writer, "--embed-image", &registration.packages) &&
                    list_image_entries(job, images, &entries) &&
                    build_registration(job, wrapper, &registration, format, &module);
    return is_built ? write_output(&writer, module) : NULL;
}

static bool has_early_hip_code(const struct host_files *files) {
    for (size_t i = 0; i < files->units.count; i++)
        if (files->units.items[i].image.is_early_hip)
            return true;
    return false;
}

/* Returns the object's path, or NULL after an error. */
static const char *register_kind(const struct writer *writer, const struct host_files *files,
                                 enum offload_kind kind) {
    struct job *job = writer->job;
    struct registration registration = {.kind = kind};
    if (kind == OFFLOAD_HIP) {
        registration.has_early_entries = has_early_hip_code(files);
        registration.older_suffixes = older_driver_suffixes(job, files);
    }
    if (!package(writer, kind, &registration.packages))
        return NULL;
    uint64_t start = time_now();
    struct bytes object;
    if (!build_registration(job, writer->wrapper, &registration, MODULE_OBJECT, &object))
        return NULL;
    const char *suffix = arena_format(job->arena, "%s.image.wrapper.o", offload_kind_name(kind));
    const char *path =
        workspace_write(job, writer->wrapper->workspace,
                        intermediate_name(job->arena, writer->wrapper, suffix), object);
    time_trace_add(job->arena, writer->trace, "Wrap bundled images", start);
    return path;
}

const string_vector *write_registration_objects(struct job *job, const struct wrapper *wrapper,
                                                const struct host_files *files,
                                                const device_image_vector *images,
                                                time_trace *trace) {
    static const enum offload_kind KINDS[] = {OFFLOAD_OPENMP, OFFLOAD_CUDA, OFFLOAD_HIP};
    const struct writer writer = {job, wrapper, images, trace};
    string_vector *objects = ARENA_NEW(job->arena, string_vector);
    for (size_t i = 0; i < COUNT_OF(KINDS) && job_ok(job); i++)
        if (offload_kinds_of(images) & KINDS[i])
            VECTOR_PUSH(job->arena, objects, register_kind(&writer, files, KINDS[i]));
    return objects;
}
