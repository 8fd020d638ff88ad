/* Summarizes each function: the registers, frame and calls that its instructions show. */
#include "amdgpu/verify/code/code.h"

#include "amdgpu/abi/elf_abi.h"
#include "amdgpu/abi/unwind.h"
#include "amdgpu/isa/flow.h"
#include "amdgpu/verify/read/kernel.h"
#include "amdgpu/verify/read/records.h"
#include "support/progress.h"

/* The analysis of one function in one wave size. */
struct reading {
    struct arena *arena;
    const struct module *module;
    const struct module_function *function;
    struct code_summary summary;
    bool makes_calls;       /* other than tail calls */
    uint64_t stack_scale;   /* what the stack pointer moves by for one byte per work-item */
    bool may_have_alloca;   /* in a kernel without calls, whose stack pointer looks like any SGPR */
    uint64_t prologue_size; /* by which the prologue moves the stack pointer */
    uint64_t accessed;      /* the end of the highest access to a fixed place in the frame */
    uint64_t stray_site;    /* the first access that is well outside the declared frame */
    uint64_t stray_end;     /* the end of the highest of those */
};

static void count_usage(struct code_summary *summary, const struct instruction *instruction) {
    struct resource_use *usage = &summary->usage;
    usage->vgprs = MAX(usage->vgprs, instruction->vgprs);
    usage->agprs = MAX(usage->agprs, instruction->agprs);
    usage->sgprs = MAX(usage->sgprs, instruction->sgprs);
    usage->vcc |= instruction->vcc;
    usage->flat_scratch |= instruction->flat_scratch;
    summary->wave_size = MAX(summary->wave_size, instruction->wave_size);
}

static void add_call(struct reading *reading, const struct instruction *instruction,
                     struct value to) {
    struct call_site call = {.callee = {0, to.number},
                             .site = instruction->address,
                             .is_tail = instruction->operation > OP_CALL_NEAR,
                             .is_relocated = to.symbol != 0};
    if (to.symbol)
        call.callee = module_locate(reading->module, to.symbol, to.number);
    /* An undefined weak function is at 0, and its caller tests for that. */
    if (call.callee.symbol || call.callee.address)
        VECTOR_PUSH(reading->arena, &reading->summary.calls, call);
}

static void add_reference(struct reading *reading, struct value to) {
    if (to.symbol)
        VECTOR_PUSH(reading->arena, &reading->summary.references,
                    module_locate(reading->module, to.symbol, to.number));
}

static void follow_register_call(struct reading *reading, const struct machine_state *state,
                                 const struct instruction *instruction) {
    bool is_jump = instruction->operation == OP_JUMP;
    struct operand pair = instruction->operands[is_jump ? 0 : 1];
    struct value to = state_read_address(state, pair);
    /* A return address that was spilled to memory comes back to its own registers. */
    bool returns = is_jump && (to.kind == VALUE_RETURN ||
                               (pair.first == RETURN_ADDRESS_SGPR && !reading->function->kernel));
    if (to.kind == VALUE_ADDRESS)
        add_call(reading, instruction, to);
    else if (!returns && !reading->summary.indirect_site)
        reading->summary.indirect_site = instruction->address;
}

static void follow_near_call(struct reading *reading, const struct instruction *instruction) {
    const elf_relocation *relocation = instruction->relocation;
    const struct module_function *function = reading->function;
    /* A branch to code that cannot run may lead just past the last instruction. */
    bool stays = instruction->target - function->address <= function->code.size;
    if (relocation)
        add_call(reading, instruction,
                 (struct value){VALUE_ADDRESS, symbol_of_relocation(relocation),
                                (uint64_t)relocation->r_addend});
    else if (!stays || instruction->operation == OP_CALL_NEAR)
        add_call(reading, instruction, (struct value){VALUE_ADDRESS, 0, instruction->target});
}

/* A kernel's frame is at 0, and a function's at the stack pointer that it is called with. */
static bool frame_offset(const struct reading *reading, struct value value, uint64_t *offset) {
    *offset = value.number;
    return value.kind == (reading->function->kernel ? VALUE_CONSTANT : VALUE_STACK) &&
           value.number <= INT32_MAX;
}

/* The frame that the compiler says the function has; 0 if it does not say. */
static uint64_t declared_frame(const struct module_function *function) {
    if (function->records)
        return function->records->usage.frame;
    return function->kernel ? function->kernel->descriptor.stack_bytes : 0;
}

/* A private pointer is a plain number, and the source may index an object out of its bounds. So an
 * access shows that a frame is too small only if it is at or near the end of that frame. */
