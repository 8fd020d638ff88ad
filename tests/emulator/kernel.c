#include "kernel.h"

enum { LDS_LIMIT = 65536, ENTRY_ALIGNMENT = 256, WAVE32_BIT = 10, DYNAMIC_STACK_BIT = 11 };

void kernel_open(struct kernel *kernel, const struct image *image, const msgpack_object *metadata) {
    char *name = metadata_text(metadata, ".symbol");
    struct symbol symbol = image_require(image, name);
    free(name);
    *kernel = (struct kernel){image, metadata, metadata_text(metadata, ".name"),
                              .address = symbol.address};
    if (symbol.size != sizeof kernel->descriptor || symbol.address % sizeof kernel->descriptor)
        fail(FAULT, "%s is not an aligned descriptor", symbol.name);
    memcpy(&kernel->descriptor, image_bytes_of(image, symbol), sizeof kernel->descriptor);
    if ((symbol.address + (uint64_t)kernel->descriptor.entry) % ENTRY_ALIGNMENT)
        fail(FAULT, "the code of %s is not aligned", kernel->name);
}

void kernel_close(struct kernel *kernel) {
    free(kernel->name);
}

static void grant_registers(const struct kernel *kernel, struct grant *grant) {
    const struct descriptor *descriptor = &kernel->descriptor;
    const struct processor *processor = kernel->image->processor;
    unsigned granule = processor->has_agprs || grant->lanes == 32 ? 8 : 4;
    unsigned both = granule * (bit_field(descriptor->rsrc1, 0, 6) + 1);
    grant->vgprs = processor->has_agprs ? 4 * (bit_field(descriptor->rsrc3, 0, 6) + 1) : both;
    grant->vgprs = MIN(grant->vgprs, both);
    grant->agprs = both - grant->vgprs;
    grant->sgprs = processor->generation > 9 ? SGPRS : 8 * (bit_field(descriptor->rsrc1, 6, 4) + 1);
}

/* HIP reads the metadata and ROCr the descriptor, so a kernel has only what both give it. */
static uint32_t agreed(const struct kernel *kernel, uint32_t described, const char *key) {
    return (uint32_t)MIN(described, metadata_number(kernel->metadata, key));
}

struct grant kernel_grant(const struct kernel *kernel, const struct dispatch *dispatch) {
    const struct descriptor *descriptor = &kernel->descriptor;
    struct grant grant = {kernel->name, kernel->image,
                          .lanes = bit_field(descriptor->properties, WAVE32_BIT, 1) ? 32 : 64};
    grant_registers(kernel, &grant);
    grant.lds_bytes =
        agreed(kernel, descriptor->lds_bytes, ".group_segment_fixed_size") + dispatch->dynamic_lds;
    grant.stack_bytes = agreed(kernel, descriptor->stack_bytes, ".private_segment_fixed_size");
    if (agreed(kernel, bit_field(descriptor->properties, DYNAMIC_STACK_BIT, 1),
               ".uses_dynamic_stack"))
        grant.stack_bytes = MAX(grant.stack_bytes, dispatch->dynamic_stack);
    grant.stack_bytes = (uint32_t)round_up(grant.stack_bytes, 4);

    const uint32_t *size = dispatch->group_size;
    uint64_t items = (uint64_t)size[0] * size[1] * size[2];
    uint64_t most_items = metadata_number(kernel->metadata, ".max_flat_workgroup_size");
    if (items > most_items)
        fail(FAULT, "%s allows only %" PRIu64 " work-items", kernel->name, most_items);
    if (grant.lds_bytes > LDS_LIMIT)
        fail(FAULT, "%s has more LDS than the processor", kernel->name);
    if (metadata_number(kernel->metadata, ".wavefront_size") != grant.lanes)
        fail(FAULT, "the metadata and the descriptor of %s differ in wave size", kernel->name);
    return grant;
}
