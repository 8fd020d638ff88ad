/* Collects what one image lacks, and reports it with its likely cause, once for each host file. */
#ifndef WRAPPER_CHECK_GAPS_H
#define WRAPPER_CHECK_GAPS_H

#include "support/map.h"
#include "wrapper/check/program.h"

struct gaps {
    struct job *job;
    const struct program *program;
    const struct device_image *image; /* NULL for a language that has no image */
    struct map image_symbols;
    struct gap *of_file; /* one for each host file, and a last one for all others */
};

/* Returns false for an image whose symbols we cannot read, such as bitcode or SPIR-V. */
bool gaps_start(struct job *job, const struct program *program, const struct device_image *image,
                struct gaps *gaps);

bool image_has(const struct gaps *gaps, const char *name, bool is_kernel);

/* `file` is NULL if we have not seen it. `noun` says what `name` is. */
void gaps_add(struct gaps *gaps, const struct host_file *file, const char *noun, const char *name,
              bool is_kernel);

void gaps_report(const struct gaps *gaps);

#endif
