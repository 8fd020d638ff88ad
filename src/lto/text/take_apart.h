/* Makes a listing of a module that LLVM has printed. */
#ifndef LTO_TEXT_TAKE_APART_H
#define LTO_TEXT_TAKE_APART_H

#include "lto/protocol/listing.h"
#include "support/job.h"

/* In `text`, value N of the summary is called this, followed by N. Nothing has a COMDAT. */
#define LISTED_VALUE_PREFIX "v"

/* A struct without a name is printed as a number, as the values of a function are. If there is one,
 * those values must be called this, followed by their number. */
#define LISTED_LOCAL_PREFIX "$"

bool has_numbered_types(const char *text);

/* The caller has given `listing` its values, with their kinds, address spaces and alignments. */
bool take_apart(struct job *job, const char *text, struct listing *listing);

#endif
