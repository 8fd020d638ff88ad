/* Clang offload bundles, plain and compressed: the container that the HIP runtime loads. */
#ifndef OFFLOAD_BUNDLE_H
#define OFFLOAD_BUNDLE_H

#include "support/job.h"
#include "support/vector.h"

/* Where a host program keeps its bundles. */
#define BUNDLE_SECTION ".hip_fatbin"

/* The older HIP driver keeps each entry of an object in a section of this name and the id. */
#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

enum { BUNDLE_ALIGNMENT = 4096 };

struct bundle_entry {
    const char *id; /* "hip-amdgcn-amd-amdhsa--gfx90a:xnack+"; the host's entry is mostly empty */
    struct bytes content;
    size_t bundle; /* which bundle of the input holds it, from 0; not used in writing */
};

typedef VECTOR(struct bundle_entry) bundle_entry_vector;

/* The parts of an entry's id. */
struct bundle_target {
    bool is_host;
    bool is_hip;
    const char *triple; /* without its environment */
    const char *arch;   /* a target id, or "" */
};

struct bundle_target bundle_id_parse(struct arena *arena, const char *id);

/* Appends the entries of the bundles that lie in `content` with only zeros between them, as they
 * do in a BUNDLE_SECTION. Entries point into `content` or the arena. `name` opens an error. */
bool bundle_read(struct job *job, const char *name, struct bytes content,
                 bundle_entry_vector *entries);

struct bytes bundle_write(struct arena *arena, const struct bundle_entry *entries, size_t count);

/* Compresses a plain bundle with zstd, into format version 2: the last that comgr 6.3 reads. Only
 * a bundle too large for that one gets version 3. Level 0 is zstd's default. */
bool bundle_compress(struct job *job, struct bytes plain, int level, struct bytes *compressed);

#endif
