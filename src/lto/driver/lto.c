/* The steps from the modules of a resolution to objects. */
#include "lto/driver/declarations.h"
#include "lto/driver/demand.h"
#include "lto/driver/diagnostics.h"
#include "lto/driver/emit.h"
#include "lto/driver/ledger.h"

static const piece_vector *compile_units(struct build *build) {
    struct job *job = build->job;
    const struct lto_modules *modules = build->modules;
    if (!has_object_linking(modules)) {
        ask_for_object_linking(modules, "it is compiled unit by unit");
        return NULL;
    }
    const struct piece_plan *plans = plan_units(job->arena, modules);
    piece_vector pieces = {0};
    piece_vector *by_module = ARENA_ARRAY(job->arena, piece_vector, modules->count);
    for (size_t i = 0; i < modules->count; i++) {
        struct piece *piece = ARENA_NEW(job->arena, struct piece);
        piece->plan = plans[i];
        VECTOR_PUSH(job->arena, &pieces, piece);
        VECTOR_PUSH(job->arena, &by_module[i], piece);
    }
    if (!compile_pieces(build, pieces))
        return NULL;
    for (size_t i = 0; i < pieces.count; i++)
        if (piece_is_finished(pieces.items[i]) && !check_piece(job, pieces.items[i]))
            return NULL;
    return by_module;
}

/* Why the closed pieces will not do after all; or NULL. */
static const char *reason_to_start_over(const struct build *build, const piece_vector *by_module) {
    struct job *job = build->job;
    for (size_t m = 0; m < build->modules->count; m++)
        for (size_t i = 0; i < by_module[m].count; i++) {
            const char *callee = unplanned_callee(job->arena, by_module[m].items[i]);
            if (callee)
                return arena_format(job->arena, "LLVM has added a call of '%s'",
                                    display_name(job, callee));
        }
    return NULL;
}

static const piece_vector *optimize(struct build *build, const string_vector *roots) {
    struct job *job = build->job;
    uint64_t start = time_now();
    const struct program *program = read_program(job, build->modules, roots);
    for (const char *why_whole = NULL;; start = time_now()) {
        const struct plan *plan =
            plan_program(job, program, &build->compiler->user_options, why_whole);
        time_trace_add(job->arena, build->compiler->trace, "plan program", start);
        if (!plan)
            return NULL;
        const struct strategy *strategy = &plan->partition->strategy;
        if (strategy->why_whole && build->compiler->options->verbose)
            job_print(job, "the program is compiled as one piece, since %s", strategy->why_whole);
        build->keeps_lines |= strategy->is_whole;
        const piece_vector *by_module = compile_needed_pieces(build, plan);
        if (!by_module || strategy->is_whole)
            return by_module;
        why_whole = reason_to_start_over(build, by_module);
        if (why_whole)
            continue;
        by_module = add_debug_information(build, by_module);
        if (by_module || !job_ok(job))
            return by_module;
        if (build->compiler->options->verbose)
            job_print(job, "the pieces are compiled again with their true lines, since LLVM has "
                           "written DWARF of a form that the linker cannot merge");
    }
}

static void note_wanted_waves(struct arena *arena, const struct lto_module *module,
                              struct map *wanted) {
    for (size_t i = 0; i < module->summary.values.count; i++) {
        const struct summary_value *value = &module->summary.values.items[i];
        if (value->least_waves > 1)
            *map_slot(arena, wanted,
                      bytes_of_string(summary_string(&module->summary, value->name))) =
                (void *)&value->least_waves;
    }
}

static void add_member(struct arena *arena, struct compiled_bitcode *result,
                       const struct member *like, const struct piece *piece) {
    struct member *member = ARENA_NEW(arena, struct member);
    *member = (struct member){.key.position = like->object->position,
                              .name = like->name,
                              .file = piece ? NULL : like->file,
                              .content = piece ? piece->object : like->content,
                              .is_piece = piece && !is_unit(piece)};
    if (piece) {
        member->is_closed = (piece->code->flags & RESULT_CLOSED) && !unplanned_callee(arena, piece);
        member->describes_pieces = piece->debug.holds_declarations && piece->debug.description.size;
        member->calls_any_function = piece->code->flags & RESULT_CALLS_ANY_FUNCTION;
    }
    VECTOR_PUSH(arena, &result->members, member);
}

static void list_members(struct arena *arena, const struct resolution *resolution,
                         const piece_vector *by_module, struct compiled_bitcode *result) {
    for (size_t o = 0; o < resolution->objects.count; o++) {
        if (!resolution->objects.items[o]->module) {
            add_member(arena, result, resolution->members.items[o], NULL);
            continue;
        }
        for (size_t i = 0; i < by_module->count; i++)
            add_member(arena, result, resolution->members.items[o], by_module->items[i]);
        by_module++;
    }
}

