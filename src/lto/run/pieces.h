/* Turns pieces into objects: from the cache, on this machine, or through a launcher.
 *
 * A piece is first cut out of its sources, and then compiled. Its object is kept under a hash of
 * the bitcode that was cut, which is all that code generation sees. A second entry leads from a
 * hash of the recipe and the sources to that key, so that a piece whose sources have not changed is
 * not even cut. */
#ifndef LTO_RUN_PIECES_H
#define LTO_RUN_PIECES_H

#include "lto/run/compiler.h"
#include "support/input_file.h"

struct piece_source {
    const char *name;
    struct bytes bitcode;
    const struct input_file *file; /* may be NULL */
    struct fingerprint content;
};

/* Lets the bitcode's pages go from this process. They come back if they are read again. */
void evict_source(const struct piece_source *source);

struct piece {
    const char *home;    /* the input that messages name */
    const char *symbol;  /* that it is named after; or NULL */
    const char *kind;    /* "kernel", "data" and the like; NULL for a whole unit */
    struct bytes recipe; /* for TASK_CUT; a unit's is for TASK_MERGE */
    VECTOR(const struct piece_source *) sources;
    struct machine_spec machine;
    uint64_t flags;      /* of enum compile_flag */
    uint64_t weight;     /* about the number of instructions */
    bool is_speculative; /* it may turn out not to be needed, so its failure stops nothing */

    /* Set by compile_pieces. The reply's output is the object. */
    bool is_finished;
    struct reply reply;
    struct fingerprint recipe_key;
    struct fingerprint key;
    uint64_t started; /* from time_now */
};

typedef VECTOR(struct piece *) piece_vector;

/* Stops early if a piece fails; that is no error yet. False after one that is. */
bool compile_pieces(struct compiler *compiler, piece_vector pieces);

/* "a.o: kernel 'run(int*)'" */
const char *piece_label(const struct job *job, const struct piece *piece);

/* Keeps the reply, in the cache too, and tells of it. `lane` is for the time trace. */
void finish_piece(struct compiler *compiler, struct piece *piece, const struct reply *reply,
                  size_t lane);

/* reasons.c: why a piece that is not in the cache must be compiled, and a note for the next time.
 */
const char *reason_to_compile(struct compiler *compiler, const struct piece *piece);
void note_piece(struct compiler *compiler, const struct piece *piece);

#endif
