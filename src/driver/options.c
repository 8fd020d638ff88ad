#include "driver/options.h"

#include "arguments/response_file.h"
#include "driver/bitcode_options.h"
#include "driver/option_list.h"
#include "support/split.h"

enum { MAX_THREADS = 1024, MAX_LAUNCHER_JOBS = 4096 };

void link_options_init(struct link_options *options) {
    *options = (struct link_options){
        .output.path = "a.out",
        .input.sysroot = "",
        .lto = LTO_DEFAULTS,
        .budgets = {.max_vgprs = UINT64_MAX, .max_stack = UINT64_MAX, .max_lds = UINT64_MAX}};
}

static const char *spelling(struct job *job, const struct option_use *use) {
    return use->spec->name ? arena_format(job->arena, "--%s", use->spec->name)
                           : arena_format(job->arena, "-%c", use->spec->letter);
}

static uint64_t number_in(struct job *job, const struct option_use *use, uint64_t least,
                          uint64_t most) {
    uint64_t number;
    return option_number(job, spelling(job, use), use->value, least, most, &number) ? number
                                                                                    : least;
}

/* The index of the option's value among `choices`, which are separated by commas and spaces. */
static size_t choice_of(struct job *job, const struct option_use *use, const char *choices) {
    string_vector words = split_at(job->arena, choices, ',');
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.items[i] + (i > 0), use->value) == 0)
            return i;
    job_error(job, "%s: expected one of %s, but got '%s'", spelling(job, use), choices, use->value);
    return 0;
}

static void add_input(struct job *job, struct link_options *options, enum input_source source,
                      const char *name) {
    struct input_request request = {.source = source,
                                    .name = name,
                                    .whole_archive = options->whole_archive,
                                    .lazy = options->lazy};
    VECTOR_PUSH(job->arena, &options->input.requests, request);
}

