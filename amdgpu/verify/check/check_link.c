#include "amdgpu/verify/check/checks.h"
#include "amdgpu/verify/check/hidden_arguments.h"
#include "amdgpu/verify/check/image_graph.h"
#include "amdgpu/verify/read/records.h"

/* A link computes these metadata keys, and must copy all others unchanged. */
static bool is_linked_key(struct bytes key) {
    static const char *const KEYS[] = {
        ".vgpr_count",
        ".agpr_count",
        ".sgpr_count",
        ".private_segment_fixed_size",
        ".uses_dynamic_stack",
        ".group_segment_fixed_size",
        ".max_flat_workgroup_size",
    };
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (bytes_equal(key, bytes_of_string(KEYS[i])))
            return true;
    return false;
}

static bool is_kept(const struct module *image, const struct module_kernel *compiled,
                    const msgpack_object_kv *entry, const msgpack_object *linked) {
    struct bytes key = metadata_text(&entry->key);
    return is_linked_key(key) || msgpack_object_equal(*linked, entry->val) ||
           (bytes_equal(key, bytes_of_string(".args")) &&
            arguments_are_kept(image, compiled, linked));
}

static void check_kept_keys(const struct image_match *match, struct module_kernel *kernel,
                            const struct module_kernel *compiled) {
    struct arena *scratch = match->scratch;
    struct map linked = {0};
    const msgpack_object_map *entries = &kernel->metadata->via.map;
    for (uint32_t i = entries->size; i-- > 0;)
        *map_slot(scratch, &linked, metadata_text(&entries->ptr[i].key)) = &entries->ptr[i].val;
    entries = &compiled->metadata->via.map;
    for (uint32_t i = 0; i < entries->size; i++) {
        struct bytes key = metadata_text(&entries->ptr[i].key);
        const msgpack_object *value = map_find(&linked, key);
        if (!value || !is_kept(match->image, compiled, &entries->ptr[i], value))
            report_fault(&kernel->subject, "metadata", "%s differs from that in %s",
                         arena_copy(scratch, key.data, key.size), compiled->subject.file);
    }
}

static void check_kept_bits(struct module_kernel *kernel, const struct module_kernel *compiled) {
    for (size_t i = 0; i < KERNEL_DESCRIPTOR_BYTES; i++)
        if (kernel->descriptor.other_bits[i] != compiled->descriptor.other_bits[i])
            report_fault(&kernel->subject, "descriptor",
                         "byte %zu of the descriptor differs from that in %s", i,
                         compiled->subject.file);
}

static void check_target(struct module *image, const struct module *object) {
    const struct target *linked = &image->target;
    const struct target *compiled = &object->target;
    struct arena *arena = subject_arena(&image->subject);
    bool agrees = linked->code_object_version == compiled->code_object_version &&
                  linked->generic_version == compiled->generic_version;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        agrees &=
            compiled->features[i] < FEATURE_OFF || linked->features[i] == compiled->features[i];
    if (!agrees)
        report_fault(&image->subject, "target",
                     "the image is for %s and code object version %u, but %s is for %s and %u",
                     target_id(arena, linked), linked->code_object_version, object->subject.file,
                     target_id(arena, compiled), compiled->code_object_version);
}

static void check_printf_formats(struct module *image, const struct module *object,
                                 const struct map *linked) {
    msgpack_object_array formats = metadata_items(object->printf_formats);
    for (uint32_t i = 0; i < formats.size; i++) {
        struct bytes text = metadata_text(&formats.ptr[i]);
        if (!map_find(linked, text))
            report_fault(&image->subject, "metadata", "amdhsa.printf lacks \"%s\" of %s",
                         arena_copy(subject_arena(&image->subject), text.data, text.size),
                         object->subject.file);
    }
}

