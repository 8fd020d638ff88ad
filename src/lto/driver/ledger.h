/* What a link has compiled, in what time and why: for --verbose and the time trace. */
#ifndef LTO_DRIVER_LEDGER_H
#define LTO_DRIVER_LEDGER_H

#include "lto/driver/pieces.h"

struct ledger *ledger_open(const struct build *build);

/* A worker has just answered for these codes. */
void enter_compilation(struct ledger *ledger, code_vector codes, size_t lane,
                       uint64_t microseconds);

/* These have their codes, compiled or not. */
void enter_pieces(struct ledger *ledger, piece_vector pieces);

/* Prints the account under --verbose, and leaves notes in the cache for the next one. */
void ledger_close(struct ledger *ledger);

#endif
