/* Bitcode among the inputs. docs/bitcode.md describes the optimizer. */
#ifndef LTO_MODULES_LTO_H
#define LTO_MODULES_LTO_H

#include "lto/run/options.h"
#include "resolve/resolution.h"
#include "support/time_trace.h"

enum lto_mode {
    LTO_PIECES, /* optimizes across units, and compiles each kernel apart */
    LTO_WHOLE,  /* optimizes and compiles the program as one piece */
    LTO_UNITS,  /* compiles each unit as it is */
};

/* Any but the first ends the link, with the optimized program as its output. */
enum lto_product { LTO_OBJECTS, LTO_BITCODE, LTO_ASSEMBLY };

/* An option of ld.lld's that a link of bitcode cannot honour. */
struct lto_obstacle {
    const char *option; /* as it was given; NULL if there is none */
    const char *effect; /* what it does, such as "loads a plugin into LLVM" */
};

enum { LTO_USUAL_GENERATION_LEVEL = -1 };

struct lto_options {
    enum lto_mode mode;
    enum lto_product product;
    const char *processor; /* a target id; NULL leaves it to the modules and the objects */
    const char *features;  /* "+xnack,+wavefrontsize64"; or NULL */
    unsigned level;        /* of the optimizer */
    int generation_level;  /* read it with lto_generation_level */
    struct lto_obstacle obstacle;
    string_vector kernels_used; /* patterns; without any, all kernels are */
    const char *remarks_file;
    struct codegen_options codegen;
};

#define LTO_DEFAULTS                                                                               \
    ((struct lto_options){.level = 2,                                                              \
                          .generation_level = LTO_USUAL_GENERATION_LEVEL,                          \
                          .codegen.cache_size = DEFAULT_CACHE_SIZE})

/* The level of the code generator. Without --lto-CGO, it is at least 2, as in ld.lld. */
static inline unsigned lto_generation_level(const struct lto_options *options) {
    return options->generation_level == LTO_USUAL_GENERATION_LEVEL
               ? MAX(options->level, 2)
               : (unsigned)options->generation_level;
}

/* What LLVM says of its passes. It waits for the link, which knows each kernel's final numbers. */
struct compiled_remarks {
    string_vector lines;
    const char *records; /* as YAML */
};

struct compiled_bitcode {
    /* Why the program needs what its libLLVM lacks; or NULL. If this is set, nothing else is. */
    const char *why_object_linking;

    struct bytes emitted; /* in the place of `members`, unless the product is LTO_OBJECTS */
    struct compiled_remarks remarks;

    /* The members of the resolution, with objects in the place of each module. */
    member_vector members;

    /* Code generation adds calls of its own. These are names that it needs, and that the link could
     * supply but has not. If there are any, resolution must start over with them as roots. */
    string_vector missing;

    /* By the name of a kernel that asks for an occupancy: the least waves, as a uint64_t. */
    struct map wanted_waves;
};

/* `roots` are symbols to keep, whatever refers to them. NULL after an error. */
const struct compiled_bitcode *compile_bitcode(struct job *job, const struct resolution *resolution,
                                               const string_vector *roots,
                                               const struct lto_options *options,
                                               time_trace *trace);

/* Links `modules` into one, without optimizing, for a runtime that compiles at load time. */
bool merge_bitcode_modules(struct job *job, const char *libllvm,
                           const struct bitcode_module *modules, size_t count,
                           struct bytes *merged);

/* Prints what LLVM does for `option`, such as "--help". */
bool print_llvm_help(struct job *job, const char *libllvm, const char *option);

#endif
