/* What the linker and its workers say to each other, as messages of lto/protocol/message.h.
 *
 * LLVM keeps its options in globals, and exits or crashes on some input, so it compiles only in
 * workers. A worker is a program of its own, and never a bare fork: another thread may hold one of
 * LLVM's locks.
 *
 * A request is a task, the path of libLLVM, the options for LLVM, and what the task lists below. A
 * reply is whether the task succeeded, all that LLVM printed, and the task's output. */
#ifndef LTO_PROTOCOL_PROTOCOL_H
#define LTO_PROTOCOL_PROTOCOL_H

#include "support/bytes.h"

enum worker_task {
    TASK_NAME_LIBRARY,  /* gives the path of the loaded libLLVM, a NUL, and "MAJOR.MINOR" */
    TASK_CHECK_OPTIONS, /* the words; gives a byte of enum option_verdict for each */
    TASK_LIST_OPTIONS,  /* LLVM prints its help, and ends the worker */
    TASK_SUMMARIZE,     /* a machine, a version, the names that have lost, and a module; gives its
                           summary and its listing */
    TASK_MERGE,         /* a merge_mode, a version and modules; gives bitcode */
    TASK_ASSEMBLE,      /* the text of a piece; gives it as bitcode */
    TASK_COMPILE,       /* settings, and the text of each piece of a batch; gives their results */
    TASK_COMPILE_UNIT,  /* settings, and what TASK_MERGE takes; gives one result */
    TASK_EMIT, /* settings, whether to give assembly and not bitcode, an emit_source, and that */
};

/* A machine is a processor, features, and the levels of optimization and of code generation. A
 * version is that of the code object, for a module that states none; or 0. */

/* The texts of pieces, or what TASK_MERGE takes. */
enum emit_source { EMIT_TEXTS, EMIT_MODULES };

enum merge_mode { MERGE_AS_UNIT, MERGE_WHOLE_MODULES };

/* The first argument of a worker that does one of the jobs of lto/worker/supervise.h. */
#define WORKER_SUPERVISE "--supervise"
#define WORKER_CLEAN_UP "--clean-up"
#define WORKER_KEEP_TOKENS "--keep-tokens"
#define WORKER_NAME "amdgpu-objlink-worker"

enum { WORKER_SOCKET = 3 }; /* the descriptor; each message on it follows its size */

enum option_verdict { OPTION_NOT_RECOGNIZED, OPTION_RECOGNIZED, OPTION_NEEDS_VALUE };

/* Settings are a machine, the compile_flags, and the passes whose remarks are wanted. */
enum compile_flag {
    COMPILE_OPTIMIZED = 1 << 0,
    COMPILE_DEVIRTUALIZED = 1 << 1, /* inlining goes round again where a call has become direct */

    /* No call leaves the piece. It is compiled as a whole program, without object linking. */
    COMPILE_CLOSED = 1 << 2,
    COMPILE_FOR_OPENMP = 1 << 3,
    COMPILE_WITHOUT_OPENMP_OPT = 1 << 4, /* a call through a pointer may start a parallel region */

    COMPILE_OWNS_LDS = 1 << 5,     /* no other code uses LDS in its kernel, so LLVM lays it out */
    COMPILE_HIDES_LDS = 1 << 6,    /* its kernel has LDS that LLVM does not count */
    COMPILE_MAY_HIDE_LDS = 1 << 7, /* the same, for the worker to find out for each kernel */

    /* Each function that calls or is called leaves half its registers to AGPRs. */
    COMPILE_SPLIT_AGPRS = 1 << 8,

    /* It may be in a batch. If the members turn out to affect each other, there are no results. */
    COMPILE_SEPARABLE = 1 << 9,

    COMPILE_PLAIN_PRINTF = 1 << 10, /* another unit defines printf, so it is not OpenCL's */

    /* Its debug information has tokens, so the object gets a description in the place of DWARF. */
    COMPILE_WITH_TOKENS = 1 << 11,
};

/* A result is these flags and an object. */
enum result_flag {
    RESULT_CALLS_ANY_FUNCTION = 1, /* through a pointer, and not by a virtual call */
    RESULT_CLOSED = 2,             /* it was compiled as COMPILE_CLOSED asks, and has no records */
    RESULT_NEEDS_TRUE_LINES = 4,   /* LLVM has written DWARF that no description can hold */
};

/* The attribute that gives a function of a device library the features of its callers. */
#define FEATURES_ATTRIBUTE "objlink-features"

/* The attribute of one that has callers of both wave sizes in its piece. It has some value. */
#define BOTH_WAVES_ATTRIBUTE "objlink-both-waves"

/* The entries of the OpenMP runtime start with this. */
#define OPENMP_RUNTIME_PREFIX "__kmpc_"

/* A job for a launcher is a file, sealed with a key of zeros. It holds the linker's current folder,
 * the fingerprint of libLLVM, a count of files that LLVM's options name, the path and the
 * fingerprint of each, and a request.
 *
 * Its result is sealed with the fingerprint of the job's file, and starts with a job_outcome. */
enum job_outcome {
    JOB_ANSWERED,     /* then the microseconds that it took, and the reply */
    JOB_ENDED_WORKER, /* then the signal or 0, and all that LLVM printed */
};

#endif
