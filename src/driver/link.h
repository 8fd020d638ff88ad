/* One link, from its options to its output. */
#ifndef DRIVER_LINK_H
#define DRIVER_LINK_H

#include "driver/options.h"
#include "driver/refusal.h"

struct link {
    struct job *job;
    struct link_options options;
    bool to_memory;
    struct undefined_help undefined_help;
    const struct compiled_bitcode *compiled; /* NULL if no input is bitcode */
    input_file_vector files;                 /* all that the link has read */
    time_trace times;

    /* For the caller, if the link has been declined: it has then failed without a message. */
    struct refusal declined;

    const char *generator_notice; /* that another release than the compiler's has made the code */

    /* For the caller, after a link that has succeeded. */
    const struct resources *resources; /* NULL under -r */
    struct bytes image;                /* of a link to memory */
};

bool link_run(struct link *link);

#endif
