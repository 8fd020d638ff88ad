/* The wrapper's command line: its own options, mixed anywhere into the host linker's. */
#ifndef WRAPPER_COMMAND_OPTIONS_H
#define WRAPPER_COMMAND_OPTIONS_H

#include "support/job.h"
#include "support/vector.h"

struct wrapper_options {
    string_vector host_words;  /* every word that is not our option, in order */
    string_vector stock_words; /* all that the stock wrapper takes too, but for --device-linker */
    string_vector response_files;
    const char *linker_path;
    const char *host_triple;

    /* For the device links. The first two hold "ARG" or "TRIPLE=ARG". */
    string_vector device_linker;
    string_vector device_compiler;
    string_vector llvm_options;
    string_vector remark_options;
    string_vector ptxas_options;
    string_vector should_extract;
    const char *clang_path;
    const char *cuda_path;
    const char *libllvm;
    string_vector bitcode_options; /* that amdgpu-objlink has too */
    bool amdgpu_lto;
    bool verify;
    bool embed_bitcode;
    unsigned jobs; /* 0 is one for each processor, as far as make's jobserver allows */

    /* Finished images, as "KIND=FILE", and their target where they do not state it. */
    string_vector override_images;
    string_vector embed_images;
    const char *triple;
    const char *arch;
    const char *embed_prefix;
    const char *embed_init;

    bool compress;
    int compression_level;
    bool fatbin_only;
    bool warn_missing_kernels;

    bool dry_run;
    bool verbose;
    bool save_temps;
    bool print_module;
    const char *time_trace;
    uint64_t time_granularity;
    bool only_inform; /* --help or --version was given, so there is nothing to link */
};

bool wrapper_options_parse(struct job *job, size_t count, const char *const *arguments,
                           struct wrapper_options *options);

/* Reports an error unless we can write registration code for this host. */
bool check_host_supported(struct job *job, const char *triple);

#endif
