/* Reads the entries that the host linker has put into its output. */
#ifndef WRAPPER_CHECK_LINKED_ENTRIES_H
#define WRAPPER_CHECK_LINKED_ENTRIES_H

#include "offload/offload_binary.h"

struct linked_entry {
    const char *name;
    enum offload_kind kind;
    bool is_kernel;
    bool is_extern;      /* another module may define it */
    bool is_registrable; /* false for the forms of old compilers that we cannot register */
};

typedef VECTOR(struct linked_entry) linked_entry_vector;

/* A file that is not 64-bit ELF has no entries. */
bool read_linked_entries(struct job *job, const char *name, struct bytes content,
                         linked_entry_vector *entries);

#endif
