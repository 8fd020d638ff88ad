/* What a command line asks of a link. Each phase is given its own part. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "amdgpu/kernel/checks.h"
#include "lto/modules/lto.h"
#include "report/report.h"

struct link_options {
    struct input_options input;
    struct resolve_options resolve;
    struct lto_options lto;
    struct select_options select;
    bool allow_undefined;
    enum indirect_calls indirect_calls;
    stack_request_vector stack_sizes;
    struct budgets budgets;
    bool verify;
    struct output_options output;
    struct report_options report;

    /* The caller can give the link to ld.lld; see refuse_link. Set it before parsing. */
    bool may_decline;
    const char *foreign_option; /* then: one that is unknown here, but may be known there */

    bool keeps_generator_notice; /* for a caller that runs several links, and gives it once */

    /* The state of the command line so far. */
    string_vector response_files;
    bool whole_archive; /* these two are for the inputs that follow */
    bool lazy;
    id_vector saved_states; /* of `whole_archive`, by --push-state */
    bool printed_version;   /* -v, which needs no inputs */
    bool only_inform;       /* --help or --version */
};

void link_options_init(struct link_options *options);

/* Options that concern messages and threads are set in `job`. */
bool link_options_parse(struct job *job, struct link_options *options, size_t count,
                        const char *const *arguments);

/* An option that is set and that makes sense only for a final link, or NULL. */
const char *link_option_for_images(const struct link_options *options);

#endif
