/* What it takes to give a link to the toolchain's own tools, where ours cannot do it. */
#ifndef WRAPPER_DEVICE_STOCK_LINK_H
#define WRAPPER_DEVICE_STOCK_LINK_H

#include "wrapper/device/device_link.h"

/* Why no linker of ours can take the link, whatever its code is. The reason is NULL if one can. */
struct refusal refusal_of_link(struct arena *arena, const struct device_link *link);

/* Reports an error if ld.lld would ignore the records of an input of this AMDGPU link, or an option
 * asks for what only our linker does. */
bool check_lld_may_link(struct job *job, const struct link_task *task,
                        const struct refusal *refusal);

/* Says that `program` does the link, why, and what would make it incremental. */
const char *describe_hand_over(struct arena *arena, const char *program,
                               const struct refusal *refusal);

/* Under LLVM's option for object linking, ld.lld would write records and then ignore them. This
 * turns it off in a word for any tool. */
const char *without_object_linking(struct arena *arena, const char *word);

/* Words for our linker, without those that only tune its work. */
string_vector words_for_lld(struct arena *arena, string_vector words);

#endif
