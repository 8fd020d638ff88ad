/* --explain: where each of a kernel's numbers comes from. */
#include "amdgpu/graph/first_uses.h"
#include "amdgpu/kernel/causes.h"
#include "report/advice.h"
#include "report/report.h"

#include <inttypes.h>

enum { TARGETS_NAMED = 8 };

struct explanation {
    struct path_finder *paths;
    const struct resources *resources;
    struct job scratch;
    const struct kernel_resources *kernel;
    struct buffer text;
    first_use_vector uses; /* sorted by what is used */
};

static const char *label(const struct explanation *explanation, node_id node) {
    const struct facts *facts = explanation->resources->facts;
    return node_label(&explanation->scratch, facts, node_at(facts, node));
}

static int by_used(const void *left, const void *right) {
    return compare_numbers(((const struct first_use *)left)->used,
                           ((const struct first_use *)right)->used);
}

static const struct node *first_user(const struct explanation *explanation, node_id used) {
    const struct first_use *use = bsearch(&(struct first_use){used, 0}, explanation->uses.items,
                                          explanation->uses.count, sizeof *use, by_used);
    return node_at(explanation->resources->facts, use->user);
}

static const char *text_of(const struct explanation *explanation, const struct path *path) {
    return path_text(&explanation->scratch, explanation->resources->facts, path);
}

static struct path put_path(struct explanation *explanation, const char *lead,
                            enum resource resource) {
    struct path path = deciding_path(explanation->paths, explanation->scratch.arena,
                                     explanation->kernel->kernel->node, resource);
    buffer_printf(&explanation->text, "\n    %s%s", lead, text_of(explanation, &path));
    return path;
}

static void explain_registers(struct explanation *explanation) {
    struct buffer *text = &explanation->text;
    const struct objlink_kernel *given = &explanation->kernel->given;
    const struct usage *total = explanation->kernel->total;
    buffer_printf(text, "\n  VGPRs: %u", given->vgprs);
    if (given->vgprs != total->vgprs && explanation->kernel->kernel->mode.family->unified_agprs)
        buffer_printf(text, " (%u, and from register %u on the AGPRs)", total->vgprs,
                      given->vgprs - given->agprs);
    else if (given->vgprs != total->vgprs)
        buffer_printf(text, " (%u, but as many are allocated as AGPRs)", total->vgprs);
    put_path(explanation, "", RESOURCE_VGPRS);
    if (given->agprs) {
        buffer_printf(text, "\n  AGPRs: %u", given->agprs);
        put_path(explanation, "", RESOURCE_AGPRS);
    }
    buffer_printf(text, "\n  SGPRs: %u (%u, and %u that are reserved)", given->sgprs, total->sgprs,
                  given->sgprs - total->sgprs);
    put_path(explanation, "", RESOURCE_SGPRS);
}

static void put_frames(struct explanation *explanation, const struct path *path) {
    const struct component *previous = NULL;
    for (size_t i = 0; i < path->nodes.count; i++) {
        const struct node *node = path->nodes.items[i];
        const struct component *component = component_of(explanation->resources->totals, node->id);
        if (component == previous || component->frames == 0)
            continue;
        previous = component;
        buffer_printf(&explanation->text, "\n    %8u  %s%s", component->frames,
                      component->count > 1 ? "each frame, once, of the cycle through " : "",
                      label(explanation, node->id));
    }
}

static void explain_stack(struct explanation *explanation) {
    struct buffer *text = &explanation->text;
    const struct kernel_resources *kernel = explanation->kernel;
    const struct usage *total = kernel->total;
    buffer_printf(text, "\n  Stack: %u bytes%s", kernel->given.stack_bytes,
                  kernel->given.dynamic_stack ? ", and dynamic" : "");
    if (kernel->given.stack_bytes > total->stack)
        buffer_printf(text, " (set by %s; the calls need %u)",
                      kernel->given.stack_bytes == kernel->requested_stack ? "--stack-size"
                                                                           : "the compiler",
                      total->stack);
    else if (kernel->given.stack_bytes < total->stack)
        buffer_printf(text, " (the processor's limit; the frames add up to %u)", total->stack);
    if (total->stack) {
        struct path path = put_path(explanation, "", RESOURCE_STACK);
        put_frames(explanation, &path);
    }
    if (total->flags & USES_ALLOCA)
        put_path(explanation, "dynamic alloca: ", resource_of_flag(USES_ALLOCA));
    if (total->flags & USES_ANY_POINTER)
        put_path(explanation,
                 "a pointer that may lead out of the image: ", resource_of_flag(USES_ANY_POINTER));
    if (total->flags & USES_RECURSION) {
        struct path path = put_path(explanation, "recursion: ", resource_of_flag(USES_RECURSION));
        struct path cycle =
            cycle_through(explanation->paths, explanation->scratch.arena, path_end(&path)->id);
        buffer_printf(text, "\n    cycle: %s", text_of(explanation, &cycle));
    }
}

