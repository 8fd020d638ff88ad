/* One libLLVM with its options, its workers and its cache. */
#ifndef LTO_RUN_COMPILER_H
#define LTO_RUN_COMPILER_H

#include "lto/cache/cache.h"
#include "lto/protocol/hashed_file.h"
#include "lto/protocol/protocol.h"
#include "lto/run/options.h"
#include "lto/run/workers.h"
#include "support/time_trace.h"

struct compiler {
    struct job *job;
    const struct codegen_options *options;
    time_trace *trace;
    const char *first_module; /* for the error if there is no libLLVM */
    const char *libllvm;
    string_vector user_options;             /* with each @FILE expanded */
    string_vector llvm_options;             /* as the workers get them */
    VECTOR(struct hashed_file) named_files; /* by LLVM's options */
    struct hashed_file library;             /* without a path if no key needs it */
    struct fingerprint identity; /* of all the above, and of the worker; each key starts from it */
    struct cache cache;
    struct workers *workers;
    bool is_checked;
};

/* Loads no libLLVM, so a link that finds everything in the cache never does. NULL after an error.
 */
struct compiler *compiler_open(struct job *job, const struct codegen_options *options,
                               time_trace *trace, const char *first_module);

/* Ends the workers, and trims the cache. */
void compiler_close(struct compiler *compiler);

/* Runs the tasks in local workers, or under the launcher. The first call checks that libLLVM loads,
 * and that it takes the options. False after an error. */
bool compiler_run(struct compiler *compiler, const struct tasks *tasks);

/* Runs one request, whose reply lasts as long as the job. */
bool compiler_ask(struct compiler *compiler, const struct request *request, struct reply *reply);

/* Writes the start of a request. */
void request_start(const struct compiler *compiler, struct buffer *head, enum worker_task task);

/* The error for a task on `name` that has failed. Returns false. */
bool report_llvm_failure(struct job *job, const char *name, const struct reply *reply);

/* llvm_options.c: sets the compiler's two lists, and adds what they mean to its identity. */
bool read_llvm_options(struct compiler *compiler);
bool check_llvm_options(struct compiler *compiler);

struct machine_spec {
    const char *processor;
    const char *features;
    unsigned level;            /* of the optimizer */
    unsigned generation_level; /* of the code generator */
};

void put_machine(struct buffer *message, const struct machine_spec *machine);

#endif
