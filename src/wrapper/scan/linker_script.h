/* Reads the commands of a host linker script that name files or symbols, and skips the rest. */
#ifndef WRAPPER_SCAN_LINKER_SCRIPT_H
#define WRAPPER_SCAN_LINKER_SCRIPT_H

#include "support/vector.h"

enum script_item_kind {
    SCRIPT_FILE,          /* of INPUT, GROUP, AS_NEEDED, STARTUP and INCLUDE */
    SCRIPT_SECTIONS_FILE, /* a file whose sections SECTIONS places; GNU ld loads it if nothing else
                             does */
    SCRIPT_LIBRARY,       /* -lNAME in one of those */
    SCRIPT_FOLDER,        /* of SEARCH_DIR */
    SCRIPT_SYMBOL,        /* of EXTERN and ENTRY */
};

struct script_item {
    enum script_item_kind kind;
    const char *name;
};

typedef VECTOR(struct script_item) script_item_vector;

/* Never fails: it is for the host linker to refuse a script, and `text` may not even be one. */
script_item_vector linker_script_read(struct arena *arena, struct bytes text);

#endif
