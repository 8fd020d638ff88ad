/* bitcode_read. The numbers are those of "LLVM Bitcode File Format", which never change. */
#include "format/bitcode.h"

#include "format/bitstream.h"
#include "format/file_kind.h"

#include "format/subarch.h"

#include <elf.h>

enum {
    MODULE_BLOCK = 8,
    ATTRIBUTE_GROUP_BLOCK = 10,
    CONSTANTS_BLOCK = 11,
    IDENTIFICATION_BLOCK = 13,
    STRING_TABLE_BLOCK = 23,
    SYMBOL_TABLE_BLOCK = 25,
};

enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE = 2,
    MODULE_SECTION_NAME = 5,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION = 8,
    MODULE_COMDAT = 12,
    MODULE_ALIAS = 14,
    MODULE_IFUNC = 15,
};

enum { IDENTIFICATION_STRING = 1 };
enum { CONSTANT_SET_TYPE = 1, CONSTANT_STRING = 8, VERSION_WITH_STRING_TABLE = 2 };

/* Operands. Those of the first line are common to every global value. */
enum { NAME_OFFSET = 0, NAME_SIZE = 1, LINKAGE = 5 };
enum { VARIABLE_FLAGS = 3, VARIABLE_VALUE = 4, VARIABLE_SECTION = 7, VARIABLE_VISIBILITY = 8 };
enum { VARIABLE_UNNAMED = 10, FUNCTION_IS_PROTOTYPE = 4, FUNCTION_VISIBILITY = 9 };
enum { FUNCTION_UNNAMED = 11, ALIAS_VISIBILITY = 6, VARIABLE_COMDAT = 13, FUNCTION_COMDAT = 14 };
enum { COMDAT_SELECTION = 2, FUNCTION_CONVENTION = 3 };

enum { VARIABLE_IS_CONSTANT = 1, VARIABLE_SPACE_SHIFT = 2, UNNAMED_GLOBALLY = 1 };
enum { VISIBILITY_HIDDEN = 1, VISIBILITY_PROTECTED = 2, SELECT_ALL_COPIES = 4 };
enum { CONVENTION_AMDGPU_KERNEL = 91 };

enum {
    LINKAGE_EXTERNAL = 0,
    LINKAGE_EXTERNAL_WEAK = 7,
    LINKAGE_COMMON = 8,
    LINKAGE_AVAILABLE_EXTERNALLY = 12,
    LINKAGE_WEAK_ANY = 16, /* weak_odr and linkonce follow */
    LINKAGE_ONCE_ODR = 19,
};

struct name_place {
    uint64_t offset;
    uint64_t size;
};

struct reader {
    struct job *job;
    struct arena *scratch;
    struct bitcode_module *module;
    struct bitstream stream;
    struct bitstream_item item;
    VECTOR(struct name_place) names; /* of the symbols; the string table comes last */
    VECTOR(struct name_place) comdat_names;
    struct bytes string_table;
    struct bytes symbol_table;
    const char *first_features; /* of any function */
    bool has_module;
};

/* A file may hold two modules, each of which counts its sections and values from the start. */
struct numbering {
    uint64_t sections;
    uint64_t values;
    size_t earlier_comdats;
    uint64_t offloading_section;
    VECTOR(uint64_t) offloading_values;
};

/* A group is a run of attributes; one with a text is the number 4, its key and its text. */
static void find_attribute(struct reader *reader, const char *marked_key, const char **text) {
    struct bytes group = buffer_bytes(&reader->item.text);
    size_t key_size = strlen(marked_key) + 1;
    const char *key = group.size ? memmem(group.data, group.size, marked_key, key_size) : NULL;
    if (**text || !key)
        return;
    size_t room = (size_t)((const char *)group.data + group.size - key) - key_size;
    *text = arena_copy(reader->job->arena, key + key_size, strnlen(key + key_size, room));
}

