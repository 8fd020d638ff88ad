#include "wrapper/registration/entry_array.h"

enum { ENTRY_ALIGNMENT = 8, CURRENT_VERSION = 1 };

/* The fields of struct offload_entry. */
enum entry_field {
    ENTRY_RESERVED,
    ENTRY_VERSION,
    ENTRY_KIND,
    ENTRY_FLAGS,
    ENTRY_ADDRESS,
    ENTRY_NAME,
    ENTRY_SIZE,
    ENTRY_DATA,
    ENTRY_AUXILIARY,
    ENTRY_FIELD_COUNT,
};

static LLVMTypeRef define_entry_type(const struct host_module *host) {
    LLVMTypeRef fields[ENTRY_FIELD_COUNT] = {
        [ENTRY_RESERVED] = ir_integer_type(host, 64),
        [ENTRY_VERSION] = ir_integer_type(host, 16),
        [ENTRY_KIND] = ir_integer_type(host, 16),
        [ENTRY_FLAGS] = ir_integer_type(host, 32),
        [ENTRY_ADDRESS] = host->pointer,
        [ENTRY_NAME] = host->pointer,
        [ENTRY_SIZE] = ir_integer_type(host, 64),
        [ENTRY_DATA] = ir_integer_type(host, 64),
        [ENTRY_AUXILIARY] = host->pointer,
    };
    LLVMTypeRef type = host->LLVMStructCreateNamed(host->context, "struct.__tgt_offload_entry");
    host->LLVMStructSetBody(type, fields, ENTRY_FIELD_COUNT, false);
    return type;
}

static LLVMValueRef declare_bound(const struct host_module *host, LLVMTypeRef type,
                                  const char *name) {
    LLVMValueRef bound = host->LLVMAddGlobal(host->module, type, name);
    host->LLVMSetGlobalConstant(bound, true);
    host->LLVMSetVisibility(bound, LLVMHiddenVisibility);
    return bound;
}

struct entry_array entry_array_from_linker(const struct host_module *host, const char *section) {
    struct arena *arena = host->job->arena;
    LLVMTypeRef no_entries = host->LLVMArrayType2(ir_integer_type(host, 8), 0);
    /* A linker defines the bounds only of a section that exists. This part is not marked to be
     * retained: if a linker collects the others, the link must fail, not register nothing. */
    LLVMValueRef empty_part =
        ir_constant(host, arena_format(arena, "__dummy.%s", section),
                    host->LLVMConstNull(no_entries), section, ENTRY_ALIGNMENT);
    LLVMValueRef begin =
        declare_bound(host, no_entries, arena_format(arena, "__start_%s", section));
    LLVMValueRef end = declare_bound(host, no_entries, arena_format(arena, "__stop_%s", section));
    return (struct entry_array){begin, end, empty_part};
}

/* Weak, so that a program that has stubs and shadows of its own keeps them. */
static LLVMValueRef define_handle(const struct host_module *host, const char *name,
                                  LLVMValueRef value, uint64_t alignment) {
    LLVMValueRef handle = ir_variable(host, name, value);
    host->LLVMSetLinkage(handle, LLVMWeakAnyLinkage);
    host->LLVMSetAlignment(handle, (unsigned)alignment);
    return handle;
}

static LLVMValueRef value_of(const struct host_module *host, const struct image_entry *entry) {
    if (entry->value.size)
        return ir_bytes(host, entry->value);
    return host->LLVMConstNull(host->LLVMArrayType2(ir_integer_type(host, 8), entry->size));
}

static LLVMValueRef make_entry(const struct host_module *host, LLVMTypeRef type,
                               enum offload_kind kind, const struct image_entry *entry,
                               const char *prefix) {
    const char *handle = arena_format(host->job->arena, "%s%s", prefix, entry->name);
    bool managed = entry->managed && kind != OFFLOAD_OPENMP;
    unsigned flags = managed                                     ? ENTRY_MANAGED
                     : entry->constant && kind != OFFLOAD_OPENMP ? ENTRY_CONSTANT
                                                                 : ENTRY_VARIABLE;
    LLVMValueRef name = ir_bytes(host, bytes_of(entry->name, strlen(entry->name) + 1));
    LLVMValueRef fields[ENTRY_FIELD_COUNT] = {
        [ENTRY_RESERVED] = ir_integer(host, 64, 0),
        [ENTRY_VERSION] = ir_integer(host, 16, CURRENT_VERSION),
        [ENTRY_KIND] = ir_integer(host, 16, kind),
        [ENTRY_FLAGS] = ir_integer(host, 32, flags),
        [ENTRY_NAME] = ir_constant(host, ".offloading.entry_name", name, NULL, 1),
        [ENTRY_SIZE] = ir_integer(host, 64, entry->size),
        [ENTRY_DATA] = ir_integer(host, 64, managed ? entry->alignment : 0),
        [ENTRY_AUXILIARY] = host->null,
    };
    if (managed) {
        fields[ENTRY_AUXILIARY] = define_handle(host, handle, host->null, sizeof(void *));
        handle = arena_format(host->job->arena, "%s" MANAGED_SUFFIX, handle);
    }
    fields[ENTRY_ADDRESS] =
        entry->size ? define_handle(host, handle, value_of(host, entry), entry->alignment)
                    : define_handle(host, handle, host->null, sizeof(void *));
    return host->LLVMConstNamedStruct(type, fields, ENTRY_FIELD_COUNT);
}

struct entry_array entry_array_from_images(const struct host_module *host,
                                           const struct registration *registration,
                                           const char *prefix) {
    LLVMTypeRef type = define_entry_type(host);
    size_t count = registration->entries->count;
    LLVMValueRef *entries = ARENA_ARRAY(host->job->arena, LLVMValueRef, count);
    for (size_t i = 0; i < count; i++)
        entries[i] =
            make_entry(host, type, registration->kind, &registration->entries->items[i], prefix);
    LLVMValueRef array =
        ir_constant(host, ".offloading.entries", host->LLVMConstArray2(type, entries, count), NULL,
                    ENTRY_ALIGNMENT);
    return (struct entry_array){
        array, .end = ir_offset(host, array, count * sizeof(struct offload_entry))};
}
