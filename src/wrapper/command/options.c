#include "wrapper/command/options.h"

#include "arguments/option_table.h"
#include "arguments/response_file.h"
#include "lto/modules/lto.h"
#include "support/split.h"
#include "wrapper/command/triple.h"

#include <zstd.h>

enum { MAX_JOBS = 4096, DEFAULT_GRANULARITY = 500 };

enum option_id {
    AMDGPU_LTO,
    ARCH,
    BITCODE_OPTION,
    CLANG_PATH,
    COMPRESS,
    COMPRESSION_LEVEL,
    CUDA_PATH,
    DEVICE_COMPILER,
    DEVICE_DEBUG,
    DEVICE_LINKER,
    DRY_RUN,
    EMBED_BITCODE,
    EMBED_IMAGE,
    EMBED_INIT,
    EMBED_PREFIX,
    FATBIN_ONLY,
    HELP,
    HOST_TRIPLE,
    JOBS,
    LIBLLVM,
    LINKER_PATH,
    LLVM_OPTION,
    NO_CANONICAL_PREFIXES,
    NO_EFFECT,
    OPT_LEVEL,
    OVERRIDE_IMAGE,
    PRINT_MODULE,
    PTXAS_ARG,
    REMARKS,
    SAVE_TEMPS,
    SHOULD_EXTRACT,
    TIME_GRANULARITY,
    TIME_TRACE,
    TRIPLE,
    VERBOSE,
    VERIFY,
    WARN_MISSING_KERNELS,
};