/* The next record of `block`, past any blocks in it. */
static bool next_record(struct reader *reader, struct bitstream_block *block) {
    while (bitstream_next(&reader->stream, block, &reader->item)) {
        if (!reader->item.is_block)
            return true;
        bitstream_skip(&reader->stream, &reader->item.block);
    }
    return false;
}

static void read_attributes(struct reader *reader, struct bitstream_block block) {
    while (!*reader->module->processor && next_record(reader, &block)) {
        find_attribute(reader, "\4target-cpu", &reader->module->processor);
        find_attribute(reader, "\4target-features", &reader->first_features);
        if (*reader->module->processor)
            find_attribute(reader, "\4target-features", &reader->module->features);
    }
    bitstream_skip(&reader->stream, &block);
}

static int by_value(const void *left, const void *right) {
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void read_offloading(struct reader *reader, struct bitstream_block block,
                            struct numbering *numbering) {
    struct arena *arena = reader->job->arena;
    VECTOR_SORT(&numbering->offloading_values, by_value);
    while (next_record(reader, &block)) {
        if (reader->item.code == CONSTANT_SET_TYPE)
            continue;
        uint64_t value = numbering->values++;
        struct bytes text = buffer_bytes(&reader->item.text);
        if (reader->item.code == CONSTANT_STRING &&
            bsearch(&value, numbering->offloading_values.items, numbering->offloading_values.count,
                    sizeof value, by_value))
            VECTOR_PUSH(arena, &reader->module->offloading,
                        bytes_of(arena_copy(arena, text.data, text.size), text.size));
    }
    numbering->offloading_values.count = 0;
}

static uint8_t visibility_of(uint64_t code) {
    return code == VISIBILITY_HIDDEN      ? STV_HIDDEN
           : code == VISIBILITY_PROTECTED ? STV_PROTECTED
                                          : STV_DEFAULT;
}

static uint32_t comdat_of(struct reader *reader, const struct numbering *numbering,
                          uint64_t number) {
    if (number > reader->comdat_names.count - numbering->earlier_comdats)
        reader->stream.damaged = true;
    return number && !reader->stream.damaged ? (uint32_t)(numbering->earlier_comdats + number) : 0;
}

static void read_comdat(struct reader *reader) {
    const uint64_t *operands = reader->item.operands;
    uint64_t size = operands[COMDAT_SELECTION] == SELECT_ALL_COPIES ? 0 : operands[NAME_SIZE];
    VECTOR_PUSH(reader->scratch, &reader->comdat_names,
                (struct name_place){operands[NAME_OFFSET], size});
}

static void read_global_value(struct reader *reader, const struct numbering *numbering) {
    const uint64_t *operands = reader->item.operands;
    uint64_t linkage = operands[LINKAGE];
    struct bitcode_symbol symbol = {
        .defined = linkage != LINKAGE_AVAILABLE_EXTERNALLY,
        .weak = linkage == LINKAGE_EXTERNAL_WEAK ||
                (linkage >= LINKAGE_WEAK_ANY && linkage <= LINKAGE_ONCE_ODR),
        .common = linkage == LINKAGE_COMMON,
        .visibility = visibility_of(operands[ALIAS_VISIBILITY]),
    };
    if (symbol.defined && !symbol.weak && linkage != LINKAGE_EXTERNAL && linkage != LINKAGE_COMMON)
        return;
    if (reader->item.code == MODULE_VARIABLE) {
        symbol.defined &= operands[VARIABLE_VALUE] != 0;
        symbol.visibility = visibility_of(operands[VARIABLE_VISIBILITY]);
        symbol.address_space = (uint32_t)(operands[VARIABLE_FLAGS] >> VARIABLE_SPACE_SHIFT);
        symbol.comdat = comdat_of(reader, numbering, operands[VARIABLE_COMDAT]);
        symbol.omissible = operands[VARIABLE_FLAGS] & VARIABLE_IS_CONSTANT
                               ? operands[VARIABLE_UNNAMED] != 0
                               : operands[VARIABLE_UNNAMED] == UNNAMED_GLOBALLY;
    } else if (reader->item.code == MODULE_FUNCTION) {
        symbol.defined &= !operands[FUNCTION_IS_PROTOTYPE];
        symbol.visibility = visibility_of(operands[FUNCTION_VISIBILITY]);
        symbol.comdat = comdat_of(reader, numbering, operands[FUNCTION_COMDAT]);
        symbol.omissible = operands[FUNCTION_UNNAMED] != 0;
        symbol.is_kernel = operands[FUNCTION_CONVENTION] == CONVENTION_AMDGPU_KERNEL;
    }
    symbol.omissible &= linkage == LINKAGE_ONCE_ODR;
    VECTOR_PUSH(reader->job->arena, &reader->module->symbols, symbol);
    VECTOR_PUSH(reader->scratch, &reader->names,
                (struct name_place){operands[NAME_OFFSET], operands[NAME_SIZE]});
}

static void read_module_record(struct reader *reader, struct numbering *numbering) {
    const struct bitstream_item *item = &reader->item;
    switch (item->code) {
    case MODULE_VERSION:
        reader->has_module = item->operands[0] == VERSION_WITH_STRING_TABLE;
        return;
    case MODULE_TRIPLE:
        reader->module->triple = arena_copy(reader->job->arena, item->text.data, item->text.size);
        return;
    case MODULE_COMDAT:
        read_comdat(reader);
        return;
    case MODULE_SECTION_NAME:
        numbering->sections++;
        if (bytes_equal(buffer_bytes(&item->text), bytes_of_string(OFFLOAD_SECTION)))
            numbering->offloading_section = numbering->sections;
        return;
    case MODULE_VARIABLE:
        if (numbering->offloading_section &&
            item->operands[VARIABLE_SECTION] == numbering->offloading_section)
            VECTOR_PUSH(reader->scratch, &numbering->offloading_values,
                        item->operands[VARIABLE_VALUE] - 1);
        break;
    case MODULE_FUNCTION:
    case MODULE_ALIAS:
    case MODULE_IFUNC:
        break;
    default:
        return;
    }
    numbering->values++;
    read_global_value(reader, numbering);
}

static void read_module(struct reader *reader, struct bitstream_block block) {
    struct numbering numbering = {.earlier_comdats = reader->comdat_names.count};
    reader->module->is_split |= reader->has_module;
    while (bitstream_next(&reader->stream, &block, &reader->item)) {
        struct bitstream_block inner = reader->item.block;
        if (!reader->item.is_block)
            read_module_record(reader, &numbering);
        else if (inner.id == ATTRIBUTE_GROUP_BLOCK)
            read_attributes(reader, inner);
        else if (inner.id == CONSTANTS_BLOCK && numbering.offloading_values.count)
            read_offloading(reader, inner, &numbering);
        else
            bitstream_skip(&reader->stream, &inner);
    }
}

/* LLVM calls itself "LLVM22.1.8". */
static void read_producer(struct reader *reader, struct bitstream_block block) {
    while (next_record(reader, &block)) {
        struct bytes text = buffer_bytes(&reader->item.text);
        if (reader->item.code != IDENTIFICATION_STRING || !bytes_start_with(text, "LLVM"))
            continue;
        const char *name = arena_copy(reader->scratch, text.data, text.size);
        char *rest;
        unsigned long release = strtoul(name + strlen("LLVM"), &rest, 10);
        reader->module->producer_minor = *rest == '.' ? (unsigned)strtoul(rest + 1, NULL, 10) : 0;
        reader->module->producer = release <= UINT16_MAX ? (unsigned)release : 0;
    }
}

static void read_file(struct reader *reader) {
    struct bitstream_block top;
    bitstream_open(&reader->stream, reader->scratch, reader->module->content, &top);
    while (bitstream_next(&reader->stream, &top, &reader->item)) {
        struct bitstream_block block = reader->item.block;
        if (!reader->item.is_block)
            reader->stream.damaged = true;
        else if (block.id == IDENTIFICATION_BLOCK)
            read_producer(reader, block);
        else if (block.id == MODULE_BLOCK)
            read_module(reader, block);
        else if (block.id == STRING_TABLE_BLOCK)
            while (next_record(reader, &block))
                reader->string_table = reader->item.blob;
        else if (block.id == SYMBOL_TABLE_BLOCK)
            while (next_record(reader, &block))
                reader->symbol_table = reader->item.blob;
        else
            bitstream_skip(&reader->stream, &block);
    }
}

/* NULL if the name is out of range. `budget` bounds the bytes of all names together. */
static const char *copy_name(struct reader *reader, struct name_place place, uint64_t *budget) {
    struct bytes name;
    if (!bytes_slice(reader->string_table, place.offset, place.size, &name) || name.size > *budget)
        return NULL;
    *budget -= name.size;
    return arena_copy(reader->job->arena, name.data, name.size);
}

/* Drops LLVM's own "llvm.*" values, which are no symbols. */
static bool name_symbols(struct reader *reader) {
    struct bitcode_module *module = reader->module;
    /* A name occurs in each of two modules at most, as a symbol and as a COMDAT. */
    uint64_t budget = 4 * reader->string_table.size;
    size_t kept = 0;
    for (size_t i = 0; i < reader->names.count; i++) {
        const char *name = copy_name(reader, reader->names.items[i], &budget);
        if (!name)
            return false;
        if (starts_with(name, "llvm."))
            continue;
        module->symbols.items[kept] = module->symbols.items[i];
        module->symbols.items[kept++].name = name + (*name == '\1'); /* "do not mangle" */
    }
    module->symbols.count = kept;
    for (size_t i = 0; i < reader->comdat_names.count; i++) {
        const char *name = copy_name(reader, reader->comdat_names.items[i], &budget);
        if (!name)
            return false;
        VECTOR_PUSH(reader->job->arena, &module->comdats, *name ? name : NULL);
    }
    return true;
}

/* The metadata that has these is slow to reach, so LLVM repeats them for linkers. The header of its
 * symbol table (llvm/Object/IRSymtab.h) gives the offset and the count of their places. */
static bool name_libraries(struct reader *reader) {
    enum { LIBRARIES_OFFSET = 68, PLACE_SIZE = 8 };
    struct bytes range;
    struct bytes places;
    if (!bytes_slice(reader->symbol_table, LIBRARIES_OFFSET, PLACE_SIZE, &range))
        return true;
    if (!bytes_slice(reader->symbol_table, load32(range.data),
                     (uint64_t)load32(range.data + 4) * PLACE_SIZE, &places))
        return false;
    uint64_t budget = 4 * reader->string_table.size;
    for (size_t at = 0; at < places.size; at += PLACE_SIZE) {
        struct name_place place = {load32(places.data + at), load32(places.data + at + 4)};
        const char *name = copy_name(reader, place, &budget);
        if (!name)
            return false;
        VECTOR_PUSH(reader->job->arena, &reader->module->libraries, name);
    }
    return true;
}

static void take_processor_from_triple(struct reader *reader) {
    struct bitcode_module *module = reader->module;
    if (*module->processor || triple_subarch(module->triple).size == 0)
        return;
    module->processor = subarch_processor(reader->job->arena, module->triple);
    module->features = reader->first_features;
}

bool bitcode_read(struct job *job, const char *name, struct bytes content,
                  struct bitcode_module *module) {
    *module = (struct bitcode_module){name, content, .triple = "", .processor = "", .features = ""};
    struct arena *scratch = arena_child(job->arena);
    struct reader reader = {job, scratch, module, .item = {.text = {.arena = scratch}},
                            .first_features = ""};
    read_file(&reader);
    take_processor_from_triple(&reader);
    const char *fault = reader.stream.damaged ? "its blocks are cut short or malformed"
                        : !reader.has_module  ? "it holds no module of LLVM 5 or later"
                        : !name_symbols(&reader) || !name_libraries(&reader)
                            ? "a name lies outside its string table"
                            : NULL;
    arena_release(scratch);
    return !fault || job_error(job, "%s: damaged bitcode: %s", name, fault);
}