static void follow_access(struct reading *reading, const struct machine_state *state,
                          const struct instruction *instruction) {
    enum { MOST_PADDING = 16 };
    const struct module_kernel *kernel = reading->function->kernel;
    struct value base;
    if (!state_stack_access(state, instruction, &base))
        return;
    if (kernel && !kernel->descriptor.stack_bytes && !kernel->descriptor.scratch_enabled) {
        reading->stray_site = reading->stray_site ? reading->stray_site : instruction->address;
        return;
    }
    if (kernel)
        reading->accessed = MAX(reading->accessed, 1);
    uint64_t offset;
    if (instruction->offset < 0 || (reading->may_have_alloca && base.number) ||
        !frame_offset(reading, base, &offset))
        return;
    uint64_t start = offset / reading->stack_scale + (uint64_t)instruction->offset;
    uint64_t declared = declared_frame(reading->function);
    if (declared && start >= declared + MOST_PADDING) {
        reading->stray_site = reading->stray_site ? reading->stray_site : instruction->address;
        reading->stray_end = MAX(reading->stray_end, start + instruction->access_bytes);
    } else {
        reading->accessed = MAX(reading->accessed, start + instruction->access_bytes);
    }
}

/* Computing with the stack pointer shows that there is a frame. Copying it does not. */
static void follow_frame_address(struct reading *reading, const struct machine_state *state,
                                 const struct instruction *instruction) {
    if (instruction->operation == OP_MOVE || instruction->operation == OP_WRITE_LANE)
        return;
    for (size_t i = instruction->results; i < KEPT_OPERANDS; i++)
        if (state_read(state, instruction->operands[i]).kind == VALUE_STACK)
            reading->accessed = MAX(reading->accessed, 1);
}

/* The compiler may widen a load past what it needs, so only its start counts. */
static void follow_load(struct reading *reading, struct value address) {
    if (address.kind == VALUE_HIDDEN_ARGUMENTS && address.number % HIDDEN_SLOT_BYTES == 0 &&
        address.number / HIDDEN_SLOT_BYTES < HIDDEN_SLOTS)
        reading->summary.hidden_loads |= 1U << address.number / HIDDEN_SLOT_BYTES;
}

static bool is_stack_pointer(struct operand operand) {
    return operand.kind == OPERAND_SGPR && operand.first == STACK_POINTER_SGPR &&
           operand.count == 1;
}

/* The prologue moves the stack pointer past the frame. Only an alloca moves it further. */
static void follow_stack_pointer(struct reading *reading, const struct machine_state *state,
                                 const struct instruction *instruction) {
    if (!instruction->results || !is_stack_pointer(instruction->operands[0]))
        return;
    uint64_t offset;
    bool fixed = frame_offset(reading, state_result(state, instruction), &offset);
    if (reading->function->kernel && !reading->makes_calls) {
        reading->may_have_alloca |= fixed;
        return;
    }
    if (fixed && !reading->summary.sets_stack_pointer)
        reading->prologue_size = offset;
    else if (!fixed || offset > reading->prologue_size)
        reading->summary.usage.dynamic_frame |= reading->summary.sets_stack_pointer;
    reading->summary.sets_stack_pointer |= fixed;
}

static void visit(void *user, const struct machine_state *state,
                  const struct instruction *instruction) {
    struct reading *reading = user;
    count_usage(&reading->summary, instruction);
    follow_frame_address(reading, state, instruction);
    follow_stack_pointer(reading, state, instruction);
    switch (instruction->operation) {
    case OP_CALL:
    case OP_JUMP:
        follow_register_call(reading, state, instruction);
        break;
    case OP_CALL_NEAR:
    case OP_BRANCH:
    case OP_BRANCH_IF:
        follow_near_call(reading, instruction);
        break;
    case OP_BUFFER_ACCESS:
    case OP_SCRATCH_ACCESS:
        follow_access(reading, state, instruction);
        break;
    case OP_SCALAR_LOAD:
        follow_load(reading, state_load_address(state, instruction));
        break;
    case OP_ADD:
        if (instruction->relocation)
            add_reference(reading, state_result(state, instruction));
        break;
    case OP_WRITE_LANE:
        reading->summary.spills_addresses |=
            state_read(state, instruction->operands[1]).kind == VALUE_ADDRESS;
        break;
    case OP_UNDECODABLE:
        if (!reading->summary.undecodable_site)
            reading->summary.undecodable_site = instruction->address;
        break;
    default:
        break;
    }
}

static instruction_vector decode_function(struct arena *scratch, struct decoder *decoder,
                                          const struct module *module,
                                          const struct module_function *function,
                                          unsigned wave_size) {
    struct code_cursor cursor = decoder_start(decoder, module->target.processor, wave_size,
                                              function->code, function->address);
    struct elf_relocations relocations =
        module_relocations_in(module, function->section, function->address, function->code.size);
    uint64_t section_address = module->elf.sections[function->section].address;
    instruction_vector code = {0};
    VECTOR_RESERVE(scratch, &code, function->code.size / sizeof(uint32_t) + 1);
    for (size_t next = 0; decode_next(&cursor, &code.items[code.count]); code.count++)
        while (next < relocations.count &&
               section_address + relocations.items[next].r_offset < cursor.address)
            code.items[code.count].relocation = &relocations.items[next++];
    return code;
}

