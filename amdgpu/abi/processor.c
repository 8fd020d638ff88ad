/* The figures are clang 23's, but for two later corrections. The tests hold each processor that it
 * lists against this table. */
#include "amdgpu/abi/processor.h"

/* clang-format off */
#define LDS(limit, granule) .lds_limit = (limit), .lds_per_cu = (limit), .lds_granule = (granule)
#define S_NOP 0xbf800000
#define S_CODE_END 0xbf9f0000
#define GCN .wave_size = 64, .padding_instruction = S_NOP, .addressable_vgprs = 256, .scratch_limit = 1024 * 8191
#define GCN_VGPRS .max_waves = 10, .vgpr_file = 256, .vgpr_encoding_granule = 4, .vgpr_allocation_granule = 4
#define GFX6_SGPRS .addressable_sgprs = 104, .sgpr_file = 512, .sgpr_allocation_granule = 8, .flat_scratch_sgprs = 4, \
    .pc_opcodes = {0x1f, 0x20, 0x21, 0}, .scalar_load = {27, 0x18, 9, 15}
#define GFX8_SGPRS .addressable_sgprs = 102, .sgpr_file = 800, .sgpr_allocation_granule = 16, .flat_scratch_sgprs = 6, \
    .xnack_sgprs = 4, .pc_opcodes = {0x1c, 0x1d, 0x1e, 0x15}, .scalar_load = {26, 0x30, 0, 6}
#define CDNA2_VGPRS .max_waves = 8, .vgpr_file = 512, .vgpr_encoding_granule = 8, .vgpr_allocation_granule = 8, \
    .has_agprs = true, .unified_agprs = true

static const struct family GFX6       = {6, GCN, GCN_VGPRS,   GFX6_SGPRS, LDS(32768, 256), .subarch = "6"};
static const struct family GFX7       = {7, GCN, GCN_VGPRS,   GFX6_SGPRS, LDS(65536, 512), .subarch = "7"};
static const struct family GFX8       = {8, GCN, GCN_VGPRS,   GFX8_SGPRS, LDS(65536, 512), .subarch = "8"};
static const struct family GFX8_1     = {8, GCN, GCN_VGPRS,   GFX8_SGPRS, LDS(65536, 512)};
static const struct family GFX8_FIXED = {8, GCN, GCN_VGPRS,   GFX8_SGPRS, LDS(65536, 512), .subarch = "8", .fixed_sgprs = 96};
static const struct family GFX9       = {9, GCN, GCN_VGPRS,   GFX8_SGPRS, LDS(65536, 512), .subarch = "9"};
static const struct family CDNA1      = {9, GCN, GCN_VGPRS,   GFX8_SGPRS, LDS(65536, 512), .has_agprs = true};
static const struct family CDNA2      = {9, GCN, CDNA2_VGPRS, GFX8_SGPRS, LDS(65536, 512)};
static const struct family CDNA3      = {9, GCN, CDNA2_VGPRS, GFX8_SGPRS, LDS(65536, 512), .subarch = "9.4", .always_reserved_sgprs = 6};
static const struct family CDNA4      = {9, GCN, CDNA2_VGPRS, GFX8_SGPRS, LDS(163840, 1280), .subarch = "9.4", .always_reserved_sgprs = 6};

#define RDNA .wave_size = 32, .addressable_sgprs = 106, .addressable_vgprs = 256, .vgpr_encoding_granule = 8, \
    .has_wgp_mode = true
