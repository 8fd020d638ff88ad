/* Merges what the sources of a piece say of themselves as a whole: their named metadata. */
#include "amdgpu/abi/backend.h"
#include "lto/cut/cutter.h"

/* The behaviours of two flags with one key, from LLVM's language reference. With any other, the
 * first prevails: the flags in which units must agree have been checked. */
enum { FLAG_TAKES_MAX = 7, FLAG_TAKES_MIN = 8 };

struct entry {
    uint32_t source;
    uint32_t node;
};

struct merged_list {
    struct bytes name;
    VECTOR(struct entry) entries;
};

typedef VECTOR(struct merged_list) list_vector;

static bool is_called(struct bytes name, const char *text) {
    return bytes_equal(name, bytes_of_string(text));
}

/* The third is for the compiler's host side, and holds the lines of OpenMP's regions. */
static bool is_left_out(struct bytes name) {
    return is_called(name, "llvm.dbg.cu") || is_called(name, "llvm.dependent-libraries") ||
           is_called(name, "omp_offload.info") || is_called(name, "llvm.linker.options");
}

static struct bytes text_of(const struct cutter *cutter, struct entry entry) {
    return fragment_text(listing_of(cutter, entry.source), entry.node);
}

/* A flag is !{i32 BEHAVIOUR, !"KEY", VALUE}. */
struct flag {
    unsigned long behaviour;
    struct bytes key;
    unsigned long number; /* or 0 */
};

static struct flag read_flag(const struct cutter *cutter, struct entry entry) {
    struct bytes bytes = text_of(cutter, entry);
    const char *text = arena_copy(cutter->arena, bytes.data, bytes.size);
    const char *key = strchrnul(text, '"');
    key += *key != '\0';
    return (struct flag){strtoul(text + strlen("!{i32"), NULL, 10),
                         bytes_of(key, strcspn(key, "\"")), strtoul(strrchr(text, ' '), NULL, 10)};
}

/* Those left out say how a module was written, or list calls between its functions. */
static void merge_flag(struct cutter *cutter, struct merged_list *flags, struct entry entry) {
    struct flag flag = read_flag(cutter, entry);
    if (is_called(flag.key, "EnableSplitLTOUnit") || is_called(flag.key, "ThinLTO") ||
        is_called(flag.key, "UnifiedLTO") || is_called(flag.key, "CG Profile"))
        return;
    for (size_t i = 0; entry.source > 0 && i < flags->entries.count; i++) {
        struct flag old = read_flag(cutter, flags->entries.items[i]);
        if (!bytes_equal(old.key, flag.key))
            continue;
        if ((flag.behaviour == FLAG_TAKES_MAX && flag.number > old.number) ||
            (flag.behaviour == FLAG_TAKES_MIN && flag.number < old.number))
            flags->entries.items[i] = entry;
        return;
    }
    VECTOR_PUSH(cutter->arena, &flags->entries, entry);
}

/* An annotation of a kernel goes with the kernel. */
static bool is_of_another_piece(const struct cutter *cutter, struct entry entry) {
    struct bytes rest = text_of(cutter, entry);
    struct bytes plain;
    for (struct hole hole; next_hole(&rest, &plain, &hole);) {
        if (hole.kind != HOLE_MENTION)
            continue;
        uint32_t step = step_for(cutter, entry.source, hole.number, USE_ADDRESS);
        if (step == NO_STEP || cutter->recipe->steps.items[step].action == CUT_DECLARE)
            return true;
    }
    return false;
}

static struct merged_list *list_named(struct arena *arena, list_vector *lists, struct bytes name) {
    for (size_t i = 0; i < lists->count; i++)
        if (bytes_equal(lists->items[i].name, name))
            return &lists->items[i];
    VECTOR_PUSH(arena, lists, (struct merged_list){.name = name});
    return &lists->items[lists->count - 1];
}

static void merge_list(struct cutter *cutter, list_vector *lists, uint32_t source,
                       const struct listed_list *own) {
    struct bytes name = span_text(listing_of(cutter, source), own->name);
    if (is_left_out(name))
        return;
    struct merged_list *list = list_named(cutter->arena, lists, name);
    struct bytes rest = span_text(listing_of(cutter, source), own->nodes);
    struct bytes plain;
    for (struct hole hole; next_hole(&rest, &plain, &hole);) {
        struct entry entry = {source, hole.number};
        if (is_called(name, "llvm.module.flags"))
            merge_flag(cutter, list, entry);
        else if (!is_of_another_piece(cutter, entry))
            VECTOR_PUSH(cutter->arena, &list->entries, entry);
    }
}

/* Returns a hash of the list. Several statements of one name add up. */
static uint64_t put_list(struct cutter *cutter, const struct merged_list *list) {
    struct id_map listed = {0};
    struct fingerprint hash = fingerprint_of(list->name);
    buffer_printf(&cutter->text, "!%.*s = !{", (int)list->name.size, list->name.data);
    for (size_t i = 0; i < list->entries.count; i++) {
        struct entry entry = list->entries.items[i];
        uint32_t number = use_fragment(cutter, HOLE_NODE, entry.source, entry.node);
        if (!id_map_add(cutter->arena, &listed, number))
            continue;
        put_decimal(&cutter->text, listed.count > 1 ? ", !" : "!", number);
        const struct fragment *node =
            &listing_of(cutter, entry.source)->fragments.items[entry.node];
        fingerprint_add(&hash, bytes_of(&node->content, sizeof node->content));
    }
    buffer_puts(&cutter->text, "}\n");
    return hash.words[0];
}

static void put_version(struct cutter *cutter, const struct merged_list *flags) {
    for (size_t i = 0; i < flags->entries.count; i++)
        if (is_called(read_flag(cutter, flags->entries.items[i]).key, BACKEND_VERSION_FLAG))
            return;
    uint32_t number = cutter->counts[HOLE_NODE]++;
    if (cutter->recipe->code_object_version)
        buffer_printf(&cutter->text,
                      "!llvm.module.flags = !{!%u}\n"
                      "!%u = !{i32 1, !\"" BACKEND_VERSION_FLAG "\", i32 %u}\n",
                      number, number,
                      (unsigned)cutter->recipe->code_object_version * BACKEND_VERSION_SCALE);
}

/* The order of the lists in a module depends on how it was read. */
static int by_name(const void *left, const void *right) {
    struct bytes a = ((const struct merged_list *)left)->name;
    struct bytes b = ((const struct merged_list *)right)->name;
    return a.size != b.size ? compare_numbers(a.size, b.size) : memcmp(a.data, b.data, a.size);
}

void put_preamble(struct cutter *cutter, struct cut *cut) {
    list_vector lists = {0};
    for (uint32_t source = 0; source < cutter->recipe->sources.count; source++)
        for (size_t i = 0; i < listing_of(cutter, source)->lists.count; i++)
            merge_list(cutter, &lists, source, &listing_of(cutter, source)->lists.items[i]);
    VECTOR_SORT(&lists, by_name);
    for (size_t i = 0; i < lists.count; i++) {
        if (lists.items[i].entries.count)
            cut->preamble += put_list(cutter, &lists.items[i]);
        cut->stands_alone |= is_called(lists.items[i].name, "llvm.printf.fmts");
    }
    put_version(cutter, list_named(cutter->arena, &lists, bytes_of_string("llvm.module.flags")));
}
