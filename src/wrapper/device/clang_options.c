#include "wrapper/device/clang_options.h"

#include "driver/bitcode_options.h"
#include "support/input_file.h"
#include "support/split.h"

/* In a --device-linker value, so that each link can write a report of its own. */
#define TARGET_PLACEHOLDER "{target}"

enum action {
    NO_EFFECT,
    UNSUPPORTED,
    OBSTACLE,    /* only the stock link of bitcode can honour it */
    LINKER_WORD, /* these three are the rule's text and the value */
    LLVM_OPTION,
    FEATURE,
    ASK_CLANG,        /* it selects libraries */
    LINKER_ARGUMENTS, /* the value is a list of them */
    LEVEL,
    RECORD_FORMAT,
    RECORD_FILE,
    RECORD_PASSES,
    NO_RECORD,
};

/* A pattern is an option, followed by "*" if a value is joined to it, or by " " if the value is the
 * next word. The first rule that matches applies. */
static const struct rule {
    const char *pattern;
    enum action action;
    const char *text; /* for UNSUPPORTED and OBSTACLE, what to tell the user */
} RULES[] = {
    {"-Xlinker ", LINKER_WORD, ""},
    {"-Wl,*", LINKER_ARGUMENTS, NULL},
    {"-l*", LINKER_WORD, "-l"},
    {"-L*", LINKER_WORD, "-L"},
    {"-mllvm ", LLVM_OPTION, ""},
    {"-mllvm=*", LLVM_OPTION, ""},
    {"-O*", LEVEL, NULL},
    {"--hipstdpar", LLVM_OPTION, "-amdgpu-enable-hipstdpar"},
    {"-fslp-vectorize", LLVM_OPTION, "-vectorize-slp=1"},
    {"-fno-slp-vectorize", LLVM_OPTION, "-vectorize-slp=0"},
    {"-gdwarf-aranges", LLVM_OPTION, "-generate-arange-section"},
    {"-mwavefrontsize64", FEATURE, "+wavefrontsize64"},
    {"-mcumode", FEATURE, "+cumode"},
    {"-mno-cumode", FEATURE, "-cumode"},

    {"-Rpass=*", LLVM_OPTION, "-pass-remarks="},
    {"-Rpass-missed=*", LLVM_OPTION, "-pass-remarks-missed="},
    {"-Rpass-analysis=*", LLVM_OPTION, "-pass-remarks-analysis="},
    {"-fsave-optimization-record", RECORD_FORMAT, NULL},
    {"-fsave-optimization-record=*", RECORD_FORMAT, NULL},
    {"-foptimization-record-file=*", RECORD_FILE, NULL},
    {"-foptimization-record-passes=*", RECORD_PASSES, NULL},
    {"-fno-save-optimization-record", NO_RECORD, NULL},

    {"-fprofile-generate*", ASK_CLANG, NULL},
    {"-fprofile-instr-generate*", ASK_CLANG, NULL},
    {"-fno-profile-*", ASK_CLANG, NULL},
    {"-noprofilelib", ASK_CLANG, NULL},
    {"-fsanitize*", ASK_CLANG, NULL},
    {"-fno-sanitize*", ASK_CLANG, NULL},
    {"-fmultilib-flag=*", ASK_CLANG, NULL},
    {"-resource-dir=*", ASK_CLANG, NULL},
    {"--sysroot=*", ASK_CLANG, NULL},
    {"-stdlib", ASK_CLANG, NULL},
    {"-startfiles", ASK_CLANG, NULL},

    {"-fpass-plugin=*", OBSTACLE, "loads a plugin into LLVM"},
    {"-fprofile-sample-use=*", OBSTACLE, "optimizes with a sample profile"},
    {"-fcs-profile-generate*", OBSTACLE, "instruments the code during the link"},

    {"-gsplit-dwarf*", UNSUPPORTED, "debug information stays in the image"},
    {"-gz=none", NO_EFFECT, NULL},
    {"-gz*", UNSUPPORTED, "debug information is not compressed"},
    {"-ftime-report*", UNSUPPORTED, "-Wl,--wrapper-time-trace times the steps"},

    /* These did their work when the units were compiled. */
    {"-g*", NO_EFFECT, NULL},
    {"-mcode-object-version=*", NO_EFFECT, NULL},
    {"-fcoverage-mapping", NO_EFFECT, NULL},
    {"-fno-coverage-mapping", NO_EFFECT, NULL},
    {"-ftime-trace*", NO_EFFECT, NULL},
    {"-R*", NO_EFFECT, NULL},
    {"-W*", NO_EFFECT, NULL},
    {"-w", NO_EFFECT, NULL},
    /* These steer ld.lld's LTO. */
    {"-flto*", NO_EFFECT, NULL},
    {"-fno-lto", NO_EFFECT, NULL},
    /* These are for other targets, or say where a compile step finds things. */
    {"-Xcuda-ptxas ", NO_EFFECT, NULL},
    {"-use-spirv-backend", NO_EFFECT, NULL},
    {"-no*", NO_EFFECT, NULL},
    {"--no*", NO_EFFECT, NULL},
    {"--hipspv-pass-plugin=*", NO_EFFECT, NULL},
    {"--cuda-path*", NO_EFFECT, NULL},
    {"--hip-path=*", NO_EFFECT, NULL},
    {"--rocm-path=*", NO_EFFECT, NULL},
    /* With each of these, clang also passes the wrapper's own option. */
    {"-save-temps*", NO_EFFECT, NULL},
    {"--save-temps*", NO_EFFECT, NULL},
    {"-v", NO_EFFECT, NULL},
};

