#include "amdgpu/kernel/occupancy.h"

enum { BARRIERS_PER_CU = 16, TRAP_HANDLER_SGPRS = 16 };

/* A wave64 on a wave32 design takes two of each register. */
static uint32_t per_lane(struct wave_mode mode, uint32_t vgprs) {
    return vgprs * mode.family->wave_size / mode.wave_size;
}

uint32_t vgpr_encoding_granule(struct wave_mode mode) {
    return per_lane(mode, mode.family->vgpr_encoding_granule);
}

struct occupancy_demand descriptor_demand(const struct descriptor *descriptor,
                                          struct wave_mode mode, uint32_t required_workgroup,
                                          uint32_t max_workgroup) {
    return (struct occupancy_demand){
        .vgprs = (descriptor_get(descriptor, KD_VGPR_BLOCKS) + 1) * vgpr_encoding_granule(mode),
        .sgprs = (descriptor_get(descriptor, KD_SGPR_BLOCKS) + 1) * SGPR_ENCODING_GRANULE,
        .lds_bytes = descriptor_get(descriptor, KD_LDS_SIZE),
        .smallest_workgroup = required_workgroup ? required_workgroup : 1,
        .largest_workgroup = required_workgroup ? required_workgroup : max_workgroup};
}

static uint32_t simds_of(struct wave_mode mode) {
    return mode.family->has_wgp_mode && !mode.wgp_mode ? 2 : 4;
}

static uint32_t cus_of(struct wave_mode mode) {
    return mode.wgp_mode ? 2 : 1;
}

/* A damaged descriptor can hold a count that rounds up past 32 bits; nothing fits that either. */
static uint32_t round_up(uint32_t count, uint32_t granule) {
    return (uint32_t)MIN(divide_up(MAX(count, 1), granule) * granule, INT32_MAX);
}

static uint32_t clamp_waves(struct wave_mode mode, uint32_t waves) {
    return MAX(1, MIN(waves, mode.family->max_waves));
}

static uint32_t waves_by_vgprs(struct wave_mode mode, uint32_t vgprs) {
    uint32_t allocated = round_up(vgprs, per_lane(mode, mode.family->vgpr_allocation_granule));
    return clamp_waves(mode, per_lane(mode, mode.family->vgpr_file) / allocated);
}

static uint32_t waves_by_sgprs(struct wave_mode mode, uint32_t sgprs) {
    const struct family *family = mode.family;
    if (!family->sgpr_file)
        return family->max_waves;
    uint32_t allocated = round_up(sgprs, family->sgpr_allocation_granule) + TRAP_HANDLER_SGPRS;
    return clamp_waves(mode, family->sgpr_file / allocated);
}

/* A workgroup of one wave needs no barrier. */
static uint32_t resident_workgroups(struct wave_mode mode, uint32_t waves_each, uint32_t by_lds) {
    uint32_t by_slots = mode.family->max_waves * simds_of(mode) / waves_each;
    uint32_t by_barriers = waves_each == 1 ? UINT32_MAX : BARRIERS_PER_CU * cus_of(mode);
    return MIN(by_lds, MIN(by_slots, by_barriers));
}

/* The best case over the workgroup sizes that the kernel allows. Like the compiler, this tries the
 * largest size, the smallest, and the smallest grown into the wave slots that it leaves free. */
static uint32_t waves_by_workgroups(struct wave_mode mode, struct occupancy_demand demand) {
    uint32_t pool = mode.family->lds_per_cu * cus_of(mode);
    uint32_t by_lds = pool / round_up(demand.lds_bytes, mode.family->lds_granule);
    uint32_t small = (uint32_t)divide_up(demand.smallest_workgroup, mode.wave_size);
    uint32_t large = (uint32_t)divide_up(demand.largest_workgroup, mode.wave_size);
    uint32_t small_groups = resident_workgroups(mode, small, by_lds);
    uint32_t waves = large * resident_workgroups(mode, large, by_lds);
    if (waves < small * small_groups)
        waves = small_groups * MIN(large, mode.family->max_waves * simds_of(mode) / small_groups);
    return clamp_waves(mode, (uint32_t)divide_up(waves, simds_of(mode)));
}

struct occupancy occupancy_of(struct wave_mode mode, struct occupancy_demand demand) {
    struct occupancy occupancy = {.waves = mode.family->max_waves};
    uint32_t *allowed = occupancy.allowed;
    allowed[LIMITED_BY_HARDWARE] = mode.family->max_waves;
    allowed[LIMITED_BY_VGPRS] = waves_by_vgprs(mode, demand.vgprs);
    allowed[LIMITED_BY_SGPRS] = waves_by_sgprs(mode, demand.sgprs);
    uint32_t with_lds = waves_by_workgroups(mode, demand);
    demand.lds_bytes = 0;
    uint32_t without_lds = waves_by_workgroups(mode, demand);
    allowed[LIMITED_BY_LDS] = with_lds < without_lds ? with_lds : mode.family->max_waves;
    allowed[LIMITED_BY_WORKGROUP] = MAX(with_lds, without_lds);
    for (size_t limit = 0; limit < OCCUPANCY_LIMIT_COUNT; limit++) {
        if (allowed[limit] < occupancy.waves) {
            occupancy.waves = allowed[limit];
            occupancy.limit = (enum occupancy_limit)limit;
        }
    }
    return occupancy;
}

uint32_t vgprs_for_waves(struct wave_mode mode, uint32_t waves) {
    uint32_t granule = per_lane(mode, mode.family->vgpr_allocation_granule);
    uint32_t share = per_lane(mode, mode.family->vgpr_file) / waves;
    return waves > mode.family->max_waves ? 0 : share / granule * granule;
}

uint32_t sgprs_for_waves(struct wave_mode mode, uint32_t waves) {
    uint32_t sgprs = mode.family->addressable_sgprs + mode.family->flat_scratch_sgprs;
    while (sgprs && waves_by_sgprs(mode, sgprs) < waves)
        sgprs--;
    return sgprs;
}

uint32_t lds_for_waves(struct wave_mode mode, struct occupancy_demand demand, uint32_t waves) {
    uint32_t pool = mode.family->lds_per_cu * cus_of(mode);
    uint32_t granule = mode.family->lds_granule;
    for (uint32_t groups = 1; groups <= mode.family->max_waves * simds_of(mode); groups++) {
        demand.lds_bytes = MIN(pool / groups / granule * granule, mode.family->lds_limit);
        if (waves_by_workgroups(mode, demand) >= waves)
            return demand.lds_bytes;
    }
    return 0;
}

uint32_t largest_workgroup(struct wave_mode mode, uint32_t vgprs) {
    return waves_by_vgprs(mode, vgprs) * simds_of(mode) * mode.wave_size;
}

const char *occupancy_limit_name(enum occupancy_limit limit) {
    static const char *const NAMES[] = {"hardware", "VGPRs", "SGPRs", "LDS", "workgroup size"};
    return NAMES[limit];
}

const char *occupancy_limit_key(enum occupancy_limit limit) {
    static const char *const KEYS[] = {"hardware", "vgprs", "sgprs", "lds", "workgroup"};
    return KEYS[limit];
}
