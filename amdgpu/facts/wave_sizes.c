/* Not every compiler records the wave size, but a function often shows it, and so does its object.
 */
#include "amdgpu/abi/unwind.h"
#include "amdgpu/facts/steps.h"
#include "amdgpu/isa/machine_code.h"

enum { WAVE_FLAGS = USES_WAVE32 | USES_WAVE64 };

static uint32_t certain_flag(unsigned size) {
    return size == 32 ? USES_WAVE32 : size == 64 ? USES_WAVE64 : 0;
}

static uint32_t likely_flag(unsigned size) {
    return size == 32 ? USES_LIKELY_WAVE32 : size == 64 ? USES_LIKELY_WAVE64 : 0;
}

/* Sizes are powers of two, so a set of them is their OR. The flag for a function that shows nothing
 * itself. Wave32 in the unwind tables may be only the default, so alone it proves nothing. */
static uint32_t flag_of_object(unsigned shown, unsigned unwound) {
    if (unwound == (32 | 64))
        return 0;
    if (shown ? shown == unwound : unwound == 64)
        return certain_flag(unwound);
    return likely_flag(shown ? shown : unwound);
}

static unsigned read_own_size(const struct family *family, struct node *function) {
    if (!(function->own.flags & WAVE_FLAGS))
        function->own.flags |= certain_flag(code_wave_size(
            family,
            bytes_of(function->section->header->content.data + function->offset, function->size)));
    return (function->own.flags & USES_WAVE32 ? 32 : 0) |
           (function->own.flags & USES_WAVE64 ? 64 : 0);
}

static bool is_recorded_callee(const struct node *function) {
    return node_has_records(function) && !function->is_kernel;
}

void infer_wave_sizes(struct facts_draft *draft, const struct object *object) {
    const struct resolution *resolution = draft->facts->resolution;
    const struct family *family = resolution->target.processor->family;
    const struct object_draft *own = &draft->objects[object->index];
    if (!family->has_wgp_mode || object->records.count == 0)
        return;
    struct node *functions = &draft->facts->nodes.items[own->first_function];
    unsigned shown = 0;
    for (size_t i = 0; i < own->kernels.count; i++)
        shown |= own->kernels.items[i].mode.wave_size;
    for (size_t i = 0; i < own->functions.count; i++)
        if (is_recorded_callee(&functions[i]))
            shown |= read_own_size(family, &functions[i]);
    /* The optimizer has compared the sizes that the functions of its pieces ask for. */
    if (resolution->members.items[object->index]->is_piece)
        return;
    uint32_t flag = flag_of_object(shown, unwind_wave_sizes(&object->elf));
    for (size_t i = 0; i < own->functions.count; i++)
        if (is_recorded_callee(&functions[i]) && !(functions[i].own.flags & WAVE_FLAGS))
            functions[i].own.flags |= flag;
}
