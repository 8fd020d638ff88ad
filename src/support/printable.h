/* Names come from files that others wrote, and must not steer a terminal or forge a line. */
#ifndef SUPPORT_PRINTABLE_H
#define SUPPORT_PRINTABLE_H

#include "support/arena.h"

/* `name` with each byte of a control character as \xNN; `name` itself if it has none. */
const char *printable_name(struct arena *arena, const char *name);

#endif
