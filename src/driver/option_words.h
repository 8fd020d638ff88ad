/* Spells the options that a caller has set without a command line, as the wrapper does. */
#ifndef DRIVER_OPTION_WORDS_H
#define DRIVER_OPTION_WORDS_H

#include "driver/options.h"

enum words_purpose {
    WORDS_FOR_HERE,
    WORDS_FOR_REPLAY, /* which writes into the folder that it runs in */
};

/* The arguments that set the target, the levels, LLVM's options, remarks, --gc-sections, --verify,
 * --verbose and --save-temps as `options` has them. No other field is spelled. */
string_vector option_words(struct arena *arena, const struct link_options *options,
                           enum words_purpose purpose);

#endif
