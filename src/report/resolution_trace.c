/* --trace, --trace-symbol and --why-extract, in the words of ld.lld. */
#include "report/report.h"
#include "support/printable.h"

enum mention_kind { MENTION_OFFER, MENTION_REFERENCE, MENTION_DEFINITION, MENTION_COMMON };

struct mention {
    size_t position;
    size_t sequence;
    enum mention_kind kind;
    const char *file;
    const struct symbol *symbol;
};

typedef VECTOR(struct mention) mention_vector;

static int by_position(const void *left, const void *right) {
    const struct mention *a = left;
    const struct mention *b = right;
    return a->position != b->position ? compare_numbers(a->position, b->position)
                                      : compare_numbers(a->sequence, b->sequence);
}

static void mention(struct job *job, mention_vector *all, struct mention next) {
    next.sequence = all->count;
    VECTOR_PUSH(job->arena, all, next);
}

static void list_mentions(struct job *job, const struct object *object, mention_vector *all) {
    for (uint32_t i = object->entries.first_global; i < object->entries.count; i++) {
        uint16_t section = object->entries.items[i].st_shndx;
        enum mention_kind defining = section == SHN_COMMON ? MENTION_COMMON : MENTION_DEFINITION;
        if (object->symbols[i]->traced)
            mention(job, all,
                    (struct mention){object->position,
                                     .kind = section == SHN_UNDEF ? MENTION_REFERENCE : defining,
                                     object->name, object->symbols[i]});
    }
}

/* The lines come in the order of the command line. An archive's offer is news only at first. */
static void trace_symbols(struct job *job, const struct resolution *resolution) {
    static const char *const WORDS[] = {"lazy definition of", "reference to", "definition of",
                                        "common definition of"};
    mention_vector all = {0};
    for (size_t i = 0; i < resolution->traced_offers.count; i++) {
        const struct traced_offer *offer = &resolution->traced_offers.items[i];
        mention(
            job, &all,
            (struct mention){offer->position, .kind = MENTION_OFFER, offer->member, offer->symbol});
    }
    for (size_t i = 0; i < resolution->objects.count; i++)
        list_mentions(job, resolution->objects.items[i], &all);
    VECTOR_SORT(&all, by_position);
    struct map mentioned = {0};
    for (size_t i = 0; i < all.count; i++) {
        struct mention *line = &all.items[i];
        void **earlier = map_slot(job->arena, &mentioned, symbol_name(line->symbol));
        if (line->kind != MENTION_OFFER || !*earlier)
            job_print(job, "%s: %s %s", printable_name(job->arena, line->file), WORDS[line->kind],
                      printable_name(job->arena, line->symbol->name));
        *earlier = line;
    }
}

static void save_extractions(struct job *job, const struct resolution *resolution,
                             const char *file) {
    struct buffer text = {.arena = job->arena};
    buffer_puts(&text, "reference\textracted\tsymbol\n");
    for (size_t i = 0; i < resolution->extractions.count; i++) {
        const struct extraction *extraction = &resolution->extractions.items[i];
        buffer_printf(&text, "%s\t%s\t%s\n", extraction->referrer,
                      printable_name(job->arena, extraction->member),
                      display_name(job, extraction->symbol->name));
    }
    report_save(job, file, &text);
}

void report_resolution(struct job *job, const struct resolution *resolution,
                       const struct report_options *options) {
    for (size_t i = 0; options->trace_files && i < resolution->members.count; i++)
        job_print(job, "%s", resolution->objects.items[i]->name);
    if (resolution->traces_symbols)
        trace_symbols(job, resolution);
    if (options->why_extract && resolution->members.count)
        save_extractions(job, resolution, options->why_extract);
}
