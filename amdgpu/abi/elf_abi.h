/* The AMDGPU additions to ELF (AMDGPUUsage, "ELF Code Object"). The names differ from the
 * specification's, since newer C libraries define some of those. */
#ifndef AMDGPU_ABI_ELF_ABI_H
#define AMDGPU_ABI_ELF_ABI_H

enum {
    AMDGPU_MACHINE = 224,
    AMDGPU_OSABI_HSA = 64,
    AMDGPU_ABI_TO_CODE_OBJECT_VERSION = 2, /* added to EI_ABIVERSION */
    AMDGPU_PROCESSOR_MASK = 0xff,          /* of e_flags */
    AMDGPU_LDS_SECTION = 0xff00,
    AMDGPU_METADATA_NOTE = 32,
    AMDGPU_LDS_ADDRESS_SPACE = 3, /* in LLVM's IR */
};

#define AMDGPU_NOTE_OWNER "AMDGPU"
#define AMDGPU_RECORDS_SECTION ".amdgpu.info"
#define AMDGPU_RECORD_STRINGS_SECTION ".amdgpu.strtab"
#define AMDGPU_DESCRIPTOR_SUFFIX ".kd"
#define AMDGPU_OWNED_LDS_PREFIX "__amdgpu_lds."
#define AMDGPU_BARRIER_PREFIX "__amdgpu_named_barrier."
#define AMDGPU_OBJECT_LINKING_FLAG "-mllvm -amdgpu-enable-object-linking"

enum amdgpu_relocation {
    RELOC_NONE = 0,
    RELOC_ABS32_LO = 1,
    RELOC_ABS32_HI = 2,
    RELOC_ABS64 = 3,
    RELOC_REL32 = 4,
    RELOC_REL64 = 5,
    RELOC_ABS32 = 6,
    RELOC_GOTPCREL = 7,
    RELOC_GOTPCREL32_LO = 8,
    RELOC_GOTPCREL32_HI = 9,
    RELOC_REL32_LO = 10,
    RELOC_REL32_HI = 11,
    RELOC_RELATIVE64 = 13,
    RELOC_REL16 = 14,
};

/* The kinds of record in .amdgpu.info; docs/link-rules.md gives their payloads. */
enum record_kind {
    RECORD_FUNCTION = 1,
    RECORD_FLAGS = 2,
    RECORD_SGPRS = 3,
    RECORD_VGPRS = 4,
    RECORD_AGPRS = 5,
    RECORD_FRAME = 6,
    RECORD_USE = 7,
    RECORD_CALL = 8,
    RECORD_INDIRECT_CALL = 9,
    RECORD_TYPE_ID = 10,
    RECORD_OCCUPANCY = 11,
};

/* This id is our own. -r records it for a call that may reach any function. */
#define TYPE_ID_OF_CAST_CALL "*"

enum record_flag {
    RECORD_USES_VCC = 1,
    RECORD_USES_FLAT_SCRATCH = 2,
    RECORD_DYNAMIC_STACK = 4,
    RECORD_WGP_MODE = 8, /* not every compiler writes this and the next */
    RECORD_WAVE32 = 16,
};

#endif
