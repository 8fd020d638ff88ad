#include "diagnose/source_lines.h"

#include "diagnose/debug_image.h"
#include "support/map.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
    X(dwarf_attr_integrate) X(dwarf_begin_elf) X(dwarf_child) X(dwarf_filesrc) \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_get_units) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) \
    X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_new_oom_handler) X(dwarf_siblingof) X(dwarf_tag) \
    X(elf_memory) X(elf_version)
/* clang-format on */

#define DECLARE(name) __typeof__(name) *(name);
#define BIND(name) complete &= (libdw->name = (__typeof__(name) *)dlsym(handle, #name)) != NULL;

struct libdw {
    LIBDW_FUNCTIONS(DECLARE)
};

/* The child process releases nothing, since it ends right after its answers. */
struct search {
    struct arena arena;
    const struct resolution *resolution;
    const struct object *of_pieces; /* that describes them; or NULL */
    source_place_vector places;
    int answers; /* a file that gets each line, or an empty string, with its NUL */
    struct libdw libdw;
    struct map readers; /* by object */
};

struct reader {
    struct arena *arena;
    const struct libdw *libdw;
    VECTOR(Dwarf_Die) units;
    struct map variables; /* from a symbol's name to its line; filled at the first need */
    bool has_listed_variables;
};

static bool load_libdw(struct libdw *libdw) {
    void *handle = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return false;
    bool complete = true;
    LIBDW_FUNCTIONS(BIND)
    return complete && libdw->elf_version(EV_CURRENT) != EV_NONE;
}

/* libdw's own handler would run the exit handlers of the program that we are a part of. */
__attribute__((noreturn)) static void give_up(void) {
    _exit(EXIT_FAILURE);
}

static struct reader *open_reader(struct search *search, const struct object *object) {
    const struct libdw *libdw = &search->libdw;
    struct reader *reader = ARENA_NEW(&search->arena, struct reader);
    *reader = (struct reader){.arena = &search->arena, .libdw = libdw};
    struct bytes image = debug_image_of(&search->arena, object);
    Elf *elf = image.size ? libdw->elf_memory((char *)image.data, image.size) : NULL;
    Dwarf *dwarf = elf ? libdw->dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return reader;
    libdw->dwarf_new_oom_handler(dwarf, give_up);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; libdw->dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        VECTOR_PUSH(&search->arena, &reader->units, unit);
    return reader;
}

static const char *format_line(const struct reader *reader, const char *file, uint64_t line) {
    return file && line ? arena_format(reader->arena, "%s:%zu", file, (size_t)line) : NULL;
}

static const char *line_of_code(const struct reader *reader, uint64_t address) {
    const struct libdw *libdw = reader->libdw;
    for (size_t i = 0; i < reader->units.count; i++) {
        Dwarf_Line *row = libdw->dwarf_getsrc_die(&reader->units.items[i], address);
        int line;
        if (row && libdw->dwarf_lineno(row, &line) == 0)
            return format_line(reader, libdw->dwarf_linesrc(row, NULL, NULL), (unsigned)line);
    }
    return NULL;
}

static const char *text_of(const struct libdw *libdw, Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Attribute value;
    return libdw->dwarf_formstring(libdw->dwarf_attr_integrate(entry, attribute, &value));
}

static bool read_number(const struct libdw *libdw, Dwarf_Die *entry, unsigned attribute,
                        Dwarf_Word *number) {
    Dwarf_Attribute value;
    return libdw->dwarf_formudata(libdw->dwarf_attr_integrate(entry, attribute, &value), number) ==
           0;
}

/* dwarf_decl_file would refuse file 0, which in DWARF 5 is the unit's own. */
static void add_variable(struct reader *reader, Dwarf_Die *entry, Dwarf_Files *files) {
    const struct libdw *libdw = reader->libdw;
    const char *name = text_of(libdw, entry, DW_AT_linkage_name);
    name = name ? name : text_of(libdw, entry, DW_AT_name);
    Dwarf_Word file;
    Dwarf_Word line;
    if (name && read_number(libdw, entry, DW_AT_decl_file, &file) &&
        read_number(libdw, entry, DW_AT_decl_line, &line))
        *map_slot(reader->arena, &reader->variables, bytes_of_string(name)) =
            (void *)format_line(reader, libdw->dwarf_filesrc(files, file, NULL, NULL), line);
}

