/* Puts the text of a piece together from listings. Everything in it is numbered in the order of its
 * first use, so the text depends on nothing that the piece does not hold. Its hash is the key. */
#ifndef LTO_CUT_CUT_H
#define LTO_CUT_CUT_H

#include "lto/cut/recipe.h"
#include "lto/protocol/listing.h"

struct cut {
    struct bytes text;   /* a module in LLVM's assembly language; a NUL follows it */
    struct bytes legend; /* for legend_read; empty if the text has no tokens */

    /* A hash of what is said of the module as a whole. The members of a batch must agree in it. */
    uint64_t preamble;
    bool stands_alone; /* what is said there allows no batch */
};

/* `listings` are by module of the link. The result is allocated from the job's arena. */
bool cut_piece(struct job *job, const struct recipe *recipe, const struct listing *listings,
               struct cut *cut);

#endif