/* Buffer instructions address the stack of the whole wave, and scratch instructions that of one
 * work-item. From gfx11 on, and where the SGPRs for it are always reserved, only the latter do. */
static void scan_conventions(struct reading *reading, const instruction_vector *code,
                             unsigned wave_size) {
    const struct family *family = module_family(reading->module);
    bool per_work_item = family->generation >= 11 || family->always_reserved_sgprs;
    for (size_t i = 0; i < code->count; i++) {
        enum operation operation = code->items[i].operation;
        per_work_item |= operation == OP_SCRATCH_ACCESS;
        reading->makes_calls |= operation == OP_CALL || operation == OP_CALL_NEAR;
    }
    reading->stack_scale = per_work_item ? 1 : wave_size;
}

static bool read_got(const void *file, uint64_t address, uint64_t *pointer) {
    const struct module *module = file;
    const struct elf_section *section = module_section_at(module, address);
    *pointer = 0;
    return module->is_image && section && strcmp(section->name, ".got") == 0 &&
           module_pointer_at(module, address, pointer) != POINTER_IMPORTED;
}

static struct routine routine_of(const struct module *module,
                                 const struct module_function *function) {
    const struct module_kernel *kernel = function->kernel;
    return (struct routine){
        .address = function->address,
        .size = function->code.size,
        .section_address = module->elf.sections[function->section].address,
        .is_kernel = kernel != NULL,
        .has_scratch_resource = !kernel || kernel->descriptor.has_scratch_resource,
        .has_argument_pointer =
            !kernel || (kernel->has_hidden_arguments && kernel->descriptor.has_kernarg_pointer),
        .argument_sgpr = kernel ? kernel->descriptor.kernarg_sgpr : HIDDEN_ARGUMENTS_SGPR,
        .first_hidden_argument = kernel ? kernel->first_hidden_argument : 0,
        .read_got = read_got,
        .file = module};
}

struct task {
    const struct module *module;
    struct module_function *function;
    unsigned wave_size; /* 0 if the module does not tell */
};

static void finish_frame(struct reading *reading) {
    struct code_summary *summary = &reading->summary;
    uint64_t frame = reading->accessed;
    /* A caller stores arguments above its stack pointer, and they count in the callee's frame. */
    if (summary->sets_stack_pointer || reading->makes_calls)
        frame = reading->prologue_size / reading->stack_scale;
    else if (frame > declared_frame(reading->function))
        frame = MAX(frame, reading->stray_end);
    else
        summary->stray_access_site = reading->stray_site;
    summary->usage.frame = (uint32_t)MIN(frame, UINT32_MAX);
}

static struct code_summary read_function(struct decoder *decoder, struct arena *scratch,
                                         const struct task *task, unsigned wave_size) {
    struct reading reading = {scratch->parent, task->module, .function = task->function};
    instruction_vector code =
        decode_function(scratch, decoder, task->module, task->function, wave_size);
    scan_conventions(&reading, &code, wave_size);
    struct routine routine = routine_of(task->module, task->function);
    flow_visit(scratch, &routine, &code, visit, &reading);
    arena_release(scratch);
    finish_frame(&reading);
    /* Before gfx10, s102 is the same register as flat_scratch_lo, and may be recorded as that. */
    const struct function_records *records = task->function->records;
    if (records && records->usage.sgprs > module_family(task->module)->addressable_sgprs)
        reading.summary.usage.flat_scratch = false;
    return reading.summary;
}

/* The width of a lane mask and the scale of the stack depend on the wave size, which an object
 * without kernels does not state. If the code does not show it either, the lower counts are used.
 */
static void analyse_function(struct decoder *decoder, struct arena *scratch,
                             const struct task *task) {
    unsigned first_size = task->wave_size ? task->wave_size : 32;
    struct code_summary *summary = &task->function->summary;
    *summary = read_function(decoder, scratch, task, first_size);
    bool settled = summary->wave_size ? summary->wave_size == first_size : task->wave_size != 0;
    if (settled || module_family(task->module)->wave_size == 64)
        return;
    struct code_summary other = read_function(decoder, scratch, task, first_size == 32 ? 64 : 32);
    if (summary->wave_size) {
        *summary = other;
    } else if (!other.undecodable_site) {
        summary->usage.vgprs = MIN(summary->usage.vgprs, other.usage.vgprs);
        summary->usage.frame = MIN(summary->usage.frame, other.usage.frame);
    }
}

