#include "amdgpu/isa/disassembler.h"

#include "llvm/library.h"

#include <llvm-c/Disassembler.h>
#include <pthread.h>

enum {
    OLDEST_RELEASE = 19,
    FIRST_DECODED_GENERATION = 8,
    WORD = 4,
    TWO_WORDS = 8,
    LONGEST_INSTRUCTION = 24,
    LONGEST_TEXT = 512,
    FEWEST_CACHE_BITS = 8,
    MOST_CACHE_BITS = 17,
    BYTES_PER_CACHE_ENTRY = 32,
};

#define FUNCTIONS(X) X(LLVMCreateDisasmCPUFeatures) X(LLVMDisasmDispose) X(LLVMDisasmInstruction)

/* The C API cannot say whether a processor is known without printing and aborting, so we call
 * llvm::AMDGPU::parseArchAMDGCN. Its StringRef is laid out like `struct bytes`. */
#define PARSE_PROCESSOR "_ZN4llvm6AMDGPU15parseArchAMDGCNENS_9StringRefE"

struct disassembler {
    FUNCTIONS(LLVM_DECLARE)
    uint8_t (*parse_processor)(struct bytes name); /* 0 if unknown */
    unsigned release;
};

/* An instruction of one or two words that was decoded before. LLVM takes a microsecond for each,
 * and most come again and again, above all in the instances of a template. */
struct cached {
    uint64_t encoding;
    struct instruction instruction; /* at address 0; its size is 0 if the entry is empty */
};

struct decoder_context {
    struct decoder_context *next;
    const struct disassembler *api;
    const struct processor *processor;
    unsigned wave_size;
    LLVMDisasmContextRef llvm;
    unsigned cache_bits;
    struct cached *cache;
};

static void register_target(struct job *job, const struct llvm_library *library) {
    static const char *const NAMES[] = {"LLVMInitializeAMDGPUTargetInfo",
                                        "LLVMInitializeAMDGPUTargetMC",
                                        "LLVMInitializeAMDGPUDisassembler"};
    void (*initializers[COUNT_OF(NAMES)])(void);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!(initializers[i] = llvm_function(job, library, NAMES[i])))
            return;
    /* LLVM's registry has no lock, and another verifier may be reading what we would write. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *registered_in;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(NAMES) && registered_in != library->handle; i++)
        initializers[i]();
    registered_in = library->handle;
    pthread_mutex_unlock(&lock);
}

const struct disassembler *disassembler_load(struct job *job, const char *path) {
    size_t earlier_errors = job->errors;
    struct llvm_library *library = ARENA_NEW(job->arena, struct llvm_library);
    if (!llvm_open(job, path, OLDEST_RELEASE, "reading machine code", library))
        return NULL;
    struct disassembler *api = ARENA_NEW(job->arena, struct disassembler);
    FUNCTIONS(LLVM_BIND)
    api->parse_processor = llvm_function(job, library, PARSE_PROCESSOR);
    api->release = library->major;
    register_target(job, library);
    return job->errors == earlier_errors ? api : NULL;
}

/* A "-strict" processor has the instructions of the one that it is named after. */
static const char *name_for_llvm(struct arena *arena, const struct processor *processor) {
    const char *suffix = strstr(processor->name, "-strict");
    return suffix ? arena_copy(arena, processor->name, (size_t)(suffix - processor->name))
                  : processor->name;
}

const char *disassembler_refusal(struct arena *arena, const struct disassembler *disassembler,
                                 const struct processor *processor) {
    if (!disassembler->parse_processor(bytes_of_string(name_for_llvm(arena, processor))))
        return arena_format(arena, "libLLVM %u does not know %s", disassembler->release,
                            processor->name);
    if (processor->family->generation < FIRST_DECODED_GENERATION)
        return arena_format(arena, "libLLVM has no disassembler for %s", processor->name);
    return NULL;
}

static void dispose(void *resource) {
    struct decoder_context *context = resource;
    context->api->LLVMDisasmDispose(context->llvm);
}

static struct decoder_context *context_for(struct decoder *decoder,
                                           const struct processor *processor, unsigned wave_size) {
    struct decoder_context *context = decoder->contexts;
    while (context && (context->processor != processor || context->wave_size != wave_size))
        context = context->next;
    if (context)
        return context;
    context = ARENA_NEW(decoder->arena, struct decoder_context);
    *context = (struct decoder_context){decoder->contexts, decoder->disassembler, processor,
                                        .wave_size = wave_size, .cache_bits = FEWEST_CACHE_BITS};
    while (context->cache_bits < MOST_CACHE_BITS &&
           decoder->expected_bytes >> context->cache_bits > BYTES_PER_CACHE_ENTRY)
        context->cache_bits++;
    context->cache = ARENA_ARRAY(decoder->arena, struct cached, (size_t)1 << context->cache_bits);
    const char *features = wave_size == processor->family->wave_size ? "" : "+wavefrontsize64";
    context->llvm = context->api->LLVMCreateDisasmCPUFeatures(
        "amdgcn-amd-amdhsa", name_for_llvm(decoder->arena, processor), features, NULL, 0, NULL,
        NULL);
    if (!context->llvm)
        arena_exhausted(decoder->arena);
    arena_defer(decoder->arena, dispose, context);
    return decoder->contexts = context;
}

