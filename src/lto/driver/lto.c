/* The steps from the modules of a resolution to objects. */
#include "lto/driver/demand.h"
#include "lto/driver/diagnostics.h"
#include "support/output_file.h"

static const piece_vector *compile_units(struct compiler *compiler,
                                         const struct lto_modules *modules) {
    struct job *job = compiler->job;
    piece_vector pieces = pieces_for_units(job->arena, modules);
    if (!compile_pieces(compiler, pieces))
        return NULL;
    piece_vector *by_module = ARENA_ARRAY(job->arena, piece_vector, modules->count);
    for (size_t i = 0; i < modules->count; i++) {
        if (pieces.items[i]->is_finished &&
            !list_undefined(job, pieces.items[i], &(string_vector){0}))
            return NULL;
        VECTOR_PUSH(job->arena, &by_module[i], pieces.items[i]);
    }
    return by_module;
}

static const piece_vector *optimize(struct compiler *compiler, const struct lto_modules *modules,
                                    const string_vector *roots) {
    struct job *job = compiler->job;
    uint64_t start = time_now();
    const struct program *program = read_program(job, modules, roots);
    const struct partition *partition =
        partition_program(job->arena, program, &compiler->user_options);
    const struct program_assumptions *assumptions = infer_assumptions(job, partition);
    time_trace_add(job->arena, compiler->trace, "plan pieces", start);
    if (partition->why_whole && modules->options->codegen.verbose)
        job_print(job, "the program is compiled as one piece, since %s", partition->why_whole);
    return assumptions ? compile_needed_pieces(compiler, assumptions) : NULL;
}

static bool is_unit_by_unit(struct job *job, const struct lto_modules *modules) {
    for (size_t i = 0; i < modules->count && modules->options->mode != LTO_UNITS; i++) {
        if (!(modules->items[i].summary.flags & MODULE_ENQUEUES_KERNELS))
            continue;
        if (modules->options->codegen.verbose)
            job_print(job, "the program is compiled unit by unit, since %s uses enqueue_kernel",
                      modules->items[i].source.name);
        return true;
    }
    return modules->options->mode == LTO_UNITS;
}

static void note_wanted_waves(struct arena *arena, const struct lto_module *module,
                              struct map *wanted) {
    for (size_t i = 0; i < module->summary.values.count; i++) {
        const struct summary_value *value = &module->summary.values.items[i];
        if (value->least_waves > 1)
            *map_slot(arena, wanted, bytes_of_string(module->summary.strings + value->name)) =
                (void *)&value->least_waves;
    }
}

static void add_member(struct arena *arena, struct compiled_bitcode *result,
                       const struct member *like, const struct piece *piece) {
    struct member *member = ARENA_NEW(arena, struct member);
    *member = (struct member){.key.position = like->object->position,
                              .name = like->name,
                              .file = piece ? NULL : like->file,
                              .content = piece ? piece->reply.output : like->content,
                              .is_piece = piece && piece->kind};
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
    const struct object *object = object_read_symbols(job, piece->home, piece->reply.output);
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

static void report(struct job *job, const struct lto_modules *modules,
                   const piece_vector *by_module) {
    struct diagnostics diagnostics = {.records.arena = job->arena};
    for (size_t m = 0; m < modules->count; m++)
        for (size_t i = 0; i < by_module[m].count; i++)
            pass_diagnostics_on(job, &diagnostics, by_module[m].items[i]);
    if (modules->options->remarks_file)
        output_file_save(job, modules->options->remarks_file, buffer_bytes(&diagnostics.records),
                         OUTPUT_PLAIN);
}

const struct compiled_bitcode *compile_bitcode(struct job *job, const struct resolution *resolution,
                                               const string_vector *roots,
                                               const struct lto_options *options,
                                               time_trace *trace) {
    struct lto_modules *modules = list_modules(job, resolution, options);
    struct compiler *compiler =
        modules ? compiler_open(job, &options->codegen, trace, modules->items[0].source.name)
                : NULL;
    if (!compiler)
        return NULL;
    const piece_vector *by_module = NULL;
    if (summarize_modules(compiler, modules))
        by_module = is_unit_by_unit(job, modules) ? compile_units(compiler, modules)
                                                  : optimize(compiler, modules, roots);
    compiler_close(compiler);
    if (!by_module || !job_ok(job))
        return NULL;
    struct compiled_bitcode *result = ARENA_NEW(job->arena, struct compiled_bitcode);
    result->missing = find_missing(job, modules, by_module, roots);
    list_members(job->arena, resolution, by_module, result);
    for (size_t m = modules->count; m-- > 0;)
        note_wanted_waves(job->arena, &modules->items[m], &result->wanted_waves);
    if (result->missing.count == 0)
        report(job, modules, by_module);
    return job_ok(job) ? result : NULL;
}
