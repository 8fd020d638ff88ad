#include "wrapper/command/host_line.h"

#include "arguments/option_table.h"

enum option_id {
    OTHER,
    OUTPUT,
    LIBRARY,
    LIBRARY_PATH,
    RUN_PATH,
    SYSROOT,
    RELOCATABLE,
    GC_SECTIONS,
    STATIC,
    DYNAMIC,
    WHOLE_ARCHIVE,
    NO_WHOLE_ARCHIVE,
    PUSH_STATE,
    POP_STATE,
    START_LIB,
    END_LIB,
    FORMAT,
    SCRIPT,
    NEEDED_SYMBOL,
    DEPENDENCY_FILE,
    KEYWORD,
};

#define FLAG(id, letter, name) {id, letter, name, OPTION_FLAG, NULL, NULL}
#define VALUE(id, letter, name) {id, letter, name, OPTION_VALUE, NULL, NULL}

static const struct option_spec SPECS[] = {
    VALUE(OUTPUT, 'o', "output"),
    VALUE(LIBRARY, 'l', "library"),
    VALUE(LIBRARY_PATH, 'L', "library-path"),
    VALUE(RUN_PATH, 0, "rpath"),
    VALUE(SYSROOT, 0, "sysroot"),
    FLAG(RELOCATABLE, 'r', "relocatable"),
    FLAG(GC_SECTIONS, 0, "gc-sections"),
    FLAG(STATIC, 0, "Bstatic"),
    FLAG(STATIC, 0, "static"),
    FLAG(STATIC, 0, "dn"),
    FLAG(STATIC, 0, "non_shared"),
    FLAG(DYNAMIC, 0, "Bdynamic"),
    FLAG(DYNAMIC, 0, "dy"),
    FLAG(DYNAMIC, 0, "call_shared"),
    FLAG(WHOLE_ARCHIVE, 0, "whole-archive"),
    FLAG(NO_WHOLE_ARCHIVE, 0, "no-whole-archive"),
    FLAG(PUSH_STATE, 0, "push-state"),
    FLAG(POP_STATE, 0, "pop-state"),
    FLAG(START_LIB, 0, "start-lib"),
    FLAG(END_LIB, 0, "end-lib"),
    VALUE(FORMAT, 'b', "format"),
    VALUE(SCRIPT, 'T', "script"),
    VALUE(NEEDED_SYMBOL, 'e', "entry"),
    VALUE(NEEDED_SYMBOL, 'u', "undefined"),
    VALUE(NEEDED_SYMBOL, 0, "require-defined"),
    VALUE(DEPENDENCY_FILE, 0, "dependency-file"),
    VALUE(KEYWORD, 'z', NULL),
    /* This one would be taken for -b and a value. */
    {OTHER, 0, "build-id", OPTION_OPTIONAL_VALUE, NULL, NULL},
    /* The values of these may name a file that is not an input. */
    VALUE(OTHER, 0, "Map"),
    VALUE(OTHER, 0, "dynamic-list"),
    VALUE(OTHER, 0, "version-script"),
    VALUE(OTHER, 0, "retain-symbols-file"),
    VALUE(OTHER, 0, "symbol-ordering-file"),
    VALUE(OTHER, 0, "call-graph-ordering-file"),
    VALUE(OTHER, 0, "section-ordering-file"),
    VALUE(OTHER, 0, "export-dynamic-symbol-list"),
    VALUE(OTHER, 0, "dynamic-linker"),
    VALUE(OTHER, 0, "out-implib"),
    VALUE(OTHER, 0, "plugin"),
    VALUE(OTHER, 'F', "filter"),
    VALUE(OTHER, 'R', "just-symbols"),
    VALUE(OTHER, 'f', "auxiliary"),
    VALUE(OTHER, 'h', "soname"),
    VALUE(OTHER, 0, "exclude-libs"),
    {OTHER, 0, "lto-", OPTION_PREFIX, NULL, NULL},
};