/* clang-format off */
static const struct option_spec SPECS[] = {
    {LINKER_PATH, 0, "linker-path", OPTION_VALUE, "PROGRAM", "The host linker"},
    {HOST_TRIPLE, 0, "host-triple", OPTION_VALUE, "TRIPLE", "The host's target"},
    {SHOULD_EXTRACT, 0, "should-extract", OPTION_VALUE, "ARCH", "Link for ARCH even if only archives have code for it"},
    {DEVICE_LINKER, 0, "device-linker", OPTION_VALUE, "[TRIPLE=]ARG", "Pass ARG to the device linker"},
    {DEVICE_COMPILER, 0, "device-compiler", OPTION_VALUE, "[TRIPLE=]ARG", "Pass ARG to the device compiler"},
    {DEVICE_LINKER, 0, "linker-arg", OPTION_VALUE, "ARG", "As --device-linker"},
    {DEVICE_COMPILER, 0, "compiler-arg", OPTION_VALUE, "ARG", "As --device-compiler"},
    {OPT_LEVEL, 0, "opt-level", OPTION_VALUE, "O0..O3", "Optimize device bitcode at this level (O2)"},
    {DEVICE_DEBUG, 0, "device-debug", OPTION_FLAG, NULL, "As --device-compiler=-g"},
    {NO_CANONICAL_PREFIXES, 0, "no-canonical-prefixes", OPTION_FLAG, NULL, "Pass -no-canonical-prefixes to clang"},
    {LLVM_OPTION, 0, "mllvm", OPTION_VALUE, "OPTION", "Pass OPTION to LLVM for device bitcode; also -mllvm"},
    {LLVM_OPTION, 0, "offload-opt", OPTION_VALUE, "OPTION", "As -mllvm"},
    {REMARKS, 0, "pass-remarks", OPTION_VALUE, "REGEX", "Show the optimization remarks of these passes"},
    {REMARKS, 0, "pass-remarks-missed", OPTION_VALUE, "REGEX", "Likewise, of missed optimizations"},
    {REMARKS, 0, "pass-remarks-analysis", OPTION_VALUE, "REGEX", "Likewise, of analyses"},
    {PTXAS_ARG, 0, "ptxas-arg", OPTION_VALUE, "ARG", "Pass ARG to ptxas"},
    {CUDA_PATH, 0, "cuda-path", OPTION_VALUE, "FOLDER", "The CUDA toolkit"},
    {CLANG_PATH, 0, "clang-path", OPTION_VALUE, "PROGRAM", "The clang for NVPTX, SPIR-V, CPU and LTO links"},
    {LIBLLVM, 0, "libllvm", OPTION_VALUE, "FILE", "The libLLVM to load"},
    {BITCODE_OPTION, 0, "cache-dir", OPTION_VALUE, "FOLDER", "Keep compiled AMDGPU bitcode here; empty is nowhere"},
    {BITCODE_OPTION, 0, "cache-size", OPTION_VALUE, "BYTES", "Bound that cache (2 GiB)"},
    {BITCODE_OPTION, 0, "lto-mode", OPTION_VALUE, "MODE", "Optimize AMDGPU bitcode in pieces (default), whole, or as units"},
    {BITCODE_OPTION, 0, "launcher", OPTION_VALUE, "COMMAND", "Compile those pieces under COMMAND, such as srun"},
    {BITCODE_OPTION, 0, "launcher-jobs", OPTION_VALUE, "N", "Run N of those at once, for each target"},
    {BITCODE_OPTION, 0, "work-dir", OPTION_VALUE, "FOLDER", "A folder that the launcher's machines share (.)"},
    {AMDGPU_LTO, 0, "amdgpu-lto", OPTION_FLAG, NULL, "Hand AMDGPU to the stock LTO link"},
    {VERIFY, 0, "verify", OPTION_FLAG, NULL, "Fail if the verifier finds a fault in an AMDGPU image"},
    {EMBED_BITCODE, 0, "embed-bitcode", OPTION_FLAG, NULL, "Embed linked bitcode in the place of an image"},
    {NO_EFFECT, 0, "whole-program", OPTION_FLAG, NULL, "Accepted; it has no effect"},
    {JOBS, 0, "wrapper-jobs", OPTION_VALUE, "N", "Use N processors; the default, 'jobserver', is all that make allows"},
    {COMPRESS, 0, "compress", OPTION_FLAG, NULL, "Compress the HIP bundle"},
    {COMPRESSION_LEVEL, 0, "compression-level", OPTION_VALUE, "N", "The level of zstd for that (3)"},
    {FATBIN_ONLY, 0, "emit-fatbin-only", OPTION_FLAG, NULL, "Write the bundle to -o, and link no host code"},
    {WARN_MISSING_KERNELS, 0, "warn-missing-kernels", OPTION_FLAG, NULL, "Only warn of a kernel that an image lacks"},
    {OVERRIDE_IMAGE, 0, "override-image", OPTION_VALUE, "KIND=FILE", "Register FILE and link no device code; KIND is hip, cuda or openmp"},
    {EMBED_IMAGE, 0, "embed-image", OPTION_VALUE, "KIND=FILE", "For a JIT: write a module (-o X.o, X.bc or X.ll) that registers FILE"},
    {EMBED_PREFIX, 0, "embed-prefix", OPTION_VALUE, "TEXT", "Put TEXT before the name of each handle in that module"},
    {EMBED_INIT, 0, "embed-init", OPTION_VALUE, "NAME", "Have that module register in function NAME, not in a constructor"},
    {TRIPLE, 0, "triple", OPTION_VALUE, "TRIPLE", "The target of such a FILE, if not what it states"},
    {ARCH, 0, "arch", OPTION_VALUE, "ARCH", "Likewise, its architecture"},
    {DRY_RUN, 0, "dry-run", OPTION_FLAG, NULL, "Print the commands, and link nothing"},
    {VERBOSE, 0, "wrapper-verbose", OPTION_FLAG, NULL, "Print the commands as they run"},
    {SAVE_TEMPS, 0, "save-temps", OPTION_FLAG, NULL, "Keep the intermediate files, in the current folder"},
    {PRINT_MODULE, 0, "print-wrapped-module", OPTION_FLAG, NULL, "Print each registration module"},
    {TIME_TRACE, 0, "wrapper-time-trace", OPTION_OPTIONAL_VALUE, "FILE", "Write how long each step took (OUTPUT.time-trace)"},
    {TIME_GRANULARITY, 0, "wrapper-time-trace-granularity", OPTION_VALUE, "N", "Leave out steps under N microseconds (500)"},
    {HELP, 0, "help", OPTION_FLAG, NULL, "Print this"},
    {HELP, 0, "help-hidden", OPTION_FLAG, NULL, "As --help"},
};
/* clang-format on */

static const struct option_table TABLE = {SPECS, COUNT_OF(SPECS)};

static void print_help(struct job *job) {
    job_print(job,
              "usage: amdgpu-link-wrapper [OPTION...] --linker-path=LD LD_ARGUMENT...\n\n"
              "Links the device code in the host linker's inputs, registers it, and runs that "
              "linker.\nClang runs it in the place of clang-linker-wrapper under\n"
              "-B PREFIX/libexec/amdgpu-objlink; pass it an option there with -Wl,OPTION.\n\n%s\n"
              "  --version                     Print the version\n\n"
              "Every other word goes to the host linker. Of those, it follows -o (--output), -l "
              "(--library),\n-L (--library-path), -r (--relocatable), --sysroot, --whole-archive, "
              "-Bstatic, linker scripts and @FILE.",
              option_help(job->arena, TABLE));
}

