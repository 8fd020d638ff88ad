/* The tables of kernels and of images. Each column is as wide as its widest cell, and the name
 * comes last, in the room that is left. */
#include "inspect/output.h"

#include <inttypes.h>

enum { MOST_COLUMNS = 12, WIDEST_FILE = 24, ROOM_FOR_NAMES = 32, CONTINUATION_INDENT = 2 };

struct column {
    const char *heading; /* NULL leaves the column out */
    bool is_number;
    size_t width;
};

struct table {
    struct column columns[MOST_COLUMNS];
    size_t column_count;
    string_vector cells; /* row by row */
};

/* Returns the width of a row, with the space that follows it. */
static size_t measure(struct table *table) {
    size_t total = 0;
    for (size_t c = 0; c < table->column_count; c++) {
        struct column *column = &table->columns[c];
        if (!column->heading)
            continue;
        column->width = strlen(column->heading);
        for (size_t i = c; i < table->cells.count; i += table->column_count)
            column->width = MAX(column->width, strlen(table->cells.items[i]));
        total += column->width + 1;
    }
    return total;
}

/* Prints the headings if `cells` is NULL. Without a name, the row ends in its last cell. */
static void print_row(FILE *stream, const struct table *table, const char *const *cells,
                      const char *name) {
    for (size_t c = 0; c < table->column_count; c++) {
        const struct column *column = &table->columns[c];
        bool ends_row = !name && c + 1 == table->column_count;
        int padding = ends_row ? 0 : (int)column->width;
        if (column->heading)
            (void)fprintf(stream, "%*s%s", column->is_number ? padding : -padding,
                          cells ? cells[c] : column->heading, ends_row ? "" : " ");
    }
    (void)fprintf(stream, "%s\n", name ? name : "");
}

const char **names_to_show(const struct view *view, const struct inventory *inventory,
                           size_t width) {
    if (view->names == NAMES_SHORT)
        return short_names(view->arena, &inventory->names, width);
    size_t count = inventory->names.symbols.count;
    const char **names = ARENA_ARRAY(view->arena, const char *, count);
    enum spelling spelling = view->names == NAMES_FULL ? SPELLED_DEMANGLED : SPELLED_SYMBOL;
    for (size_t i = 0; i < count; i++)
        names[i] =
            printable(view->arena, name_index_spellings(&inventory->names, i)->items[spelling]);
    return names;
}

static const char *number_text(struct arena *arena, int64_t number) {
    return number == FIGURE_UNKNOWN ? "?" : arena_format(arena, "%" PRId64, number);
}

static const char *occupancy_text(struct arena *arena, const struct listed_kernel *kernel) {
    static const char *const LIMITS[OCCUPANCY_LIMIT_COUNT] = {[LIMITED_BY_HARDWARE] = "max",
                                                              [LIMITED_BY_VGPRS] = "VGPRs",
                                                              [LIMITED_BY_SGPRS] = "SGPRs",
                                                              [LIMITED_BY_LDS] = "LDS",
                                                              [LIMITED_BY_WORKGROUP] = "group"};
    int64_t waves = kernel->figures[FIGURE_OCCUPANCY];
    return waves == FIGURE_UNKNOWN
               ? " ? ?"
               : arena_format(arena, "%2" PRId64 " %s", waves, LIMITS[kernel->limit]);
}

/* The path or the archive member that holds the object, without the entry of its container. */
static const char *file_of(struct arena *arena, const struct code_object *object) {
    const char *name = object->file.name;
    size_t size = strlen(object->input);
    if (object->file.is_member)
        size += strcspn(name + size, ")") + 1;
    return arena_copy(arena, name, MIN(size, strlen(name)));
}

/* The length of the folders that all inputs start with. */
static size_t common_folder_size(const struct inventory *inventory) {
    const char *first = inventory->objects.items[0]->input;
    size_t size = strlen(first);
    for (size_t i = 1; i < inventory->objects.count; i++)
        while (strncmp(first, inventory->objects.items[i]->input, size) != 0)
            size--;
    while (size && first[size - 1] != '/')
        size--;
    return size;
}

/* By the number of the object. */
static const char **files_to_show(const struct view *view, const struct inventory *inventory) {
    const char **files = ARENA_ARRAY(view->arena, const char *, inventory->objects_found);
    size_t common = common_folder_size(inventory);
    for (size_t i = 0; i < inventory->objects.count; i++) {
        const struct code_object *object = inventory->objects.items[i];
        const char *file = file_of(view->arena, object);
        if (view->names == NAMES_SHORT) {
            file += common;
            if (strlen(file) > WIDEST_FILE)
                file = arena_format(view->arena, "...%s", file + strlen(file) - WIDEST_FILE + 3);
        }
        files[object->number] = printable(view->arena, file);
    }
    return files;
}

