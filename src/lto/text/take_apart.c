/* The grammar is that of LLVM's language reference, "High Level Structure". */
#include "lto/protocol/summary.h"
#include "lto/text/lister.h"

#include <ctype.h>

/* One thing at the top level of a module: a line, or several. */
struct statement {
    const char *start;
    const char *end;
    uint32_t fragment; /* if it defines one */
};

typedef VECTOR(struct statement) statement_vector;

bool has_numbered_types(const char *text) {
    return strstr(text, "\n%0 = type ");
}

static const char *statement_end(const char *start) {
    const char *brace = starts_with(start, "define ") ? strstr(start, "\n}\n") : NULL;
    const char *end = strchrnul(brace ? brace + 1 : start, '\n');
    while (!brace && *end && isblank((unsigned char)end[1]))
        end = strchrnul(end + 1, '\n');
    return end;
}

static const char *after_equals(const struct statement *statement) {
    bool is_named = *statement->start == '%' || *statement->start == '@';
    return strstr(is_named ? name_end(statement->start) : statement->start, " = ") + 3;
}

/* The first of `stops` that is outside brackets and strings, or the end of the line. */
static const char *find_outside(const char *at, const char *stops) {
    for (int depth = 0; *at && *at != '\n' && (depth > 0 || !strchr(stops, *at));) {
        depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL);
        at = *at == '"' ? string_end(at) : at + 1;
    }
    return at;
}

