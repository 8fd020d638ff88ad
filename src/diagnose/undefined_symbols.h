/* The errors for undefined symbols. */
#ifndef DIAGNOSE_UNDEFINED_SYMBOLS_H
#define DIAGNOSE_UNDEFINED_SYMBOLS_H

#include "amdgpu/facts/facts.h"

struct undefined_reference {
    const struct symbol *symbol;
    const struct section *section;
    uint64_t offset;
};

typedef VECTOR(struct undefined_reference) undefined_reference_vector;

/* A sentence on where `name` is defined out of the link's sight, or NULL. */
typedef const char *undefined_symbol_hint(void *user, struct arena *arena, const char *name);

/* Where to look for the definition that was meant. Each part may be NULL. */
struct undefined_help {
    const struct resolution *with_bitcode; /* it has the definitions that compiling has dropped */
    undefined_symbol_hint *hint;
    void *user;
};

/* One error for each symbol, with the first few places that refer to it, and what may mend it. */
void report_undefined_symbols(struct job *job, const struct facts *facts,
                              const undefined_reference_vector *references,
                              const struct undefined_help *help);

#endif
