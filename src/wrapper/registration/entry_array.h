/* The array of entries that the registration code walks, as LLVM IR. */
#ifndef WRAPPER_REGISTRATION_ENTRY_ARRAY_H
#define WRAPPER_REGISTRATION_ENTRY_ARRAY_H

#include "wrapper/registration/entry_format.h"
#include "wrapper/registration/registration.h"

struct entry_array {
    LLVMValueRef begin;
    LLVMValueRef end;
    LLVMValueRef empty_part; /* of a linker's array; it must be listed in llvm.compiler.used */
};

/* The array that the host linker makes of `section`. */
struct entry_array entry_array_from_linker(const struct host_module *host, const char *section);

/* An array in this module. It also defines each entry's host side, as `prefix` and its name. */
struct entry_array entry_array_from_images(const struct host_module *host,
                                           const struct registration *registration,
                                           const char *prefix);

#endif
