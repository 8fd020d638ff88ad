/* The archives into which ROCm's packages move the code objects of their libraries (rocm-systems,
 * shared/kpack). Such a library keeps only a section that says where they are. */
#ifndef OFFLOAD_KPACK_H
#define OFFLOAD_KPACK_H

#include "support/job.h"
#include "support/vector.h"

#define KPACK_MAGIC "KPAK"
#define KPACK_REFERENCE_SECTION ".rocm_kpack_ref"

struct kpack_entry {
    const char *owner; /* "lib/librocblas.so.5#0": a library, and which of its bundles */
    const char *arch;
    struct bytes content;
};

typedef VECTOR(struct kpack_entry) kpack_entry_vector;

/* Appends the entries of the archive in `content`. They point into it or into the arena. */
bool kpack_read(struct job *job, const char *name, struct bytes content,
                kpack_entry_vector *entries);

/* Appends the entries of the library at `path`, from each installed archive that its
 * KPACK_REFERENCE_SECTION names. Finding none is an error. */
bool kpack_follow(struct job *job, const char *path, struct bytes reference,
                  kpack_entry_vector *entries);

#endif
