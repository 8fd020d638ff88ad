/* The finished images of --override-image and --embed-image: ELF files, or containers of them. */
#include "format/elf_file.h"
#include "offload/containers.h"
#include "support/input_file.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/images.h"

/* A cubin has its architecture in the low byte of e_flags. From this ABI on, it is in the second.
 */
enum { CUDA_ABI_WITH_SECOND_BYTE = 8 };

struct given {
    struct job *job;
    const struct wrapper_options *options;
    const char *path;
    enum offload_kind kind;
    device_image_vector *images;
};

static bool read_arch(struct job *job, const struct elf_file *file, const char *triple,
                      const char **arch) {
    const Elf64_Ehdr *header = &file->header;
    struct target target;
    switch (triple_family(triple)) {
    case TRIPLE_AMDGPU:
        if (!target_read(job, file, &target))
            return false;
        *arch = target_id(job->arena, &target);
        return true;
    case TRIPLE_NVPTX: {
        unsigned shift = header->e_ident[EI_ABIVERSION] >= CUDA_ABI_WITH_SECOND_BYTE ? 8 : 0;
        *arch = arena_format(job->arena, "sm_%u", header->e_flags >> shift & 0xff);
        return true;
    }
    default:
        *arch = "";
        return true;
    }
}

static bool add_image(const struct given *given, struct bytes content) {
    struct job *job = given->job;
    struct device_image image = {given->options->triple, given->options->arch, given->kind, content,
                                 .origin = given->path};
    if (!image.triple || !image.arch) {
        struct elf_file file;
        const char *own_triple = triple_of_elf_machine(elf_machine_of(content));
        if (!own_triple)
            return job_error(job,
                             "%s is not an ELF image of a known target; give --triple and --arch",
                             job_path(job, given->path));
        if (!elf_read(job, given->path, content, &file) ||
            (!image.arch && !read_arch(job, &file, own_triple, &image.arch)))
            return false;
        image.triple = image.triple ? image.triple : own_triple;
    }
    VECTOR_PUSH(job->arena, given->images, image);
    return true;
}

static bool add_file(const struct given *given, struct bytes content) {
    enum file_kind kind = file_kind_of(content);
    if (kind != FILE_BUNDLE && kind != FILE_OFFLOAD_BINARY)
        return add_image(given, content);
    contained_vector entries = {0};
    size_t before = given->images->count;
    if (!open_containers(given->job, given->path, content, 0, &entries))
        return false;
    for (size_t i = 0; i < entries.count; i++)
        if (!entries.items[i].is_host && !add_image(given, entries.items[i].image.content))
            return false;
    return given->images->count > before ||
           job_error(given->job, "%s holds no image", job_path(given->job, given->path));
}

static bool add_value(struct given *given, const char *value) {
    size_t length = strcspn(value, "=");
    given->kind = offload_kind_by_name(bytes_of(value, length));
    if (!value[length] || given->kind == OFFLOAD_NONE || given->kind == OFFLOAD_SYCL)
        return job_error(given->job, "expected hip=FILE, cuda=FILE or openmp=FILE, but got '%s'",
                         job_path(given->job, value));
    given->path = value + length + 1;
    const struct input_file *file = input_file_open(given->job, given->path);
    return file && add_file(given, file->content);
}

const device_image_vector *read_given_images(struct job *job, const struct wrapper *wrapper,
                                             const string_vector *values) {
    struct given given = {job, &wrapper->options,
                          .images = ARENA_NEW(job->arena, device_image_vector)};
    for (size_t i = 0; i < values->count; i++)
        if (!add_value(&given, values->items[i]))
            return NULL;
    return given.images;
}
