/* Short ways to say what the tasks need of LLVM's IR. */
#ifndef LTO_IR_IR_H
#define LTO_IR_IR_H

#include "lto/ir/llvm_api.h"
#include "lto/protocol/message.h"
#include "lto/protocol/summary.h"

#define FUNCTION_INDEX ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* One task. Without a handler, LLVM prints its diagnostics, and exits after an error. */
struct task {
    struct job *job;
    struct arena *arena;
    struct message_reader request;
    string_vector options; /* that LLVM was started with */
    LLVMContextRef context;
    struct bytes output;
};

typedef VECTOR(LLVMValueRef) value_vector;

/* These return NULL after an error. A NUL follows `text`. */
LLVMModuleRef parse_module(const struct task *task, struct bytes bitcode);
LLVMModuleRef parse_text(const struct task *task, struct bytes text);

/* Its functions are read only once they are linked, and so it is not verified yet. */
LLVMModuleRef parse_lazily(const struct task *task, struct bytes bitcode);

/* LLVM's passes trust their input. NULL if the module is not valid. */
LLVMModuleRef verified(LLVMModuleRef module);

/* The text of a piece is sent with the NUL that follows it. */
static inline struct bytes take_text(struct message_reader *request) {
    struct bytes text = take_bytes(request);
    return bytes_of(text.data, text.size - 1);
}

/* Sets the task's output. */
void output_bitcode(struct task *task, LLVMModuleRef module);

/* Moves the content of `buffer` to the arena. */
struct bytes take_buffer(struct arena *arena, LLVMMemoryBufferRef buffer);

/* Functions, variables and aliases, in that order. */
value_vector global_values(struct arena *arena, LLVMModuleRef module);

/* The functions and variables that name a value, directly or within a constant. */
value_vector users_of(struct arena *arena, LLVMValueRef value);

/* Gives those that have no name one that depends only on their order. */
void name_values(struct arena *arena, const value_vector *values);

/* Empty if it has none. It lasts as long as the name does. */
struct bytes name_of(LLVMValueRef value);
void set_name(LLVMValueRef value, const char *name);

bool has_local_linkage(LLVMValueRef value);
bool is_repeated(LLVMValueRef value); /* it is weak or linkonce */
bool is_kernel(LLVMValueRef value);
bool is_lds(LLVMValueRef value);

/* "" if the function has none. */
const char *string_attribute(struct arena *arena, LLVMValueRef function, const char *key);
unsigned attribute_kind(const char *name);

typedef VECTOR(LLVMAttributeRef) attribute_vector;
attribute_vector attributes_at(struct arena *arena, LLVMValueRef function,
                               LLVMAttributeIndex index);

/* Calls `visit` on each instruction of a function. */
void for_each_instruction(LLVMValueRef function, void (*visit)(void *, LLVMValueRef),
                          void *argument);

/* What a call or an invoke calls; NULL for any other instruction. */
LLVMValueRef called_value(LLVMValueRef instruction);

/* Gives the module a code object version, unless it has one or `version` is 0. */
void add_version(const struct task *task, LLVMModuleRef module, uint64_t version);

struct machine {
    const char *processor;
    const char *features;
    unsigned level;
    unsigned generation_level;
    LLVMTargetMachineRef handle;
};

struct machine take_machine(struct task *task);

/* Finds the machine for the module's triple, and gives the module its layout. */
bool start_machine(const struct task *task, struct machine *machine, LLVMModuleRef module);

/* Gives the functions of device libraries the features of the code that calls them. */
void adapt_library_functions(struct arena *arena, const struct machine *machine,
                             LLVMModuleRef module);

bool run_passes(const struct task *task, const struct machine *machine, LLVMModuleRef module,
                const char *passes);
bool run_function_passes(const struct task *task, const struct machine *machine,
                         LLVMValueRef function, const char *passes);

#endif
