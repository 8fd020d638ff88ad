#include "amdgpu/abi/elf_abi.h"
#include "lto/driver/ledger.h"
#include "lto/object/bind.h"
#include "lto/protocol/legend.h"
#include "lto/protocol/placeholder.h"
#include "names/names.h"
#include "support/printable.h"

const char *piece_label(const struct job *job, const struct piece *piece) {
    const struct piece_plan *plan = &piece->plan;
    if (is_unit(piece))
        return plan->home;
    if (!plan->symbol)
        return arena_format(job->arena, "%s: %s", plan->home, plan->kind);
    return arena_format(job->arena, "%s: %s '%s'", plan->home, plan->kind,
                        printable_name(job->arena, display_name(job, plan->symbol)));
}

bool check_piece(struct job *job, const struct piece *piece) {
    struct reply reply = piece->code->reply;
    reply.log = piece->log;
    return reply.succeeded || report_llvm_failure(job, piece_label(job, piece), &reply);
}

static void list_undefined(struct job *job, struct piece *piece) {
    struct elf_file file;
    struct elf_symbols symbols;
    if (!elf_read(job, piece->plan.home, piece->object, &file) ||
        !elf_read_symbols(job, &file, SHT_SYMTAB, &symbols))
        return;
    for (uint32_t i = symbols.first_global; i < symbols.count; i++)
        if (symbols.items[i].st_shndx == SHN_UNDEF)
            VECTOR_PUSH(job->arena, &piece->undefined, elf_symbol_name(&symbols, i));
}

/* LLVM names the private LDS of a piece after a hash of its symbols, which were placeholders. */
static void tell_private_lds_apart(struct arena *arena, struct draft *draft, const char *head) {
    for (size_t i = 1; head && i < draft->symbols.count; i++) {
        const char **name = &draft->symbols.items[i].name;
        if (starts_with(*name, AMDGPU_OWNED_LDS_PREFIX) &&
            strcmp(*name + strlen(AMDGPU_OWNED_LDS_PREFIX), head) != 0)
            *name = arena_format(arena, "%s.%s", *name, head);
    }
}

static void bind_object(struct job *job, struct piece *piece) {
    struct job editor = *job;
    struct draft draft;
    editor.arena = arena_child(job->arena);
    if (draft_read(&editor, piece->plan.home, piece->code->reply.output, &draft) &&
        bind_names(&editor, piece->plan.home, &draft, &piece->plan.recipe.names)) {
        tell_private_lds_apart(editor.arena, &draft, piece->plan.symbol);
        take_description(job->arena, editor.arena, &draft, piece->number, &piece->debug);
        piece->object = draft_write(job->arena, editor.arena, &draft);
    }
    job->errors = editor.errors;
    arena_release(editor.arena);
}

static void finish_piece(struct job *job, void *shared, size_t index) {
    struct piece *piece = ((const piece_vector *)shared)->items[index];
    if (!piece_is_finished(piece))
        return;
    piece->log =
        fill_placeholders(job->arena, untag_placeholders(job->arena, piece->code->reply.log),
                          &piece->plan.recipe.names);
    if (*piece->log && piece->cut.legend.size) {
        struct legend legend = legend_read(piece->cut.legend);
        piece->log = fill_places(job->arena, piece->log, &legend);
    }
    if (!piece->code->reply.succeeded)
        return;
    if (is_unit(piece))
        piece->object = piece->code->reply.output;
    else
        bind_object(job, piece);
    if (job_ok(job))
        list_undefined(job, piece);
}

bool compile_pieces(struct build *build, piece_vector pieces) {
    struct job *job = build->job;
    uint64_t start = time_now();
    code_vector missing = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        pieces.items[i]->number = build->piece_count++;
        pieces.items[i]->plan.recipe.keeps_lines |= build->keeps_lines;
    }
    if (!find_codes(build, pieces, &missing) || !compile_codes(build, missing) ||
        !job_for_each(job, pieces.count, finish_piece, &pieces))
        return false;
    enter_pieces(build->ledger, pieces);
    time_trace_add(job->arena, build->compiler->trace, "round of pieces", start);
    return !build->compiler->options->temporaries || save_temporaries(build, pieces);
}
