/* The calls and their order are those of the code that clang makes without -fgpu-rdc. */
#include "wrapper/registration/registration.h"

#include "offload/bundle.h"
#include "wrapper/registration/entry_loop.h"
#include "wrapper/scan/older_driver.h"

#include <stdio.h>

/* This is the earliest priority that is not reserved, since a user's constructor may launch
 * kernels. */
enum { CONSTRUCTOR_PRIORITY = 101, RECORD_VERSION = 1, WORD_ALIGNMENT = 8 };

/* HIP's interface is a copy of CUDA's. */
struct runtime {
    const char *prefix;
    uint32_t magic;
    const char *record_section;
    const char *image_section;
    unsigned image_alignment;
};

static const struct runtime HIP = {"__hip", 0x48495046, ".hipFatBinSegment", BUNDLE_SECTION,
                                   BUNDLE_ALIGNMENT};
static const struct runtime CUDA = {"__cuda", 0x466243b1, ".nvFatBinSegment", ".nv_fatbin",
                                    WORD_ALIGNMENT};

struct writer {
    struct host_module *host;
    const struct registration *registration;
    const struct runtime *runtime;
    struct entry_array entries;
    struct entry_array early_entries;
    const char *constructor_name;
};

static LLVMValueRef call_runtime(const struct writer *writer, LLVMTypeRef result, const char *name,
                                 LLVMValueRef *arguments, unsigned count) {
    name = arena_format(writer->host->job->arena, "%s%s", writer->runtime->prefix, name);
    return ir_call(writer->host, result, name, arguments, count);
}

/* The names are weak, since that driver may have finished a library and defined them there. */
static void define_older_names(const struct writer *writer, const char *stem, LLVMValueRef global) {
    const struct host_module *host = writer->host;
    const string_vector *suffixes = &writer->registration->older_suffixes;
    for (size_t i = 0; i < suffixes->count; i++) {
        const char *name = arena_format(host->job->arena, "%s%s", stem, suffixes->items[i]);
        LLVMValueRef alias = host->LLVMAddAlias2(host->module, host->pointer, 0, global, name);
        host->LLVMSetLinkage(alias, LLVMWeakAnyLinkage);
        host->LLVMSetVisibility(alias, LLVMHiddenVisibility);
    }
}

/* An object of the older HIP driver may have unregistered the image first, and cleared the handle.
 */
static LLVMValueRef define_destructor(const struct writer *writer, LLVMValueRef saved_handle) {
    struct host_module *host = writer->host;
    LLVMValueRef destructor = ir_function(host, ".offloading.unregister");
    LLVMValueRef handle =
        host->LLVMBuildLoad2(host->builder, host->pointer, saved_handle, "handle");
    LLVMBasicBlockRef done = ir_block(host, "done");
    ir_continue_if(host, ir_compare(host, LLVMIntNE, handle, host->null), "registered", done);
    call_runtime(writer, host->none, "UnregisterFatBinary", &handle, 1);
    host->LLVMBuildBr(host->builder, done);
    host->LLVMPositionBuilderAtEnd(host->builder, done);
    host->LLVMBuildRetVoid(host->builder);
    return destructor;
}

/* Each of the next two leaves the builder at the end of the constructor, and returns the function
 * that undoes it. */

static LLVMValueRef register_fat_binary(struct writer *writer) {
    struct host_module *host = writer->host;
    const struct runtime *runtime = writer->runtime;
    LLVMValueRef image = ir_constant(
        host, ".fatbin_image", ir_bytes(host, writer->registration->packages.items[0].content),
        runtime->image_section, runtime->image_alignment);
    LLVMValueRef fields =
        ir_struct(host, VALUES(ir_integer(host, 32, runtime->magic),
                               ir_integer(host, 32, RECORD_VERSION), image, host->null));
    LLVMValueRef record =
        ir_constant(host, ".fatbin_wrapper", fields, runtime->record_section, WORD_ALIGNMENT);
    LLVMValueRef saved_handle = ir_variable(host, ".binary_handle", host->null);
    define_older_names(writer, FATBIN_SYMBOL, image);
    define_older_names(writer, HANDLE_SYMBOL, saved_handle);
    LLVMValueRef destructor = define_destructor(writer, saved_handle);

    ir_function(host, writer->constructor_name);
    LLVMValueRef handle = call_runtime(writer, host->pointer, "RegisterFatBinary", &record, 1);
    host->LLVMBuildStore(host->builder, handle, saved_handle);
    struct entry_loop loop = {host, writer->registration->kind, runtime->prefix, .handle = handle};
    register_entries(loop, writer->entries, ENTRIES_OF_ALL_LANGUAGES);
    if (writer->early_entries.begin)
        register_entries(loop, writer->early_entries, ENTRIES_OF_EARLY_HIP);
    if (runtime == &CUDA)
        call_runtime(writer, host->none, "RegisterFatBinaryEnd", &handle, 1);
    return destructor;
}

