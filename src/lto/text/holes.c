/* Finds the tokens by which text names something outside itself. */
#include "lto/text/lister.h"

#include <ctype.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._$-"

struct scan {
    struct lister *lister;
    enum context context;
    const char *copied;      /* the text up to here has been dealt with */
    const char *mention_end; /* values before this are in a debug record */
    const char *runtime_end; /* values before this are arguments for the OpenMP runtime */
};

const char *name_end(const char *sigil) {
    return sigil[1] == '"' ? string_end(sigil + 1) : sigil + 1 + strspn(sigil + 1, NAME_CHARACTERS);
}

/* Leaves out the text from `start` to `end`, and returns `end`. */
static const char *drop(struct scan *scan, const char *start, const char *end) {
    buffer_append(&scan->lister->text, scan->copied, (size_t)(start - scan->copied));
    return scan->copied = end;
}

static const char *replace(struct scan *scan, const char *start, const char *end,
                           enum hole_kind kind, uint32_t number) {
    drop(scan, start, end);
    put_hole(&scan->lister->text, kind, number);
    return end;
}

static uint32_t number_at(const char *digits) {
    return (uint32_t)strtoul(digits, NULL, 10);
}

static const char *scan_global(struct scan *scan, const char *at) {
    const struct lister *lister = scan->lister;
    const char *end = name_end(at);
    if (!starts_with(at + 1, LISTED_VALUE_PREFIX)) {
        uint32_t intrinsic = id_map_find(&lister->named, token_key(at, end));
        return intrinsic ? replace(scan, end, end, HOLE_INTRINSIC, intrinsic - 1) : end;
    }
    uint32_t value = number_at(at + 1 + strlen(LISTED_VALUE_PREFIX));
    if (scan->context != IN_CODE || at < scan->mention_end)
        return replace(scan, at, end, HOLE_MENTION, value);
    if (*end == '(' && lister->listing->values.items[value].is_openmp_runtime)
        scan->runtime_end = strchrnul(end, '\n');
    return replace(scan, at, end, *end == '(' || at < scan->runtime_end ? HOLE_CALL : HOLE_ADDRESS,
                   value);
}

static const char *scan_local(struct scan *scan, const char *at, bool numbers_are_types) {
    if (isdigit((unsigned char)at[1]) && !numbers_are_types)
        return at + 2;
    if (starts_with(at + 1, LISTED_LOCAL_PREFIX) && numbers_are_types)
        return drop(scan, at + 1, at + 2);
    const char *end = name_end(at);
    uint32_t type = id_map_find(&scan->lister->named, token_key(at, end));
    return type ? replace(scan, at, end, HOLE_TYPE, type - 1) : end;
}

static const char *scan_hash(struct scan *scan, const char *at) {
    if (isdigit((unsigned char)at[1]))
        return replace(scan, at, name_end(at), HOLE_GROUP,
                       id_map_find(&scan->lister->groups, number_at(at + 1)) - 1);
    scan->mention_end = strchrnul(at, '\n');
    return at + 1;
}

/* The first is a hash of a name and a path, and the second a place in a source file. The others
 * list functions that may be in no piece, and LLVM makes them anew. */
static bool is_needless_attachment(const char *at) {
    return starts_with(at, "!guid !") || starts_with(at, "!srcloc !") ||
           starts_with(at, "!callees !") || starts_with(at, "!inline_history !");
}

static const char *scan_type_name(struct scan *scan, const char *at) {
    struct lister *lister = scan->lister;
    const char *end = string_end(at + 1);
    return replace(scan, at, end, HOLE_TYPE_NAME,
                   id_map_find(&lister->named, token_key(at, end)) - 1);
}

static const char *scan_metadata(struct scan *scan, const char *at) {
    if (isdigit((unsigned char)at[1]))
        return replace(scan, at, name_end(at), HOLE_NODE,
                       scan->lister->nodes.items[number_at(at + 1)] - 1);
    if (scan->context == IN_TUPLE && starts_with(at, TYPE_NAME_START))
        return scan_type_name(scan, at);
    if (scan->context != IN_CODE || !is_needless_attachment(at))
        return at + 1;
    const char *start = at - 1 - (at[-2] == ',');
    return drop(scan, MAX(start, scan->copied), name_end(strchr(at + 1, '!')));
}

static const char *scan_comment(struct scan *scan, const char *at) {
    const char *start = at;
    while (start > scan->copied && start[-1] == ' ')
        start--;
    return drop(scan, start, strchrnul(at, '\n'));
}

/* Returns where to go on. */
static const char *scan_token(struct scan *scan, const char *at) {
    switch (*at) {
    case '"':
        return string_end(at);
    case '@':
        return scan_global(scan, at);
    case '%':
        return scan_local(scan, at, scan->lister->numbers_are_types);
    case '#':
        return scan_hash(scan, at);
    case '!':
        return scan_metadata(scan, at);
    case ';':
        return scan_comment(scan, at);
    case '$':
        return at[-1] == '\n' ? drop(scan, at, at + 1) : at + 1; /* a label */
    default:
        return at + 1;
    }
}

static struct span span_from(const struct lister *lister, size_t start) {
    return (struct span){(uint32_t)start, (uint32_t)(lister->text.size - start)};
}

struct span put_with_holes(struct lister *lister, const char *start, const char *end,
                           enum context context) {
    size_t offset = lister->text.size;
    struct scan scan = {lister, context, start, start, start};
    for (const char *at = start; at < end;)
        at = scan_token(&scan, at);
    drop(&scan, MAX(end, scan.copied), end);
    return span_from(lister, offset);
}

struct span put_plain(struct lister *lister, const char *start, const char *end) {
    size_t offset = lister->text.size;
    buffer_append(&lister->text, start, (size_t)(end - start));
    return span_from(lister, offset);
}
