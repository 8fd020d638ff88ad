/* A build that links with its toolchain's ld.lld must still link when amdgpu-objlink stands in for
 * that. So a link that the library declines is handed over. */
#ifndef TOOLS_HAND_OVER_H
#define TOOLS_HAND_OVER_H

#include "driver/refusal.h"

/* Whether this process runs in the place of ld.lld: clang has started it, or `program`, its
 * argv[0], has that name. Never if a hand-over has led here. */
bool stands_in_for_lld(const char *program);

/* Says why, unless `quietly`, and becomes ld.lld. Returns only after an error. */
void hand_over_to_lld(const struct refusal *refusal, bool quietly, size_t count,
                      const char *const *arguments);

#endif
