/* Sorts device units into links, one for each image that the program gets. */
#ifndef WRAPPER_PLAN_TARGETS_H
#define WRAPPER_PLAN_TARGETS_H

#include "amdgpu/abi/target_id.h"
#include "wrapper/plan/members.h"

enum { MAX_TARGET_IDS = 1024 }; /* different ones, in all the inputs */

struct device_link {
    const char *triple;
    struct target_name name; /* only AMDGPU has features */
    const char *arch;        /* `name` as text */
    unit_list units;
    unit_list spare_units; /* members that suit it, but that no unit needs */
    unsigned offload_kinds;
    bool has_siblings; /* the program has other links */
};

typedef VECTOR(struct device_link) device_link_vector;

/* The links do not depend on the order of the units, and come sorted by target. --should-extract
 * lists architectures to link for even if only archives have them. Without it, a language that no
 * object uses gets the targets of the members that the host links. */
const device_link_vector *plan_device_links(struct job *job, const struct wrapper *wrapper,
                                            const struct host_files *files,
                                            const struct host_members *host);

/* "gfx1100, gfx90a": the targets that the file has device code for. */
const char *list_file_targets(struct arena *arena, const struct host_file *file);

/* Whether the unit runs wherever the link's image does, and whether the file has such a unit. */
bool unit_suits_link(struct arena *arena, const struct device_unit *unit,
                     const struct device_link *link);
bool file_suits_link(struct arena *arena, const struct host_file *file,
                     const struct device_link *link);

/* The TRIPLE of "TRIPLE=ARG"; NULL for a plain "ARG". */
const char *triple_of_value(struct arena *arena, const char *value);

/* The values among "ARG" and "TRIPLE=ARG" that are meant for `link`. */
string_vector options_for_link(struct arena *arena, const string_vector *values,
                               const struct device_link *link);

#endif
