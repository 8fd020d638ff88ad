/* Gives the whole link to the toolchain's own wrapper, so that -B breaks no build that links
 * without it. */
#ifndef WRAPPER_DRIVER_HAND_OVER_H
#define WRAPPER_DRIVER_HAND_OVER_H

#include "wrapper/plan/targets.h"

/* The command of that wrapper, if the link is beyond this one; else it is empty. It says why. */
string_vector plan_hand_over(struct job *job, const struct wrapper *wrapper,
                             const struct host_files *files, const device_link_vector *links);

#endif
