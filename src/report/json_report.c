/* --report. docs/reports.md is the schema: keys may be added, but never changed or removed. */
#include "names/names.h"
#include "report/advice.h"
#include "report/report.h"
#include "support/json.h"

enum { SCHEMA_VERSION = 1 };

struct report {
    struct path_finder *paths;
    const struct lds_layout *lds;
    struct arena *scratch;
    struct json json;
};

static void put_names(struct report *report, const char *name, const char *object) {
    json_string(&report->json, "name", name);
    json_string(&report->json, "demangled", name ? demangle(report->scratch, name) : NULL);
    json_string(&report->json, "object", object);
}

static void put_node(struct report *report, const struct node *node) {
    static const char *const KINDS[] = {[NODE_CODE] = "function",
                                        [NODE_TYPE_ID] = "type_id",
                                        [NODE_DATA] = "data",
                                        [NODE_LDS] = "lds"};
    json_open_object(&report->json, NULL);
    json_string(&report->json, "kind", KINDS[node->kind]);
    put_names(report, node->name, node->object ? node->object->given_name : NULL);
    json_close_object(&report->json);
}

static void put_path(struct report *report, const char *key, const struct path *path) {
    json_open_object(&report->json, key);
    json_open_array(&report->json, "nodes");
    for (size_t i = 0; i < path->nodes.count; i++)
        put_node(report, path->nodes.items[i]);
    json_close_array(&report->json);
    json_number(&report->json, "omitted", path->omitted);
    json_close_object(&report->json);
}

static void put_paths(struct report *report, const struct kernel_resources *kernel) {
    const struct usage *total = kernel->total;
    const struct {
        const char *key;
        enum resource resource;
        bool exists;
    } paths[] = {
        {"vgprs", RESOURCE_VGPRS, kernel->has_records},
        {"agprs", RESOURCE_AGPRS, total->agprs > 0},
        {"sgprs", RESOURCE_SGPRS, kernel->has_records},
        {"stack", RESOURCE_STACK, total->stack > 0},
        {"lds", RESOURCE_LDS, total->largest_lds > 0},
        {"alloca", resource_of_flag(USES_ALLOCA), total->flags & USES_ALLOCA},
        {"any_pointer", resource_of_flag(USES_ANY_POINTER), total->flags & USES_ANY_POINTER},
        {"recursion", resource_of_flag(USES_RECURSION),
         kernel->has_records && (total->flags & USES_RECURSION)},
    };
    json_open_object(&report->json, "paths");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i].exists)
            continue;
        struct path path =
            deciding_path(report->paths, report->scratch, kernel->kernel->node, paths[i].resource);
        put_path(report, paths[i].key, &path);
        if (paths[i].resource == resource_of_flag(USES_RECURSION)) {
            path = cycle_through(report->paths, report->scratch, path_end(&path)->id);
            put_path(report, "cycle", &path);
        }
    }
    json_close_object(&report->json);
}

static void put_lds(struct report *report, const struct kernel_resources *kernel,
                    enum lds_space space) {
    struct json *json = &report->json;
    placed_variable_vector variables =
        lds_variables_of(report->scratch, report->lds, kernel->lds_group);
    json_open_array(json, space == SPACE_LDS ? "lds_variables" : "barriers");
    for (size_t i = 0; i < variables.count; i++) {
        const struct symbol *variable = variables.items[i].variable.symbol;
        if (lds_space_of(variable) != space)
            continue;
        json_open_object(json, NULL);
        put_names(report, variable->name, variable->object->given_name);
        if (space == SPACE_LDS) {
            json_number(json, "address", variables.items[i].address);
            json_number(json, "size", variable->size);
            json_number(json, "alignment", symbol_alignment(variable));
        } else {
            json_number(json, "first_id", barrier_id(variables.items[i].address));
            json_number(json, "count", variable->size / BARRIER_SIZE);
        }
        json_close_object(json);
    }
    json_close_array(json);
}

static void put_occupancy(struct json *json, const struct kernel_resources *kernel) {
    struct savings savings = savings_for_one_more_wave(kernel);
    json_number(json, "occupancy", kernel->occupancy.waves);
    json_string(json, "occupancy_limit", occupancy_limit_key(kernel->occupancy.limit));
    if (savings.waves == 0) {
        json_string(json, "next_occupancy", NULL);
        return;
    }
    json_open_object(json, "next_occupancy");
    json_number(json, "occupancy", savings.waves);
    json_number(json, "fewer_vgprs", savings.vgprs);
    json_number(json, "fewer_sgprs", savings.sgprs);
    json_number(json, "fewer_lds_bytes", savings.lds_bytes);
    json_close_object(json);
}

static void put_kernel(struct report *report, const struct kernel_resources *kernel) {
    struct json *json = &report->json;
    const struct objlink_kernel *given = &kernel->given;
    json_open_object(json, NULL);
    put_names(report, given->name, given->object);
    json_bool(json, "has_records", kernel->has_records);
    json_number(json, "vgprs", given->vgprs);
    json_number(json, "agprs", given->agprs);
    json_number(json, "sgprs", given->sgprs);
    json_number(json, "stack_bytes", given->stack_bytes);
    json_bool(json, "dynamic_stack", given->dynamic_stack);
    json_number(json, "lds_bytes", given->lds_bytes);
    json_number(json, "named_barriers", given->named_barriers);
    json_number(json, "wavefront_size", given->wavefront_size);
    json_number(json, "max_workgroup_size", given->max_workgroup_size);
    put_occupancy(json, kernel);
    put_paths(report, kernel);
    put_lds(report, kernel, SPACE_LDS);
    put_lds(report, kernel, SPACE_BARRIERS);
    json_close_object(json);
}

static void put_type_id(struct report *report, node_id type_id) {
    const struct totals *totals = report->paths->totals;
    struct json *json = &report->json;
    if (!totals->ranks[type_id])
        return;
    json_open_object(json, NULL);
    json_string(json, "type_id", node_at(totals->facts, type_id)->name);
    json_open_array(json, "callers");
    id_vector callers = callers_of(path_callers(report->paths), type_id);
    for (size_t i = 0; i < callers.count; i++)
        put_node(report, node_at(totals->facts, callers.items[i]));
    json_close_array(json);
    json_open_array(json, "targets");
    struct edges targets = callees_of(totals->graph, type_id);
    for (size_t i = 0; i < targets.count; i++)
        put_node(report, node_at(totals->facts, targets.items[i].target));
    json_close_array(json);
    json_close_object(json);
}

void save_json_report(struct path_finder *paths, const struct resources *resources,
                      const char *file) {
    struct job *job = paths->job;
    const struct facts *facts = resources->facts;
    struct report report = {
        paths, resources->lds, arena_child(job->arena), {.text.arena = job->arena}};
    struct json *json = &report.json;
    json_open_object(json, NULL);
    json_number(json, "schema_version", SCHEMA_VERSION);
    json_string(json, "target", target_id(job->arena, &facts->resolution->target));
    json_number(json, "code_object_version", facts->resolution->target.code_object_version);
    json_open_array(json, "kernels");
    for (size_t i = 0; i < resources->count; i++) {
        put_kernel(&report, &resources->kernels[i]);
        arena_release(report.scratch);
    }
    json_close_array(json);
    json_open_array(json, "indirect_calls");
    for (uint32_t i = 0; i < facts->type_ids.count; i++)
        put_type_id(&report, facts->type_ids.first + i);
    json_close_array(json);
    json_close_object(json);
    buffer_puts(&json->text, "\n");
    report_save(job, file, &json->text);
}
