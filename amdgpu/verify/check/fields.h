/* Compares the descriptor and the metadata of one kernel with what the kernel needs. */
#ifndef AMDGPU_VERIFY_CHECK_FIELDS_H
#define AMDGPU_VERIFY_CHECK_FIELDS_H

#include "amdgpu/verify/check/reach.h"
#include "amdgpu/verify/read/kernel.h"

struct kernel_needs {
    const struct reach_graph *graph;
    uint32_t node;
    bool by_link_rules; /* if not, only what the machine code proves counts */
    bool is_closed;     /* the compiler has allowed for its indirect calls and its recursion */
    bool awaits_link;   /* so only the kernel's own code counts */
    const struct module_kernel *compiled; /* the kernel in its object; NULL for an image alone */
    bool complete;                        /* all needs are known, so anything more is excess */
    bool lds_complete;
    uint64_t lds_bytes;
    const char *last_in_lds; /* the variable that ends there */
    bool has_dynamic_lds;
    uint64_t named_barriers;
    uint32_t occupancy; /* the recorded ABI occupancy, in waves per SIMD; or 0 */
};

/* Sets `kernel->needed`. */
void check_kernel_fields(const struct module *module, struct module_kernel *kernel,
                         const struct kernel_needs *needs);

/* Compares the descriptor with the metadata. An image with objects skips this, because comparing
 * each with the need also tells which of the two is wrong. */
void check_agreement(const struct module *module, struct module_kernel *kernel);

/* Reports the code that a kernel reaches and that could not be followed. */
void report_unknown_code(struct module_kernel *kernel, const struct kernel_needs *needs);

/* Reports a kernel that has no instructions. Returns whether it is one. */
bool report_if_empty(struct module_kernel *kernel, const struct module_kernel *compiled);

/* Reports an access to private memory that is well outside the declared frame. */
void report_stray_access(const struct module *module, const struct module_function *function);

#endif
