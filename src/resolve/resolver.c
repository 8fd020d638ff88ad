/* Which members are linked, and in what order. */
#include "resolve/resolver.h"

typedef VECTOR(struct object *) new_object_vector;

struct resolver resolver_start(struct job *job, const struct resolve_options *options) {
    return (struct resolver){job, options, .result = ARENA_NEW(job->arena, struct resolution)};
}

struct symbol *resolver_intern(struct resolver *resolver, const char *name) {
    return symbol_table_intern(resolver->job->arena, &resolver->result->symbols, name);
}

void resolver_need(struct resolver *resolver, struct symbol *symbol,
                   const struct object *referrer) {
    if (!symbol->needed && symbol->kind == SYMBOL_UNDEFINED)
        VECTOR_PUSH(resolver->job->arena, &resolver->wanted,
                    (struct wanted_symbol){symbol, referrer});
    symbol->needed = true;
}

void resolver_append(struct resolver *resolver, struct object *object) {
    struct resolution *result = resolver->result;
    object->index = result->objects.count;
    VECTOR_PUSH(resolver->job->arena, &result->objects, object);
    result->module_count += object->module != NULL;
    for (uint32_t i = 0; i < object->section_count; i++)
        object->sections[i].id = result->section_count++;
}

struct reading {
    const struct resolver *resolver;
    member_vector members;
};

static void read_member(struct job *job, void *shared, size_t index) {
    const struct reading *reading = shared;
    struct member *member = reading->members.items[index];
    member_read(job, member, reading->resolver->options->strip_debug);
    if (member->object)
        create_symbols(job->arena, &reading->resolver->result->symbols, member->object);
}

static bool read_members(struct resolver *resolver, member_vector members) {
    for (size_t i = 0; i < members.count; i++)
        resolver->bytes_read += members.items[i]->content.size;
    job_expect_work(resolver->job, resolver->bytes_read);
    return job_for_each(resolver->job, members.count, read_member,
                        &(struct reading){resolver, members});
}

static void link_member(struct resolver *resolver, struct member *member, size_t position,
                        new_object_vector *linked) {
    member->state = MEMBER_LINKED;
    if (!member->object)
        return;
    member->object->position = position;
    member->object->is_closed = member->is_closed;
    member->object->calls_any_function = member->calls_any_function;
    VECTOR_PUSH(resolver->job->arena, linked, member->object);
    VECTOR_PUSH(resolver->job->arena, &resolver->result->members, member);
    resolver_append(resolver, member->object);
}

/* Of the objects that were linked last, from `first` on. */
static void define_symbols(struct resolver *resolver, const new_object_vector *linked,
                           size_t first) {
    if (first == linked->count)
        return;
    const id_vector *open =
        enter_definitions(resolver, linked->items + first, linked->count - first);
    for (size_t i = first; i < linked->count; i++)
        resolve_definitions(resolver, linked->items[i], open++);
}

void resolver_link(struct resolver *resolver, member_vector members) {
    if (!read_members(resolver, members))
        return;
    new_object_vector linked = {0};
    for (size_t i = 0; i < members.count; i++)
        link_member(resolver, members.items[i], members.items[i]->key.position, &linked);
    define_symbols(resolver, &linked, 0);
    resolve_references(resolver, linked.items, linked.count);
}

static struct member *member_for(const struct symbol *symbol) {
    bool is_offered =
        symbol->kind == SYMBOL_UNDEFINED && symbol->offer && symbol->offer->state != MEMBER_LINKED;
    return is_offered ? symbol->offer : NULL;
}

static void extract(struct resolver *resolver, struct wanted_symbol wanted,
                    new_object_vector *linked) {
    struct member *member = wanted.symbol->offer;
    const struct object *referrer = wanted.referrer;
    struct extraction extraction = {referrer ? referrer->name : "--undefined", member->name,
                                    wanted.symbol};
    VECTOR_PUSH(resolver->job->arena, &resolver->result->extractions, extraction);
    size_t first = linked->count;
    link_member(resolver, member, MAX(member->key.position, referrer ? referrer->position : 0),
                linked);
    define_symbols(resolver, linked, first);
}

/* The members for all names that are wanted now are read together. Each is then linked only if
 * no earlier one has defined its name, just as if they had been read one by one. */
static void extract_wave(struct resolver *resolver) {
    size_t end = resolver->wanted.count;
    member_vector wave = {0};
    for (size_t i = resolver->searched; i < end; i++) {
        struct member *member = member_for(resolver->wanted.items[i].symbol);
        if (!member || member->state != MEMBER_IDLE)
            continue;
        member->state = MEMBER_QUEUED;
        if (member_open(resolver->job, member, &resolver->result->files))
            VECTOR_PUSH(resolver->job->arena, &wave, member);
    }
    if (!read_members(resolver, wave))
        return;
    new_object_vector linked = {0};
    for (; resolver->searched < end; resolver->searched++)
        if (member_for(resolver->wanted.items[resolver->searched].symbol))
            extract(resolver, resolver->wanted.items[resolver->searched], &linked);
    resolve_references(resolver, linked.items, linked.count);
}

void resolver_extract(struct resolver *resolver) {
    while (job_ok(resolver->job) && resolver->searched < resolver->wanted.count)
        extract_wave(resolver);
}