static void push_each(struct arena *arena, string_vector *values, const char *list) {
    string_vector parts = split_at(arena, list, ',');
    for (size_t i = 0; i < parts.count; i++)
        VECTOR_PUSH(arena, values, parts.items[i]);
}

static bool set_jobs(struct job *job, const char *value, struct wrapper_options *options) {
    uint64_t number = 0;
    if (strcmp(value, "jobserver") != 0 &&
        !option_number(job, "--wrapper-jobs", value, 1, MAX_JOBS, &number))
        return false;
    options->jobs = (unsigned)number;
    return true;
}

static bool set_level(struct job *job, const char *value, struct wrapper_options *options) {
    if (value[0] != 'O' || value[1] < '0' || value[1] > '3' || value[2])
        return job_error(job, "--opt-level: expected O0, O1, O2 or O3, but got '%s'", value);
    VECTOR_PUSH(job->arena, &options->device_compiler, arena_format(job->arena, "-%s", value));
    return true;
}

static bool set_compression(struct job *job, const char *value, struct wrapper_options *options) {
    uint64_t level;
    if (!option_number(job, "--compression-level", value, 0, (uint64_t)ZSTD_maxCLevel(), &level))
        return false;
    options->compression_level = (int)level;
    return true;
}

/* Most options only set a field. The next three functions find that field. */

static bool *flag_of(struct wrapper_options *options, int id) {
    bool *flags[] = {
        [AMDGPU_LTO] = &options->amdgpu_lto,
        [COMPRESS] = &options->compress,
        [DRY_RUN] = &options->dry_run,
        [EMBED_BITCODE] = &options->embed_bitcode,
        [FATBIN_ONLY] = &options->fatbin_only,
        [PRINT_MODULE] = &options->print_module,
        [SAVE_TEMPS] = &options->save_temps,
        [VERBOSE] = &options->verbose,
        [VERIFY] = &options->verify,
        [HELP] = &options->only_inform,
        [WARN_MISSING_KERNELS] = &options->warn_missing_kernels,
    };
    return (size_t)id < COUNT_OF(flags) ? flags[id] : NULL;
}

static const char **text_of(struct wrapper_options *options, int id) {
    const char **texts[] = {
        [ARCH] = &options->arch,
        [CLANG_PATH] = &options->clang_path,
        [CUDA_PATH] = &options->cuda_path,
        [EMBED_INIT] = &options->embed_init,
        [EMBED_PREFIX] = &options->embed_prefix,
        [HOST_TRIPLE] = &options->host_triple,
        [LIBLLVM] = &options->libllvm,
        [LINKER_PATH] = &options->linker_path,
        [TIME_TRACE] = &options->time_trace,
        [TRIPLE] = &options->triple,
    };
    return (size_t)id < COUNT_OF(texts) ? texts[id] : NULL;
}

static string_vector *list_of(struct wrapper_options *options, int id) {
    string_vector *lists[] = {
        [DEVICE_COMPILER] = &options->device_compiler, [DEVICE_LINKER] = &options->device_linker,
        [EMBED_IMAGE] = &options->embed_images,        [LLVM_OPTION] = &options->llvm_options,
        [OVERRIDE_IMAGE] = &options->override_images,  [PTXAS_ARG] = &options->ptxas_options,
    };
    return (size_t)id < COUNT_OF(lists) ? lists[id] : NULL;
}

static bool apply_special(struct job *job, const struct option_use *use,
                          struct wrapper_options *options) {
    struct arena *arena = job->arena;
    switch (use->spec->id) {
    case BITCODE_OPTION:
        VECTOR_PUSH(arena, &options->bitcode_options,
                    arena_format(arena, "--%s=%s", use->spec->name, use->value));
        return true;
    case COMPRESSION_LEVEL:
        return set_compression(job, use->value, options);
    case JOBS:
        return set_jobs(job, use->value, options);
    case OPT_LEVEL:
        return set_level(job, use->value, options);
    case TIME_GRANULARITY:
        return option_number(job, "--wrapper-time-trace-granularity", use->value, 0, UINT32_MAX,
                             &options->time_granularity);
    case DEVICE_DEBUG:
        VECTOR_PUSH(arena, &options->device_compiler, "-g");
        return true;
    case NO_CANONICAL_PREFIXES:
        VECTOR_PUSH(arena, &options->device_compiler, "-no-canonical-prefixes");
        return true;
    case REMARKS:
        VECTOR_PUSH(arena, &options->remark_options,
                    arena_format(arena, "-%s=%s", use->spec->name, use->value));
        return true;
    case SHOULD_EXTRACT:
        push_each(arena, &options->should_extract, use->value);
        return true;
    default:
        return true;
    }
}

