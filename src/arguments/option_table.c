#include "arguments/option_table.h"

#include "support/buffer.h"
#include "support/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { HELP_COLUMN = 32 };

static const char *without_dashes(const char *word) {
    return word + (word[1] == '-' ? 2 : 1);
}

static bool match_name(const struct option_spec *spec, const char *word, const char **value) {
    const char *name = without_dashes(word);
    if (!spec->name || !starts_with(name, spec->name))
        return false;
    const char *rest = name + strlen(spec->name);
    if (spec->arity == OPTION_PREFIX)
        *value = rest;
    else if (*rest == '=' && spec->arity != OPTION_FLAG)
        *value = rest + 1;
    return *value || *rest == '\0';
}

static bool match_letter(const struct option_spec *spec, const char *word, const char **value) {
    if (!spec->letter || word[1] != spec->letter)
        return false;
    if (word[2] && spec->arity == OPTION_VALUE)
        *value = word + 2;
    return *value || word[2] == '\0';
}

/* Names go first: "-shared" is not "-s" and more, and "-lto-O2" names no library. */
static void match(struct option_table table, struct option_use *use) {
    for (size_t i = 0; i < table.count && !use->spec; i++)
        if (match_name(&table.specs[i], use->word, &use->value))
            use->spec = &table.specs[i];
    for (size_t i = 0; i < table.count && !use->spec; i++)
        if (match_letter(&table.specs[i], use->word, &use->value))
            use->spec = &table.specs[i];
}

bool option_read(struct job *job, struct option_table table, const char *const *words, size_t count,
                 size_t *at, struct option_use *use) {
    *use = (struct option_use){.word = words[(*at)++]};
    if (use->word[0] == '-' && use->word[1])
        match(table, use);
    if (!use->spec || use->spec->arity != OPTION_VALUE || use->value)
        return true;
    if (*at == count)
        return job_error(job, "%s needs a value", use->word);
    use->value = words[(*at)++];
    return true;
}

static bool is_negative(struct bytes name) {
    return bytes_start_with(name, "no-");
}

static const struct option_spec *nearest(struct option_table table, struct bytes typed) {
    const struct option_spec *best = NULL;
    size_t best_distance = MIN(2 + typed.size / 5, SPELLING_FAR);
    for (size_t i = 0; i < table.count; i++) {
        if (!table.specs[i].name)
            continue;
        struct bytes name = bytes_of_string(table.specs[i].name);
        size_t distance = edit_distance(name, typed);
        /* The opposite of an option is near it, and no help. One edit is only a slip in the "no-".
         */
        if (distance < best_distance &&
            (distance <= 1 || is_negative(name) == is_negative(typed))) {
            best = &table.specs[i];
            best_distance = distance;
        }
    }
    return best;
}

bool option_reject(struct job *job, struct option_table table, const char *word) {
    const char *name = word[0] ? without_dashes(word) : word;
    size_t length = strcspn(name, "=");
    const struct option_spec *near = nearest(table, bytes_of(name, length));
    if (!near)
        return job_error(job, "unknown option '%s'; --help lists the options", job_path(job, word));
    return job_error(job, "unknown option '%s'; did you mean '--%s%s'?", job_path(job, word),
                     near->name, near->arity == OPTION_FLAG ? "" : name + length);
}

/* Multiplies `number` by a unit of K, M or G, each 1024 times the last. */
static bool apply_unit(const char *unit, uint64_t *number) {
    static const char UNITS[] = "KMG";
    if (!*unit)
        return true;
    const char *found = unit[1] ? NULL : strchr(UNITS, toupper((unsigned char)*unit));
    return found &&
           !__builtin_mul_overflow(*number, UINT64_C(1024) << 10 * (found - UNITS), number);
}

bool option_number(struct job *job, const char *option, const char *text, uint64_t least,
                   uint64_t most, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, starts_with(text, "0x") ? 16 : 10);
    if (isdigit((unsigned char)text[0]) && !errno && apply_unit(end, number) && least <= *number &&
        *number <= most)
        return true;
    return job_error(job, "%s: expected a number from %" PRIu64 " to %" PRIu64 ", but got '%s'",
                     option, least, most, text);
}

static void describe(struct buffer *text, const struct option_spec *spec) {
    size_t start = text->size;
    buffer_puts(text, "  ");
    if (spec->letter)
        buffer_printf(text, "-%c%s", spec->letter, spec->name ? ", " : "");
    if (spec->name)
        buffer_printf(text, "--%s", spec->name);
    if (spec->arity == OPTION_OPTIONAL_VALUE)
        buffer_printf(text, "[=%s]", spec->value_name);
    else if (spec->arity == OPTION_VALUE)
        buffer_printf(text, "%s%s", spec->name ? "=" : " ", spec->value_name);
    else if (spec->arity == OPTION_PREFIX)
        buffer_puts(text, spec->value_name);
    size_t width = text->size - start;
    if (width + 2 > HELP_COLUMN) {
        buffer_puts(text, "\n");
        width = 0;
    }
    buffer_printf(text, "%*s%s", (int)(HELP_COLUMN - width), "", spec->help);
}

const char *option_help(struct arena *arena, struct option_table table) {
    struct buffer text = {.arena = arena};
    for (size_t i = 0; i < table.count; i++) {
        if (!table.specs[i].help)
            continue;
        if (text.size)
            buffer_puts(&text, "\n");
        if (table.specs[i].name || table.specs[i].letter)
            describe(&text, &table.specs[i]);
        else
            buffer_printf(&text, "%s%s:", text.size ? "\n" : "", table.specs[i].help);
    }
    return buffer_string(&text);
}