static void put_variable(struct explanation *explanation, const struct placed_variable *placed) {
    struct buffer *text = &explanation->text;
    const struct symbol *variable = placed->variable.symbol;
    if (lds_space_of(variable) == SPACE_BARRIERS)
        buffer_printf(text, "\n    barrier %u, %" PRIu64 " in all", barrier_id(placed->address),
                      variable->size / BARRIER_SIZE);
    else if (variable->size)
        buffer_printf(text, "\n    at %6" PRIu64 ", %6" PRIu64 " bytes", placed->address,
                      variable->size);
    else
        buffer_printf(text, "\n    at %6" PRIu64 ",      dynamic", placed->address);
    const struct node *user = first_user(explanation, placed->variable.node);
    buffer_printf(text, "  %s, used by %s in %s", label(explanation, placed->variable.node),
                  label(explanation, user->id), user->object->name);
}

static void explain_lds(struct explanation *explanation) {
    const struct kernel_resources *kernel = explanation->kernel;
    const struct lds_layout *lds = explanation->resources->lds;
    buffer_printf(&explanation->text, "\n  LDS: %u bytes", kernel->given.lds_bytes);
    if (kernel->lds_group == NO_LDS_GROUP)
        return;
    const struct lds_extent *extent = &lds->groups[kernel->lds_group].of[SPACE_LDS];
    if (extent->top > extent->floor)
        buffer_printf(&explanation->text,
                      " (%" PRIu64 " are unused, for alignment or to match other kernels)",
                      extent->top - extent->floor);
    const struct lds_tie *tie = &lds->groups[kernel->lds_group].tie;
    if (tie->variable && extent->top > extent->floor)
        buffer_printf(&explanation->text, "\n    %s", lds_tie_text(&explanation->scratch, tie));
    if (kernel->total->largest_lds)
        put_path(explanation, "largest: ", RESOURCE_LDS);
    placed_variable_vector variables =
        lds_variables_of(explanation->scratch.arena, lds, kernel->lds_group);
    for (size_t i = 0; i < variables.count; i++)
        put_variable(explanation, &variables.items[i]);
}

static void put_targets(struct explanation *explanation, struct edges targets) {
    struct buffer *text = &explanation->text;
    if (targets.count == 0)
        buffer_puts(text, "\n      no target");
    for (uint32_t i = 0; i < MIN(targets.count, TARGETS_NAMED); i++)
        buffer_printf(text, "\n      -> %s", label(explanation, targets.items[i].target));
    if (targets.count > TARGETS_NAMED)
        buffer_printf(text, "\n      and %u more targets", targets.count - TARGETS_NAMED);
}

static void put_type_id(struct explanation *explanation, struct first_use use) {
    const struct facts *facts = explanation->resources->facts;
    struct buffer *text = &explanation->text;
    const char *name = node_at(facts, use.used)->name;
    const char *user = node_at(facts, use.user)->name;
    if (range_has(facts->casts, use.used) && use.used == facts->casts.first + CAST_TO_ANY)
        buffer_printf(text, "\n    possible cast, since type %s has no target of its own", user);
    else if (range_has(facts->casts, use.used))
        buffer_printf(
            text, "\n    possible cast, since no call matches these, and type %s could run them",
            user);
    else if (range_has(facts->type_patterns, use.used))
        buffer_printf(text, "\n    type %s, which may lack a prototype", name);
    else if (use.used == facts->cast_call)
        buffer_printf(text, "\n    any type, first called in %s, whose pointer may be cast",
                      label(explanation, use.user));
    else if (name)
        buffer_printf(text, "\n    type %s, first called in %s", name,
                      label(explanation, use.user));
    else
        buffer_puts(text, "\n    any type");
    put_targets(explanation, callees_of(explanation->resources->totals->graph, use.used));
}