static void check_inputs(struct image_match *match) {
    struct module *image = match->image;
    struct map formats = {0};
    msgpack_object_array linked = metadata_items(image->printf_formats);
    for (uint32_t i = 0; i < linked.size; i++)
        *map_slot(match->arena, &formats, metadata_text(&linked.ptr[i])) = image;

    for (size_t i = 0; i < match->inputs.count; i++) {
        const struct module *object = match->inputs.items[i].module;
        if (!match->inputs.items[i].is_linked)
            continue;
        check_target(image, object);
        check_printf_formats(image, object, &formats);
        for (size_t j = 0; j < object->kernels.count; j++) {
            struct subject kernel =
                subject_in(&image->subject, object->kernels.items[j].subject.symbol);
            void **slot =
                map_slot(match->arena, &match->inputs.kernels, bytes_of_string(kernel.symbol));
            if (!*slot)
                report_note(&kernel, "kernel", "this kernel of %s is not in the image",
                            object->subject.file);
            *slot = image; /* so that other copies are not reported */
        }
    }
}

static struct kernel_needs needs_of(const struct image_match *match, const struct image_graph *link,
                                    struct module_kernel *kernel) {
    const struct global_name *global =
        map_find(&match->inputs.globals, bytes_of_string(kernel->subject.symbol));
    const struct linked_object *input = global ? global->chosen.input : NULL;
    const struct module_function *function =
        input ? module_function_at(input->module,
                                   module_symbol_address(input->module, global->chosen.symbol))
              : NULL;
    const struct module_kernel *compiled =
        input ? map_find(&input->module->kernels_by_name, bytes_of_string(kernel->subject.symbol))
              : NULL;
    if (compiled && report_if_empty(kernel, compiled))
        return (struct kernel_needs){0};
    if (!function || !function->kernel) {
        report_fault(&kernel->subject, "kernel", "none of the objects has this kernel");
        return (struct kernel_needs){0};
    }
    if (global->bound && global->address != kernel->entry)
        report_fault(&kernel->subject, "entry",
                     "the entry offset does not lead to the kernel's code from %s",
                     input->module->subject.file);
    const struct reach_graph *graph = &link->graph;
    uint32_t node = node_of_function(input, function);
    bool may_lack_targets = link->may_lack_targets || link->foreign_function;
    bool is_open = reach_of(graph, node, REACH_MISSING_CODE) ||
                   (function->records && reach_of(graph, node, REACH_NO_RECORDS)) ||
                   (may_lack_targets && reach_of(graph, node, REACH_INDIRECT_CALL));
    return (struct kernel_needs){.graph = graph,
                                 .node = node,
                                 .by_link_rules = function->records != NULL,
                                 .is_closed = input->module->is_closed,
                                 .compiled = function->kernel,
                                 .occupancy = function->records ? function->records->occupancy : 0,
                                 .complete = !is_open};
}

/* Type ids decide an indirect call only among the functions whose records are here. */
static void report_foreign_targets(struct module_kernel *kernel, const struct kernel_needs *needs,
                                   const char *foreign_function) {
    if (foreign_function && needs->by_link_rules &&
        reach_of(needs->graph, needs->node, REACH_INDIRECT_CALL))
        report_undecided(&kernel->subject, "indirect-call",
                         "it reaches an indirect call, and the image has code that none of the "
                         "objects has, such as %s: %s",
                         foreign_function,
                         reach_path(needs->graph, needs->node, REACH_INDIRECT_CALL));
}

void check_image_with_objects(struct module *image, const module_vector *objects) {
    struct image_match match;
    struct image_graph link;
    match_image(&match, image, objects);
    check_inputs(&match);
    build_image_graph(&link, &match);
    struct kernel_needs *needs =
        ARENA_ARRAY(match.arena, struct kernel_needs, image->kernels.count);
    for (size_t i = 0; i < image->kernels.count; i++)
        needs[i] = needs_of(&match, &link, &image->kernels.items[i]);
    check_lds_layout(&match, &link, needs);
    for (size_t i = 0; i < image->kernels.count; i++) {
        struct module_kernel *kernel = &image->kernels.items[i];
        if (!needs[i].compiled)
            continue;
        check_kernel_fields(image, kernel, &needs[i]);
        check_hidden_arguments(image, kernel, &needs[i]);
        check_kept_bits(kernel, needs[i].compiled);
        if (kernel->metadata && needs[i].compiled->metadata)
            check_kept_keys(&match, kernel, needs[i].compiled);
        arena_release(match.scratch);
        report_unknown_code(kernel, &needs[i]);
        report_foreign_targets(kernel, &needs[i], link.foreign_function);
    }
}
