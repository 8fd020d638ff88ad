/* What the linker and its workers say to each other, as messages of lto/protocol/message.h.
 *
 * LLVM keeps its options in globals, and exits or crashes on some input, so it runs only in
 * workers. A worker is a program of its own, and never a bare fork: another thread may hold one of
 * LLVM's locks.
 *
 * A request is a task, the path of libLLVM, the options for LLVM, and what the task lists below. A
 * reply is whether the task succeeded, all that LLVM printed, and the task's output. */
#ifndef LTO_PROTOCOL_PROTOCOL_H
#define LTO_PROTOCOL_PROTOCOL_H

#include "support/bytes.h"

enum worker_task {
    TASK_NAME_LIBRARY,  /* gives the path of the libLLVM that was loaded */
    TASK_CHECK_OPTIONS, /* the words; gives a byte of enum option_verdict for each */
    TASK_LIST_OPTIONS,  /* LLVM prints its help, and ends the worker */
    TASK_SUMMARIZE,     /* a machine, a version and a module; gives the summary of
                           lto/protocol/summary.h */
    TASK_CUT,           /* a recipe, and each of its sources; gives the piece's bitcode */
    TASK_MERGE,         /* a merge_mode and a version as one string, and modules; gives bitcode */
    TASK_COMPILE, /* a machine, the compile_flags, the remark passes and bitcode; gives an object */
};

/* A machine is a processor, features and an optimization level. A version is that of the code
 * object, for a module that states none; or 0. */

enum merge_mode { MERGE_AS_UNIT, MERGE_WHOLE_MODULES };

/* The first argument of a worker that does one of the jobs of lto/worker/supervise.h. */
#define WORKER_SUPERVISE "--supervise"
#define WORKER_CLEAN_UP "--clean-up"
#define WORKER_KEEP_TOKENS "--keep-tokens"
#define WORKER_NAME "amdgpu-objlink-worker"

enum { WORKER_SOCKET = 3 }; /* the descriptor; each message on it follows its size */

enum option_verdict { OPTION_NOT_RECOGNIZED, OPTION_RECOGNIZED, OPTION_NEEDS_VALUE };

enum compile_flag {
    COMPILE_AS_PIECE = 1,    /* with the optimizer for link time */
    COMPILE_AS_UNIT = 2,     /* with the optimizer for compile time; with neither, as it is */
    COMPILE_MAY_OWN_LDS = 4, /* if no call leaves the piece, no other code sees its LDS */
    COMPILE_SPLIT_AGPRS =
        8, /* each function that calls or is called leaves half its registers to AGPRs */
};

/* The attribute of a function in another piece that uses no LDS, and neither do its callees. */
#define WITHOUT_LDS_ATTRIBUTE "objlink-without-lds"

/* A recipe is a code object version or 0, and a count of sources. For each it has whether to keep
 * its assembly, the constructors and the destructors to keep (a count, and their places in the
 * lists), and a count of steps. A step is an action, the value's name in the source, its name in
 * the piece, its step_flags, the name of its aliasee in the source or "", its attributes as pairs
 * of strings, and its promises. */
enum cut_action {
    CUT_DEFINE,   /* the definition that the link uses */
    CUT_INTERNAL, /* a definition that only this piece sees */
    CUT_IMPORT,   /* a copy to inline or fold, and then to drop */
    CUT_DECLARE,  /* a reference to a definition in another source, piece or object */
};

enum step_flag {
    STEP_HIDDEN = 1,
    STEP_PROTECTED = 2,
    STEP_CONSTANT = 4,
    STEP_RETAINED = 8, /* by llvm.used, so also from --gc-sections */
    STEP_COMMON = 16,
    STEP_WEAK = 32, /* a reference that may stay undefined */
};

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
