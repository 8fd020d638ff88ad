#include "inspect/inventory.h"

#include "amdgpu/abi/target_id.h"

struct reading {
    struct code_object *objects;
    bool *succeeded;
};

/* Unpacked metadata is many times the size of what is kept of it, so it goes at once. */
static void read_object(struct job *worker, void *shared, size_t index) {
    struct reading *reading = shared;
    struct job brief = *worker;
    brief.arena = arena_child(worker->arena);
    reading->succeeded[index] = code_object_read(&brief, worker->arena, &reading->objects[index]);
    arena_release(brief.arena);
}

/* An id is "KIND-TRIPLE--TARGET". Code outside a container has none, and may be for any. */
static bool is_for_another_device(const struct device_file *file) {
    const char *dash = strchr(file->id, '-');
    return (file->is_bitcode || file->is_spirv) && dash && !triple_is_amdgpu(dash + 1) &&
           !starts_with(dash + 1, "spirv64-amd-amdhsa");
}

static uint32_t name_number(struct arena *arena, struct inventory *inventory, struct bytes symbol) {
    void **slot = map_slot(arena, &inventory->name_numbers, symbol);
    if (!*slot) {
        uint32_t *number = *slot = ARENA_NEW(arena, uint32_t);
        *number = (uint32_t)inventory->names.symbols.count;
        name_index_add(arena, &inventory->names, arena_copy(arena, symbol.data, symbol.size));
    }
    return *(const uint32_t *)*slot;
}

static void add_object(struct arena *arena, struct inventory *inventory,
                       struct code_object *object) {
    VECTOR_PUSH(arena, &inventory->objects, object);
    for (size_t i = 0; i < object->kernels.count; i++) {
        struct listed_kernel *kernel = &object->kernels.items[i];
        kernel->name = name_number(arena, inventory, kernel->symbol);
        VECTOR_PUSH(arena, &inventory->kernels, kernel);
    }
}

bool inventory_add(struct job *job, struct inventory *inventory, const char *path,
                   struct bytes content) {
    size_t earlier_errors = job->errors;
    device_file_vector files = {0};
    find_device_files(job, path, content, SEARCH_EVERYWHERE, &files);
    struct reading reading = {ARENA_ARRAY(job->arena, struct code_object, files.count),
                              ARENA_ARRAY(job->arena, bool, files.count)};
    size_t count = 0;
    for (size_t i = 0; i < files.count; i++)
        if (!is_for_another_device(&files.items[i]))
            reading.objects[count++] = (struct code_object){
                .file = files.items[i], .input = path, .number = inventory->objects_found++};
    job_for_each(job, count, read_object, &reading);
    for (size_t i = 0; i < count; i++)
        if (reading.succeeded[i])
            add_object(job->arena, inventory, &reading.objects[i]);
    return job->errors == earlier_errors;
}

enum gap {
    GAP_BITCODE,
    GAP_SPIRV,
    GAP_OTHER_RUNTIME,
    GAP_PROCESSOR,
    GAP_NOT_LINKED,
    GAP_COUNT,
    NO_GAP
};

static enum gap gap_of(const struct code_object *object) {
    if (!is_machine_code(object))
        return object->kind == CODE_SPIRV ? GAP_SPIRV : GAP_BITCODE;
    if (object->kernels.count == 0)
        return object->version ? NO_GAP : GAP_OTHER_RUNTIME;
    if (object->has_unknown_processor)
        return GAP_PROCESSOR;
    return object->awaits_link ? GAP_NOT_LINKED : NO_GAP;
}

void inventory_warn_of_gaps(struct job *job, const struct inventory *inventory) {
    static const char *const CAUSES[GAP_COUNT] = {
        [GAP_BITCODE] = "bitcode has no figures until it is compiled; list the linked program",
        [GAP_SPIRV] = "SPIR-V has no figures, since the runtime compiles it for the GPU at hand",
        [GAP_OTHER_RUNTIME] = "not built for the HSA runtime, so no kernels are listed",
        [GAP_PROCESSOR] = "the processor is unknown, and so is the occupancy",
        [GAP_NOT_LINKED] = "not linked yet, so the figures leave out callees and their LDS",
    };
    const char *first[GAP_COUNT] = {0};
    size_t counts[GAP_COUNT] = {0};
    for (size_t i = 0; i < inventory->objects.count; i++) {
        const struct code_object *object = inventory->objects.items[i];
        enum gap gap = object->selected ? gap_of(object) : NO_GAP;
        if (gap != NO_GAP && counts[gap]++ == 0)
            first[gap] = object->file.name;
    }
    for (size_t gap = 0; gap < GAP_COUNT; gap++) {
        if (counts[gap] == 1)
            job_warning(job, "%s: %s", first[gap], CAUSES[gap]);
        else if (counts[gap])
            job_warning(job, "%s and %zu more: %s", first[gap], counts[gap] - 1, CAUSES[gap]);
    }
}
