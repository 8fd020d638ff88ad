/* The layouts are those of LLVM's offload/include/Shared/Environment.h. */
#include "openmp.h"

#include <ctype.h>
#include <stdio.h>

enum mode { GENERIC = 1, SPMD = 2, MADE_SPMD = 3 };
enum {
    POOL_BYTES = 1 << 24,
    POOL_TRACKER_BYTES = 32,
    LAUNCH_ENVIRONMENT_BYTES = 32,
    MOST_THREADS = 1024
};
enum { ENVIRONMENT_BYTES_IN_22 = 48, ENVIRONMENT_BYTES_IN_23 = 40 };

#define FIRST_HOST_FUNCTION UINT64_C(0x400000)

struct device_environment {
    uint32_t debug_kind, devices, device, dynamic_memory;
    uint64_t clock_frequency, call_table, call_table_size, parallelism;
};

struct configuration {
    uint8_t uses_state_machine, may_nest, mode;
    int32_t least_threads, most_threads, least_teams, most_teams, reduction_bytes;
    int32_t reduction_slots; /* up to release 22; later there is one for each team */
};

/* Clang names a region, and the entry of an indirect function,
 * __omp_offloading_DEVICE_FILE_NAME_lLINE. Returns where NAME starts, or NULL for any other name.
 */
static const char *function_in(const char *name, size_t *length) {
    const char *start = after(name, "__omp_offloading_"), *end = strrchr(name, '_');
    for (int field = 0; start && field < 2; field++)
        start = (start = strchr(start, '_')) ? start + 1 : NULL;
    if (!start || end < start || end[1] != 'l' || !isdigit((unsigned char)end[2]) ||
        strchr(end, '.'))
        return NULL;
    *length = (size_t)(end - start);
    return start;
}

static bool is_of_function(const char *name, const char *function) {
    size_t length;
    const char *start = function_in(name, &length);
    return start && length == strlen(function) && memcmp(start, function, length) == 0;
}

static bool next_indirect_entry(const struct image *image, int *index, struct symbol *entry) {
    size_t length;
    while (image_next_export(image, index, entry))
        if (function_in(entry->name, &length) && !entry->is_function)
            return true;
    return false;
}

uint64_t openmp_host_address(const struct image *image, const char *function) {
    struct symbol entry;
    for (int index = 0; next_indirect_entry(image, &index, &entry);)
        if (is_of_function(entry.name, function))
            return FIRST_HOST_FUNCTION + (unsigned)index;
    fail(FAULT, "the image has no entry for indirect calls to %s", function);
}

/* Pairs of addresses, the host's and the device's, in the order of the host's. */
static void write_call_table(const struct image *image, struct device_environment *environment) {
    struct symbol entry;
    for (int index = 0; next_indirect_entry(image, &index, &entry);)
        environment->call_table_size++;
    struct region *table = memory_allocate(image->memory, 16 * environment->call_table_size, READ);
    environment->call_table = table->size ? table->address : 0;
    uint8_t *next = table->bytes;
    for (int index = 0; next_indirect_entry(image, &index, &entry); next += 16) {
        uint64_t host_address = FIRST_HOST_FUNCTION + (unsigned)index;
        if (entry.size != sizeof host_address)
            fail(FAULT, "%s is not a pointer", entry.name);
        memcpy(next, &host_address, 8);
        memcpy(next + 8, image_bytes_of(image, entry), 8);
    }
}

static void write_variable(const struct image *image, struct symbol variable, const void *bytes,
                           size_t size) {
    if (variable.size != size)
        fail(FAULT, "%s has %" PRIu64 " bytes, not %zu", variable.name, variable.size, size);
    memcpy(image_bytes_of(image, variable), bytes, size);
}

void openmp_prepare(const struct image *image) {
    struct symbol variable;
    if (image_find(image, "__omp_rtl_device_environment", &variable)) {
        struct device_environment environment = {
            .devices = 1, .clock_frequency = 1, .parallelism = 1};
        write_call_table(image, &environment);
        write_variable(image, variable, &environment, sizeof environment);
    }
    if (image_find(image, "__omp_rtl_device_memory_pool_tracker", &variable)) {
        static const uint8_t nothing_tracked[POOL_TRACKER_BYTES];
        uint64_t pool[] = {memory_allocate(image->memory, POOL_BYTES, READ | WRITE)->address,
                           POOL_BYTES};
        write_variable(image, variable, nothing_tracked, sizeof nothing_tracked);
        write_variable(image, image_require(image, "__omp_rtl_device_memory_pool"), pool,
                       sizeof pool);
    }
}

struct target_region {
    struct kernel kernel;
    struct configuration configuration;
    bool is_of_23; /* which is told by the size of its environment */
};