#define VGPRS(waves, file, granule) .max_waves = (waves), .vgpr_file = (file), .vgpr_allocation_granule = (granule)
#define RDNA_ISA .scalar_load = {26, 0x3d, 0, 6}, .padding_instruction = S_CODE_END
#define GFX10_OPCODES .pc_opcodes = {0x1f, 0x20, 0x21, 0x16}, .or_opcode = 0x10
#define GFX11_OPCODES .pc_opcodes = {0x47, 0x48, 0x49, 0x14}, .or_opcode = 0x18
#define GFX10_ISA RDNA_ISA, .scratch_limit = 1024 * 8191,  GFX10_OPCODES
#define GFX11_ISA RDNA_ISA, .scratch_limit = 256 * 32767,  GFX11_OPCODES
#define GFX12_ISA RDNA_ISA, .scratch_limit = 256 * 262143, GFX11_OPCODES
#define GFX13_ISA RDNA_ISA, .scratch_limit = 256 * 262143, GFX10_OPCODES

/* From gfx10.3 on, LDS is allocated by 1024 bytes (llvm-project 219495), and a workgroup of gfx13 can
 * have all that of two CUs (llvm-project 214513). */
static const struct family GFX10_1     = {10, RDNA, VGPRS(20, 1024, 8),  GFX10_ISA, LDS(65536, 512),  .subarch = "10.1"};
static const struct family GFX10_3     = {10, RDNA, VGPRS(16, 1024, 16), GFX10_ISA, LDS(65536, 1024), .subarch = "10.3"};
static const struct family GFX11       = {11, RDNA, VGPRS(16, 1024, 16), GFX11_ISA, LDS(65536, 1024), .subarch = "11"};
static const struct family GFX11_LARGE = {11, RDNA, VGPRS(16, 1536, 24), GFX11_ISA, LDS(65536, 1024), .subarch = "11"};
static const struct family GFX11_7     = {11, RDNA, VGPRS(16, 1024, 16), GFX11_ISA, LDS(65536, 1024), .subarch = "11.7"};
static const struct family GFX12       = {12, RDNA, VGPRS(16, 1536, 24), GFX12_ISA, LDS(65536, 1024), .subarch = "12"};
static const struct family GFX13       = {13, RDNA, VGPRS(16, 1536, 24), GFX13_ISA, .subarch = "13",
    .lds_limit = 196608, .lds_per_cu = 98304, .lds_granule = 1024, .hides_wgp_mode = true, .has_named_barriers = true};
static const struct family GFX12_5     = {12, VGPRS(16, 1024, 16), GFX12_ISA, .wave_size = 32, .addressable_sgprs = 106,
    .addressable_vgprs = 1024, .vgpr_encoding_granule = 16, .has_named_barriers = true, LDS(327680, 2048),
    .subarch = "12.5"};

