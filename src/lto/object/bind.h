/* Puts names back in an object that was compiled with placeholders. */
#ifndef LTO_OBJECT_BIND_H
#define LTO_OBJECT_BIND_H

#include "lto/object/draft.h"
#include "lto/object/note.h"

/* Has `edit` change the names of symbols, of sections, and of the kernels in the metadata. */
bool edit_names(struct job *job, const char *label, struct draft *draft, name_editor *edit,
                const void *argument);

/* `names` are by step. */
bool bind_names(struct job *job, const char *label, struct draft *draft,
                const string_vector *names);

#endif
