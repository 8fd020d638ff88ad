/* Starts waves as AMDGPUUsage's "Initial Kernel Execution State" says, and takes turns among them.
 */
#include "kernel.h"

enum { MOST_WAVES = 32, LONGEST_TURN = 256, PRELOAD_SKIP = 256, WAVE_STACK_SPACING = 1 << 26 };

#define STACKS_ADDRESS UINT64_C(0x300000000000)

/* The HSA kernel dispatch packet. */
struct packet {
    uint16_t header, dimensions, group_size[3], reserved;
    uint32_t grid_size[3], stack_bytes, lds_bytes;
    uint64_t kernel, arguments, more_reserved, signal;
};

struct run {
    const struct kernel *kernel;
    const struct dispatch *dispatch;
    struct grant grant;
    struct decoder *decoder;
    struct region *arguments, *packet;
    uint32_t group[3];
    unsigned items;
    uint64_t steps;
};

static struct region *write_packet(const struct run *run) {
    struct packet packet = {.dimensions = 3,
                            .stack_bytes = run->grant.stack_bytes,
                            .lds_bytes = run->grant.lds_bytes,
                            .kernel = run->kernel->address,
                            .arguments = run->arguments->address};
    for (unsigned axis = 0; axis < 3; axis++) {
        packet.group_size[axis] = (uint16_t)run->dispatch->group_size[axis];
        packet.grid_size[axis] = run->dispatch->groups[axis] * run->dispatch->group_size[axis];
    }
    struct region *region = memory_allocate(run->kernel->image->memory, sizeof packet, READ);
    memcpy(region->bytes, &packet, sizeof packet);
    return region;
}

static void set_user_sgprs(const struct run *run, struct wave *wave) {
    const struct descriptor *descriptor = &run->kernel->descriptor;
    /* In the order of their bits among the properties. There is no queue to point to. */
    const struct {
        unsigned words;
        uint64_t values[2];
    } inputs[] = {{4, {STACKS_ADDRESS, STACK_RESOURCE_END}},
                  {2, {run->packet->address}},
                  {2, {0}},
                  {2, {run->arguments->address}},
                  {2, {0}},
                  {2, {STACKS_ADDRESS}},
                  {1, {run->grant.stack_bytes}}};
    unsigned next = 0;
    for (unsigned bit = 0; bit < COUNT_OF(inputs); bit++)
        if (bit_field(descriptor->properties, bit, 1)) {
            memcpy(&wave->scalars[next], inputs[bit].values, 4 * inputs[bit].words);
            next += inputs[bit].words;
        }
    unsigned preloaded = bit_field(descriptor->preload, 0, 7);
    unsigned first = bit_field(descriptor->preload, 7, 9);
    if (next + preloaded > bit_field(descriptor->rsrc2, 1, 5) ||
        4 * (first + preloaded) > run->arguments->size)
        fail(FAULT, "%s asks for more user SGPRs than it has", run->kernel->name);
    memcpy(&wave->scalars[next], run->arguments->bytes + 4 * first, 4 * preloaded);
    wave->pc += preloaded ? PRELOAD_SKIP : 0;
}

static void set_system_sgprs(const struct run *run, struct wave *wave) {
    uint32_t rsrc2 = run->kernel->descriptor.rsrc2;
    unsigned next = bit_field(rsrc2, 1, 5);
    for (unsigned axis = 0; axis < 3; axis++)
        if (bit_field(rsrc2, 7 + axis, 1))
            wave->scalars[next++] = run->group[axis];
    next += bit_field(rsrc2, 10, 1); /* the workgroup's information, which stays garbage */
    bool is_architected = run->kernel->image->processor->has_architected_scratch;
    wave->special_sgprs_used = is_architected ? 6 : 0;
    if (!bit_field(rsrc2, 0, 1))
        return;
    if (is_architected)
        memcpy(&wave->scalars[FLAT_SCRATCH], &wave->stack_address, sizeof wave->stack_address);
    else
        wave->scalars[next] = (uint32_t)(wave->stack_address - STACKS_ADDRESS);
}

