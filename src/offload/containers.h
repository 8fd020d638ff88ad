/* The one walker of the places in which a file may hold device code. */
#ifndef OFFLOAD_CONTAINERS_H
#define OFFLOAD_CONTAINERS_H

#include "offload/offload_binary.h"

enum container_form {
    IN_OFFLOAD_BINARY,
    IN_BUNDLE,
    IN_OWN_SECTION, /* as the older HIP driver keeps a bundle's entry in an object */
    IN_KPACK,
    AMONG_DATA,
};

/* One entry of a container. */
struct contained {
    enum container_form form;
    const char *label; /* tells it from the file's other entries */
    const char *id;    /* "hip-amdgcn-amd-amdhsa--gfx90a"; "" among data */
    bool is_host;      /* a bundle has an entry for the host's code, which is mostly empty */
    struct offload_image image;
};

typedef VECTOR(struct contained) contained_vector;

/* Where to look in a host file; a set of them is their sum. Clang has sections for device code.
 * Other compilers, and programs that load a code object by hand, keep it among their data. */
enum {
    SECTIONS_TO_LINK = 1,
    SECTIONS_OF_IMAGES = 2,
    SECTIONS_OF_DATA = 4,
    SECTIONS_THAT_REFER = 8, /* to kpack archives, which are then read; `name` must be a path */
};

/* Appends the entries of a bundle, an offload binary, a kpack archive, or the `sections` of a
 * host's ELF file or bitcode. Any other file has none. They point into `content` or the arena. */
bool open_containers(struct job *job, const char *name, struct bytes content, unsigned sections,
                     contained_vector *entries);

#endif