static LLVMValueRef register_openmp(const struct writer *writer, const char *section) {
    struct host_module *host = writer->host;
    const package_vector *packages = &writer->registration->packages;
    const struct entry_array *entries = &writer->entries;
    LLVMValueRef *images = ARENA_ARRAY(host->job->arena, LLVMValueRef, packages->count);
    for (size_t i = 0; i < packages->count; i++) {
        const struct package *package = &packages->items[i];
        LLVMValueRef data = ir_constant(host, ".omp_offloading.device_image",
                                        ir_bytes(host, package->content), section, WORD_ALIGNMENT);
        LLVMValueRef begin = ir_offset(host, data, package->image_offset);
        LLVMValueRef end = ir_offset(host, data, package->image_offset + package->image_size);
        images[i] = ir_struct(host, VALUES(begin, end, entries->begin, entries->end));
    }
    LLVMValueRef table =
        ir_constant(host, ".omp_offloading.device_images",
                    host->LLVMConstArray2(host->LLVMTypeOf(images[0]), images, packages->count),
                    NULL, WORD_ALIGNMENT);
    LLVMValueRef fields = ir_struct(
        host, VALUES(ir_integer(host, 32, packages->count), table, entries->begin, entries->end));
    LLVMValueRef descriptor =
        ir_constant(host, ".omp_offloading.descriptor", fields, NULL, WORD_ALIGNMENT);

    LLVMValueRef destructor = ir_function(host, ".offloading.unregister");
    ir_call(host, host->none, "__tgt_unregister_lib", &descriptor, 1);
    host->LLVMBuildRetVoid(host->builder);

    ir_function(host, writer->constructor_name);
    ir_call(host, host->none, "__tgt_register_lib", &descriptor, 1);
    return destructor;
}

static void declare_entries(struct writer *writer, const char *prefix) {
    const struct host_module *host = writer->host;
    const struct registration *registration = writer->registration;
    if (registration->entries) {
        writer->entries = entry_array_from_images(host, registration, prefix);
        return;
    }
    writer->entries = entry_array_from_linker(host, ENTRY_SECTION);
    if (registration->has_early_entries)
        writer->early_entries = entry_array_from_linker(host, EARLY_HIP_ENTRY_SECTION);
    LLVMValueRef parts[] = {writer->entries.empty_part, writer->early_entries.empty_part};
    ir_list(host, "llvm.compiler.used", parts, registration->has_early_entries ? 2 : 1);
}

static void write_module(struct writer *writer, const struct wrapper *wrapper) {
    struct host_module *host = writer->host;
    /* A module that may go into a later link must not look like device code that awaits one. */
    bool is_final = !wrapper->host.relocatable && !writer->registration->entries;
    LLVMValueRef destructor =
        writer->registration->kind != OFFLOAD_OPENMP
            ? register_fat_binary(writer)
            : register_openmp(writer, is_final ? OFFLOAD_SECTION : OFFLOAD_SECTION ".relocatable");
    /* This uses atexit, since a destructor of the module could run after the runtime's own. */
    ir_call(host, ir_integer_type(host, 32), "atexit", &destructor, 1);
    host->LLVMBuildRetVoid(host->builder);
    if (wrapper->options.embed_init) {
        host->LLVMSetLinkage(host->function, LLVMExternalLinkage);
        return;
    }
    LLVMValueRef priority = ir_integer(host, 32, CONSTRUCTOR_PRIORITY);
    LLVMValueRef constructor = ir_struct(host, VALUES(priority, host->function, host->null));
    ir_list(host, "llvm.global_ctors", &constructor, 1);
}

static bool show_module(const struct wrapper *wrapper, const struct host_module *host,
                        enum offload_kind kind) {
    struct job *job = host->job;
    struct bytes module;
    if (wrapper->options.print_module && host_module_emit(host, MODULE_TEXT, &module))
        (void)fwrite(module.data, 1, module.size, stderr);
    const char *suffix = arena_format(job->arena, "%s.image.wrapper.bc", offload_kind_name(kind));
    return !wrapper->options.save_temps ||
           (host_module_emit(host, MODULE_BITCODE, &module) &&
            workspace_write(job, wrapper->workspace, intermediate_name(job->arena, wrapper, suffix),
                            module));
}

bool build_registration(struct job *job, const struct wrapper *wrapper,
                        const struct registration *registration, enum module_format format,
                        struct bytes *output) {
    const struct wrapper_options *options = &wrapper->options;
    if (!check_host_supported(job, options->host_triple))
        return false;
    struct host_module *host = host_module_create(job, options->libllvm, options->host_triple);
    if (!host)
        return false;
    struct writer writer = {
        .host = host,
        .registration = registration,
        .runtime = registration->kind == OFFLOAD_CUDA ? &CUDA : &HIP,
        .constructor_name = options->embed_init ? options->embed_init : ".offloading.register",
    };
    declare_entries(&writer, options->embed_prefix ? options->embed_prefix : "");
    write_module(&writer, wrapper);
    return job_ok(job) && show_module(wrapper, host, registration->kind) &&
           host_module_emit(host, format, output);
}
