/* A piece is compiled with placeholders for the names of its values, so that its key holds none.
 * LLVM derives names from them, such as ".text.NAME" and "NAME.kd", so they are found within names.
 *
 * A placeholder is "__objlink_STEP_". In a batch, each member has its own: "__objlinkMEMBER_STEP_".
 */
#ifndef LTO_PROTOCOL_PLACEHOLDER_H
#define LTO_PROTOCOL_PLACEHOLDER_H

#include "support/buffer.h"
#include "support/vector.h"

#define PLACEHOLDER_PREFIX "__objlink"
#define NO_MEMBER UINT32_MAX

/* `text` with `names[STEP]` for each placeholder. It is `text` itself if that has none. */
const char *fill_placeholders(struct arena *arena, const char *text, const string_vector *names);

/* `name`, which starts with a placeholder, as `member` of a batch has it. */
const char *tag_placeholder(struct arena *arena, const char *name, uint32_t member);

/* The member whose placeholder is in `name`, or NO_MEMBER. */
uint32_t member_of_name(const char *name);

/* `text` with each member's placeholders as they are outside a batch. */
const char *untag_placeholders(struct arena *arena, const char *text);

#endif
