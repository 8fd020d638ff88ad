/* AMDGPUUsage, "Code Object V5 Metadata", has the kinds of arguments. */
#include "kernel.h"

/* The compiler may load a little more than the arguments that it wants. */
enum { SEGMENT_GRANULE = 64, SERVICE_BYTES = 64 };

/* What would belong to a service of the runtime is zeros that can only be read. */
static uint64_t service_buffer(struct memory *memory) {
    return memory_allocate(memory, SERVICE_BYTES, READ)->address;
}

static uint64_t hidden_value(const struct kernel *kernel, const struct dispatch *dispatch,
                             const char *kind) {
    const char *axis;
    if ((axis = after(kind, "block_count_")) && is_among(axis, "x y z"))
        return dispatch->groups[*axis - 'x'];
    if ((axis = after(kind, "group_size_")) && is_among(axis, "x y z"))
        return dispatch->group_size[*axis - 'x'];
    if (after(kind, "remainder_") || after(kind, "global_offset_"))
        return 0;
    if (equal(kind, "grid_dims")) {
        unsigned last = 2;
        while (last && dispatch->groups[last] == 1 && dispatch->group_size[last] == 1)
            last--;
        return last + 1;
    }
    if (equal(kind, "dynamic_lds_size"))
        return dispatch->dynamic_lds;
    if (is_among(kind, "shared_base private_base"))
        return (equal(kind, "shared_base") ? LDS_APERTURE : STACK_APERTURE) >> 32;
    if (is_among(kind, "hostcall_buffer printf_buffer heap_v1 default_queue completion_action "
                       "multigrid_sync_arg queue_ptr"))
        return service_buffer(kernel->image->memory);
    if (equal(kind, "none"))
        return garbage();
    fail(FAULT, "%s has an argument of the unknown kind hidden_%s", kernel->name, kind);
}

static uint64_t value_for(const struct kernel *kernel, const struct dispatch *dispatch,
                          const char *kind, size_t *values_taken) {
    if (after(kind, "hidden_"))
        return hidden_value(kernel, dispatch, after(kind, "hidden_"));
    if (equal(kind, "global_buffer") && !dispatch->has_only_values)
        return dispatch->buffer;
    if (*values_taken == dispatch->value_count)
        fail(USAGE, "%s takes more arguments than were given", kernel->name);
    return dispatch->values[(*values_taken)++];
}

struct region *write_arguments(const struct kernel *kernel, const struct dispatch *dispatch) {
    uint64_t segment_size = metadata_number(kernel->metadata, ".kernarg_segment_size");
    struct region *segment =
        memory_allocate(kernel->image->memory, round_up(segment_size, SEGMENT_GRANULE), READ);
    fill_with_garbage(segment->bytes, segment->size);
    msgpack_object_array arguments = metadata_array(kernel->metadata, ".args");
    for (size_t i = 0, values_taken = 0; i < arguments.size; i++) {
        uint64_t offset = metadata_number(&arguments.ptr[i], ".offset");
        uint64_t size = metadata_number(&arguments.ptr[i], ".size");
        if (offset > segment_size || size > segment_size - offset)
            fail(FAULT, "an argument of %s lies outside their segment", kernel->name);
        char *kind = metadata_text(&arguments.ptr[i], ".value_kind");
        uint64_t value = value_for(kernel, dispatch, kind, &values_taken);
        free(kind);
        if (size > sizeof value)
            fail(USAGE, "%s has an argument of more than 8 bytes", kernel->name);
        memcpy(segment->bytes + offset, &value, size);
    }
    return segment;
}