static void set_work_items(const struct run *run, struct wave *wave, unsigned first) {
    const uint32_t *size = run->dispatch->group_size;
    unsigned count = MIN(run->grant.lanes, run->items - first);
    unsigned axes = bit_field(run->kernel->descriptor.rsrc2, 11, 2) + 1;
    write_mask(wave, EXEC, low_bits(UINT64_MAX, count));
    for (unsigned lane = 0; lane < count; lane++) {
        uint32_t item = first + lane, row = item / size[0];
        uint32_t packed = item % size[0] | row % size[1] << 10 | row / size[1] << 20;
        wave->vectors[0][lane] = bit_field(packed, 0, 10 * axes);
    }
}

static void *allocate_garbage(size_t size) {
    void *bytes = allocate(size, 1);
    fill_with_garbage(bytes, size);
    return bytes;
}

static void start_wave(const struct run *run, struct wave *wave, unsigned number) {
    const struct grant *grant = &run->grant;
    uint64_t entry = run->kernel->address + (uint64_t)run->kernel->descriptor.entry;
    *wave = (struct wave){
        .grant = grant,
        .address = entry,
        .pc = entry,
        .scc = garbage() & 1,
        .vectors = allocate_garbage((grant->vgprs + grant->agprs) * sizeof *wave->vectors),
        .stacks = allocate_garbage((size_t)grant->lanes * grant->stack_bytes),
        .stack_address = STACKS_ADDRESS + (uint64_t)(number + 1) * WAVE_STACK_SPACING};
    fill_with_garbage(wave->scalars, sizeof wave->scalars);
    set_user_sgprs(run, wave);
    set_system_sgprs(run, wave);
    set_work_items(run, wave, number * grant->lanes);
}

/* Turns differ in length, so that waves drift apart where no barrier holds them. */
static void take_turn(struct run *run, struct wave *wave) {
    for (uint64_t left = garbage() % LONGEST_TURN + 1; left && wave->state == RUNNING; left--) {
        wave_step(wave, run->decoder);
        if (++run->steps > run->dispatch->most_steps)
            wave_fault(wave, "still runs after %" PRIu64 " instructions", run->steps - 1);
    }
}

/* A barrier opens when all waves that have not ended are at it. */
static void run_waves(struct run *run, struct wave *waves, unsigned count) {
    for (unsigned ended = 0; ended < count;) {
        unsigned running = 0;
        ended = 0;
        for (unsigned i = 0; i < count; i++) {
            take_turn(run, &waves[i]);
            running += waves[i].state == RUNNING;
            ended += waves[i].state == ENDED;
        }
        for (unsigned i = 0; !running && i < count; i++)
            if (waves[i].state == AT_BARRIER)
                waves[i].state = RUNNING;
    }
}

static void run_group(struct run *run) {
    struct wave waves[MOST_WAVES];
    unsigned count = (run->items + run->grant.lanes - 1) / run->grant.lanes;
    if (count > MOST_WAVES)
        fail(FAULT, "a workgroup of %s is larger than the processor allows", run->kernel->name);
    uint8_t *lds = allocate_garbage(run->grant.lds_bytes);
    for (unsigned i = 0; i < count; i++) {
        start_wave(run, &waves[i], i);
        waves[i].lds = lds;
    }
    run_waves(run, waves, count);
    for (unsigned i = 0; i < count; i++) {
        free(waves[i].vectors);
        free(waves[i].stacks);
    }
    free(lds);
}

void launch(const struct kernel *kernel, const struct dispatch *dispatch,
            struct decoders *decoders) {
    const uint32_t *size = dispatch->group_size, *groups = dispatch->groups;
    struct run run = {kernel, dispatch, kernel_grant(kernel, dispatch),
                      .arguments = write_arguments(kernel, dispatch),
                      .items = size[0] * size[1] * size[2]};
    run.packet = write_packet(&run);
    run.decoder = run.grant.lanes == 32 ? &decoders->wave32 : &decoders->wave64;
    if (!run.decoder->llvm)
        decoder_open(run.decoder, kernel->image, run.grant.lanes);
    /* No order is promised, so take the one that a program is least likely to count on. */
    for (run.group[2] = groups[2]; run.group[2]--;)
        for (run.group[1] = groups[1]; run.group[1]--;)
            for (run.group[0] = groups[0]; run.group[0]--;)
                run_group(&run);
    memory_release(kernel->image->memory, run.packet);
    memory_release(kernel->image->memory, run.arguments);
}