/* Enters the global symbols of an object in `defined`, or appends them to `undefined`. */
static void sort_symbols(struct job *job, const struct piece *piece, struct map *defined,
                         string_vector *undefined) {
    const struct object *object = object_read_symbols(job, piece->plan.home, piece->object);
    for (uint32_t i = object ? object->entries.first_global : 0;
         object && i < object->entries.count; i++) {
        const char *name = elf_symbol_name(&object->entries, i);
        if (object->entries.items[i].st_shndx != SHN_UNDEF)
            map_add(job->arena, defined, bytes_of_string(name));
        else if (ELF64_ST_BIND(object->entries.items[i].st_info) != STB_WEAK)
            VECTOR_PUSH(job->arena, undefined, name);
    }
}

static string_vector find_missing(struct job *job, const struct lto_modules *modules,
                                  const piece_vector *by_module, const string_vector *roots) {
    struct map supplied = {0};
    string_vector undefined = {0};
    for (size_t i = 0; i < roots->count; i++)
        map_add(job->arena, &supplied, bytes_of_string(roots->items[i]));
    for (size_t m = 0; m < modules->count; m++)
        for (size_t i = 0; i < by_module[m].count; i++)
            sort_symbols(job, by_module[m].items[i], &supplied, &undefined);
    string_vector missing = {0};
    for (size_t i = 0; i < undefined.count; i++) {
        const struct symbol *symbol =
            symbol_table_find(&modules->resolution->symbols, undefined.items[i]);
        bool can_supply =
            symbol && (symbol->kind == SYMBOL_OPAQUE ||
                       (symbol->kind == SYMBOL_UNDEFINED && symbol->offer && !symbol->needed));
        if (can_supply && map_add(job->arena, &supplied, symbol_name(symbol)))
            VECTOR_PUSH(job->arena, &missing, symbol->name);
    }
    return missing;
}

static struct compiled_remarks report(struct job *job, const struct lto_modules *modules,
                                      const piece_vector *by_module) {
    struct diagnostics diagnostics = {.records.arena = job->arena};
    for (size_t m = 0; m < modules->count; m++)
        for (size_t i = 0; i < by_module[m].count; i++)
            pass_diagnostics_on(job, &diagnostics, by_module[m].items[i]->plan.home,
                                by_module[m].items[i]->log);
    return (struct compiled_remarks){diagnostics.remarks, buffer_string(&diagnostics.records)};
}

/* These options print the names of functions, or take them. */
static bool asks_for_remarks(const struct compiler *compiler) {
    static const char *const PARTS[] = {"pass-remarks", "print-", "force-attribute",
                                        "force-remove-attribute", "forceattrs"};
    for (size_t i = 0; i < compiler->user_options.count; i++)
        for (size_t p = 0; p < COUNT_OF(PARTS); p++)
            if (strstr(compiler->user_options.items[i], PARTS[p]))
                return true;
    return compiler->options->remark_passes;
}

static bool make_objects(struct build *build, const string_vector *roots,
                         struct compiled_bitcode *result) {
    struct job *job = build->job;
    const struct lto_modules *modules = build->modules;
    build->ledger = ledger_open(build);
    const piece_vector *by_module =
        build->modules->options->mode == LTO_UNITS ? compile_units(build) : optimize(build, roots);
    if (!by_module)
        return false;
    ledger_close(build->ledger);
    if (!job_ok(job))
        return false;
    result->missing = find_missing(job, modules, by_module, roots);
    list_members(job->arena, modules->resolution, by_module, result);
    for (size_t m = modules->count; m-- > 0;)
        note_wanted_waves(job->arena, &modules->items[m], &result->wanted_waves);
    if (result->missing.count == 0)
        result->remarks = report(job, modules, by_module);
    return true;
}

const struct compiled_bitcode *compile_bitcode(struct job *job, const struct resolution *resolution,
                                               const string_vector *roots,
                                               const struct lto_options *options,
                                               time_trace *trace) {
    struct lto_modules *modules = list_modules(job, resolution, options);
    struct compiler *compiler =
        modules ? compiler_open(job, &options->codegen, trace, modules->items[0].name) : NULL;
    if (!compiler)
        return NULL;
    struct compiled_bitcode *result = ARENA_NEW(job->arena, struct compiled_bitcode);
    modules->wants_remarks = asks_for_remarks(compiler);
    modules->why_object_linking = &result->why_object_linking;
    struct build build = {job, compiler, .modules = modules};
    bool is_done = summarize_modules(compiler, modules) &&
                   (options->product == LTO_OBJECTS ? make_objects(&build, roots, result)
                                                    : emit_program(&build, roots, result));
    compiler_close(compiler);
    return job_ok(job) && (is_done || result->why_object_linking) ? result : NULL;
}