static unsigned common_wave_size(const struct module *module) {
    if (module_family(module)->wave_size == 64)
        return 64;
    unsigned sizes = 0;
    for (size_t i = 0; i < module->kernels.count; i++)
        sizes |= module->kernels.items[i].descriptor.wave_size;
    return is_power_of_two(sizes) ? sizes : 0;
}

/* A batch shares one decoder. Its cache saves the more time the more code it sees, so batches are
 * as large as they can be while every thread still gets several. */
enum { SMALLEST_BATCH = 128 << 10, LARGEST_BATCH = 32 << 20, BATCHES_PER_THREAD = 4 };

struct batches {
    const struct disassembler *disassembler;
    VECTOR(struct task) tasks; /* by processor */
    VECTOR(size_t) ends;
    size_t batch_bytes;
    struct progress progress;
};

static void evict_code(const struct task *first, const struct task *last) {
    const uint8_t *start = first->function->code.data;
    const uint8_t *end = last->function->code.data + last->function->code.size;
    if (start < end)
        module_evict(first->module, bytes_of(start, (size_t)(end - start)));
}

static void analyse_batch(struct job *worker, void *shared, size_t index) {
    struct batches *batches = shared;
    struct decoder decoder = {batches->disassembler, arena_child(worker->arena),
                              .expected_bytes = batches->batch_bytes};
    struct arena *scratch = arena_child(worker->arena);
    const struct task *first = &batches->tasks.items[index ? batches->ends.items[index - 1] : 0];
    const struct task *end = &batches->tasks.items[batches->ends.items[index]];
    for (const struct task *task = first; task < end; task++) {
        analyse_function(&decoder, scratch, task);
        progress_advance(&batches->progress, 1);
        if (task + 1 == end || task[1].module != task->module) {
            evict_code(first, task);
            first = task + 1;
        }
    }
    arena_release(decoder.arena);
}

static size_t add_tasks(struct arena *arena, struct batches *batches, const struct module *module) {
    unsigned common = common_wave_size(module);
    size_t bytes = 0;
    for (size_t i = 0; i < module->functions.count; i++) {
        struct module_function *function = &module->functions.items[i];
        unsigned wave_size = function->kernel ? function->kernel->descriptor.wave_size : common;
        VECTOR_PUSH(arena, &batches->tasks, (struct task){module, function, wave_size});
        bytes += function->code.size;
    }
    return bytes;
}

static void split_into_batches(struct arena *arena, struct batches *batches) {
    size_t bytes = 0;
    for (size_t i = 0; i < batches->tasks.count; i++) {
        bytes += batches->tasks.items[i].function->code.size;
        if (bytes >= batches->batch_bytes || i + 1 == batches->tasks.count) {
            VECTOR_PUSH(arena, &batches->ends, i + 1);
            bytes = 0;
        }
    }
}

/* Unwind tables speak for the functions that show no wave size, unless the object gives them the
 * lie. They say wave32 by default, so that counts only where something else agrees. */
static void share_wave_size(const struct module *object) {
    unsigned unwound = unwind_wave_sizes(&object->elf);
    unsigned shown = 0;
    for (size_t i = 0; i < object->functions.count; i++) {
        const struct module_function *function = &object->functions.items[i];
        shown |=
            function->kernel ? function->kernel->descriptor.wave_size : function->summary.wave_size;
    }
    if (!is_power_of_two(unwound) || unwound != (shown ? shown : 64))
        return;
    for (size_t i = 0; i < object->functions.count; i++)
        object->functions.items[i].summary.wave_size = unwound;
}

void summarize_code(struct job *job, const struct disassembler *disassembler,
                    const module_vector *modules) {
    struct batches batches = {.disassembler = disassembler};
    size_t bytes = 0;
    for (size_t p = 0; processor_at(p); p++) {
        const struct processor *processor = processor_at(p);
        for (size_t i = 0; i < modules->count; i++)
            if (modules->items[i]->disassembled && modules->items[i]->target.processor == processor)
                bytes += add_tasks(job->arena, &batches, modules->items[i]);
    }
    size_t share = bytes / job_thread_count(job) / BATCHES_PER_THREAD;
    batches.batch_bytes = MIN(MAX(share, SMALLEST_BATCH), LARGEST_BATCH);
    split_into_batches(job->arena, &batches);
    progress_start(&batches.progress, job, "disassembling functions", batches.tasks.count);
    job_for_each(job, batches.ends.count, analyse_batch, &batches);
    progress_end(&batches.progress);
    for (size_t i = 0; i < modules->count; i++)
        if (!modules->items[i]->is_image && module_family(modules->items[i])->has_wgp_mode)
            share_wave_size(modules->items[i]);
}