/* Lists the variables of the unit and of its namespaces. */
static void list_variables(struct reader *reader, Dwarf_Die unit) {
    const struct libdw *libdw = reader->libdw;
    Dwarf_Files *files;
    VECTOR(Dwarf_Die) scopes = {0};
    if (libdw->dwarf_getsrcfiles(&unit, &files, NULL) == 0)
        VECTOR_PUSH(reader->arena, &scopes, unit);
    while (scopes.count) {
        Dwarf_Die entry = scopes.items[--scopes.count];
        for (int end = libdw->dwarf_child(&entry, &entry); !end;
             end = libdw->dwarf_siblingof(&entry, &entry)) {
            if (libdw->dwarf_tag(&entry) == DW_TAG_namespace)
                VECTOR_PUSH(reader->arena, &scopes, entry);
            else if (libdw->dwarf_tag(&entry) == DW_TAG_variable)
                add_variable(reader, &entry, files);
        }
    }
}

static const char *line_of_data(struct reader *reader, const struct section *section,
                                uint64_t offset) {
    for (size_t i = 0; i < reader->units.count && !reader->has_listed_variables; i++)
        list_variables(reader, reader->units.items[i]);
    reader->has_listed_variables = true;
    const struct object *object = section->object;
    for (uint32_t n = 0; n < object_own_count(object); n++) {
        uint32_t index = object_own_entry(object, n);
        const elf_symbol *symbol = &object->entries.items[index];
        if (object_section_of(object, index) == section &&
            offset - symbol->st_value < symbol->st_size)
            return map_find(&reader->variables,
                            bytes_of_string(elf_symbol_name(&object->entries, index)));
    }
    return NULL;
}

static const struct object *describer_of(const struct search *search, const struct object *object) {
    bool is_piece = search->resolution->members.items[object->index]->is_piece;
    return is_piece && search->of_pieces && !object_has_line_table(object) ? search->of_pieces
                                                                           : object;
}

static const char *line_of(struct search *search, const struct source_place *place) {
    const struct section *section = place->section;
    const struct object *object = describer_of(search, section->object);
    void **reader =
        map_slot(&search->arena, &search->readers, bytes_of(&object->index, sizeof object->index));
    if (!*reader)
        *reader = open_reader(search, object);
    if (!section_is_code(section))
        return line_of_data(*reader, section, place->offset);
    return line_of_code(*reader, debug_image_address(section, place->offset));
}

static void write_answers(void *argument) {
    struct search *search = argument;
    for (size_t i = 0; i < search->places.count; i++) {
        const char *line = line_of(search, search->places.items[i]);
        if (dprintf(search->answers, "%s%c", line ? line : "", '\0') < 0)
            return;
    }
}

/* A child that ends early leaves the later places without a line. */
static void read_answers(struct arena *arena, const struct search *search) {
    off_t size = lseek(search->answers, 0, SEEK_END);
    if (size <= 0)
        return;
    char *text = ARENA_ARRAY(arena, char, (size_t)size + 1);
    const char *end = pread(search->answers, text, (size_t)size, 0) == size ? text + size : text;
    for (size_t i = 0; i < search->places.count && text < end; i++, text += strlen(text) + 1)
        search->places.items[i]->line = *text ? text : NULL;
}

static void close_answers(void *search) {
    if (((struct search *)search)->answers >= 0)
        close(((struct search *)search)->answers);
}

static bool has_line_tables(const struct search *search) {
    for (size_t i = 0; i < search->places.count; i++)
        if (object_has_line_table(describer_of(search, search->places.items[i]->section->object)))
            return true;
    return false;
}

void find_source_lines(struct arena *arena, const struct resolution *resolution,
                       source_place_vector places) {
    struct search *search = ARENA_NEW(arena, struct search);
    *search = (struct search){.resolution = resolution, .places = places, .answers = -1};
    for (size_t i = 0; i < resolution->members.count; i++)
        if (resolution->members.items[i] && resolution->members.items[i]->describes_pieces)
            search->of_pieces = resolution->objects.items[i];
    if (!has_line_tables(search))
        return;
    arena_defer(arena, close_answers, search);
    /* Another thread may be inside the dynamic loader at the fork, so the child must not enter it.
     */
    if (!load_libdw(&search->libdw))
        return;
    search->answers = memfd_create("source-lines", MFD_CLOEXEC);
    if (search->answers < 0)
        return;
    pid_t child = fork();
    if (child == 0)
        _exit(arena_guard(&search->arena, write_answers, search) ? EXIT_SUCCESS : EXIT_FAILURE);
    /* Where SIGCHLD is ignored, this fails, but only once the child has ended. */
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    read_answers(arena, search);
}
