/* Hands the inputs of the command line to the resolver: objects as required, and the members of
 * archives as offers. */
#include "format/file_kind.h"
#include "resolve/resolver.h"
#include "resolve/suitability.h"

struct loader {
    struct job *job;
    struct resolver resolver;
    const struct inputs *inputs;
    member_vector required;
    const struct wanted_target *wanted; /* NULL until two members define one name */
};

static struct member *new_member(struct loader *loader, const struct archive *archive,
                                 const struct input *input, uint64_t offset) {
    struct member *member = ARENA_NEW(loader->job->arena, struct member);
    *member =
        (struct member){.key = {input->position, offset}, .archive = archive, .file = input->file};
    return member;
}

static bool open_member(struct loader *loader, struct member *member) {
    return member_open(loader->job, member, &loader->resolver.result->files);
}

static bool suits_the_link(struct loader *loader, struct member *member) {
    if (member->suits != SUITS_UNKNOWN || !open_member(loader, member))
        return member->suits == SUITS_THE_LINK;
    if (!loader->wanted)
        loader->wanted = target_wanted_by(loader->job->arena, loader->resolver.options->processor,
                                          loader->required);
    member->suits = member_suits(loader->job->arena, loader->wanted, member) ? SUITS_THE_LINK
                                                                             : SUITS_ANOTHER_TARGET;
    return member->suits == SUITS_THE_LINK;
}

/* The first offer stands, unless it is for another target: a library may define a name for the host
 * and for several processors. */
static void offer(struct loader *loader, struct member *member, const char *name) {
    struct symbol *symbol = resolver_intern(&loader->resolver, name);
    if (symbol->traced && open_member(loader, member))
        VECTOR_PUSH(loader->job->arena, &loader->resolver.result->traced_offers,
                    (struct traced_offer){member->name, member->key.position, symbol});
    if (symbol->offer != member && (!symbol->offer || !suits_the_link(loader, symbol->offer)))
        symbol->offer = member;
}

static void offer_index(struct loader *loader, const struct archive *archive,
                        const struct input *input) {
    struct arena *arena = loader->job->arena;
    struct map members = {0};
    symbol_table_reserve(arena, &loader->resolver.result->symbols, archive->symbols.count);
    struct member *member = NULL;
    for (size_t i = 0; i < archive->symbols.count && job_ok(loader->job); i++) {
        const struct archive_symbol *entry = &archive->symbols.items[i];
        if (!member || member->key.offset != entry->member_offset) {
            struct bytes key = bytes_of(&entry->member_offset, sizeof entry->member_offset);
            void **known = map_slot(arena, &members, key);
            member = *known ? *known : new_member(loader, archive, input, entry->member_offset);
            *known = member;
        }
        offer(loader, member, entry->name);
    }
}

static void offer_definitions(struct loader *loader, struct member *member) {
    const struct object *object =
        elf_machine_of(member->content) == AMDGPU_MACHINE
            ? object_read_symbols(loader->job, member->name, member->content)
            : read_device_bitcode(loader->job->arena, member);
    for (size_t d = 0; object && d < object->definitions.count; d++)
        offer(loader, member, elf_symbol_name(&object->entries, object->definitions.items[d]));
}

static void add_member(struct loader *loader, struct member *member, bool required) {
    if (!open_member(loader, member))
        return;
    if (required && member->content.size == 0)
        report_empty_input(loader->job, loader->inputs->options, member->name);
    else if (required && file_kind_of(member->content) == FILE_UNKNOWN)
        job_warning(loader->job, "%s is not an object, and is left out", member->name);
    else if (required)
        VECTOR_PUSH(loader->job->arena, &loader->required, member);
    else
        offer_definitions(loader, member);
}

static void add_archive(struct loader *loader, const struct input *input) {
    bool whole = input->request->whole_archive;
    struct archive *archive = ARENA_NEW(loader->job->arena, struct archive);
    if (!archive_read(loader->job, input->path, input->content, archive))
        return;
    /* GNU ar writes an empty index for members that it cannot read, such as bitcode. */
    if (archive->symbols.count && !whole) {
        offer_index(loader, archive, input);
        return;
    }
    archive_member_vector entries = {0};
    if (archive_list_members(loader->job, archive, &entries))
        for (size_t i = 0; i < entries.count; i++)
            add_member(loader, new_member(loader, archive, input, entries.items[i].offset), whole);
}