static const struct rule UNKNOWN = {"", OBSTACLE, "may change the code"};

struct translation {
    struct job *job;
    const struct device_link *link;
    struct amdgpu_request request;
    bool saves_record;
    const char *record_format;
    const char *record_file;
    const char *record_passes;
};

/* The rule for `options[*at]`, or NULL. Moves `*at` to the option's last word. */
static const struct rule *match(const string_vector *options, size_t *at, const char **value) {
    const char *option = options->items[*at];
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        size_t length = strcspn(RULES[i].pattern, "* ");
        char form = RULES[i].pattern[length];
        if (strncmp(option, RULES[i].pattern, length) != 0 || (form != '*' && option[length]) ||
            (form == ' ' && *at + 1 == options->count))
            continue;
        *value = form == ' ' ? options->items[++*at] : option + length;
        return &RULES[i];
    }
    return NULL;
}

/* As clang maps them for a link: -Os and -Oz are 2, -Og and -O are 1, -Ofast and -O4 are 3. */
static unsigned level_of(const char *level) {
    if (*level >= '0' && *level <= '2')
        return (unsigned)(*level - '0');
    return !*level || *level == 'g' ? 1 : *level == 's' || *level == 'z' ? 2 : 3;
}

static const char *with_target(const struct translation *translation, const char *word) {
    const char *mark = strstr(word, TARGET_PLACEHOLDER);
    if (!mark)
        return word;
    return arena_format(translation->job->arena, "%.*s%s%s", (int)(mark - word), word,
                        translation->link->arch, mark + strlen(TARGET_PLACEHOLDER));
}

static void add_words(struct translation *translation, string_vector words) {
    for (size_t i = 0; i < words.count; i++)
        VECTOR_PUSH(translation->job->arena, &translation->request.words,
                    with_target(translation, words.items[i]));
}

static void add_word(struct translation *translation, const char *word) {
    add_words(translation, (string_vector){&word, 1, 1});
}

static void add_llvm_word(struct translation *translation, const char *word) {
    apply_llvm_option(translation->job, &translation->request.options,
                      with_target(translation, word));
}

static void add_features(struct translation *translation, const char *features) {
    struct lto_options *lto = &translation->request.options.lto;
    lto->features = lto->features
                        ? arena_format(translation->job->arena, "%s,%s", lto->features, features)
                        : features;
}

static void apply_to_record(struct translation *translation, enum action action,
                            const char *value) {
    translation->saves_record = action != NO_RECORD;
    if (action == RECORD_FORMAT && *value)
        translation->record_format = value;
    else if (action == RECORD_FILE)
        translation->record_file = with_target(translation, value);
    else if (action == RECORD_PASSES)
        translation->record_passes = value;
}