struct code_cursor decoder_start(struct decoder *decoder, const struct processor *processor,
                                 unsigned wave_size, struct bytes code, uint64_t address) {
    return (struct code_cursor){context_for(decoder, processor, wave_size), code, address, 0};
}

/* LLVM 23 writes s_wait_bvhcnt and s_wait_xcnt for gfx13, but cannot disassemble them there. */
static bool is_unknown_wait(const struct decoder_context *context, struct bytes code) {
    return context->processor->family->generation >= 13 &&
           (load16(code.data + 2) == 0xbfc3 || load16(code.data + 2) == 0xbfc5);
}

/* v_cmpx writes only EXEC from gfx10 on, and the hardware ignores the destination field of its
 * VOP3 form. Older compilers left that field 0, and the C API accepts only EXEC_LO. */
static size_t decode_older_compare(const struct code_cursor *cursor, uint8_t *code, char *text) {
    enum { VOP3 = 0x35, FIRST_NON_COMPARE = 0x100, EXEC_LO = 0x7e };
    const struct decoder_context *context = cursor->context;
    uint32_t word = load32(code);
    if (context->processor->family->generation < 10 || word >> 26 != VOP3 ||
        (word >> 16 & 0x3ff) >= FIRST_NON_COMPARE)
        return 0;
    code[0] = EXEC_LO;
    size_t size = context->api->LLVMDisasmInstruction(context->llvm, code, LONGEST_INSTRUCTION,
                                                      cursor->address, text, LONGEST_TEXT);
    return size && strstr(text, "v_cmpx") ? size : 0;
}

static void decode_with_llvm(const struct code_cursor *cursor, struct instruction *instruction) {
    const struct decoder_context *context = cursor->context;
    /* LLVM crashes on a literal that is cut short, so the code is followed by zeros. */
    uint8_t padded[LONGEST_INSTRUCTION] = {0};
    memcpy(padded, cursor->rest.data, MIN(cursor->rest.size, sizeof padded));
    char text[LONGEST_TEXT];
    size_t size = 0;
    if (!is_illegal_encoding(context->processor->family, bytes_of(padded, sizeof padded))) {
        size = context->api->LLVMDisasmInstruction(context->llvm, padded, sizeof padded,
                                                   cursor->address, text, sizeof text);
        size = size ? size : decode_older_compare(cursor, padded, text);
    }
    if (size >= WORD && size <= cursor->rest.size)
        instruction_parse(text, bytes_of(padded, size), cursor->banks, instruction);
    else
        *instruction = (struct instruction){
            .size = WORD,
            .operation = is_unknown_wait(context, cursor->rest) ? OP_WAIT : OP_UNDECODABLE};
}

static struct cached *cache_entry(const struct decoder_context *context, uint64_t encoding) {
    return &context->cache[encoding * UINT64_C(0x9e3779b97f4a7c15) >> (64 - context->cache_bits)];
}

static const struct cached *find_cached(const struct code_cursor *cursor) {
    uint64_t encoding = load32(cursor->rest.data);
    const struct cached *entry = cache_entry(cursor->context, encoding);
    if (entry->encoding == encoding && entry->instruction.size == WORD)
        return entry;
    if (cursor->rest.size < TWO_WORDS)
        return NULL;
    encoding = load64(cursor->rest.data);
    entry = cache_entry(cursor->context, encoding);
    return entry->encoding == encoding && entry->instruction.size == TWO_WORDS ? entry : NULL;
}

/* A failure is not kept, since it may depend on the words that follow. */
static void add_to_cache(const struct code_cursor *cursor, const struct instruction *instruction) {
    if (instruction->size > TWO_WORDS || instruction->operation == OP_UNDECODABLE)
        return;
    uint64_t encoding =
        instruction->size == WORD ? load32(cursor->rest.data) : load64(cursor->rest.data);
    *cache_entry(cursor->context, encoding) = (struct cached){encoding, *instruction};
}

bool decode_next(struct code_cursor *cursor, struct instruction *instruction) {
    if (cursor->rest.size < WORD)
        return false;
    const struct cached *cached = cursor->banks ? NULL : find_cached(cursor);
    if (cached)
        *instruction = cached->instruction;
    else
        decode_with_llvm(cursor, instruction);
    if (!cached && !cursor->banks)
        add_to_cache(cursor, instruction);
    instruction->address = cursor->address;
    instruction->target += cursor->address;
    if (instruction->operation == OP_SET_VGPR_BANKS)
        cursor->banks = cursor->rest.data[0];
    cursor->address += instruction->size;
    cursor->rest =
        bytes_of(cursor->rest.data + instruction->size, cursor->rest.size - instruction->size);
    return true;
}
