/* What a module of LLVM bitcode defines and refers to. It is read here and not by libLLVM, which
 * takes longer to load than a link from the cache takes. */
#ifndef FORMAT_BITCODE_H
#define FORMAT_BITCODE_H

#include "support/job.h"
#include "support/vector.h"

/* A symbol that other modules can see. */
struct bitcode_symbol {
    const char *name;
    uint32_t comdat;        /* its place in the module's `comdats`, from 1; or 0 */
    uint32_t address_space; /* of a variable */
    uint8_t visibility;     /* as in ELF */
    bool defined;
    bool weak;
    bool common;
    bool is_kernel;
    bool omissible; /* an inline function or the like, of which each user has a copy */
};

struct bitcode_module {
    const char *name;
    struct bytes content;
    unsigned producer;       /* the release of the LLVM that wrote it; 0 if another program did */
    unsigned producer_minor; /* 0 for a branch before a release, such as AMD's */
    bool is_split;           /* the file holds several modules, as after -fsplit-lto-unit */
    const char *triple;
    const char *processor;   /* of its first function that names one, or of its triple; or "" */
    const char *features;    /* likewise. A triple for a family gives features, but no processor. */
    string_vector libraries; /* of #pragma comment(lib) */
    VECTOR(struct bitcode_symbol) symbols;
    string_vector comdats;           /* their names; NULL for one that is never deduplicated */
    VECTOR(struct bytes) offloading; /* what a host module puts in OFFLOAD_SECTION */
};

/* Reads a module of any target. It needs no libLLVM, and skips the bodies of functions. */
bool bitcode_read(struct job *job, const char *name, struct bytes content,
                  struct bitcode_module *module);

#endif
