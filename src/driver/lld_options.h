/* What becomes here of each option of ld.lld's LTO: those that lld/ELF/LTO.cpp reads, and the flags
 * of llvm/CodeGen/CommandFlags.h, which ld.lld has and libLLVM alone does not. */
#ifndef DRIVER_LLD_OPTIONS_H
#define DRIVER_LLD_OPTIONS_H

enum lld_action {
    LLD_NO_EFFECT,
    LLD_LEFT_OUT, /* the code is the same without it, so a warning is enough */
    LLD_OBSTACLE, /* a link of bitcode cannot be done without it */
    LLD_PROCESSOR,
    LLD_FEATURES,
    LLD_LEVEL,
    LLD_GENERATION_LEVEL,
    LLD_EMIT_BITCODE,
    LLD_EMIT_ASSEMBLY,
    LLD_SAVE_TEMPS,
    LLD_TIME_TRACE,
    LLD_REMARKS_FILE,
    LLD_REMARKS_FORMAT,
    LLD_REMARKS_PASSES,
};

struct lld_rule {
    const char *pattern; /* the whole word, a name that "=" may follow, or a start and "*" */
    enum lld_action action;
    const char *effect; /* of an obstacle: what it does in ld.lld */
};

/* `word` is an option without its dashes, or a value of -plugin-opt. Every word has a rule. */
const struct lld_rule *lld_option_rule(const char *word, const char **value);

/* `word` is a value of -mllvm without its dashes. NULL if it is left to libLLVM. */
const struct lld_rule *lld_flag_rule(const char *word, const char **value);

#endif
