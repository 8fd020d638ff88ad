#include "driver/lld_options.h"

#include "support/vector.h"

#define DOES(action) LLD_##action, NULL
#define OBSTACLE(effect) LLD_OBSTACLE, effect

#define PROFILE OBSTACLE("makes or uses a profile")
#define PIPELINE OBSTACLE("changes the pipeline of passes")
#define PLUGIN OBSTACLE("loads a plugin into LLVM")
#define INDEX OBSTACLE("writes the files of a distributed ThinLTO build")
#define GENERATOR OBSTACLE("LLVM's C interface cannot set")

/* In both tables, the first rule that matches applies. */
/* clang-format off */
static const struct lld_rule OPTIONS[] = {
    {"mcpu",                         DOES(PROCESSOR)},
    {"O*",                           DOES(LEVEL)},
    {"lto-O*",                       DOES(LEVEL)},
    {"lto-CGO*",                     DOES(GENERATION_LEVEL)},
    {"emit-llvm",                    DOES(EMIT_BITCODE)},
    {"lto-emit-llvm",                DOES(EMIT_BITCODE)},
    {"emit-asm",                     DOES(EMIT_ASSEMBLY)},
    {"lto-emit-asm",                 DOES(EMIT_ASSEMBLY)},
    {"save-temps",                   DOES(SAVE_TEMPS)},
    {"time-trace",                   DOES(TIME_TRACE)},
    {"opt-remarks-filename",         DOES(REMARKS_FILE)},
    {"opt-remarks-format",           DOES(REMARKS_FORMAT)},
    {"opt-remarks-passes",           DOES(REMARKS_PASSES)},

    /* These choose how ld.lld divides, runs and caches its work. */
    {"lto",                          DOES(NO_EFFECT)},
    {"lto-partitions",               DOES(NO_EFFECT)},
    {"jobs",                         DOES(NO_EFFECT)},
    {"thinlto",                      DOES(NO_EFFECT)},
    {"thinlto-jobs",                 DOES(NO_EFFECT)},
    {"thinlto-cache-*",              DOES(NO_EFFECT)},
    {"thinlto-distributor*",         DOES(NO_EFFECT)},
    {"thinlto-remote-*",             DOES(NO_EFFECT)},
    {"disable-verify",               DOES(NO_EFFECT)},
    /* These ask for the default, or only qualify an option that is an obstacle. */
    {"no-lto-*",                     DOES(NO_EFFECT)},
    {"new-pass-manager",             DOES(NO_EFFECT)},
    {"lto-basic-block-sections=none", DOES(NO_EFFECT)},
    {"lto-unique-basic-block-section-names", DOES(NO_EFFECT)},
    {"lto-pgo-warn-mismatch",        DOES(NO_EFFECT)},
    {"lto-known-safe-vtables",       DOES(NO_EFFECT)},
    {"lto-validate-all-vtables-have-type-infos", DOES(NO_EFFECT)},
    {"thinlto-object-suffix-replace", DOES(NO_EFFECT)},
    {"thinlto-prefix-replace",       DOES(NO_EFFECT)},

    {"dwo_dir",                      DOES(LEFT_OUT)},
    {"stats-file",                   DOES(LEFT_OUT)},
    {"opt-remarks-with-hotness",     DOES(LEFT_OUT)},
    {"opt-remarks-hotness-threshold", DOES(LEFT_OUT)},

    {"load-pass-plugin",             PLUGIN},
    {"lto-newpm-passes",             PIPELINE},
    {"lto-aa-pipeline",              PIPELINE},
    {"sample-profile",               PROFILE},
    {"lto-sample-profile",           PROFILE},
    {"cs-profile-*",                 PROFILE},
    {"lto-cs-profile-*",             PROFILE},
    {"lto-basic-block-*",            GENERATOR},
    {"thinlto-index-only",           INDEX},
    {"thinlto-emit-*",               INDEX},
    {"thinlto-single-module",        OBSTACLE("compiles only some of the modules")},
    {"obj-path",                     OBSTACLE("asks for the program as one object")},
    {"lto-obj-path",                 OBSTACLE("asks for the program as one object")},
    {"debug-pass-manager",           OBSTACLE("traces the passes")},
    {"lto-debug-pass-manager",       OBSTACLE("traces the passes")},
    {"lto-whole-program-visibility", OBSTACLE("devirtualizes the calls of public classes")},
    {"*",                            OBSTACLE("is an option for ld.lld's LTO")},
};