static void add_input(struct loader *loader, const struct input *input) {
    if (input->is_archive) {
        add_archive(loader, input);
        return;
    }
    struct member *member = new_member(loader, NULL, input, 0);
    member->name = input->path;
    member->content = input->content;
    if (input->request->lazy)
        offer_definitions(loader, member);
    else
        VECTOR_PUSH(loader->job->arena, &loader->required, member);
}

static bool is_required(const struct input *input) {
    return input->is_archive ? input->request->whole_archive : !input->request->lazy;
}

/* The required inputs come first, since they tell which members suit the link. */
static void add_inputs(struct loader *loader) {
    const struct inputs *inputs = loader->inputs;
    for (size_t i = 0; i < inputs->files.count; i++)
        VECTOR_PUSH(loader->job->arena, &loader->resolver.result->files, inputs->files.items[i]);
    for (size_t i = 0; i < inputs->count; i++)
        if (is_required(&inputs->items[i]))
            add_input(loader, &inputs->items[i]);
    for (size_t i = 0; i < inputs->count; i++)
        if (!is_required(&inputs->items[i]))
            add_input(loader, &inputs->items[i]);
}

static void add_dependent_library(struct loader *loader, const struct object *user,
                                  const char *name) {
    struct resolution *result = loader->resolver.result;
    const struct input *input =
        open_dependent_library(loader->job, loader->inputs->options, user->name, name,
                               loader->inputs->count + result->dependent_libraries.count);
    if (!input)
        return;
    VECTOR_PUSH(loader->job->arena, &result->dependent_libraries, input);
    VECTOR_PUSH(loader->job->arena, &result->files, input->file);
    size_t linked = loader->required.count;
    add_input(loader, input);
    if (loader->required.count > linked)
        resolver_link(&loader->resolver, (member_vector){&loader->required.items[linked], 1, 0});
    loader->resolver.searched = 0; /* it may have what nothing had before */
}

/* The members of such a library may name further ones. -r leaves them all to the final link. */
static void follow_dependent_libraries(struct loader *loader) {
    const object_vector *objects = &loader->resolver.result->objects;
    if (loader->inputs->options->ignores_dependent_libraries ||
        loader->resolver.options->relocatable)
        return;
    struct map named = {0};
    for (size_t o = 0; o < objects->count && job_ok(loader->job); o++) {
        const struct object *user = objects->items[o];
        for (size_t i = 0; i < user->libraries.count; i++)
            if (map_add(loader->job->arena, &named, bytes_of_string(user->libraries.items[i])))
                add_dependent_library(loader, user, user->libraries.items[i]);
        resolver_extract(&loader->resolver);
    }
}

static void merge_targets(struct job *job, struct resolution *resolution) {
    for (size_t i = 0; i < resolution->objects.count; i++)
        if (!resolution->objects.items[i]->module)
            target_merge(job, &resolution->target, &resolution->objects.items[i]->target);
}

static void check_target(struct job *job, struct resolution *resolution, const char *asked) {
    struct target *target = &resolution->target;
    /* The older HIP driver runs the link even if no input has device code. */
    if (resolution->objects.count == 0 && asked)
        *target = target_for_empty_link(bytes_of(asked, strcspn(asked, ":")));
    if (!target->processor) {
        job_error(job, "nothing to link: no input is an AMDGPU object, and nothing needs a "
                       "member of an archive; -u or --whole-archive takes members");
    } else if (asked && starts_with(asked, "gfx") &&
               !bytes_equal(bytes_of(asked, strcspn(asked, ":")),
                            bytes_of_string(target->processor->name))) {
        job_warning(job, "the link is for mcpu=%s, but %s is built for %s", asked, target->origin,
                    target->processor->name);
    }
}

