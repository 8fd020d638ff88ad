/* What a link may set in a verifier, beyond the public interface. */
#ifndef AMDGPU_VERIFY_DRIVER_VERIFIER_H
#define AMDGPU_VERIFY_DRIVER_VERIFIER_H

#include <amdgpu-objlink.h>

/* `threads` is as in `struct job`, and `libllvm` as for llvm_open. */
void verifier_configure(struct objlink_verifier *verifier, unsigned threads, const char *libllvm);

/* For the object that was added last: by entry of its symbol table, the name that --wrap or
 * --defsym sends it to, or NULL. Such an entry defines nothing. The array is borrowed. */
void verifier_redirect_symbols(struct objlink_verifier *verifier, const char *const *names);

/* Likewise: the object has no records, and none of its calls leaves it. */
void verifier_mark_closed(struct objlink_verifier *verifier);

#endif
