#include "lto/driver/demand.h"

#include "lto/plan/contents.h"

struct demand {
    struct compiler *compiler;
    const struct program_assumptions *assumptions;
    const struct partition *partition;
    struct map homes;      /* by the name of a symbol: its entry in the partition's `cluster_of` */
    struct piece **pieces; /* by cluster */
    bool *is_needed;       /* likewise */
    id_vector needed;
    id_vector wave;
};

bool list_undefined(struct job *job, const struct piece *piece, string_vector *names) {
    if (!piece->reply.succeeded) {
        report_llvm_failure(job, piece_label(job, piece), &piece->reply);
        return false;
    }
    struct elf_file file;
    struct elf_symbols symbols;
    if (!elf_read(job, piece->home, piece->reply.output, &file) ||
        !elf_read_symbols(job, &file, SHT_SYMTAB, &symbols))
        return false;
    for (uint32_t i = symbols.first_global; i < symbols.count; i++)
        if (symbols.items[i].st_shndx == SHN_UNDEF)
            VECTOR_PUSH(job->arena, names, elf_symbol_name(&symbols, i));
    return true;
}

static void need(struct demand *demand, uint32_t cluster) {
    struct arena *arena = demand->compiler->job->arena;
    if (demand->is_needed[cluster])
        return;
    demand->is_needed[cluster] = true;
    VECTOR_PUSH(arena, &demand->needed, cluster);
    if (!demand->pieces[cluster] || !demand->pieces[cluster]->is_finished)
        VECTOR_PUSH(arena, &demand->wave, cluster);
}

static void plan_piece(struct job *job, void *shared, size_t index) {
    const struct demand *demand = shared;
    uint32_t cluster = demand->wave.items[index];
    demand->pieces[cluster] = piece_for_cluster(job->arena, demand->assumptions, cluster);
    demand->pieces[cluster]->is_speculative = !demand->is_needed[cluster];
}

static bool compile_wave(struct demand *demand) {
    struct job *job = demand->compiler->job;
    job_for_each(job, demand->wave.count, plan_piece, demand);
    piece_vector pieces = {0};
    for (size_t i = 0; i < demand->wave.count; i++)
        VECTOR_PUSH(job->arena, &pieces, demand->pieces[demand->wave.items[i]]);
    demand->wave.count = 0;
    return compile_pieces(demand->compiler, pieces);
}

/* A piece is unfinished only if another has failed, which is then reported. */
static bool follow_piece(struct demand *demand, const struct piece *piece) {
    string_vector names = {0};
    if (piece->is_finished && !list_undefined(demand->compiler->job, piece, &names))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const uint32_t *home = map_find(&demand->homes, bytes_of_string(names.items[i]));
        if (home)
            need(demand, *home);
    }
    return true;
}

/* A function that cannot be inlined is nearly always needed. Starting it with the kernels keeps a
 * long chain of calls from being compiled one link at a time. */
static void start_first_wave(struct demand *demand) {
    struct arena *arena = demand->compiler->job->arena;
    const struct partition *partition = demand->partition;
    const struct program *program = partition->program;
    for (uint32_t id = 0; id < program->count; id++)
        if (partition->cluster_of[id] != NO_CLUSTER && !partition->is_internal[id] &&
            !has_flag(&program->entities[id], VALUE_ONLY_A_COPY))
            *map_slot(arena, &demand->homes, bytes_of_string(program->entities[id].name)) =
                &partition->cluster_of[id];
    for (uint32_t index = 0; index < partition->clusters.count; index++) {
        const struct cluster *cluster = &partition->clusters.items[index];
        if (cluster->is_root)
            need(demand, index);
        else if (cluster->kind == CLUSTER_FUNCTION && !cluster->is_importable &&
                 !has_flag(&program->entities[cluster->head], VALUE_ONLY_A_COPY))
            VECTOR_PUSH(arena, &demand->wave, index);
    }
    /* Even if nothing is live, an object must tell the link its target. */
    if (demand->needed.count == 0)
        need(demand, 0);
}

/* A module's data comes first, and then its code in the order of the source. */
static const piece_vector *sort_by_module(const struct demand *demand) {
    struct arena *arena = demand->compiler->job->arena;
    const struct partition *partition = demand->partition;
    piece_vector *by_module = ARENA_ARRAY(arena, piece_vector, partition->program->modules->count);
    for (uint32_t index = 0; index < partition->clusters.count; index++)
        if (demand->is_needed[index] && partition->clusters.items[index].head == OUTSIDE)
            VECTOR_PUSH(arena, &by_module[partition->clusters.items[index].module],
                        demand->pieces[index]);
    for (uint32_t id = 0; id < partition->program->count; id++) {
        uint32_t index = partition->cluster_of[id];
        if (index != NO_CLUSTER && demand->is_needed[index] &&
            partition->clusters.items[index].head == id)
            VECTOR_PUSH(arena, &by_module[partition->clusters.items[index].module],
                        demand->pieces[index]);
    }
    return by_module;
}

const piece_vector *compile_needed_pieces(struct compiler *compiler,
                                          const struct program_assumptions *assumptions) {
    struct arena *arena = compiler->job->arena;
    size_t count = assumptions->partition->clusters.count;
    struct demand demand = {compiler, assumptions, assumptions->partition,
                            .pieces = ARENA_ARRAY(arena, struct piece *, count),
                            .is_needed = ARENA_ARRAY(arena, bool, count)};
    start_first_wave(&demand);
    for (size_t followed = 0; followed < demand.needed.count;) {
        size_t end = demand.needed.count;
        if (!compile_wave(&demand))
            return NULL;
        for (; followed < end; followed++)
            if (!follow_piece(&demand, demand.pieces[demand.needed.items[followed]]))
                return NULL;
    }
    return sort_by_module(&demand);
}