static bool skip(const char **at, const char *text) {
    bool is_there = starts_with(*at, text);
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool skip_one_of(const char **at, const char *const *words) {
    while (*words && !skip(at, *words))
        words++;
    return *words;
}

/* Each piece states these in its own way. */
static const char *skip_linkage(const char *at) {
    static const char *const WORDS[] = {"private ",      "internal ",  "available_externally ",
                                        "linkonce ",     "weak ",      "common ",
                                        "linkonce_odr ", "weak_odr ",  "extern_weak ",
                                        "external ",     "dso_local ", "dso_preemptable ",
                                        "hidden ",       "protected ", "dllimport ",
                                        "dllexport ",    NULL};
    while (skip_one_of(&at, WORDS))
        continue;
    return at;
}

static const char *type_end(const char *type) {
    const char *end = find_outside(type, " ,");
    if (starts_with(end, " addrspace("))
        end = strchr(end, ')') + 1;
    return starts_with(end, " (") ? find_outside(end + 1, " ,") : end; /* that of a function */
}

static struct listed_value *value_named(const struct lister *lister, const char *sigil) {
    if (!starts_with(sigil + 1, LISTED_VALUE_PREFIX))
        return NULL;
    return &lister->listing->values
                .items[strtoul(sigil + 1 + strlen(LISTED_VALUE_PREFIX), NULL, 10)];
}

/* What else a function's attributes say is of its body, or of how to compile it. */
static uint32_t add_promises(struct lister *lister, uint32_t group, struct id_map *known) {
    static const char *const PROMISES[] = {"convergent ", "nounwind ", "memory(",    "willreturn ",
                                           "nosync ",     "nofree ",   "norecurse ", "noreturn ",
                                           "cold ",       NULL};
    uint32_t *slot = id_map_slot(lister->arena, known, group);
    if (*slot)
        return *slot - 1;
    struct span span = lister->listing->fragments.items[group].text;
    const char *text = arena_copy(lister->arena, lister->text.data + span.start, span.size);
    struct buffer kept = {.arena = lister->arena};
    for (const char *word = text + strlen("{ "); *word && *word != '}';) {
        const char *end = find_outside(word, " ");
        if (skip_one_of(&(const char *){word}, PROMISES))
            buffer_printf(&kept, "%.*s ", (int)(end - word), word);
        word = end + (*end != '\0');
    }
    text = arena_format(lister->arena, "{ %s}", buffer_string(&kept));
    uint32_t promises = kept.size
                            ? add_fragment(lister, put_plain(lister, text, text + strlen(text)))
                            : NO_FRAGMENT;
    *slot = promises + 1;
    return promises;
}

static const char *function_head(const struct statement *statement) {
    const char *head = strchr(statement->start, ' ') + 1;
    while (*head == '!') /* a declaration starts with its metadata */
        head = strchr(strchr(head, ' ') + 1, ' ') + 1;
    return skip_linkage(head);
}

static void skip_unnamed_address(const char **at) {
    skip_one_of(at, (const char *const[]){" unnamed_addr", " local_unnamed_addr", NULL});
}

static void list_function(struct lister *lister, const struct statement *statement,
                          struct id_map *promises) {
    const char *head = function_head(statement);
    const char *name = find_outside(head, "@");
    struct listed_value *value = value_named(lister, name);
    const char *rest = find_outside(name_end(name), " ");
    value->head = put_with_holes(lister, head, name, IN_CODE);
    value->type = put_with_holes(lister, name_end(name), rest, IN_CODE);
    skip_unnamed_address(&rest);
    if (skip(&rest, " addrspace("))
        rest = strchr(rest, ')') + 1;
    if (starts_with(rest, " #")) {
        value->attributes = id_map_find(&lister->groups, strtoul(rest + 2, NULL, 10)) - 1;
        value->promises = starts_with(statement->start, "define ")
                              ? add_promises(lister, value->attributes, promises)
                              : value->attributes;
        rest = name_end(rest + 1);
    }
    value->body = put_with_holes(lister, rest, statement->end, IN_CODE);
}

/* All modules must give one intrinsic the same text. LLVM has seen to its attributes. */
static void list_intrinsic(struct lister *lister, const struct statement *statement) {
    const char *head = function_head(statement);
    const char *name = find_outside(head, "@");
    struct span text = put_with_holes(lister, head, name, IN_CODE);
    text.size += put_plain(lister, name, name_end(name)).size;
    const char *rest = find_outside(name_end(name), " ");
    text.size += put_with_holes(lister, name_end(name), rest, IN_CODE).size;
    skip_unnamed_address(&rest);
    text.size += put_with_holes(lister, rest, statement->end, IN_CODE).size;
    lister->listing->fragments.items[statement->fragment].text = text;
}

/* Of a variable or an alias. */
static void list_data(struct lister *lister, const struct statement *statement) {
    struct listed_value *value = value_named(lister, statement->start);
    if (!value)
        return;
    const char *at = skip_linkage(after_equals(statement));
    value->head = put_plain(lister, at, at);
    while (!(value->is_constant = skip(&at, "constant ")) && !skip(&at, "global ") &&
           !skip(&at, "alias ")) {
        const char *end = strchr(at, ' ') + 1;
        if (!starts_with(at, "unnamed_addr") && !starts_with(at, "local_unnamed_addr"))
            value->head.size += put_plain(lister, at, end).size;
        at = end;
    }
    const char *rest = type_end(at);
    value->type = put_with_holes(lister, at, rest, IN_CODE);
    if (value->kind == VALUE_ALIAS && skip(&rest, ", ") && starts_with(rest, "ptr "))
        rest = type_end(rest) + 1;
    value->body = put_with_holes(lister, rest, statement->end, IN_CODE);
}

/* An alias scope is a tuple that starts with itself. Its name is often that of a function. */
static const char *scope_name(const struct statement *statement, const char *text) {
    size_t own = (size_t)(name_end(statement->start) - statement->start);
    if (!skip(&text, "distinct !{") || strncmp(text, statement->start, own) != 0 ||
        text[own] != ',' || statement->end[-2] != '"')
        return NULL;
    return strchr(text, '"') + 1;
}

static void list_node(struct lister *lister, const struct statement *statement) {
    const char *text = after_equals(statement);
    const char *name = scope_name(statement, text);
    bool is_tuple = strchr(text, '!')[1] == '{';
    note_debug_form(lister, text, statement->end);
    struct span span = put_with_holes(lister, text, name ? name - strlen(", !\"") : statement->end,
                                      is_tuple ? IN_TUPLE : IN_DEBUG_NODE);
    if (name)
        span.size += put_plain(lister, statement->end - 1, statement->end).size;
    lister->listing->fragments.items[statement->fragment].text = span;
}

static void list_named_metadata(struct lister *lister, const struct statement *statement) {
    const char *text = after_equals(statement);
    struct listed_list list = {.name = put_plain(lister, statement->start + 1, text - 3)};
    list.nodes = put_with_holes(lister, text, statement->end, IN_TUPLE);
    VECTOR_PUSH(lister->arena, &lister->listing->lists, list);
}

static void note_type_names(struct lister *lister, const struct statement *statement) {
    const char *at = after_equals(statement);
    if (strchr(at, '!')[1] != '{')
        return;
    while ((
        at = memmem(at, (size_t)(statement->end - at), TYPE_NAME_START, strlen(TYPE_NAME_START)))) {
        const char *end = string_end(at + 1);
        uint32_t *slot = id_map_slot(lister->arena, &lister->named, token_key(at, end));
        if (!*slot)
            *slot = add_fragment(lister, put_plain(lister, at, end)) + 1;
        at = end;
    }
}

/* Text may name a fragment before it defines it, so all are numbered first. */
static void number_fragment(struct lister *lister, struct statement *statement) {
    struct arena *arena = lister->arena;
    const char *at = statement->start;
    const char *name = starts_with(at, "declare ") ? find_outside(at, "@") : at;
    uint32_t *slot = NULL;
    if (*at == '!')
        note_type_names(lister, statement);
    if (*at == '%' || (name != at && !value_named(lister, name))) {
        slot = id_map_slot(arena, &lister->named, token_key(name, name_end(name)));
    } else if (skip(&at, "attributes #")) {
        slot = id_map_slot(arena, &lister->groups, strtoul(at, NULL, 10));
    } else if (*at == '!' && isdigit((unsigned char)at[1])) {
        size_t number = strtoul(at + 1, NULL, 10);
        while (lister->nodes.count <= number)
            VECTOR_PUSH(arena, &lister->nodes, 0);
        slot = &lister->nodes.items[number];
    }
    if (slot)
        *slot = (statement->fragment = add_fragment(lister, (struct span){0})) + 1;
}

static statement_vector list_statements(struct lister *lister, const char *text) {
    statement_vector statements = {0};
    for (const char *start = text; *(start += strspn(start, "\n"));) {
        struct statement statement = {start, statement_end(start), NO_FRAGMENT};
        number_fragment(lister, &statement);
        VECTOR_PUSH(lister->arena, &statements, statement);
        start = statement.end;
    }
    return statements;
}

static void list_fragment(struct lister *lister, const struct statement *statement) {
    if (*statement->start == '!') {
        list_node(lister, statement);
    } else if (*statement->start == 'd') {
        list_intrinsic(lister, statement);
    } else {
        struct span text = put_with_holes(lister, after_equals(statement), statement->end, IN_CODE);
        lister->listing->fragments.items[statement->fragment].text = text;
    }
}

/* The lines of one kind follow each other. */
static void add_line(struct lister *lister, const struct statement *statement, struct span *lines) {
    struct span line = put_plain(lister, statement->start, statement->end + 1);
    *lines = (struct span){lines->size ? lines->start : line.start, lines->size + line.size};
}

static bool list_statement(struct job *job, struct lister *lister,
                           const struct statement *statement, struct id_map *promises) {
    const char *at = statement->start;
    if (starts_with(at, "define ") || starts_with(at, "declare "))
        list_function(lister, statement, promises);
    else if (*at == '@')
        list_data(lister, statement);
    else if (*at == '!')
        list_named_metadata(lister, statement);
    else if (starts_with(at, "target "))
        add_line(lister, statement, &lister->listing->target);
    else if (starts_with(at, "module asm"))
        add_line(lister, statement, &lister->listing->assembly);
    else if (*at != ';' && *at != '$' && !starts_with(at, "source_filename "))
        return job_error(job, "LLVM prints a statement of an unknown kind: %.*s",
                         (int)MIN(statement->end - at, 80), at);
    return true;
}

bool take_apart(struct job *job, const char *text, struct listing *listing) {
    struct lister lister = {job->arena, listing, .text.arena = job->arena,
                            .numbers_are_types = has_numbered_types(text)};
    size_t size = strlen(text);
    if (size > UINT32_MAX / 4)
        return job_error(job, "as text it has %zu MiB, and the limit is 1 GiB", size >> 20);
    buffer_reserve(&lister.text, size + size / 4);
    statement_vector statements = list_statements(&lister, text);
    struct id_map promises = {0};
    for (size_t i = 0; i < statements.count; i++)
        if (statements.items[i].fragment != NO_FRAGMENT)
            list_fragment(&lister, &statements.items[i]);
    for (size_t i = 0; i < statements.count; i++)
        if (statements.items[i].fragment == NO_FRAGMENT &&
            !list_statement(job, &lister, &statements.items[i], &promises))
            return false;
    listing->text = buffer_bytes(&lister.text);
    listing->debug_form = debug_form_of(&lister);
    hash_fragments(job->arena, listing);
    return true;
}
