#include "wrapper/driver/hand_over.h"

#include "wrapper/command/programs.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/stock_link.h"
#include "wrapper/registration/entry_format.h"
#include "wrapper/registration/host_module.h"
#include "llvm/choice.h"

/* Host bitcode shows no sections, but it does tell its compiler. */
static bool has_early_entries(struct job *job, const struct device_unit *unit) {
    if (!(unit->image.offload_kind & (OFFLOAD_OPENMP | OFFLOAD_CUDA)))
        return false;
    const struct object *host = read_host_symbols(job, unit->file);
    if (host->module)
        return host->module->producer && host->module->producer <= LAST_EARLY_RELEASE;
    return elf_find_section(&host->elf, EARLY_OPENMP_ENTRY_SECTION) ||
           elf_find_section(&host->elf, EARLY_CUDA_ENTRY_SECTION);
}

static struct refusal refusal_of_registration(struct job *job,
                                              const struct wrapper_options *options,
                                              const device_link_vector *links) {
    for (size_t i = 0; i < links->count; i++) {
        const unit_list *units = &links->items[i].units;
        for (size_t u = 0; u < units->count; u++)
            if (has_early_entries(job, units->items[u]))
                return (struct refusal){
                    arena_format(job->arena, "the entries of %s have the form of clang 20 or older",
                                 units->items[u]->origin),
                    .remedy = "compile with a newer clang"};
    }
    bool can_ask = links->count && triple_host_backend(options->host_triple);
    return (struct refusal){
        can_ask ? host_module_fault(job->arena, options->libllvm, options->host_triple) : NULL,
        .remedy = llvm_chosen_by_user(options->libllvm)
                      ? "name the compiler's libLLVM with --libllvm or " LLVM_LIBRARY_VARIABLE
                      : "install the compiler's libLLVM, or make one from the toolchain's static "
                        "libraries "
                        "with amdgpu-make-libllvm"};
}

static struct refusal find_refusal(struct job *job, const struct wrapper_options *options,
                                   const device_link_vector *links) {
    struct refusal refusal = {0};
    for (size_t i = 0; i < links->count && !refusal.reason; i++)
        refusal = refusal_of_link(job->arena, &links->items[i]);
    return refusal.reason || options->fatbin_only ? refusal
                                                  : refusal_of_registration(job, options, links);
}

static bool check_links(struct job *job, const struct wrapper *wrapper,
                        const struct host_files *files, const device_link_vector *links,
                        const struct refusal *refusal) {
    for (size_t i = 0; i < links->count; i++) {
        const struct device_link *link = &links->items[i];
        struct link_task task = {wrapper, files, link,
                                 .image_name =
                                     image_name(job->arena, wrapper, link->triple, link->arch)};
        if (triple_family(link->triple) == TRIPLE_AMDGPU &&
            !check_lld_may_link(job, &task, refusal))
            return false;
    }
    return true;
}

static const char *prefix_of(struct arena *arena, const char *value) {
    const char *triple = triple_of_value(arena, value);
    return triple ? arena_format(arena, "%s=", triple) : "";
}

/* An option and its value may be two of them, so those for one triple are read together. */
static void add_linker_words(struct arena *arena, const string_vector *values,
                             string_vector *command) {
    for (size_t at = 0; at < values->count;) {
        const char *prefix = prefix_of(arena, values->items[at]);
        string_vector words = {0};
        for (; at < values->count && strcmp(prefix_of(arena, values->items[at]), prefix) == 0; at++)
            VECTOR_PUSH(arena, &words, values->items[at] + strlen(prefix));
        if (!*prefix || triple_is_amdgpu(prefix))
            words = words_for_lld(arena, words);
        for (size_t i = 0; i < words.count; i++)
            VECTOR_PUSH(arena, command,
                        arena_format(arena, "--device-linker=%s%s", prefix, words.items[i]));
    }
}

string_vector plan_hand_over(struct job *job, const struct wrapper *wrapper,
                             const struct host_files *files, const device_link_vector *links) {
    const struct wrapper_options *options = &wrapper->options;
    string_vector command = {0};
    struct refusal refusal =
        wrapper->stands_in ? find_refusal(job, options, links) : (struct refusal){0};
    if (!refusal.reason || !check_links(job, wrapper, files, links, &refusal))
        return command;
    const char *program = find_stock_wrapper(job->arena);
    if (!program) {
        job_report(job, OBJLINK_ERROR,
                   "%s; %s. No clang-linker-wrapper was found that could do this link instead",
                   refusal.reason, refusal.remedy);
        return command;
    }
    job_notice(job, describe_hand_over(job->arena, program, &refusal));
    VECTOR_PUSH(job->arena, &command, program);
    add_linker_words(job->arena, &options->device_linker, &command);
    for (size_t i = 0; i < options->stock_words.count; i++)
        VECTOR_PUSH(job->arena, &command,
                    without_object_linking(job->arena, options->stock_words.items[i]));
    return command;
}