static void set_given_build_id(struct job *job, struct link_options *options, const char *digits) {
    size_t length = strlen(digits);
    if (length == 0 || length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length) {
        job_error(job, "--build-id: expected pairs of hexadecimal digits, but got '%s'", digits);
        return;
    }
    uint8_t *id = ARENA_ARRAY(job->arena, uint8_t, length / 2);
    for (size_t i = 0; i < length / 2; i++)
        id[i] = (uint8_t)strtoul((const char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    options->output.build_id = BUILD_ID_GIVEN;
    options->output.given_build_id = bytes_of(id, length / 2);
}

static void set_build_id(struct job *job, struct link_options *options,
                         const struct option_use *use) {
    static const enum build_id_kind KINDS[] = {BUILD_ID_NONE, BUILD_ID_FAST, BUILD_ID_MD5,
                                               BUILD_ID_SHA1, BUILD_ID_SHA1, BUILD_ID_UUID};
    if (!use->value)
        options->output.build_id = BUILD_ID_FAST;
    else if (starts_with(use->value, "0x"))
        set_given_build_id(job, options, use->value + 2);
    else
        options->output.build_id = KINDS[choice_of(job, use, "none, fast, md5, sha1, tree, uuid")];
}

/* The last "=" splits, since a demangled kernel name may hold others. */
static void add_stack_size(struct job *job, struct link_options *options, struct option_use use) {
    struct stack_request request = {0};
    const char *equals = strrchr(use.value, '=');
    if (equals) {
        request.kernel = arena_copy(job->arena, use.value, (size_t)(equals - use.value));
        use.value = equals + 1;
    }
    request.bytes = number_in(job, &use, 0, UINT32_MAX);
    VECTOR_PUSH(job->arena, &options->stack_sizes, request);
}

static void apply_keyword(struct job *job, struct link_options *options, const char *keyword) {
    static const char *const WITHOUT_EFFECT[] = {"now",
                                                 "lazy",
                                                 "relro",
                                                 "norelro",
                                                 "text",
                                                 "notext",
                                                 "noexecstack",
                                                 "execstack",
                                                 "nodelete",
                                                 "origin",
                                                 "combreloc",
                                                 "nocombreloc",
                                                 "nocopyreloc",
                                                 "nognustack",
                                                 "nostart-stop-gc",
                                                 "separate-code",
                                                 "noseparate-code",
                                                 "pack-relative-relocs",
                                                 "nopack-relative-relocs",
                                                 "keep-text-section-prefix",
                                                 "max-page-size",
                                                 "common-page-size",
                                                 "stack-size"};
    for (size_t i = 0; i < COUNT_OF(WITHOUT_EFFECT); i++)
        if (bytes_equal(bytes_of(keyword, strcspn(keyword, "=")),
                        bytes_of_string(WITHOUT_EFFECT[i])))
            return;
    if (strcmp(keyword, "defs") == 0 || strcmp(keyword, "undefs") == 0)
        options->allow_undefined = keyword[0] == 'u';
    else if (strcmp(keyword, "muldefs") == 0)
        options->resolve.allow_duplicates = true;
    else
        job_warning(job, "unknown -z keyword '%s' is ignored", keyword);
}

/* Only the older HIP driver passes this word, and only it has a reason to pass an empty file: one
 * for each object without device code. */
static void apply_plugin_word(struct job *job, struct link_options *options, const char *word) {
    options->input.allows_empty_files |= strcmp(word, "-amdgpu-internalize-symbols") == 0;
    apply_plugin_option(job, options, word);
}

static void set_threads(struct job *job, uint64_t count) {
    job->threads = (unsigned)count;
    job->threads_are_fixed = true;
}

static void add_undefined(struct arena *arena, struct link_options *options, const char *name) {
    VECTOR_PUSH(arena, &options->resolve.undefined, name);
    VECTOR_PUSH(arena, &options->select.roots, name);
}

static void add_assignment(struct job *job, struct link_options *options, const char *text) {
    struct assignment assignment;
    if (!assignment_parse(job, text, &assignment))
        return;
    VECTOR_PUSH(job->arena, &options->resolve.assignments, assignment);
    if (assignment.target)
        VECTOR_PUSH(job->arena, &options->resolve.undefined, assignment.target);
}

static void strip(struct link_options *options, enum strip_level level) {
    options->output.strip = MAX(options->output.strip, level);
    options->resolve.strip_debug = true;
}

static void pop_state(struct job *job, struct link_options *options) {
    if (options->saved_states.count)
        options->whole_archive = options->saved_states.items[--options->saved_states.count];
    else
        job_error(job, "--pop-state has no --push-state before it");
}

static void print_version(struct job *job, struct link_options *options) {
    /* Build systems look for the last words to learn which options a linker takes. */
    job_print(job, "amdgpu-objlink %s (compatible with GNU linkers)", objlink_version());
    options->printed_version = true;
}

static void print_help(struct job *job) {
    job_print(
        job,
        "Usage: amdgpu-objlink [options] FILE... -o OUT\n\n"
        "Links AMDGPU objects, archives and bitcode into a code object, and gives each kernel\n"
        "the registers, stack and LDS that its callees need. @FILE reads more arguments.\n\n"
        "%s",
        option_help(job->arena, link_option_table()));
}

/* clang-format off */
static void apply(struct job *job, struct link_options *options, const struct option_use *use) {
    struct arena *arena = job->arena;
    const char *value = use->value;
    switch ((enum link_option)use->spec->id) {
    case OPT_IGNORED:            break;
    case OPT_ALLOW_DUPLICATES:   options->resolve.allow_duplicates = true; break;
    case OPT_ALLOW_UNDEFINED:    job_error(job, "unknown option '%s'; --unresolved-symbols=ignore-all leaves undefined variables to the loader", use->word); break;
    case OPT_BUILD_ID:           set_build_id(job, options, use); break;
    case OPT_CACHE_DIR:          options->lto.codegen.cache_folder = value; break;
    case OPT_CACHE_SIZE:         options->lto.codegen.cache_size = number_in(job, use, 1, INT64_MAX); break;
    case OPT_CALLGRAPH:          options->report.call_graph = value; break;
    case OPT_DEFSYM:             add_assignment(job, options, value); break;
    case OPT_DEMANGLE:           job->no_demangle = false; break;
    case OPT_DEPENDENCY_FILE:    options->report.dependency_file = value; break;
    case OPT_DISCARD_ALL:        options->output.discard_locals = true; break;
    case OPT_EMULATION:          choice_of(job, use, "elf64_amdgpu"); break;
    case OPT_END_LIB:            options->lazy = false; break;
    case OPT_ERROR_LIMIT:        job->error_limit = number_in(job, use, 0, UINT32_MAX); break;
    case OPT_EXPLAIN:            VECTOR_PUSH(arena, &options->report.explained, value); break;
    case OPT_FATAL_WARNINGS:     job->fatal_warnings = true; break;
    case OPT_FULL_NAMES:         options->report.full_names = true; break;
    case OPT_GC_SECTIONS:        options->select.gc_sections = true; break;
    case OPT_HELP:               print_help(job); options->only_inform = true; break;
    case OPT_INDIRECT_CALLS:     options->indirect_calls = (enum indirect_calls)choice_of(job, use, "auto, typeid, all"); break;
    case OPT_KERNELS_USED:       VECTOR_PUSH(arena, &options->select.kernels_used, value); break;
    case OPT_KEYWORD:            apply_keyword(job, options, value); break;
    case OPT_LAUNCHER:           set_launcher(job, &options->lto.codegen, value); break;
    case OPT_LAUNCHER_JOBS:      options->lto.codegen.launcher_jobs = (unsigned)number_in(job, use, 1, MAX_LAUNCHER_JOBS); break;
    case OPT_LIBLLVM:            options->lto.codegen.libllvm = value; break;
    case OPT_LIBRARY:            add_input(job, options, INPUT_LIBRARY, value); break;
    case OPT_LIBRARY_PATH:       VECTOR_PUSH(arena, &options->input.library_folders, value); break;
    case OPT_LTO_MODE:           options->lto.mode = (enum lto_mode)choice_of(job, use, "pieces, whole, units"); break;
    case OPT_LTO_OPTION:         apply_lto_option(job, options, use); break;
    case OPT_MAP:                options->report.map = value; break;
    case OPT_MAX_LDS:            options->budgets.max_lds = number_in(job, use, 0, UINT32_MAX); break;
    case OPT_MAX_STACK:          options->budgets.max_stack = number_in(job, use, 0, UINT32_MAX); break;
    case OPT_MAX_VGPRS:          options->budgets.max_vgprs = number_in(job, use, 0, UINT32_MAX); break;
    case OPT_MIN_OCCUPANCY:      options->budgets.min_occupancy = number_in(job, use, 0, UINT32_MAX); break;
    case OPT_MLLVM:              apply_llvm_option(job, options, value); break;
    case OPT_NO_DEMANGLE:        job->no_demangle = true; break;
    case OPT_NO_DEPENDENT_LIBRARIES: options->input.ignores_dependent_libraries = true; break;
    case OPT_NO_FATAL_WARNINGS:  job->fatal_warnings = false; break;
    case OPT_NO_GC_SECTIONS:     options->select.gc_sections = false; break;
    case OPT_NO_PRINT_GC_SECTIONS: options->select.print_gc_sections = false; break;
    case OPT_NO_THREADS:         set_threads(job, 1); break;
    case OPT_NO_UNDEFINED:       options->allow_undefined = false; break;
    case OPT_NO_UNDEFINED_VERSION: options->resolve.allow_undefined_version = false; break;
    case OPT_NO_WARNINGS:        job->no_warnings = true; break;
    case OPT_NO_WHOLE_ARCHIVE:   options->whole_archive = false; break;
    case OPT_OUTPUT:             options->output.path = value; break;
    case OPT_PLUGIN_OPT:         apply_plugin_word(job, options, value); break;
    case OPT_POP_STATE:          pop_state(job, options); break;
    case OPT_PRINT_GC_SECTIONS:  options->select.print_gc_sections = true; break;
    case OPT_PRINT_MAP:          options->report.map = "-"; break;
    case OPT_PRINT_RESOURCES:    options->report.print_resources = true; break;
    case OPT_PUSH_STATE:         VECTOR_PUSH(arena, &options->saved_states, options->whole_archive); break;
    case OPT_RELOCATABLE:        options->resolve.relocatable = true; break;
    case OPT_REMARKS_FILE:       options->lto.remarks_file = value; break;
    case OPT_REMARKS_FORMAT:     check_remark_format(job, value); break;
    case OPT_REMARKS_PASSES:     options->lto.codegen.remark_passes = value; break;
    case OPT_REPORT:             options->report.json = value; break;
    case OPT_REPRODUCE:          options->report.reproduce = value; break;
    case OPT_SAVE_TEMPS:         options->lto.codegen.temporaries = value ? value : ""; break;
    case OPT_SCRIPT:             job_error(job, "'%s' is not supported: a code object's layout is fixed, so no linker script is read", use->word); break;
    case OPT_SHOW_VERSION:       print_version(job, options); break;
    case OPT_SONAME:             options->output.soname = value; break;
    case OPT_STACK_SIZE:         add_stack_size(job, options, *use); break;
    case OPT_START_LIB:          options->lazy = true; break;
    case OPT_STRIP_ALL:          strip(options, STRIP_ALL); break;
    case OPT_STRIP_DEBUG:        strip(options, STRIP_DEBUG); break;
    case OPT_SYSROOT:            options->input.sysroot = value; break;
    case OPT_THREADS:            set_threads(job, number_in(job, use, 1, MAX_THREADS)); break;
    case OPT_TIME_TRACE:         options->report.time_trace = value ? value : ""; break;
    case OPT_TRACE:              options->report.trace_files = true; break;
    case OPT_TRACE_SYMBOL:       VECTOR_PUSH(arena, &options->resolve.traced_symbols, value); break;
    case OPT_UNDEFINED:          add_undefined(arena, options, value); break;
    case OPT_UNDEFINED_VERSION:  options->resolve.allow_undefined_version = true; break;
    case OPT_UNRESOLVED_SYMBOLS: options->allow_undefined = choice_of(job, use, "report-all, ignore-in-shared-libs, ignore-all, ignore-in-object-files") > 1; break;
    case OPT_VERBOSE:            options->lto.codegen.verbose = true; break;
    case OPT_VERIFY:             options->verify = true; break;
    case OPT_VERSION:            print_version(job, options); options->only_inform = true; break;
    case OPT_VERSION_SCRIPT:     VECTOR_PUSH(arena, &options->input.version_scripts, value); break;
    case OPT_WHOLE_ARCHIVE:      options->whole_archive = true; break;
    case OPT_WHY_EXTRACT:        options->report.why_extract = value; break;
    case OPT_WORK_DIR:           options->lto.codegen.work_folder = value; break;
    case OPT_WRAP:               VECTOR_PUSH(arena, &options->resolve.wrapped, value); break;
    }
}
/* clang-format on */

/* A replay names its inputs itself, and writes into the folder that it runs in. */
static void note_for_replay(struct job *job, struct link_options *options,
                            const struct option_use *use) {
    const char *value = use->value;
    switch (use->spec->id) {
    case OPT_IGNORED:
    case OPT_LIBRARY:
    case OPT_LIBRARY_PATH:
    case OPT_SYSROOT:
    case OPT_VERSION_SCRIPT:
    case OPT_WHOLE_ARCHIVE:
    case OPT_NO_WHOLE_ARCHIVE:
    case OPT_START_LIB:
    case OPT_END_LIB:
    case OPT_PUSH_STATE:
    case OPT_POP_STATE:
    case OPT_REPRODUCE:
    case OPT_CACHE_DIR:
    case OPT_LAUNCHER:
    case OPT_LAUNCHER_JOBS:
    case OPT_WORK_DIR:
        return;
    case OPT_OUTPUT:
    case OPT_MAP:
    case OPT_REPORT:
    case OPT_CALLGRAPH:
    case OPT_WHY_EXTRACT:
    case OPT_DEPENDENCY_FILE:
    case OPT_TIME_TRACE:
    case OPT_SAVE_TEMPS:
    case OPT_REMARKS_FILE:
        if (value && strchr(value, '/'))
            value = strrchr(value, '/') + 1;
        break;
    default:
        break;
    }
    const char *joint = use->spec->name && use->spec->arity != OPTION_PREFIX ? "=" : "";
    const char *word = spelling(job, use);
    VECTOR_PUSH(job->arena, &options->report.replay,
                value ? arena_format(job->arena, "%s%s%s", word, joint, value) : word);
}

/* "-max-vgpr=8" is a slip of the pen, not -m with the value "ax-vgpr=8". */
static bool is_mistyped(const struct option_use *use) {
    if (use->word[1] == '-' || use->value != use->word + 2)
        return false;
    switch (use->spec->id) {
    case OPT_EMULATION:
        return !starts_with(use->value, "elf");
    case OPT_LIBRARY:
    case OPT_LIBRARY_PATH:
        return false;
    case OPT_OUTPUT:
    case OPT_SONAME:
        return strchr(use->value, '=') != NULL;
    default:
        return strpbrk(use->value, "-=") != NULL;
    }
}

static bool is_foreign(const struct option_use *use) {
    return use->spec ? use->spec->id == OPT_SCRIPT || is_mistyped(use)
                     : use->word[0] == '-' && use->word[1];
}

bool link_options_parse(struct job *job, struct link_options *options, size_t count,
                        const char *const *arguments) {
    string_vector words = {0};
    if (!response_expand_and_list(job, count, arguments, &words, &options->response_files))
        return false;
    struct option_table table = link_option_table();
    struct option_use use;
    for (size_t at = 0;
         at < words.count && option_read(job, table, words.items, words.count, &at, &use);) {
        if (options->may_decline && is_foreign(&use)) {
            options->foreign_option = use.word;
        } else if (use.spec && !is_mistyped(&use)) {
            apply(job, options, &use);
            note_for_replay(job, options, &use);
        } else if (use.word[0] == '-' && use.word[1]) {
            option_reject(job, table, use.word);
        } else {
            add_input(job, options, INPUT_PATH, use.word);
        }
    }
    return job_ok(job);
}

const char *link_option_for_images(const struct link_options *options) {
    const struct budgets *budgets = &options->budgets;
    const struct {
        bool is_set;
        const char *name;
    } uses[] = {
        {options->select.kernels_used.count > 0, "--kernels-used"},
        {options->stack_sizes.count > 0, "--stack-size"},
        {options->indirect_calls == INDIRECT_CALLS_ALL, "--indirect-calls=all"},
        {budgets->max_vgprs != UINT64_MAX, "--max-vgprs"},
        {budgets->max_stack != UINT64_MAX, "--max-stack"},
        {budgets->max_lds != UINT64_MAX, "--max-lds"},
        {budgets->min_occupancy > 0, "--min-occupancy"},
        {options->verify, "--verify"},
        {options->report.print_resources, "--print-resources"},
        {options->report.explained.count > 0, "--explain"},
        {options->report.json != NULL, "--report"},
        {options->report.call_graph != NULL, "--callgraph"},
    };
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        if (uses[i].is_set)
            return uses[i].name;
    return NULL;
}
