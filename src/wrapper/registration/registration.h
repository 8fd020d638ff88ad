/* The host code that hands device images to their runtime when the program starts. */
#ifndef WRAPPER_REGISTRATION_REGISTRATION_H
#define WRAPPER_REGISTRATION_REGISTRATION_H

#include "wrapper/registration/host_module.h"
#include "wrapper/registration/image_entries.h"
#include "wrapper/registration/package.h"

struct registration {
    enum offload_kind kind;
    package_vector packages;
    const image_entry_vector *entries; /* NULL for those that the linker gathers */
    bool has_early_entries;            /* some are in EARLY_HIP_ENTRY_SECTION */
    string_vector older_suffixes;      /* see older_driver_suffixes */
};

bool build_registration(struct job *job, const struct wrapper *wrapper,
                        const struct registration *registration, enum module_format format,
                        struct bytes *output);

#endif
