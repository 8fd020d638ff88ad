/* The host linker's inputs, each with its host code and its device code. */
#ifndef WRAPPER_SCAN_HOST_FILES_H
#define WRAPPER_SCAN_HOST_FILES_H

#include "input/object.h"
#include "offload/offload_binary.h"
#include "wrapper/scan/listed_files.h"

/* What one translation unit holds for one target. */
struct device_unit {
    const char *origin; /* "a.o" or "libx.a(b.o)" */
    struct offload_image image;
    bool optional; /* a member of an archive, linked only if it is needed */
    const struct host_file *file;
};

typedef VECTOR(struct device_unit) device_unit_vector;

struct host_file {
    const char *name; /* for messages */
    size_t number;    /* its place among all */
    const struct listed_file *listed;
    struct bytes host_code; /* an ELF file or bitcode; empty if there is none */
    const struct device_unit *units;
    size_t unit_count;
    bool from_older_driver;
};

struct host_files {
    const struct listed_files *listed;
    const struct host_file *items; /* one for each listed file */
    size_t count;
    device_unit_vector units; /* in the order of the files */
};

const struct host_files *extract_device_code(struct job *job, const struct listed_files *listed);

/* Reads the symbols of the file's host code. The tables are empty if it has none, and after an
 * error. */
const struct object *read_host_symbols(struct job *job, const struct host_file *file);

/* Whether the object defines the global symbol `name`, or refers to it. */
bool object_mentions(const struct object *object, const char *name);

#endif
