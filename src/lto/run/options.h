/* How LLVM is run, and where its results are kept. */
#ifndef LTO_RUN_OPTIONS_H
#define LTO_RUN_OPTIONS_H

#include "support/vector.h"

#define DEFAULT_CACHE_SIZE (UINT64_C(2) << 30)

struct codegen_options {
    const char *libllvm; /* NULL searches, as llvm_open does */
    string_vector llvm_options;
    const char *cache_folder; /* NULL is the user's; "" is no cache */
    uint64_t cache_size;      /* in bytes */
    bool verbose;
    const char *temporaries;   /* the start of the names for --save-temps; or NULL */
    const char *remark_passes; /* whose optimization records are wanted; or NULL */

    string_vector launcher;
    unsigned launcher_jobs;  /* 0 is as many as there are threads */
    const char *work_folder; /* NULL is the present one */
};

/* The files that are read for these options. */
string_vector files_named_by_options(struct arena *arena, const struct codegen_options *options);

#endif