static void add_kernel_row(const struct view *view, struct table *table,
                           const struct listed_kernel *kernel, const char *file) {
    struct arena *arena = view->arena;
    const int64_t *figures = kernel->figures;
    const char *cells[] = {
        file,
        printable(arena, kernel->owner->target),
        number_text(arena, figures[FIGURE_VGPRS]),
        number_text(arena, figures[FIGURE_AGPRS]),
        number_text(arena, figures[FIGURE_SGPRS]),
        arena_format(arena, "%s/%s", number_text(arena, figures[FIGURE_VGPR_SPILLS]),
                     number_text(arena, figures[FIGURE_SGPR_SPILLS])),
        arena_format(arena, "%" PRId64 "%s", figures[FIGURE_STACK],
                     figures[FIGURE_DYNAMIC_STACK] ? "+" : ""),
        number_text(arena, figures[FIGURE_LDS]),
        number_text(arena, figures[FIGURE_WORKGROUP]),
        number_text(arena, figures[FIGURE_CODE]),
        occupancy_text(arena, kernel),
    };
    table->column_count = COUNT_OF(cells);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        VECTOR_PUSH(arena, &table->cells, cells[i]);
}

static struct table kernel_table(const struct view *view, const struct inventory *inventory,
                                 listed_kernel_vector kernels) {
    /* clang-format off */
    struct table table = {.columns = {
        {.heading = NULL}, {.heading = "Target"}, {"VGPRs", .is_number = true}, {"AGPRs", .is_number = true},
        {"SGPRs", .is_number = true}, {"Spills", .is_number = true}, {"Stack", .is_number = true},
        {"LDS", .is_number = true}, {"Group", .is_number = true}, {"Code", .is_number = true},
        {.heading = "Occupancy"}}};
    /* clang-format on */
    const char **files = files_to_show(view, inventory);
    for (size_t i = 0; i < inventory->objects.count; i++) {
        const struct code_object *object = inventory->objects.items[i];
        if (object->file.is_member || object->input != inventory->objects.items[0]->input)
            table.columns[0].heading = "File";
    }
    for (size_t i = 0; i < kernels.count; i++)
        add_kernel_row(view, &table, kernels.items[i], files[kernels.items[i]->owner->number]);
    return table;
}

static size_t longest_name(const char **names, listed_kernel_vector kernels) {
    size_t longest = 0;
    for (size_t i = 0; i < kernels.count; i++)
        longest = MAX(longest, strlen(names[kernels.items[i]->name]));
    return longest;
}

/* Where the figures leave too little room, each name gets a line of its own below them. */
void print_kernel_table(const struct view *view, const struct inventory *inventory,
                        listed_kernel_vector kernels) {
    if (kernels.count == 0) {
        (void)fputs("There are no kernels.\n", view->stream);
        return;
    }
    struct table table = kernel_table(view, inventory, kernels);
    size_t used = measure(&table);
    size_t room = view->width - MIN(used, view->width);
    bool is_tight = view->names == NAMES_SHORT && room < ROOM_FOR_NAMES;
    const char **names =
        names_to_show(view, inventory, is_tight ? view->width - CONTINUATION_INDENT : room);
    bool has_own_lines = is_tight && longest_name(names, kernels) > room;
    print_row(view->stream, &table, NULL, has_own_lines ? NULL : "Kernel");
    for (size_t i = 0; i < kernels.count && !ferror(view->stream); i++) {
        const char *name = names[kernels.items[i]->name];
        print_row(view->stream, &table, &table.cells.items[i * table.column_count],
                  has_own_lines ? NULL : name);
        if (has_own_lines)
            (void)fprintf(view->stream, "%*s%s\n", CONTINUATION_INDENT, "", name);
    }
}

void print_image_table(const struct view *view, const struct inventory *inventory) {
    struct arena *arena = view->arena;
    /* clang-format off */
    struct table table = {.columns = {
        {"Number", .is_number = true}, {.heading = "Target"}, {.heading = "Kind"}, {"Version", .is_number = true},
        {"Kernels", .is_number = true}, {"Bytes", .is_number = true}, {.heading = "File"}}};
    /* clang-format on */
    const char **files = files_to_show(view, inventory);
    for (size_t i = 0; i < inventory->objects.count; i++) {
        const struct code_object *object = inventory->objects.items[i];
        const char *cells[] = {
            number_text(arena, (int64_t)object->number),
            printable(arena, object->target),
            code_kind_name(object->kind),
            object->version ? number_text(arena, object->version) : "-",
            !is_machine_code(object) ? "?" : number_text(arena, (int64_t)object->kernels.count),
            number_text(arena, (int64_t)object->file.content.size),
            files[object->number],
        };
        table.column_count = COUNT_OF(cells);
        for (size_t c = 0; object->selected && c < COUNT_OF(cells); c++)
            VECTOR_PUSH(arena, &table.cells, cells[c]);
    }
    measure(&table);
    print_row(view->stream, &table, NULL, NULL);
    for (size_t i = 0; i < table.cells.count; i += table.column_count)
        print_row(view->stream, &table, &table.cells.items[i], NULL);
}
