/* Every fact that depends on the processor. */
#ifndef AMDGPU_ABI_PROCESSOR_H
#define AMDGPU_ABI_PROCESSOR_H

#include "support/bytes.h"

/* The opcodes, in the SOP1 format, that read and set the program counter. */
struct pc_opcodes {
    uint8_t get;
    uint8_t set;
    uint8_t swap;
    uint8_t call; /* s_call_b64, in the SOPK format; 0 where there is none */
};

/* Where the fields of a scalar load are: the SMRD format before gfx8, and SMEM from there on. */
struct scalar_load_format {
    uint8_t encoding_shift; /* the bits from here up tell the format */
    uint8_t encoding;
    uint8_t base_shift;
    uint8_t destination_shift;
};

/* What the processors of one design share. VGPR figures are for `wave_size`; in wave64 on a
 * wave32 design they are halved. */
struct family {
    uint8_t generation; /* the 9 of gfx90a */
    uint8_t wave_size;  /* the default */
    uint8_t max_waves;  /* per SIMD */
    uint8_t vgpr_encoding_granule;
    uint8_t vgpr_allocation_granule;
    uint16_t vgpr_file; /* per lane of a SIMD */
    uint16_t addressable_vgprs;
    uint16_t addressable_sgprs;
    uint16_t sgpr_file; /* per SIMD; 0 where each wave has all of its own */
    uint8_t sgpr_allocation_granule;
    uint8_t flat_scratch_sgprs; /* reserved when flat scratch is used; VCC is among them */
    uint8_t xnack_sgprs;        /* reserved unless xnack is off; VCC is among them */
    uint8_t always_reserved_sgprs;
    uint8_t fixed_sgprs; /* a hardware fault makes every kernel ask for this many; or 0 */
    bool has_agprs;
    bool unified_agprs;  /* AGPRs follow the VGPRs in one file */
    bool has_wgp_mode;   /* a workgroup may span two CUs of two SIMDs each */
    bool hides_wgp_mode; /* no descriptor shows it, so it is taken to be on, as by default */
    bool has_named_barriers;
    uint16_t lds_granule;   /* a workgroup takes its LDS in units of this many bytes */
    uint32_t lds_limit;     /* bytes per workgroup */
    uint32_t lds_per_cu;    /* which its workgroups share */
    uint32_t scratch_limit; /* bytes per wave */
    const char *subarch;    /* the "9.4" of a triple amdgpu9.4 that covers them all; or NULL */
    uint8_t or_opcode;      /* of s_or_b32 in SOP2, which s_or_b64 follows; from gfx10 on */
    struct pc_opcodes pc_opcodes;
    struct scalar_load_format scalar_load;
    uint32_t padding_instruction; /* what follows the last function */
};

struct processor {
    const char *name;
    uint8_t number; /* EF_AMDGPU_MACH */
    const struct family *family;
};

enum target_feature { FEATURE_SRAMECC, FEATURE_XNACK, FEATURE_COUNT };

/* Whether clang accepts the feature in a target id for the processor. */
bool processor_has_setting(const struct processor *processor, enum target_feature feature);

/* NULL if there is none. */
const struct processor *processor_by_number(unsigned number);
const struct processor *processor_by_name(struct bytes name);
const struct processor *processor_at(size_t index);

/* Processors that no compiler with object linking knows, but that older binaries are built for. */
const struct processor *retired_processor_by_number(unsigned number);

#endif