static void apply(struct translation *translation, const struct rule *rule, const char *option,
                  const char *value) {
    struct arena *arena = translation->job->arena;
    struct lto_options *lto = &translation->request.options.lto;
    switch (rule->action) {
    case NO_EFFECT:
        break;
    case UNSUPPORTED:
        job_warning(translation->job, "%s: %s has no effect on the device link; %s",
                    translation->link->arch, option, rule->text);
        break;
    case OBSTACLE:
        lto->obstacle = (struct lto_obstacle){option, rule->text};
        break;
    case LINKER_WORD:
        add_word(translation, arena_format(arena, "%s%s", rule->text, value));
        break;
    case LLVM_OPTION:
        add_llvm_word(translation, arena_format(arena, "%s%s", rule->text, value));
        break;
    case FEATURE:
        add_features(translation, rule->text);
        break;
    case ASK_CLANG:
        VECTOR_PUSH(arena, &translation->request.for_clang, option);
        break;
    case LINKER_ARGUMENTS:
        add_words(translation, split_at(arena, value, ','));
        break;
    case LEVEL:
        lto->level = level_of(value);
        lto->generation_level = (int)lto->level;
        break;
    default:
        apply_to_record(translation, rule->action, value);
    }
}

static void translate(struct translation *translation, string_vector options) {
    for (size_t i = 0; i < options.count; i++) {
        const char *option = options.items[i];
        const char *value;
        const struct rule *rule = match(&options, &i, &value);
        if (rule)
            apply(translation, rule, option, value);
        else if (option[0] != '-')
            add_word(translation, option);
        else
            apply(translation, &UNKNOWN, option, "");
    }
}

/* The files have the names that the stock link gives them. A name of the user's gets the target id
 * as well if there are several links, which would otherwise all write one file. */
static void set_record_options(struct translation *translation, const struct link_task *task) {
    struct arena *arena = translation->job->arena;
    struct lto_options *lto = &translation->request.options.lto;
    const char *stem = translation->record_file;
    if (!stem)
        stem = arena_format(arena, "%s/%s", path_folder(arena, task->wrapper->host.output),
                            task->image_name);
    else if (task->link->has_siblings)
        stem = arena_format(arena, "%s.%s", stem, task->link->arch);
    check_remark_format(translation->job, translation->record_format);
    lto->remarks_file = arena_format(arena, "%s.opt.ld.%s", stem, translation->record_format);
    lto->codegen.remark_passes = translation->record_passes;
}

static void set_own_options(struct translation *translation, const struct link_task *task) {
    const struct wrapper_options *own = &task->wrapper->options;
    const struct target_name *target = &task->link->name;
    struct link_options *options = &translation->request.options;
    link_options_init(options);
    if (task->link->has_siblings) /* --time-trace and --save-temps name their files after it */
        options->output.path = task->image_name;
    options->may_decline = task->wrapper->stands_in;
    options->select.gc_sections = true; /* what LTO would have dropped */
    if (*target->processor)
        options->resolve.processor = options->lto.processor = target->processor;
    const char *features = target_name_features(translation->job->arena, target);
    if (*features)
        add_features(translation, features);
    options->verify = own->verify;
    options->lto.codegen.libllvm = own->libllvm;
    options->lto.codegen.verbose = own->verbose;
    if (own->save_temps)
        options->lto.codegen.temporaries =
            workspace_path(translation->job, task->wrapper->workspace, task->image_name);
    for (size_t i = 0; i < own->llvm_options.count; i++)
        add_llvm_word(translation, own->llvm_options.items[i]);
    for (size_t i = 0; i < own->remark_options.count; i++)
        add_llvm_word(translation, own->remark_options.items[i]);
    add_words(translation, own->bitcode_options);
}

static bool may_search_for_libraries(const string_vector *words) {
    for (size_t i = 0; i < words->count; i++)
        if (starts_with(words->items[i], "-l") || starts_with(words->items[i], "--library") ||
            words->items[i][0] == '@')
            return true;
    return false;
}

struct amdgpu_request translate_amdgpu_options(struct job *job, const struct link_task *task) {
    const struct wrapper_options *options = &task->wrapper->options;
    const struct device_link *link = task->link;
    struct translation translation = {.job = job, .link = link, .record_format = "yaml"};
    set_own_options(&translation, task);
    translate(&translation, options_for_link(job->arena, &options->device_compiler, link));
    if (translation.saves_record)
        set_record_options(&translation, task);
    add_words(&translation, options_for_link(job->arena, &options->device_linker, link));
    return translation.request;
}

/* Starting clang takes longer than a small link, so most links do without it. */
struct amdgpu_request make_amdgpu_request(struct job *job, const struct link_task *task) {
    struct amdgpu_request request = translate_amdgpu_options(job, task);
    if (request.for_clang.count || may_search_for_libraries(&request.words))
        add_clang_libraries(job, task->wrapper, task->link, request.for_clang, &request.words);
    return request;
}