struct parser {
    struct arena *arena;
    struct host_line *line;
    size_t words_read;
    struct host_input_mode mode;
    VECTOR(struct host_input_mode) saved_modes;
};

static void add_input(struct parser *parser, enum host_input_form form, const char *name) {
    VECTOR_PUSH(parser->arena, &parser->line->inputs,
                (struct host_input){name, parser->words_read - 1, form, parser->mode});
}

static void change_mode(struct parser *parser, const struct option_use *use) {
    switch (use->spec->id) {
    case STATIC:
    case DYNAMIC:
        parser->mode.is_static = use->spec->id == STATIC;
        break;
    case WHOLE_ARCHIVE:
    case NO_WHOLE_ARCHIVE:
        parser->mode.whole_archive = use->spec->id == WHOLE_ARCHIVE;
        break;
    case START_LIB:
    case END_LIB:
        parser->mode.lazy = use->spec->id == START_LIB;
        break;
    case FORMAT:
        parser->mode.raw_data = strcmp(use->value, "binary") == 0;
        break;
    case PUSH_STATE:
        VECTOR_PUSH(parser->arena, &parser->saved_modes, parser->mode);
        break;
    case POP_STATE:
        if (parser->saved_modes.count)
            parser->mode = parser->saved_modes.items[--parser->saved_modes.count];
        break;
    default:
        break;
    }
}

static void apply(struct parser *parser, const struct option_use *use) {
    struct host_line *line = parser->line;
    switch (use->spec->id) {
    case OUTPUT:
        line->output = use->value;
        line->has_output = true;
        line->words_to_output = parser->words_read;
        break;
    case LIBRARY:
        add_input(parser, INPUT_BY_LIBRARY, use->value);
        break;
    case SCRIPT:
        add_input(parser, INPUT_BY_SCRIPT, use->value);
        break;
    case LIBRARY_PATH:
        VECTOR_PUSH(parser->arena, &line->library_folders, use->value);
        break;
    case RUN_PATH:
        VECTOR_PUSH(parser->arena, &line->run_paths, use->value);
        break;
    case NEEDED_SYMBOL:
        VECTOR_PUSH(parser->arena, &line->needed_symbols, use->value);
        break;
    case SYSROOT:
        line->sysroot = use->value;
        break;
    case DEPENDENCY_FILE:
        line->dependency_file = use->value;
        break;
    case RELOCATABLE:
        line->relocatable = true;
        break;
    case GC_SECTIONS:
        line->collects_garbage = true;
        break;
    case KEYWORD:
        line->start_stop_gc |= strcmp(use->value, "start-stop-gc") == 0;
        break;
    default:
        change_mode(parser, use);
    }
}

const char *host_line_in_sysroot(struct arena *arena, const struct host_line *line,
                                 const char *path) {
    size_t mark = *path == '=' ? 1 : starts_with(path, "$SYSROOT") ? strlen("$SYSROOT") : 0;
    if (!mark)
        return path;
    const char *separator = *line->sysroot && path[mark] != '/' ? "/" : "";
    return arena_format(arena, "%s%s%s", line->sysroot, separator, path + mark);
}

bool host_line_parse(struct job *job, string_vector words, struct host_line *line) {
    *line = (struct host_line){words, .sysroot = "", .output = "a.out"};
    struct parser parser = {.arena = job->arena, .line = line};
    while (parser.words_read < words.count) {
        struct option_use use;
        if (!option_read(job, (struct option_table){SPECS, COUNT_OF(SPECS)}, words.items,
                         words.count, &parser.words_read, &use))
            return false;
        if (use.spec)
            apply(&parser, &use);
        else if (use.word[0] != '-')
            add_input(&parser, INPUT_BY_PATH, use.word);
    }
    for (size_t i = 0; i < line->library_folders.count; i++)
        line->library_folders.items[i] =
            host_line_in_sysroot(job->arena, line, line->library_folders.items[i]);
    return true;
}
