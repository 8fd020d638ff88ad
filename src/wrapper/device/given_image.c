/* The finished images of --override-image and --embed-image: ELF files, or containers of them. */
#include "format/elf_file.h"
#include "offload/bundle.h"
#include "support/input_file.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/device_link.h"

/* A cubin has its architecture in the low byte of e_flags. From this ABI on, it is in the second.
 */
enum { CUDA_ABI_WITH_SECOND_BYTE = 8 };

struct given {
    struct wrapper *wrapper;
    const char *path;
    enum offload_kind kind;
    device_link_vector *links;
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

static bool add_image(const struct given *given, struct bytes image) {
    struct job *job = given->wrapper->job;
    const struct wrapper_options *options = &given->wrapper->options;
    struct device_unit *unit = ARENA_NEW(job->arena, struct device_unit);
    unit->origin = given->path;
    struct device_link link = {options->triple, .arch = options->arch, .offload_kinds = given->kind,
                               .image = image};
    VECTOR_PUSH(job->arena, &link.units, unit);
    if (!link.triple || !link.arch) {
        struct elf_file file;
        const char *own_triple = triple_of_elf_machine(elf_machine_of(image));
        if (!own_triple)
            return job_error(job,
                             "%s is not an ELF image of a known target; give --triple and --arch",
                             given->path);
        if (!elf_read(job, given->path, image, &file) ||
            (!link.arch && !read_arch(job, &file, own_triple, &link.arch)))
            return false;
        link.triple = link.triple ? link.triple : own_triple;
    }
    VECTOR_PUSH(job->arena, given->links, link);
    return true;
}

static bool add_file(const struct given *given, struct bytes content) {
    struct job *job = given->wrapper->job;
    bundle_entry_vector entries = {0};
    offload_image_vector images = {0};
    size_t before = given->links->count;
    if (file_kind_of(content) == FILE_BUNDLE)
        bundle_read(job, given->path, content, &entries);
    else if (file_kind_of(content) == FILE_OFFLOAD_BINARY)
        offload_binary_read(job, given->path, content, &images);
    else
        return add_image(given, content);
    for (size_t i = 0; i < entries.count && job_ok(job); i++)
        if (!starts_with(entries.items[i].id, "host-"))
            add_image(given, entries.items[i].content);
    for (size_t i = 0; i < images.count && job_ok(job); i++)
        add_image(given, images.items[i].content);
    return job_ok(job) &&
           (given->links->count > before || job_error(job, "%s holds no image", given->path));
}

bool read_given_images(struct wrapper *wrapper, const string_vector *values,
                       device_link_vector *links) {
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        size_t length = strcspn(value, "=");
        enum offload_kind kind = offload_kind_by_name(bytes_of(value, length));
        if (!value[length] || kind == OFFLOAD_NONE || kind == OFFLOAD_SYCL)
            return job_error(wrapper->job,
                             "expected hip=FILE, cuda=FILE or openmp=FILE, but got '%s'", value);
        struct given given = {wrapper, value + length + 1, kind, links};
        const struct input_file *file = input_file_open(wrapper->job, given.path);
        if (!file || !add_file(&given, file->content))
            return false;
    }
    return true;
}
