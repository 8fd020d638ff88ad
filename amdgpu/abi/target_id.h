/* Targets as the compiler spells them: triples, and target ids such as "gfx90a:xnack+". */
#ifndef AMDGPU_ABI_TARGET_ID_H
#define AMDGPU_ABI_TARGET_ID_H

#include "amdgpu/abi/target.h"

#define AMDGPU_TRIPLE "amdgcn-amd-amdhsa"

bool triple_is_amdgpu(const char *triple);

/* False if the triple names another processor than `name`, or a family without it. */
bool triple_covers_processor(struct arena *arena, const char *triple, const char *name);

/* The processor need not be one that we know: a newer compiler's code may go to another linker. */
struct target_name {
    const char *processor;                        /* "" for code that suits any */
    enum feature_setting features[FEATURE_COUNT]; /* FEATURE_ANY where the id is silent */
};

/* False if `id` has a feature that is unknown, repeated or without a sign. */
bool target_name_parse(struct arena *arena, const char *id, struct target_name *name);

/* The id in its canonical form. */
const char *target_name_id(struct arena *arena, const struct target_name *name);

/* "+sramecc,-xnack", as LLVM takes them. */
const char *target_name_features(struct arena *arena, const struct target_name *name);

/* Narrows `name` to where code for `other` runs as well. False, and no change, if that is nowhere.
 */
bool target_name_narrow(struct target_name *name, const struct target_name *other);

bool target_name_equal(const struct target_name *a, const struct target_name *b);

#endif
