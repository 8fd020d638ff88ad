#include "amdgpu/kernel/causes.h"

#include <inttypes.h>

enum { VARIABLES_NAMED = 5 };

const char *vgpr_causes(struct path_finder *paths, const struct kernel_resources *kernel) {
    struct buffer text = {.arena = paths->job->arena};
    buffer_printf(&text, "  %u VGPRs: %s", kernel->total->vgprs,
                  deciding_path_text(paths, kernel->kernel->node, RESOURCE_VGPRS));
    if (kernel->total->agprs)
        buffer_printf(&text, "\n  %u AGPRs: %s", kernel->total->agprs,
                      deciding_path_text(paths, kernel->kernel->node, RESOURCE_AGPRS));
    return buffer_string(&text);
}

static int largest_first(const void *left, const void *right) {
    const struct placed_variable *a = left;
    const struct placed_variable *b = right;
    if (a->variable.symbol->size != b->variable.symbol->size)
        return compare_numbers(b->variable.symbol->size, a->variable.symbol->size);
    return a->address != b->address ? compare_numbers(a->address, b->address)
                                    : compare_lds_names(&a->variable, &b->variable);
}

static void name_largest(const struct job *job, const struct lds_layout *lds, uint32_t group,
                         enum lds_space space, struct buffer *text) {
    struct job scratch = job_scratch(job);
    placed_variable_vector variables = lds_variables_of(scratch.arena, lds, group);
    VECTOR_SORT(&variables, largest_first);
    size_t found = 0;
    for (size_t i = 0; i < variables.count; i++) {
        const struct symbol *variable = variables.items[i].variable.symbol;
        if (lds_space_of(variable) == space && variable->size && found++ < VARIABLES_NAMED)
            buffer_printf(text, "  %" PRIu64 " bytes: '%s' in %s\n", variable->size,
                          display_name(&scratch, variable->name), variable->object->name);
    }
    if (found > VARIABLES_NAMED)
        buffer_printf(text, "  and %zu more\n", found - VARIABLES_NAMED);
    arena_release(scratch.arena);
}

const char *lds_tie_text(const struct job *job, const struct lds_tie *tie) {
    return arena_format(job->arena, "'%s' is placed to suit %s, which uses more LDS below it",
                        display_name(job, tie->variable->name), kernel_label(job, tie->kernel));
}

const char *lds_causes(struct path_finder *paths, const struct lds_layout *lds,
                       const struct kernel_resources *kernel, enum lds_space space) {
    struct buffer text = {.arena = paths->job->arena};
    name_largest(paths->job, lds, kernel->lds_group, space, &text);
    const struct lds_extent *extent =
        kernel->lds_group != NO_LDS_GROUP ? &lds->groups[kernel->lds_group].of[SPACE_LDS] : NULL;
    uint32_t own_bytes = descriptor_get(&kernel->kernel->descriptor, KD_LDS_SIZE);
    if (own_bytes && space == SPACE_LDS)
        buffer_printf(
            &text,
            "  %u bytes: laid out by the compiler, which may have moved private arrays there\n",
            own_bytes);
    if (extent && space == SPACE_LDS && extent->top > extent->floor)
        buffer_printf(&text,
                      "  %" PRIu64 " bytes: unused, for alignment or to match other kernels\n",
                      extent->top - extent->floor);
    if (extent && space == SPACE_LDS && lds->groups[kernel->lds_group].tie.variable)
        buffer_printf(&text, "  %s\n  " LDS_TIE_ADVICE "\n",
                      lds_tie_text(paths->job, &lds->groups[kernel->lds_group].tie));
    buffer_printf(
        &text, "  call path: %s",
        deciding_path_text(paths, kernel->kernel->node,
                           space == SPACE_LDS ? RESOURCE_LDS : resource_of_flag(USES_BARRIER)));
    return buffer_string(&text);
}
