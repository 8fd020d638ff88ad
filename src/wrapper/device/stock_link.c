#include "wrapper/device/stock_link.h"

#include "amdgpu/abi/backend.h"
#include "driver/lld_line.h"
#include "wrapper/command/triple.h"
#include "wrapper/device/clang_options.h"

struct refusal refusal_of_link(struct arena *arena, const struct device_link *link) {
    struct refusal refusal = {.remedy = "link that code in a step of its own"};
    if (triple_family(link->triple) == TRIPLE_UNKNOWN)
        refusal.reason = arena_format(arena, "%s: linking for the target '%s' is not supported",
                                      link->units.items[0]->origin, link->triple);
    for (size_t i = 0; i < link->units.count && !refusal.reason; i++) {
        const struct device_unit *unit = link->units.items[i];
        unsigned kind = unit->image.offload_kind;
        if (kind & ~(unsigned)(OFFLOAD_OPENMP | OFFLOAD_CUDA | OFFLOAD_HIP))
            refusal.reason =
                arena_format(arena,
                             "%s: device code of offload kind %u (%s) is not supported, only HIP, "
                             "CUDA and OpenMP",
                             unit->origin, kind, kind == OFFLOAD_SYCL ? "SYCL" : "unknown");
    }
    return refusal;
}

static void request_units(struct arena *arena, const unit_list *units,
                          struct input_options *input) {
    for (size_t i = 0; i < units->count; i++)
        VECTOR_PUSH(arena, &input->requests,
                    (struct input_request){INPUT_MEMORY, units->items[i]->origin,
                                           .memory = units->items[i]->image.content});
}

bool check_lld_may_link(struct job *job, const struct link_task *task,
                        const struct refusal *refusal) {
    /* Any other fault is for the other linker to report. */
    struct job quiet = {.arena = job->arena, .threads = 1, .threads_are_fixed = true};
    struct amdgpu_request request = make_amdgpu_request(&quiet, task);
    struct link_options *options = &request.options;
    options->may_decline = true;
    options->verify &= !task->wrapper->options.amdgpu_lto; /* then we verify its image ourselves */
    request_units(job->arena, &task->link->units, &options->input);
    request_units(job->arena, &task->link->spare_units, &options->input);
    link_options_parse(&quiet, options, request.words.count, request.words.items);
    struct job trial = *job; /* a refusal fails its job, even where it is no error */
    bool may_link = refuse_link(&trial, options, open_inputs(&quiet, &options->input), refusal);
    if (!may_link)
        job->errors = trial.errors;
    return may_link;
}

const char *describe_hand_over(struct arena *arena, const char *program,
                               const struct refusal *refusal) {
    return arena_format(arena, "%s does this link, since %s. To link incrementally, %s", program,
                        refusal->reason, refusal->remedy);
}

const char *without_object_linking(struct arena *arena, const char *word) {
    const char *option = strstr(word, "-" BACKEND_OBJECT_LINKING);
    if (!option)
        return word;
    const char *end = option + strlen("-" BACKEND_OBJECT_LINKING);
    return arena_format(arena, "%.*s=false%s", (int)(end - word), word, strchrnul(end, ','));
}

string_vector words_for_lld(struct arena *arena, string_vector words) {
    string_vector kept = {0};
    return append_lld_arguments(&(struct job){.arena = arena}, words.count, words.items, &kept)
               ? kept
               : words;
}
