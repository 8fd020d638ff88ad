/* Something that can become an object of the link: a file, or a member of an archive. */
#ifndef INPUT_MEMBER_H
#define INPUT_MEMBER_H

#include "format/archive.h"
#include "input/inputs.h"
#include "input/object.h"

struct member_key {
    uint64_t position; /* of its input on the command line */
    uint64_t offset;   /* in the archive */
};

struct member {
    struct member_key key;
    const struct archive *archive; /* NULL for a file of its own */
    const char *name;              /* NULL until it is opened */
    const struct input_file *file;
    struct bytes content;
    struct object *object; /* once it is read; stays NULL for an empty file */
    bool is_piece;         /* of the optimizer, whose references --wrap has already led elsewhere */
    bool is_closed;        /* the optimizer sets these two; `struct object` says what they mean */
    bool calls_any_function;
    bool describes_pieces; /* it has the DWARF of all pieces that have none of their own */
    enum { MEMBER_IDLE, MEMBER_QUEUED, MEMBER_LINKED } state;
    enum { SUITS_UNKNOWN, SUITS_THE_LINK, SUITS_ANOTHER_TARGET } suits;
};

typedef VECTOR(struct member *) member_vector;

/* Finds the name and the bytes of an archive's member. That of a thin archive is a file, which is
 * appended to `files`. */
bool member_open(struct job *job, struct member *member, input_file_vector *files);

/* Sets the object of an opened member: of bitcode only the symbols, of an ELF file everything. */
void member_read(struct job *job, struct member *member, bool strip_debug);

/* The error for `content`, which is no AMDGPU object, with the flag that mends it. */
void report_wrong_input(struct job *job, const char *name, struct bytes content);

#endif
