#include "lto/driver/emit.h"

#include "lto/driver/diagnostics.h"

static void start_request(const struct build *build, const struct piece *program,
                          enum emit_source source, struct request *request) {
    request_start(build->compiler, &request->head, TASK_EMIT);
    put_settings(&request->head, build, program);
    put_number(&request->head, build->modules->options->product == LTO_ASSEMBLY);
    put_number(&request->head, source);
}

/* The result is linked again, so it is not closed, and its LDS is not laid out. */
static bool ask_for_library(const struct build *build, struct request *request) {
    const struct lto_modules *modules = build->modules;
    const struct piece program = {
        .plan = {.machine = machine_for_module(build->job->arena, modules, &modules->items[0]),
                 .flags = COMPILE_OPTIMIZED | COMPILE_MAY_HIDE_LDS}};
    start_request(build, &program, EMIT_MODULES, request);
    put_number(&request->head, MERGE_WHOLE_MODULES);
    put_number(&request->head, modules->code_object_version);
    for (size_t i = 0; i < modules->count; i++)
        if (!attach_module(build->job, &modules->items[i], request))
            return false;
    return true;
}

static struct piece *named_piece(struct arena *arena, const struct plan *plan, uint32_t group) {
    struct piece *piece = ARENA_NEW(arena, struct piece);
    piece->plan = plan_piece(arena, plan, group);
    if (!piece->plan.recipe.is_verbatim)
        piece->plan.recipe = recipe_with_names(arena, &piece->plan.recipe);
    return piece;
}

/* The program's own piece comes first. Common symbols are in the data of their modules. */
static piece_vector plan_pieces(struct arena *arena, const struct plan *plan) {
    const struct partition *partition = plan->partition;
    uint32_t whole = partition->structor_home;
    piece_vector pieces = {0};
    VECTOR_PUSH(arena, &pieces, named_piece(arena, plan, whole));
    for (uint32_t group = 0; group < partition->groups.count; group++)
        if (group != whole && partition->groups.items[group].members.count)
            VECTOR_PUSH(arena, &pieces, named_piece(arena, plan, group));
    return pieces;
}

static bool ask_for_program(const struct build *build, const string_vector *roots,
                            struct request *request) {
    struct job *job = build->job;
    const struct plan *plan =
        plan_program(job, read_program(job, build->modules, roots), &build->compiler->user_options,
                     "it is emitted as one file");
    if (!plan)
        return false;
    piece_vector pieces = plan_pieces(job->arena, plan);
    if (!cut_pieces(build, pieces))
        return false;
    start_request(build, pieces.items[0], EMIT_TEXTS, request);
    for (size_t i = 0; i < pieces.count; i++) {
        struct bytes text = pieces.items[i]->cut.text;
        VECTOR_PUSH(job->arena, &request->attachments, bytes_of(text.data, text.size + 1));
    }
    return true;
}

bool emit_program(const struct build *build, const string_vector *roots,
                  struct compiled_bitcode *result) {
    struct job *job = build->job;
    const char *home = build->modules->items[0].name;
    struct request request = {.head.arena = job->arena};
    struct reply reply;
    bool is_library = build->modules->options->mode == LTO_UNITS;
    if (!(is_library ? ask_for_library(build, &request)
                     : ask_for_program(build, roots, &request)) ||
        !check_llvm_options(build->compiler) || !compiler_ask(build->compiler, &request, &reply))
        return false;
    if (!reply.succeeded)
        return report_llvm_failure(job, home, &reply);
    struct diagnostics diagnostics = {.records.arena = job->arena};
    pass_diagnostics_on(job, &diagnostics, home, reply.log);
    result->remarks =
        (struct compiled_remarks){diagnostics.remarks, buffer_string(&diagnostics.records)};
    result->emitted = reply.output;
    return true;
}