static const struct processor PROCESSORS[] = {
    {"gfx600", 0x20, &GFX6},          {"gfx601", 0x21, &GFX6},          {"gfx602", 0x3a, &GFX6},
    {"gfx700", 0x22, &GFX7},          {"gfx701", 0x23, &GFX7},          {"gfx702", 0x24, &GFX7},
    {"gfx703", 0x25, &GFX7},          {"gfx704", 0x26, &GFX7},          {"gfx705", 0x3b, &GFX7},
    {"gfx801", 0x28, &GFX8},          {"gfx802", 0x29, &GFX8_FIXED},    {"gfx803", 0x2a, &GFX8},
    {"gfx805", 0x3c, &GFX8_FIXED},    {"gfx810", 0x2b, &GFX8_1},
    {"gfx900", 0x2c, &GFX9},          {"gfx902", 0x2d, &GFX9},          {"gfx904", 0x2e, &GFX9},
    {"gfx906", 0x2f, &GFX9},          {"gfx909", 0x31, &GFX9},          {"gfx90c", 0x32, &GFX9},
    {"gfx908", 0x30, &CDNA1},         {"gfx90a", 0x3f, &CDNA2},
    {"gfx942", 0x4c, &CDNA3},         {"gfx950", 0x4f, &CDNA4},
    {"gfx1010", 0x33, &GFX10_1},      {"gfx1011", 0x34, &GFX10_1},      {"gfx1012", 0x35, &GFX10_1},
    {"gfx1013", 0x42, &GFX10_1},
    {"gfx1030", 0x36, &GFX10_3},      {"gfx1031", 0x37, &GFX10_3},      {"gfx1032", 0x38, &GFX10_3},
    {"gfx1033", 0x39, &GFX10_3},      {"gfx1034", 0x3e, &GFX10_3},      {"gfx1035", 0x3d, &GFX10_3},
    {"gfx1036", 0x45, &GFX10_3},
    {"gfx1100", 0x41, &GFX11_LARGE},  {"gfx1101", 0x46, &GFX11_LARGE},  {"gfx1151", 0x4a, &GFX11_LARGE},
    {"gfx1102", 0x47, &GFX11},        {"gfx1103", 0x44, &GFX11},        {"gfx1150", 0x43, &GFX11},
    {"gfx1152", 0x55, &GFX11},        {"gfx1153", 0x58, &GFX11},        {"gfx1154", 0x57, &GFX11},
    {"gfx1170", 0x5d, &GFX11_7},      {"gfx1171", 0x5e, &GFX11_7},      {"gfx1172", 0x5c, &GFX11_7},
    {"gfx1200", 0x48, &GFX12},        {"gfx1201", 0x4e, &GFX12},
    {"gfx1250", 0x49, &GFX12_5},      {"gfx1251", 0x5a, &GFX12_5},
    {"gfx1250-strict", 0xeb, &GFX12_5}, /* after release 23: llvm-project 218543 */
    {"gfx1310", 0x50, &GFX13},
    {"gfx9-generic", 0x51, &GFX9},       {"gfx9-4-generic", 0x5f, &CDNA3},
    {"gfx10-1-generic", 0x52, &GFX10_1}, {"gfx10-3-generic", 0x53, &GFX10_3},
    {"gfx11-generic", 0x54, &GFX11},     {"gfx11-7-generic", 0x62, &GFX11_7},
    {"gfx12-generic", 0x59, &GFX12},     {"gfx12-5-generic", 0x5b, &GFX12_5},
    {"gfx13-generic", 0x63, &GFX13},
};

/* The processors whose target id may turn a feature on or off. Others may have it all the same. */
static const char *const WITH_XNACK_SETTING[] = {
    "gfx801", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c",
    "gfx942", "gfx950", "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx9-4-generic", "gfx9-generic",
    "gfx10-1-generic",
};
static const char *const WITH_SRAMECC_SETTING[] = {
    "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1250", "gfx1250-strict", "gfx1251",
    "gfx9-4-generic",
};
/* clang-format on */

static bool is_among(const struct processor *processor, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], processor->name) == 0)
            return true;
    return false;
}

bool processor_has_setting(const struct processor *processor, enum target_feature feature) {
    return feature == FEATURE_XNACK
               ? is_among(processor, WITH_XNACK_SETTING, COUNT_OF(WITH_XNACK_SETTING))
               : is_among(processor, WITH_SRAMECC_SETTING, COUNT_OF(WITH_SRAMECC_SETTING));
}

const struct processor *processor_by_number(unsigned number) {
    for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++)
        if (PROCESSORS[i].number == number)
            return &PROCESSORS[i];
    return NULL;
}

const struct processor *processor_by_name(struct bytes name) {
    for (size_t i = 0; i < COUNT_OF(PROCESSORS); i++)
        if (bytes_equal(bytes_of_string(PROCESSORS[i].name), name))
            return &PROCESSORS[i];
    return NULL;
}

const struct processor *processor_at(size_t index) {
    return index < COUNT_OF(PROCESSORS) ? &PROCESSORS[index] : NULL;
}

const struct processor *retired_processor_by_number(unsigned number) {
    static const struct processor RETIRED[] = {{"gfx940", 0x40, &CDNA3}, {"gfx941", 0x4b, &CDNA3}};
    for (size_t i = 0; i < COUNT_OF(RETIRED); i++)
        if (RETIRED[i].number == number)
            return &RETIRED[i];
    return NULL;
}