static const msgpack_object *kernel_of(const struct image *image, const char *function) {
    const msgpack_object *found = NULL;
    for (size_t i = 0; i < image->kernels.size; i++) {
        char *name = metadata_text(&image->kernels.ptr[i], ".name");
        if (is_of_function(name, function) && found)
            fail(USAGE, "%s has several target regions", function);
        found = is_of_function(name, function) ? &image->kernels.ptr[i] : found;
        free(name);
    }
    if (!found)
        fail(FAULT, "the image has no target region of %s", function);
    return found;
}

static void open_region(struct target_region *region, const struct image *image,
                        const char *function) {
    static const char suffix[] = "_kernel_environment";
    kernel_open(&region->kernel, image, kernel_of(image, function));
    size_t size = strlen(region->kernel.name) + sizeof suffix;
    char *name = allocate(size, 1);
    (void)snprintf(name, size, "%s%s", region->kernel.name, suffix);
    struct symbol environment = image_require(image, name);
    free(name);
    region->is_of_23 = environment.size == ENVIRONMENT_BYTES_IN_23;
    if (!region->is_of_23 && environment.size != ENVIRONMENT_BYTES_IN_22)
        fail(FAULT, "%s is of an unknown layout", environment.name);
    memcpy(&region->configuration, image_bytes_of(image, environment),
           sizeof region->configuration);
    if (region->configuration.mode < GENERIC || region->configuration.mode > MADE_SPMD)
        fail(FAULT, "%s has an unknown mode", environment.name);
}

const char *openmp_mode(const struct image *image, const char *function) {
    static const char *const NAMES[] = {
        [GENERIC] = "generic", [SPMD] = "SPMD", [MADE_SPMD] = "made SPMD"};
    struct target_region region;
    open_region(&region, image, function);
    kernel_close(&region.kernel);
    return NAMES[region.configuration.mode];
}

/* Only a region with a reduction across teams has one. */
static uint64_t launch_environment(const struct target_region *region, uint64_t teams) {
    struct memory *memory = region->kernel.image->memory;
    uint64_t slots = region->is_of_23 ? teams : (uint32_t)region->configuration.reduction_slots;
    uint64_t size = slots * (uint32_t)region->configuration.reduction_bytes;
    if (!size)
        return UINT64_MAX;
    struct region *buffer = memory_allocate(memory, size, READ | WRITE);
    fill_with_garbage(buffer->bytes, size);
    struct region *environment = memory_allocate(memory, LAUNCH_ENVIRONMENT_BYTES, READ | WRITE);
    memcpy(environment->bytes + (region->is_of_23 ? 0 : 8), &buffer->address, 8);
    return environment->address;
}

/* In generic mode, the main thread has a wave of its own. */
static uint32_t threads_for(const struct target_region *region, uint32_t limit) {
    const struct configuration *configuration = &region->configuration;
    if (configuration->mode == GENERIC)
        limit += (uint32_t)metadata_number(region->kernel.metadata, ".wavefront_size");
    int32_t most = configuration->most_threads > 0 ? configuration->most_threads : MOST_THREADS;
    return MIN(limit, (uint32_t)MIN(most, MOST_THREADS));
}

/* The plugin refuses a kernel whose arguments have another size than it expects. */
static void check_arguments(const struct kernel *kernel, size_t count) {
    enum { HIDDEN_BYTES = 256 };
    uint64_t size = metadata_number(kernel->metadata, ".kernarg_segment_size");
    if (size != 8 * count && size != 8 * count + HIDDEN_BYTES)
        fail(FAULT, "%s has %" PRIu64 " bytes of arguments, and is given %zu", kernel->name, size,
             8 * count);
}

void openmp_launch(const struct image *image, const char *function, struct dispatch dispatch,
                   struct decoders *decoders) {
    struct target_region region;
    open_region(&region, image, function);
    dispatch.group_size[0] = threads_for(&region, dispatch.group_size[0]);
    if (region.configuration.most_teams > 0)
        dispatch.groups[0] = MIN(dispatch.groups[0], (uint32_t)region.configuration.most_teams);
    /* The launch environment is the first argument up to release 22, and then the last. */
    size_t count = dispatch.value_count;
    uint64_t *values = allocate(count + 1, sizeof *values);
    memcpy(values + !region.is_of_23, dispatch.values, count * sizeof *values);
    values[region.is_of_23 ? count : 0] = launch_environment(&region, dispatch.groups[0]);
    dispatch.values = values;
    dispatch.value_count++;
    dispatch.has_only_values = true;
    check_arguments(&region.kernel, dispatch.value_count);
    launch(&region.kernel, &dispatch, decoders);
    free(values);
    kernel_close(&region.kernel);
}
