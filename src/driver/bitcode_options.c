#include "driver/bitcode_options.h"

#include "arguments/response_file.h"
#include "driver/lld_options.h"
#include "support/split.h"

void check_remark_format(struct job *job, const char *format) {
    if (strcmp(format, "yaml") != 0)
        job_warning(job, "optimization records are written as YAML, and not as '%s'", format);
}

/* As CMake's launchers, it may be a list with semicolons. */
void set_launcher(struct job *job, struct codegen_options *options, const char *command) {
    options->launcher = (string_vector){0};
    if (strchr(command, ';') && !strpbrk(command, "'\""))
        options->launcher = split_at(job->arena, command, ';');
    else
        response_split(job, "--launcher", bytes_of_string(command), &options->launcher);
}

static unsigned level_in(struct job *job, const char *option, const char *value) {
    uint64_t level;
    return option_number(job, option, value, 0, 3, &level) ? (unsigned)level : 0;
}

static void add_features(struct arena *arena, struct lto_options *lto, const char *features) {
    lto->features =
        lto->features ? arena_format(arena, "%s,%s", lto->features, features) : features;
}

/* `option` is the whole of it, for messages. */
/* clang-format off */
static void follow(struct job *job, struct link_options *options, const struct lld_rule *rule,
                   const char *option, const char *value) {
    struct lto_options *lto = &options->lto;
    switch (rule->action) {
    case LLD_NO_EFFECT:        break;
    case LLD_LEFT_OUT:         job_warning(job, "%s is not supported, and is ignored", option); break;
    case LLD_OBSTACLE:         lto->obstacle = (struct lto_obstacle){option, rule->effect}; break;
    case LLD_PROCESSOR:        options->resolve.processor = lto->processor = value; break;
    case LLD_FEATURES:         add_features(job->arena, lto, value); break;
    case LLD_LEVEL:            lto->level = level_in(job, option, value); break;
    case LLD_GENERATION_LEVEL: lto->generation_level = (int)level_in(job, option, value); break;
    case LLD_EMIT_BITCODE:     lto->product = LTO_BITCODE; break;
    case LLD_EMIT_ASSEMBLY:    lto->product = LTO_ASSEMBLY; break;
    case LLD_SAVE_TEMPS:       lto->codegen.temporaries = ""; break;
    case LLD_TIME_TRACE:       options->report.time_trace = value; break;
    case LLD_REMARKS_FILE:     lto->remarks_file = value; break;
    case LLD_REMARKS_FORMAT:   check_remark_format(job, value); break;
    case LLD_REMARKS_PASSES:   lto->codegen.remark_passes = value; break;
    }
}
/* clang-format on */

void apply_lto_option(struct job *job, struct link_options *options, const struct option_use *use) {
    const char *joint = use->value && use->spec->arity != OPTION_PREFIX ? "=" : "";
    const char *option =
        arena_format(job->arena, "--%s%s%s", use->spec->name, joint, use->value ? use->value : "");
    const char *value;
    const struct lld_rule *rule = lld_option_rule(option + strlen("--"), &value);
    follow(job, options, rule, option, value);
}

void apply_llvm_option(struct job *job, struct link_options *options, const char *word) {
    const char *value;
    const struct lld_rule *rule =
        word[0] == '-' ? lld_flag_rule(word + strspn(word, "-"), &value) : NULL;
    if (rule)
        follow(job, options, rule, word, value);
    else
        VECTOR_PUSH(job->arena, &options->lto.codegen.llvm_options, word);
}

void apply_plugin_option(struct job *job, struct link_options *options, const char *word) {
    if (word[0] == '-') {
        apply_llvm_option(job, options, word);
        return;
    }
    const char *value;
    const struct lld_rule *rule = lld_option_rule(word, &value);
    follow(job, options, rule, arena_format(job->arena, "-plugin-opt=%s", word), value);
}
