/* The C API cannot ask for records, so this calls C++ functions by their mangled names. Those
 * spell out the types, so a release that changes them gives an error and no wrong call. */
#include "lto/worker/remarks.h"

/* llvm::errs() */
#define ERROR_STREAM "_ZN4llvm4errsEv"

/* llvm::setupLLVMOptimizationRemarks(LLVMContext &, raw_ostream &, StringRef passes, StringRef
 * format, bool with_hotness, std::optional<uint64_t> hotness_threshold) */
#define SET_UP_REMARKS                                                                             \
    "_ZN4llvm28setupLLVMOptimizationRemarksERNS_11LLVMContextERNS_11raw_ostreamENS_9StringRefES4_" \
    "bSt8optionalImE"

/* llvm::finalizeLLVMOptimizationRemarks(LLVMContext &) */
#define FINISH_REMARKS "_ZN4llvm31finalizeLLVMOptimizationRemarksERNS_11LLVMContextE"

/* Earlier releases have no such step. */
enum { FINISH_REMARKS_RELEASE = 22 };

struct optional_number {
    uint64_t value;
    bool is_set;
};

/* llvm::Error has a destructor, so it is returned through memory, as C returns a struct of this
 * size. */
struct returned_error {
    LLVMErrorRef error;
    uint64_t unused[2];
};

bool record_remarks(const struct task *task, const char *passes) {
    void *(*error_stream)(void) = llvm_function(task->job, &llvm.library, ERROR_STREAM);
    struct returned_error (*set_up)(LLVMContextRef, void *, struct bytes, struct bytes, bool,
                                    struct optional_number) =
        llvm_function(task->job, &llvm.library, SET_UP_REMARKS);
    if (!error_stream || !set_up)
        return false;
    LLVMErrorRef fault = set_up(task->context, error_stream(), bytes_of_string(passes),
                                bytes_of_string("yaml"), false, (struct optional_number){0, true})
                             .error;
    return !fault || job_error(task->job, "%s", llvm.GetErrorMessage(fault));
}

bool finish_remarks(const struct task *task) {
    if (llvm.library.major < FINISH_REMARKS_RELEASE)
        return true;
    void (*finish)(LLVMContextRef) = llvm_function(task->job, &llvm.library, FINISH_REMARKS);
    if (finish)
        finish(task->context);
    return finish;
}
