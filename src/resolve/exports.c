/* Hides the symbols that a version script makes local. */
#include "names/glob_set.h"
#include "names/names.h"
#include "resolve/resolver.h"

#include <fnmatch.h>

struct matcher {
    struct arena *arena;
    const version_pattern_vector *patterns;
    bool *used;                                      /* by pattern */
    struct map exact[2];                             /* by `is_demangled` */
    VECTOR(const struct version_pattern *) globs[2]; /* likewise */
    struct glob_set glob_sets[2];
    id_vector candidates; /* for one name */
    bool demangles;
    const char *first_kernel;
    bool keeps_kernel;
};

struct verdict {
    enum pattern_kind kind;
    bool is_local;
};

static void index_patterns(struct matcher *matcher) {
    string_vector texts[2] = {{0}};
    for (size_t i = 0; i < matcher->patterns->count; i++) {
        struct version_pattern *pattern = &matcher->patterns->items[i];
        matcher->demangles |= pattern->is_demangled;
        if (pattern->kind != PATTERN_EXACT) {
            VECTOR_PUSH(matcher->arena, &matcher->globs[pattern->is_demangled], pattern);
            VECTOR_PUSH(matcher->arena, &texts[pattern->is_demangled], pattern->text);
            continue;
        }
        void **slot = map_slot(matcher->arena, &matcher->exact[pattern->is_demangled],
                               bytes_of_string(pattern->text));
        if (!*slot || !pattern->is_local)
            *slot = pattern;
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        matcher->glob_sets[i] = glob_set_of(matcher->arena, &texts[i]);
}

/* Between patterns of one kind, a global one wins. */
static void weigh(struct verdict *verdict, enum pattern_kind kind, bool is_local) {
    if (kind > verdict->kind || (kind == verdict->kind && !is_local))
        *verdict = (struct verdict){kind, is_local};
}

static void weigh_globs(struct matcher *matcher, bool is_demangled, const char *name,
                        struct verdict *verdict) {
    id_vector *candidates = &matcher->candidates;
    candidates->count = 0;
    glob_set_candidates(matcher->arena, &matcher->glob_sets[is_demangled], name, candidates);
    for (size_t i = 0; i < candidates->count; i++) {
        const struct version_pattern *pattern =
            matcher->globs[is_demangled].items[candidates->items[i]];
        if (fnmatch(pattern->text, name, 0) == 0)
            weigh(verdict, pattern->kind, pattern->is_local);
    }
}

static struct verdict match(struct matcher *matcher, const char *name) {
    const char *spellings[] = {name, matcher->demangles ? demangle(matcher->arena, name) : name};
    struct verdict verdict = {PATTERN_NONE, false};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const struct version_pattern *pattern =
            map_find(&matcher->exact[i], bytes_of_string(spellings[i]));
        if (pattern) {
            matcher->used[pattern - matcher->patterns->items] = true;
            weigh(&verdict, PATTERN_EXACT, pattern->is_local);
        }
    }
    for (size_t i = 0; i < COUNT_OF(spellings) && verdict.kind != PATTERN_EXACT; i++)
        weigh_globs(matcher, i, spellings[i], &verdict);
    return verdict;
}

/* A script that exports a kernel means its descriptor too, without which it cannot be launched. */
static bool is_kernel_made_local(struct matcher *matcher, const char *name) {
    struct verdict verdict =
        match(matcher, arena_format(matcher->arena, "%s" AMDGPU_DESCRIPTOR_SUFFIX, name));
    struct verdict kernel = verdict.is_local ? match(matcher, name) : verdict;
    if (!kernel.is_local)
        weigh(&verdict, kernel.kind, false);
    return verdict.is_local;
}

/* The runtime's own kernels stay whatever the script says, so they do not count. */
static bool weigh_kernel(struct matcher *matcher, const char *name) {
    bool is_local = is_kernel_made_local(matcher, name);
    if (!starts_with(name, "amdgcn.device.")) {
        matcher->keeps_kernel |= !is_local;
        matcher->first_kernel = matcher->first_kernel ? matcher->first_kernel : name;
    }
    return is_local;
}

/* Bitcode has no descriptors yet. */
static bool is_made_local(struct matcher *matcher, const struct symbol *symbol) {
    if (symbol_is_descriptor(symbol))
        return weigh_kernel(matcher,
                            arena_copy(matcher->arena, symbol->name,
                                       symbol->name_size - strlen(AMDGPU_DESCRIPTOR_SUFFIX)));
    const struct bitcode_module *module = symbol->object->module;
    if (module && module->symbols.items[symbol->index - 1].is_kernel)
        weigh_kernel(matcher, symbol->name);
    return match(matcher, symbol->name).is_local;
}

static void check_kernel_remains(struct job *job, const struct matcher *matcher) {
    if (!matcher->first_kernel || matcher->keeps_kernel)
        return;
    bool is_mangled = starts_with(matcher->first_kernel, "_Z");
    job_error(job,
              "%s: the version script makes every kernel local, such as '%s', so the image would "
              "have none%s",
              matcher->patterns->items[0].path, display_name(job, matcher->first_kernel),
              is_mangled && !matcher->demangles ? "; C++ names go inside extern \"C++\" { }" : "");
}

/* A name that only an archive offers counts as defined, as it does for ld.lld. */
static void check_names_exist(const struct resolver *resolver, const struct matcher *matcher) {
    for (size_t i = 0; i < matcher->patterns->count; i++) {
        const struct version_pattern *pattern = &matcher->patterns->items[i];
        if (pattern->is_local || matcher->used[i] ||
            map_find(&matcher->exact[pattern->is_demangled], bytes_of_string(pattern->text)) !=
                pattern)
            continue;
        const struct symbol *symbol = symbol_table_find(&resolver->result->symbols, pattern->text);
        if (!symbol || !symbol->offer)
            job_error(resolver->job,
                      "%s:%zu: the version script exports '%s', which is not defined; "
                      "--undefined-version allows that",
                      pattern->path, pattern->line, pattern->text);
    }
}

void apply_version_script(struct resolver *resolver, const version_pattern_vector *patterns) {
    struct arena *arena = resolver->job->arena;
    struct matcher matcher = {arena, patterns, .used = ARENA_ARRAY(arena, bool, patterns->count)};
    index_patterns(&matcher);
    const struct resolution *result = resolver->result;
    for (size_t o = 0; o < result->objects.count; o++) {
        const struct object *object = result->objects.items[o];
        for (size_t d = 0; d < object->definitions.count; d++) {
            uint32_t index = object->definitions.items[d];
            struct symbol *symbol = object->symbols[index];
            if (!object_definition(object, index) || !is_made_local(&matcher, symbol))
                continue;
            symbol->localized = true;
            if (symbol_is_visible(symbol))
                symbol->visibility = STV_HIDDEN;
        }
    }
    check_kernel_remains(resolver->job, &matcher);
    /* A name may be that of a descriptor. */
    if (result->module_count == 0 && !resolver->options->allow_undefined_version)
        check_names_exist(resolver, &matcher);
}
