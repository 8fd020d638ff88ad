/* --json. docs/objinfo.md has the schema; a key is never removed or changed within a version. */
#include "inspect/output.h"

#include "support/json.h"

enum { SCHEMA_VERSION = 1 };

/* The text of a large library runs to a hundred megabytes, so it is not kept. */
static void flush(const struct view *view, struct json *json) {
    (void)fwrite(json->text.data, 1, json->text.size, view->stream);
    json->text.size = 0;
}

static void start(const struct view *view, struct json *json) {
    *json = (struct json){.text = {.arena = view->arena}};
    json_open_object(json, NULL);
    json_number(json, "version", SCHEMA_VERSION);
}

static void finish(const struct view *view, struct json *json) {
    json_close_object(json);
    buffer_puts(&json->text, "\n");
    flush(view, json);
}

static void write_number_or_null(struct json *json, const char *key, bool is_known,
                                 uint64_t number) {
    if (is_known)
        json_number(json, key, number);
    else
        json_string(json, key, NULL);
}

static void write_kernel(struct json *json, const char *key, const struct inventory *inventory,
                         const struct listed_kernel *kernel) {
    if (!kernel) {
        json_string(json, key, NULL);
        return;
    }
    json_open_object(json, key);
    json_string(json, "name", kernel_spelling(inventory, kernel, SPELLED_SYMBOL));
    json_string(json, "demangled", kernel_spelling(inventory, kernel, SPELLED_DEMANGLED));
    json_string(json, "file", kernel->owner->input);
    json_number(json, "image", kernel->owner->number);
    json_string(json, "target", kernel->owner->target);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        int64_t value = kernel->figures[i];
        if (i == FIGURE_DYNAMIC_STACK)
            json_bool(json, FIGURE_KINDS[i].json_key, value);
        else
            write_number_or_null(json, FIGURE_KINDS[i].json_key, value != FIGURE_UNKNOWN,
                                 (uint64_t)value);
    }
    bool has_occupancy = kernel->figures[FIGURE_OCCUPANCY] != FIGURE_UNKNOWN;
    json_string(json, "occupancy_limit", has_occupancy ? occupancy_limit_key(kernel->limit) : NULL);
    write_number_or_null(json, "wavefront_size", has_occupancy, kernel->wave_size);
    json_close_object(json);
}

static void write_image(struct json *json, const struct code_object *object) {
    json_open_object(json, NULL);
    json_number(json, "number", object->number);
    json_string(json, "file", object->input);
    json_string(json, "name", object->file.name);
    json_string(json, "kind", code_kind_name(object->kind));
    json_string(json, "target", object->target);
    write_number_or_null(json, "code_object_version", object->version, object->version);
    json_number(json, "bytes", object->file.content.size);
    write_number_or_null(json, "kernel_count", is_machine_code(object), object->kernels.count);
    json_close_object(json);
}

void print_inventory_json(const struct view *view, const struct inventory *inventory,
                          const listed_kernel_vector *kernels, bool is_complete) {
    struct json json;
    start(view, &json);
    json_bool(&json, "complete", is_complete);
    json_open_array(&json, "images");
    for (size_t i = 0; i < inventory->objects.count; i++)
        if (inventory->objects.items[i]->selected)
            write_image(&json, inventory->objects.items[i]);
    json_close_array(&json);
    if (kernels) {
        json_open_array(&json, "kernels");
        for (size_t i = 0; i < kernels->count && !ferror(view->stream); i++) {
            write_kernel(&json, NULL, inventory, kernels->items[i]);
            flush(view, &json);
        }
        json_close_array(&json);
    }
    finish(view, &json);
}

static void write_change(struct json *json, const struct comparison *comparison,
                         const struct kernel_change *change) {
    struct kernel_pair pair = change->pair;
    json_open_object(json, NULL);
    json_string(json, "outcome", outcome_name(change->outcome));
    json_bool(json, "failed", change->fails);
    json_open_array(json, "changed");
    for (enum figure figure = 0; pair.before && pair.after && figure < FIGURE_COUNT; figure++)
        if (figure_changed(pair, figure))
            json_string(json, NULL, FIGURE_KINDS[figure].json_key);
    json_close_array(json);
    json_open_array(json, "past_threshold");
    for (size_t figure = 0; figure < FIGURE_COUNT; figure++)
        if (change->failed_figures >> figure & 1)
            json_string(json, NULL, FIGURE_KINDS[figure].json_key);
    json_close_array(json);
    write_kernel(json, "old", comparison->before, pair.before);
    write_kernel(json, "new", comparison->after, pair.after);
    json_close_object(json);
}

void print_comparison_json(const struct view *view, const struct comparison *comparison) {
    struct json json;
    start(view, &json);
    json_number(&json, "failures", comparison->failures);
    json_open_object(&json, "counts");
    for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        json_number(&json, outcome_name(outcome), comparison->counts[outcome]);
    json_close_object(&json);
    json_open_array(&json, "changes");
    for (size_t i = 0; i < comparison->changes.count && !ferror(view->stream); i++) {
        write_change(&json, comparison, &comparison->changes.items[i]);
        flush(view, &json);
    }
    json_close_array(&json);
    finish(view, &json);
}
