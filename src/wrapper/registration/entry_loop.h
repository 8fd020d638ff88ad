/* Writes the loop that registers each entry of an array with the HIP or the CUDA runtime. */
#ifndef WRAPPER_REGISTRATION_ENTRY_LOOP_H
#define WRAPPER_REGISTRATION_ENTRY_LOOP_H

#include "wrapper/registration/entry_array.h"

struct entry_loop {
    const struct host_module *host;
    enum offload_kind kind;
    const char *prefix;  /* of the runtime's functions */
    LLVMValueRef handle; /* what the runtime returned for the image */

    /* register_entries sets these. */
    LLVMValueRef entry;
    LLVMValueRef is_short; /* NULL where no entry can be a struct short_offload_entry */
    LLVMBasicBlockRef next;
};

enum entry_contents { ENTRIES_OF_ALL_LANGUAGES, ENTRIES_OF_EARLY_HIP };

/* Starts where the builder is, and leaves it after the loop. */
void register_entries(struct entry_loop loop, struct entry_array array,
                      enum entry_contents contents);

#endif
