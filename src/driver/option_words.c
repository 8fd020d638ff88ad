#include "driver/option_words.h"

struct spelling_of_options {
    struct arena *arena;
    enum words_purpose purpose;
    string_vector words;
};

/* A NULL `value` stands for an option that is not set. */
static void add(struct spelling_of_options *spelled, const char *option, const char *value) {
    if (value)
        VECTOR_PUSH(spelled->arena, &spelled->words,
                    arena_format(spelled->arena, "%s%s", option, value));
}

static void add_flag(struct spelling_of_options *spelled, const char *option, bool is_set) {
    add(spelled, option, is_set ? "" : NULL);
}

static void add_output(struct spelling_of_options *spelled, const char *option, const char *path) {
    add(spelled, option, path && spelled->purpose == WORDS_FOR_REPLAY ? basename(path) : path);
}

string_vector option_words(struct arena *arena, const struct link_options *options,
                           enum words_purpose purpose) {
    struct spelling_of_options spelled = {.arena = arena, .purpose = purpose};
    const struct lto_options *lto = &options->lto;
    add_flag(&spelled, "--gc-sections", options->select.gc_sections);
    add(&spelled, "-plugin-opt=mcpu=", lto->processor);
    add(&spelled, "-plugin-opt=-mattr=", lto->features);
    if (lto->level != LTO_DEFAULTS.level)
        add(&spelled, "-plugin-opt=O", arena_format(arena, "%u", lto->level));
    if (lto->generation_level != LTO_USUAL_GENERATION_LEVEL)
        add(&spelled, "--lto-CGO", arena_format(arena, "%d", lto->generation_level));
    add(&spelled, "--libllvm=", lto->codegen.libllvm);
    add_flag(&spelled, "--verbose", lto->codegen.verbose);
    add_flag(&spelled, "--verify", options->verify);
    for (size_t i = 0; i < lto->codegen.llvm_options.count; i++)
        add(&spelled, "-mllvm=", lto->codegen.llvm_options.items[i]);
    add_output(&spelled, "--opt-remarks-filename=", lto->remarks_file);
    add(&spelled, "--opt-remarks-passes=", lto->codegen.remark_passes);
    add_output(&spelled, "--save-temps=", lto->codegen.temporaries);
    return spelled.words;
}