/* What is only copied is much less work than tables of the same size. */
static uint64_t work_of_object(const struct object *object) {
    uint64_t copied = 0;
    for (uint32_t i = 0; i < object->section_count; i++)
        if (object->sections[i].role >= ROLE_CONTENT)
            copied += object->sections[i].header->content.size;
    return object->elf.content.size - MIN(copied, object->elf.content.size) / 4 * 3;
}

static uint64_t work_of_objects(const struct resolution *resolution) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < resolution->objects.count; i++)
        bytes += work_of_object(resolution->objects.items[i]);
    return bytes;
}

static struct resolver start_resolution(struct job *job, const struct resolve_options *options) {
    struct resolver resolver = resolver_start(job, options);
    resolver.result->has_redirections = options->wrapped.count || options->assignments.count;
    resolver.result->traces_symbols = options->traced_symbols.count > 0;
    for (size_t i = 0; i < options->traced_symbols.count; i++)
        resolver_intern(&resolver, options->traced_symbols.items[i])->traced = true;
    for (size_t i = 0; i < options->undefined.count; i++)
        resolver_need(&resolver, resolver_intern(&resolver, options->undefined.items[i]), NULL);
    wrap_symbols(&resolver);
    return resolver;
}

static void link_members(struct resolver *resolver, member_vector required) {
    prepare_assignments(resolver);
    resolver_link(resolver, required);
    resolver_extract(resolver);
}

static const struct resolution *finish_resolution(struct resolver *resolver,
                                                  const struct inputs *inputs) {
    struct job *job = resolver->job;
    const struct resolve_options *options = resolver->options;
    struct resolution *result = resolver->result;
    if (job_ok(job))
        define_assigned_symbols(resolver);
    merge_targets(job, result);
    job_expect_work(job, work_of_objects(result));
    if (job_ok(job) && result->module_count == 0)
        check_target(job, result, options->processor);
    if (job_ok(job) && result->module_count == 0 && !options->relocatable)
        define_linker_symbols(resolver);
    if (job_ok(job) && inputs->version_patterns.count && !options->relocatable)
        apply_version_script(resolver, &inputs->version_patterns);
    return result;
}

const struct resolution *resolve_symbols(struct job *job, const struct inputs *inputs,
                                         const struct resolve_options *options) {
    struct loader loader = {job, start_resolution(job, options), .inputs = inputs};
    add_inputs(&loader);
    link_members(&loader.resolver, loader.required);
    follow_dependent_libraries(&loader);
    return finish_resolution(&loader.resolver, inputs);
}

const struct resolution *resolve_compiled(struct job *job, const struct inputs *inputs,
                                          const struct resolve_options *options,
                                          const struct resolution *earlier, member_vector members) {
    struct resolver resolver = start_resolution(job, options);
    resolver.result->files = earlier->files;
    resolver.result->dependent_libraries = earlier->dependent_libraries;
    link_members(&resolver, members);
    return finish_resolution(&resolver, inputs);
}

const char *const *redirected_names(struct arena *arena, const struct resolution *resolution,
                                    const struct object *object) {
    if (!resolution->has_redirections)
        return NULL;
    const char **names = ARENA_ARRAY(arena, const char *, object->entries.count);
    for (uint32_t i = object->entries.first_global; i < object->entries.count; i++) {
        const struct symbol *symbol = object->symbols[i];
        names[i] = map_find(&resolution->aliases, symbol_name(symbol));
        if (!names[i] && strcmp(symbol->name, elf_symbol_name(&object->entries, i)) != 0)
            names[i] = symbol->name;
    }
    return names;
}

struct object_loop {
    const struct resolution *resolution;
    object_task *task;
    void *shared;
};

static void run_object_task(struct job *job, void *shared, size_t index) {
    const struct object_loop *loop = shared;
    loop->task(job, loop->shared, loop->resolution->objects.items[index]);
}

bool for_each_object(struct job *job, const struct resolution *resolution, object_task *task,
                     void *shared) {
    return job_for_each(job, resolution->objects.count, run_object_task,
                        &(struct object_loop){resolution, task, shared});
}
