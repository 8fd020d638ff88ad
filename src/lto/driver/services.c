/* What the wrapper needs of LLVM's AMDGPU backend apart from a link. */
#include "lto/modules/lto.h"
#include "lto/run/compiler.h"

static bool ask_once(struct job *job, const char *libllvm, const char *name, enum worker_task task,
                     struct request *rest, struct reply *reply) {
    const struct codegen_options options = {.libllvm = libllvm, .cache_folder = ""};
    struct compiler *compiler = compiler_open(job, &options, NULL, name);
    if (!compiler)
        return false;
    struct buffer tail = rest->head;
    rest->head = (struct buffer){.arena = job->arena};
    request_start(compiler, &rest->head, task);
    buffer_append(&rest->head, tail.data, tail.size);
    bool asked = compiler_ask(compiler, rest, reply);
    compiler_close(compiler);
    return asked;
}

bool merge_bitcode_modules(struct job *job, const char *libllvm,
                           const struct bitcode_module *modules, size_t count,
                           struct bytes *merged) {
    struct request request = {.head.arena = job->arena};
    put_number(&request.head, MERGE_WHOLE_MODULES);
    put_number(&request.head, 0);
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(job->arena, &request.attachments, modules[i].content);
    struct reply reply;
    if (!ask_once(job, libllvm, modules[0].name, TASK_MERGE, &request, &reply))
        return false;
    if (!reply.succeeded)
        return job_error(job, "LLVM cannot link the bitcode of %s and the other units: %s",
                         modules[0].name, reply.signal ? strsignal(reply.signal) : reply.log);
    if (*reply.log)
        job_warning(job, "%s", reply.log);
    *merged = reply.output;
    return true;
}

bool print_llvm_help(struct job *job, const char *libllvm, const char *option) {
    struct request request = {.head.arena = job->arena};
    put_string(&request.head, option);
    struct reply reply;
    if (!ask_once(job, libllvm, "what -mllvm is for", TASK_LIST_OPTIONS, &request, &reply))
        return false;
    job_print(job, "%s", reply.log);
    return true;
}
