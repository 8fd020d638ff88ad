/* --callgraph: all that the kernels reach, with the paths that decide their numbers marked. */
#include "amdgpu/graph/paths.h"
#include "report/report.h"
#include "support/json.h"
#include "support/printable.h"

enum { LONGEST_LINE = 60 };

static const struct {
    enum resource resource;
    const char *name;
    const char *color;
} MARKS[] = {
    {RESOURCE_VGPRS, "VGPRs", "red3"},    {RESOURCE_AGPRS, "AGPRs", "darkorange2"},
    {RESOURCE_SGPRS, "SGPRs", "purple3"}, {RESOURCE_STACK, "stack", "blue3"},
    {RESOURCE_LDS, "LDS", "forestgreen"},
};

struct drawing {
    struct path_finder *paths;
    const uint32_t *ranks;
    struct job scratch;
    struct buffer text;
    uint8_t *marks;     /* by rank: a bit for each of MARKS whose path leaves the node */
    uint32_t *drawn_by; /* by rank: the last node with an edge to it */
};

/* In a label, a backslash starts an escape and an ampersand an entity. Long names are folded. */
static void put_text(struct buffer *text, const char *name) {
    for (size_t column = 1; *name; column++) {
        size_t length = utf8_length(name);
        if (length == 0 || control_size(name))
            buffer_puts(text, "?");
        else if (*name == '"' || *name == '\\')
            buffer_printf(text, "\\%c", *name);
        else if (*name == '&')
            buffer_puts(text, "&amp;");
        else
            buffer_append(text, name, length);
        if (column >= LONGEST_LINE && *name == ' ') {
            buffer_puts(text, "\\n");
            column = 0;
        }
        name += MAX(length, 1);
    }
}

static void put_usage(struct buffer *text, const struct node *node) {
    if (node->kind == NODE_LDS && node->own.largest_lds)
        buffer_printf(text, "\\n%u bytes", node->own.largest_lds);
    if (!node_has_records(node))
        return;
    buffer_printf(text, "\\n%u VGPRs", node->own.vgprs);
    if (node->own.agprs)
        buffer_printf(text, ", %u AGPRs", node->own.agprs);
    buffer_printf(text, ", %u SGPRs", node->own.sgprs);
    if (node->own.stack)
        buffer_printf(text, ", frame %u", node->own.stack);
}

static void put_node(struct drawing *drawing, const struct node *node) {
    static const char *const STYLES[] = {[NODE_CODE] = "",
                                         [NODE_TYPE_ID] = ", style=\"rounded,dashed\"",
                                         [NODE_DATA] = ", shape=note",
                                         [NODE_LDS] = ", shape=cylinder"};
    struct buffer *text = &drawing->text;
    buffer_printf(text, "  n%u [label=\"", drawing->ranks[node->id]);
    put_text(text, node_label(&drawing->scratch, drawing->paths->totals->facts, node));
    if (node->kind == NODE_CODE && node->object) {
        buffer_puts(text, "\\n");
        put_text(text, node->object->name);
    }
    put_usage(text, node);
    buffer_printf(text, "\"%s];\n",
                  node->is_kernel ? ", style=filled, fillcolor=gray90" : STYLES[node->kind]);
    arena_release(drawing->scratch.arena);
}

static void put_edge(struct drawing *drawing, node_id from, node_id to) {
    struct buffer names = {.arena = drawing->scratch.arena};
    struct buffer colors = {.arena = drawing->scratch.arena};
    for (size_t i = 0; i < COUNT_OF(MARKS); i++) {
        if (!(drawing->marks[drawing->ranks[from]] >> i & 1) ||
            path_next(drawing->paths, from, MARKS[i].resource) != to)
            continue;
        buffer_printf(&names, "%s%s", names.size ? ", " : "", MARKS[i].name);
        buffer_printf(&colors, "%s%s", colors.size ? ":" : "", MARKS[i].color);
    }
    buffer_printf(&drawing->text, "  n%u -> n%u", drawing->ranks[from], drawing->ranks[to]);
    if (names.size)
        buffer_printf(&drawing->text, " [label=\"%s\", color=\"%s\", penwidth=2]",
                      buffer_string(&names), buffer_string(&colors));
    buffer_puts(&drawing->text, ";\n");
}

/* Paths that meet go on together, so each node is marked once. */
static void mark_paths(struct drawing *drawing, node_id kernel) {
    for (size_t i = 0; i < COUNT_OF(MARKS); i++)
        for (node_id node = kernel; node && !(drawing->marks[drawing->ranks[node]] >> i & 1);
             node = path_next(drawing->paths, node, MARKS[i].resource))
            drawing->marks[drawing->ranks[node]] |= (uint8_t)(1U << i);
}

void save_call_graph(struct path_finder *paths, const char *file) {
    struct job *job = paths->job;
    const struct totals *totals = paths->totals;
    const kernel_vector *kernels = &totals->graph->selection->kernels;
    struct drawing drawing = {paths,
                              totals->ranks,
                              job_scratch(job),
                              {.arena = job->arena},
                              ARENA_ARRAY(job->arena, uint8_t, totals->reached.count + 1),
                              ARENA_ARRAY(job->arena, node_id, totals->reached.count + 1)};
    for (size_t i = 0; i < kernels->count; i++)
        mark_paths(&drawing, kernels->items[i]->node);
    buffer_puts(&drawing.text, "digraph calls {\n"
                               "  node [shape=box, fontname=Helvetica, fontsize=11];\n"
                               "  edge [color=gray50, fontname=Helvetica, fontsize=10];\n");
    for (size_t n = totals->reached.count; n-- > 0;) {
        node_id node = totals->reached.items[n];
        put_node(&drawing, node_at(totals->facts, node));
        struct edges callees = callees_of(totals->graph, node);
        for (uint32_t i = 0; i < callees.count; i++) {
            node_id *drawn_by = &drawing.drawn_by[totals->ranks[callees.items[i].target]];
            if (*drawn_by != node)
                put_edge(&drawing, node, callees.items[i].target);
            *drawn_by = node;
        }
    }
    buffer_puts(&drawing.text, "}\n");
    report_save(job, file, &drawing.text);
}
