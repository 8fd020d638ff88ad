/* OffloadBinary: the container in which clang keeps device code inside a host object, and in which
 * the OpenMP runtime gets linked images. Versions 1 to 3 are read; version 1 is written. */
#ifndef OFFLOAD_OFFLOAD_BINARY_H
#define OFFLOAD_OFFLOAD_BINARY_H

#include "format/file_kind.h"
#include "support/job.h"
#include "support/vector.h"

enum { OFFLOAD_SECTION_TYPE = 0x6fff4c0b, OFFLOAD_MAX_NAME = 1024 /* of a triple or an arch */ };

/* The language whose runtime loads an image. A set of them is their sum. */
enum offload_kind {
    OFFLOAD_NONE = 0,
    OFFLOAD_OPENMP = 1,
    OFFLOAD_CUDA = 2,
    OFFLOAD_HIP = 4,
    OFFLOAD_SYCL = 8,
};

/* Up to release 20, LLVM numbered the kinds in sequence, and HIP had this number. */
enum { OFFLOAD_EARLY_HIP = 3 };

enum image_kind { IMAGE_NONE, IMAGE_OBJECT, IMAGE_BITCODE };

struct offload_image {
    uint16_t image_kind;   /* an enum image_kind, or one that we need not tell apart */
    uint16_t offload_kind; /* likewise */
    const char *triple;    /* "" where the container has none */
    const char *arch;      /* likewise; a target id such as "gfx90a:xnack+" */
    struct bytes content;
    bool is_early_hip; /* the container said OFFLOAD_EARLY_HIP, which was read as OFFLOAD_HIP */
};

typedef VECTOR(struct offload_image) offload_image_vector;

/* Appends the images of the containers that lie end to end in `content`, as they do in an
 * OFFLOAD_SECTION. The images point into `content` or the arena. `name` opens an error. */
bool offload_binary_read(struct job *job, const char *name, struct bytes content,
                         offload_image_vector *images);

/* A container that holds `image` alone, which starts at `*image_offset` in it. */
struct bytes offload_binary_write(struct arena *arena, const struct offload_image *image,
                                  uint64_t *image_offset);

/* "openmp", "cuda", "hip" or "sycl"; "none" for any other. */
const char *offload_kind_name(unsigned kind);
enum offload_kind offload_kind_by_name(struct bytes name);

#endif