static void explain_indirect_calls(struct explanation *explanation) {
    const struct facts *facts = explanation->resources->facts;
    const char *heading = "\n  Indirect calls:";
    bool has_casts = false;
    for (size_t i = 0; i < explanation->uses.count; i++) {
        struct first_use use = explanation->uses.items[i];
        if (!range_has(facts->type_ids, use.used))
            continue;
        buffer_puts(&explanation->text, heading);
        heading = "";
        put_type_id(explanation, use);
        has_casts |= range_has(facts->casts, use.used) || use.used == facts->cast_call;
    }
    if (has_casts)
        buffer_puts(&explanation->text,
                    "\n    If no pointer is cast, --indirect-calls=typeid leaves those out.");
}

static void put_saving(struct buffer *text, const char **joint, uint32_t amount, const char *what) {
    if (amount == 0)
        return;
    buffer_printf(text, "%s%u fewer %s", *joint, amount, what);
    *joint = " and ";
}

static void explain_occupancy(struct explanation *explanation) {
    struct buffer *text = &explanation->text;
    const struct occupancy *occupancy = &explanation->kernel->occupancy;
    struct savings savings = savings_for_one_more_wave(explanation->kernel);
    buffer_printf(text, "\n  Occupancy: %u of %u waves per SIMD, limited by %s", occupancy->waves,
                  occupancy->allowed[LIMITED_BY_HARDWARE], occupancy_limit_name(occupancy->limit));
    if (savings.is_capped)
        buffer_puts(
            text,
            "\n    the compiler reserved more registers than are used, for amdgpu_waves_per_eu");
    if (savings.waves == 0)
        return;
    const char *joint = "\n    ";
    put_saving(text, &joint, savings.vgprs, "VGPRs");
    put_saving(text, &joint, savings.sgprs, "SGPRs");
    put_saving(text, &joint, savings.lds_bytes, "bytes of LDS");
    buffer_printf(text, " would give %u waves", savings.waves);
}

static void explain_without_records(struct explanation *explanation) {
    const struct objlink_kernel *given = &explanation->kernel->given;
    buffer_printf(&explanation->text,
                  "\n  It has no records, so its registers and stack are as the compiler set them."
                  "\n  VGPRs: %u\n  AGPRs: %u\n  SGPRs: %u\n  Stack: %u bytes%s",
                  given->vgprs, given->agprs, given->sgprs, given->stack_bytes,
                  given->dynamic_stack ? ", and dynamic" : "");
}

static void print_explanation(struct path_finder *paths, const struct resources *resources,
                              const struct kernel_resources *kernel, first_use_vector uses) {
    struct job scratch = job_scratch(paths->job);
    struct explanation explanation = {
        paths, resources, scratch, kernel, .text.arena = scratch.arena, .uses = uses};
    VECTOR_SORT(&explanation.uses, by_used);
    buffer_printf(&explanation.text, "%s (%s, wave%u, workgroups of up to %u)",
                  kernel_label(&scratch, kernel->kernel),
                  resources->facts->resolution->target.processor->name,
                  kernel->given.wavefront_size, kernel->given.max_workgroup_size);
    if (kernel->has_records) {
        explain_registers(&explanation);
        explain_stack(&explanation);
    } else {
        explain_without_records(&explanation);
    }
    explain_lds(&explanation);
    explain_indirect_calls(&explanation);
    explain_occupancy(&explanation);
    job_message(paths->job, OBJLINK_OUTPUT, buffer_string(&explanation.text));
    arena_release(scratch.arena);
}

void print_explanations(struct path_finder *paths, const struct resources *resources,
                        id_vector kernels) {
    for (size_t first = 0; first < kernels.count; first += FIRST_USES_BATCH) {
        size_t count = MIN(kernels.count - first, FIRST_USES_BATCH);
        node_id nodes[FIRST_USES_BATCH];
        for (size_t i = 0; i < count; i++)
            nodes[i] = resources->kernels[kernels.items[first + i]].kernel->node;
        struct arena *scratch = arena_child(paths->job->arena);
        const first_use_vector *uses = find_first_uses(scratch, resources->totals, nodes, count);
        for (size_t i = 0; i < count; i++)
            print_explanation(paths, resources, &resources->kernels[kernels.items[first + i]],
                              uses[i]);
        arena_release(scratch);
    }
}