static const struct lld_rule FLAGS[] = {
    {"mcpu",                         DOES(PROCESSOR)},
    {"mattr",                        DOES(FEATURES)},

    /* ld.lld overrides these, or never reads them. */
    {"addrsig",                      DOES(NO_EFFECT)},
    {"basic-block-address-map",      DOES(NO_EFFECT)},
    {"data-sections",                DOES(NO_EFFECT)},
    {"denormal-fp-math*",            DOES(NO_EFFECT)},
    {"disable-tail-calls",           DOES(NO_EFFECT)},
    {"filetype",                     DOES(NO_EFFECT)},
    {"frame-pointer",                DOES(NO_EFFECT)},
    {"function-sections",            DOES(NO_EFFECT)},
    {"march",                        DOES(NO_EFFECT)},
    {"stackrealign",                 DOES(NO_EFFECT)},
    {"trap-func",                    DOES(NO_EFFECT)},
    {"unique-basic-block-section-names", DOES(NO_EFFECT)},
    /* AMDGPU has no such choice. */
    {"emulated-tls",                 DOES(NO_EFFECT)},
    {"enable-tlsdesc",               DOES(NO_EFFECT)},
    {"float-abi",                    DOES(NO_EFFECT)},
    {"ignore-xcoff-visibility",      DOES(NO_EFFECT)},
    {"large-data-threshold",         DOES(NO_EFFECT)},
    {"meabi",                        DOES(NO_EFFECT)},
    {"mxcoff-roptr",                 DOES(NO_EFFECT)},
    {"relocation-model",             DOES(NO_EFFECT)},
    {"stack-symbol-ordering",        DOES(NO_EFFECT)},
    {"swift-async-fp",               DOES(NO_EFFECT)},
    {"thread-model",                 DOES(NO_EFFECT)},
    {"tls-size",                     DOES(NO_EFFECT)},
    {"vec-extabi",                   DOES(NO_EFFECT)},
    {"vector-library",               DOES(NO_EFFECT)},
    {"xcoff-traceback-table",        DOES(NO_EFFECT)},
    {"xray-function-index",          DOES(NO_EFFECT)},
    /* These are the defaults. */
    {"debugger-tune=gdb",            DOES(NO_EFFECT)},
    {"fp-contract=on",               DOES(NO_EFFECT)},

    /* These shape only the debug information. */
    {"debug-entry-values",           DOES(LEFT_OUT)},
    {"debugger-tune",                DOES(LEFT_OUT)},
    {"emit-call-site-info",          DOES(LEFT_OUT)},
    {"force-dwarf-frame-section",    DOES(LEFT_OUT)},
    {"strict-dwarf",                 DOES(LEFT_OUT)},

    {"load",                         PLUGIN},
    {"align-loops",                  GENERATOR},
    {"basic-block-sections",         GENERATOR},
    {"call-graph-section",           GENERATOR},
    {"code-model",                   GENERATOR},
    {"enable-approx-func-fp-math",   GENERATOR},
    {"enable-jmc-instrument",        GENERATOR},
    {"enable-no-infs-fp-math",       GENERATOR},
    {"enable-no-nans-fp-math",       GENERATOR},
    {"enable-no-signed-zeros-fp-math", GENERATOR},
    {"enable-no-trapping-fp-math",   GENERATOR},
    {"enable-sign-dependent-rounding-fp-math", GENERATOR},
    {"enable-unsafe-fp-math",        GENERATOR},
    {"exception-model",              GENERATOR},
    {"fp-contract",                  GENERATOR},
    {"no-integrated-as",             GENERATOR},
    {"nozero-initialized-in-bss",    GENERATOR},
    {"partition-static-data-sections", GENERATOR},
    {"separate-named-sections",      GENERATOR},
    {"split-machine-functions",      GENERATOR},
    {"stack-size-section",           GENERATOR},
    {"tailcallopt",                  GENERATOR},
    {"unique-section-names",         GENERATOR},
    {"use-ctors",                    GENERATOR},
};
/* clang-format on */

static const struct lld_rule *find(const struct lld_rule *rules, size_t count, const char *word,
                                   const char **value) {
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(rules[i].pattern, "*");
        if (strncmp(word, rules[i].pattern, length) != 0)
            continue;
        bool is_start = rules[i].pattern[length];
        *value = word + length + (!is_start && word[length] == '=');
        if (is_start || word[length] == '=' || !word[length])
            return &rules[i];
    }
    return NULL;
}

const struct lld_rule *lld_option_rule(const char *word, const char **value) {
    return find(OPTIONS, COUNT_OF(OPTIONS), word, value);
}

const struct lld_rule *lld_flag_rule(const char *word, const char **value) {
    return find(FLAGS, COUNT_OF(FLAGS), word, value);
}
