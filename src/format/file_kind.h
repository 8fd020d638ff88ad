/* Tells what a file is from its first bytes. */
#ifndef FORMAT_FILE_KIND_H
#define FORMAT_FILE_KIND_H

#include "support/bytes.h"

/* Where a host object, be it ELF or bitcode, keeps its offload binaries. */
#define OFFLOAD_SECTION ".llvm.offloading"

enum file_kind {
    FILE_UNKNOWN,
    FILE_EMPTY,
    FILE_ELF,
    FILE_ARCHIVE, /* thin ones too */
    FILE_BITCODE,
    FILE_BUNDLE, /* compressed ones too */
    FILE_OFFLOAD_BINARY,
};

enum file_kind file_kind_of(struct bytes content);

/* e_machine of a little-endian ELF file, or 0. */
unsigned elf_machine_of(struct bytes content);

#endif
