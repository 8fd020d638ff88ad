/* Turns the plans of pieces into objects: from the cache, on this machine, or through a launcher.
 */
#ifndef LTO_DRIVER_PIECES_H
#define LTO_DRIVER_PIECES_H

#include "lto/cut/cut.h"
#include "lto/debug/merge.h"
#include "lto/plan/plan.h"

/* What LLVM makes of one text. Pieces that differ only in their names share it. */
struct code {
    struct fingerprint key; /* of the text, and of all else that LLVM sees */
    struct piece *first;    /* of those that have it */
    bool is_speculative;    /* all of those are */
    bool goes_alone;        /* a batch with it has failed */

    enum { CODE_MISSING, CODE_CACHED, CODE_COMPILED, CODE_FAILED } state;
    struct reply reply; /* its output is the object, with placeholders */
    uint64_t flags;     /* of enum result_flag */
};

struct piece {
    struct piece_plan plan;
    bool is_speculative; /* it may turn out not to be needed, so its failure stops nothing */

    /* Set by compile_pieces. */
    struct fingerprint key;
    struct cut cut; /* without text, unless the piece had to be cut */
    struct code *code;
    struct bytes object; /* with names */
    const char *log;     /* likewise */
    string_vector undefined;
    size_t number; /* among all of the link */
    struct debug_part debug;
};

typedef VECTOR(struct piece *) piece_vector;
typedef VECTOR(struct code *) code_vector;

/* All the compiling of one link. */
struct build {
    struct job *job;
    struct compiler *compiler;
    const struct lto_modules *modules;
    struct map codes; /* by key */
    struct ledger *ledger;
    size_t piece_count;
    bool keeps_lines; /* LLVM has written DWARF that we cannot rewrite, so no piece gets tokens */
};

/* Stops early if a piece fails; that is no error yet. False after one that is. */
bool compile_pieces(struct build *build, piece_vector pieces);

static inline bool piece_is_finished(const struct piece *piece) {
    return piece->code && piece->code->state != CODE_MISSING;
}

static inline bool is_unit(const struct piece *piece) {
    return !piece->plan.kind;
}

/* Reports the error of a piece that has failed, and is then false. */
bool check_piece(struct job *job, const struct piece *piece);

/* "a.o: kernel 'run(int*)'" */
const char *piece_label(const struct job *job, const struct piece *piece);

/* keys.c: gives each piece its code. Of a code that is missing, the first piece has been cut. */
bool find_codes(struct build *build, piece_vector pieces, code_vector *missing);

/* keys.c: these two use the cache, for a piece that may be there. */
bool load_code(struct arena *arena, const struct build *build, struct code *code);
void store_code(const struct build *build, const struct code *code);

/* keys.c: what a request for the piece starts with, after the task. */
void put_settings(struct buffer *message, const struct build *build, const struct piece *piece);

/* keys.c: sets the `cut` of each piece. */
bool cut_pieces(const struct build *build, piece_vector pieces);

/* batches.c */
bool compile_codes(struct build *build, code_vector codes);

/* batches.c: adds what TASK_MERGE takes for a unit. False after an error. */
bool put_unit(const struct build *build, const struct piece *piece, struct request *request);

/* temporaries.c: --save-temps. */
bool save_temporaries(const struct build *build, piece_vector pieces);

#endif
