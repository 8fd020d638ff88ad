/* The metadata note of a draft. */
#ifndef LTO_OBJECT_NOTE_H
#define LTO_OBJECT_NOTE_H

#include "amdgpu/abi/metadata.h"

#define NOTE_SECTION ".note"

typedef const char *name_editor(struct arena *arena, const char *name, const void *argument);

/* One that makes a member's placeholders as they are outside a batch. It takes no argument. */
const char *untag_name(struct arena *arena, const char *name, const void *unused);

/* The notes of `metadata`, in which `edit` has changed the names of each kernel. */
struct bytes write_notes(struct arena *arena, const struct object_metadata *metadata,
                         name_editor *edit, const void *argument);

#endif
