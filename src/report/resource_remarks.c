#include "report/resource_remarks.h"

#include "support/output_file.h"
#include "support/split.h"

/* A kernel's remarks start with its name. Both forms are from AMDGPUAsmPrinter.cpp. */
#define PRINTED_NAME ": Function Name: "
#define RECORDED_NAME "  - FunctionName:"

enum { REGISTER_FIGURES = 4 }; /* they come first */

struct figure {
    const char *printed;  /* what comes before the value in a remark */
    const char *recorded; /* and in a record */
    uint32_t value;
    const char *word; /* for a value that is no number */
};

struct corrector {
    struct arena *arena;
    struct map kernels;                    /* by name */
    const struct kernel_resources *kernel; /* whose remarks these are; NULL for a function's */
};

static const char *with_final_figure(const struct corrector *corrector, const char *line,
                                     bool is_record) {
    const struct objlink_kernel *given = &corrector->kernel->given;
    const struct figure figures[] = {
        {":     SGPRs: ", "  - NumSGPR:", .value = given->sgprs}, /* up to release 19 */
        {":     TotalSGPRs: ", "  - NumSGPR:", .value = given->sgprs},
        {":     VGPRs: ", "  - NumVGPR:", .value = corrector->kernel->total->vgprs},
        {":     AGPRs: ", "  - NumAGPR:", .value = given->agprs},
        {":     ScratchSize [bytes/lane]: ", "  - ScratchSize:", .value = given->stack_bytes},
        {":     Dynamic Stack: ", "  - DynamicStack:",
         .word = given->dynamic_stack ? "True" : "False"},
        {":     Occupancy [waves/SIMD]: ", "  - Occupancy:", .value = given->occupancy},
        {":     LDS Size [bytes/block]: ", "  - BytesLDS:", .value = given->lds_bytes},
    };
    /* The registers of a kernel without records stay as they were compiled. */
    for (size_t i = corrector->kernel->has_records ? 0 : REGISTER_FIGURES; i < COUNT_OF(figures);
         i++) {
        const struct figure *figure = &figures[i];
        const char *label = is_record ? figure->recorded : figure->printed;
        const char *value = strstr(line, label);
        if (!value)
            continue;
        value += strlen(label) + strspn(value + strlen(label), " ");
        const char *quote = is_record ? "'" : "";
        return arena_format(corrector->arena, "%.*s%s%s%s", (int)(value - line), line, quote,
                            figure->word ? figure->word
                                         : arena_format(corrector->arena, "%u", figure->value),
                            quote);
    }
    return line;
}

static const char *corrected(struct corrector *corrector, const char *line, bool is_record) {
    const char *label = is_record ? RECORDED_NAME : PRINTED_NAME;
    const char *name = strstr(line, label);
    if (!name)
        return corrector->kernel ? with_final_figure(corrector, line, is_record) : line;
    name += strlen(label) + strspn(name + strlen(label), " '");
    corrector->kernel = map_find(&corrector->kernels, bytes_of(name, strcspn(name, "'")));
    return line;
}

static void save_records(struct job *job, struct corrector *corrector, const char *records,
                         const char *file) {
    struct buffer text = {.arena = job->arena};
    string_vector lines = split_at(job->arena, records, '\n');
    bool is_of_resources = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (starts_with(line, "Pass:"))
            is_of_resources = ends_with(line, " kernel-resource-usage");
        buffer_printf(&text, "%s\n", is_of_resources ? corrected(corrector, line, true) : line);
    }
    output_file_save(job, file, buffer_bytes(&text), OUTPUT_PLAIN);
}

void report_remarks(struct job *job, const struct compiled_remarks *remarks,
                    const struct resources *resources, objlink_handler *handler, const char *file) {
    struct corrector corrector = {.arena = job->arena};
    for (size_t i = 0; resources && (remarks->lines.count || file) && i < resources->count; i++)
        *map_slot(job->arena, &corrector.kernels,
                  bytes_of_string(resources->kernels[i].given.name)) = &resources->kernels[i];
    struct job printer = {job->arena, handler ? handler : job->handler, .user = job->user};
    for (size_t i = 0; i < remarks->lines.count; i++)
        job_print(&printer, "%s", corrected(&corrector, remarks->lines.items[i], false));
    if (file)
        save_records(job, &corrector, remarks->records, file);
}