static bool apply(struct job *job, const struct option_use *use, struct wrapper_options *options) {
    bool *flag = flag_of(options, use->spec->id);
    const char **text = text_of(options, use->spec->id);
    string_vector *list = list_of(options, use->spec->id);
    if (flag)
        *flag = true;
    else if (text)
        *text = use->value ? use->value : "";
    else if (list)
        VECTOR_PUSH(job->arena, list, use->value);
    else
        return apply_special(job, use, options);
    return true;
}

static bool goes_to_stock_wrapper(const struct option_use *use) {
    switch (use->spec ? use->spec->id : NO_EFFECT) {
    case AMDGPU_LTO:
    case BITCODE_OPTION:
    case CLANG_PATH:
    case DEVICE_LINKER:
    case LIBLLVM:
    case VERIFY:
    case WARN_MISSING_KERNELS:
        return false;
    default:
        return true;
    }
}

static bool asks_for_version(const struct wrapper_options *options) {
    for (size_t i = 0; i < options->host_words.count; i++)
        if (strcmp(options->host_words.items[i], "--version") == 0 ||
            strcmp(options->host_words.items[i], "-v") == 0)
            return true;
    return false;
}

static const char *llvm_help_option(const struct wrapper_options *options) {
    for (size_t i = 0; i < options->llvm_options.count; i++)
        if (starts_with(options->llvm_options.items[i], "--help") ||
            starts_with(options->llvm_options.items[i], "-help"))
            return options->llvm_options.items[i];
    return NULL;
}

bool check_host_supported(struct job *job, const char *triple) {
    return triple_host_backend(triple) ||
           job_error(job, "the host %s is not supported, only 64-bit little-endian ELF ones",
                     triple);
}

static bool check_mode(struct job *job, const struct wrapper_options *options) {
    bool embeds = options->embed_images.count > 0;
    if (embeds && (options->override_images.count || options->fatbin_only))
        return job_error(job, "--embed-image cannot be combined with --override-image or "
                              "--emit-fatbin-only");
    if (!embeds && (options->embed_prefix || options->embed_init))
        return job_error(job, "--embed-prefix and --embed-init need --embed-image");
    if (!embeds && !options->fatbin_only && !(options->linker_path && *options->linker_path))
        return job_error(job, "no host linker; name it with --linker-path, or see --help");
    /* Clang names the GPU as the host where there is no host code: to compile without RDC, and to
     * link for a GPU alone. */
    enum triple_family host = triple_family(options->host_triple);
    bool is_gpu = host != TRIPLE_CPU && host != TRIPLE_UNKNOWN;
    return options->fatbin_only || is_gpu || check_host_supported(job, options->host_triple);
}

bool wrapper_options_parse(struct job *job, size_t count, const char *const *arguments,
                           struct wrapper_options *options) {
    *options = (struct wrapper_options){.host_triple = triple_of_this_machine(job->arena),
                                        .time_granularity = DEFAULT_GRANULARITY};
    string_vector words = {0};
    if (!response_expand_and_list(job, count, arguments, &words, &options->response_files))
        return false;
    for (size_t at = 0; at < words.count;) {
        size_t first = at;
        struct option_use use;
        if (!option_read(job, TABLE, words.items, words.count, &at, &use) ||
            (use.spec && !apply(job, &use, options)))
            return false;
        for (; first < at && goes_to_stock_wrapper(&use); first++)
            VECTOR_PUSH(job->arena, &options->stock_words, words.items[first]);
        if (!use.spec && strcmp(use.word, "--") != 0)
            VECTOR_PUSH(job->arena, &options->host_words, use.word);
    }
    if (options->only_inform) {
        print_help(job);
    } else if (llvm_help_option(options)) {
        options->only_inform = true;
        return print_llvm_help(job, options->libllvm, llvm_help_option(options));
    } else if (!options->linker_path && asks_for_version(options)) {
        /* Through clang, a build system that passes --version wants the host linker's answer. */
        job_print(job, "amdgpu-link-wrapper %s", objlink_version());
        options->only_inform = true;
    }
    return options->only_inform || check_mode(job, options);
}
