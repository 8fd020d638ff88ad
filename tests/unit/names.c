/* Demangling, finding symbols by name, and short names. */
#include "harness/unit.h"

#include "names/glob_set.h"
#include "names/names.h"
#include "names/outline.h"
#include "support/buffer.h"

#include <fnmatch.h>

#define SCALE "_ZN2ns5scaleIfEEvPT_"

static void only_mangled_names_change(void) {
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, SCALE), "void ns::scale<float>(float*)");
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, "f"), "f");
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, "_Z99short"), "_Z99short");
}

/* Each parameter is a template of the one before, twice: 2^30 characters in all. */
static void a_name_that_explodes_stays_mangled(void) {
    struct buffer name = {.arena = test_arena};
    buffer_puts(&name, "_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRST"; *digit; digit++)
        buffer_printf(&name, "S_IS%c_S%c_E", *digit, *digit);
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, buffer_string(&name)), buffer_string(&name));
}

static size_t count_matches(const char *pattern) {
    struct name_index index = {0};
    const char *const symbols[] = {SCALE, "_Z3runPi", "_Z3runPPi", "_Z1tI1VIS0_IiEEEvv"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        name_index_add(test_arena, &index, symbols[i]);
    return name_index_match(test_arena, &index, pattern).count;
}

static void a_name_matches_in_any_spelling(void) {
    CU_ASSERT_EQUAL(count_matches(SCALE), 1);
    CU_ASSERT_EQUAL(count_matches("void ns::scale<float>(float*)"), 1);
    CU_ASSERT_EQUAL(count_matches("ns::scale<float>"), 1);
    CU_ASSERT_EQUAL(count_matches("ns::scale<float>(float*)"), 1);
    CU_ASSERT_EQUAL(count_matches("ns::scale"), 1);
    CU_ASSERT_EQUAL(count_matches("ns::scale<*>"), 1);
    CU_ASSERT_EQUAL(count_matches("ns::scale<int>"), 0);
    CU_ASSERT_EQUAL(count_matches("cale"), 0);
    CU_ASSERT_EQUAL(count_matches("run"), 2);
    CU_ASSERT_EQUAL(count_matches("run(int *)"), 1);
    CU_ASSERT_EQUAL(count_matches("void t<V<V<int>>>()"), 1);
}

/* As above, but each level is the expansion of an empty pack, so it is printed and then erased. */
static void a_name_that_explodes_in_time_alone_stays_mangled(void) {
    const char *digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct buffer name = {.arena = test_arena};
    buffer_puts(&name, "_Z1fIJEEvT_"); /* f is S_, and the pack is S0_ */
    for (int last = 0; last < 2 * 60; last += 2) {
        const char *id = arena_format(test_arena, "S%c%c_", digits[last / 36], digits[last % 36]);
        buffer_printf(&name, "DpFS0_%s%sE", id, id);
        if (last == 2)
            CU_ASSERT_STRING_EQUAL(demangle(test_arena, buffer_string(&name)), "void f<>()");
    }
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, buffer_string(&name)), buffer_string(&name));
}

static void a_hash_of_any_form_is_set_apart(void) {
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, "_ZL5scalePf.intern.0a1b"),
                           "scale(float*) (.intern.0a1b)");
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, "_ZL5scalePf__intern__fe_10"),
                           "scale(float*) (__intern__fe_10)");
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, "_ZL4size.static.9e"), "size (.static.9e)");
    CU_ASSERT_EQUAL(without_unit_hash("run.intern.12ab").size, strlen("run"));
    CU_ASSERT_EQUAL(without_unit_hash("my__static__data").size, strlen("my__static__data"));
}

static bool finds(const char *pattern, const char *symbol) {
    struct name_index index = {0};
    name_index_add(test_arena, &index, symbol);
    return name_index_match(test_arena, &index, pattern).count == 1;
}

/* "Ty9" stands for a mangling that no demangler knows. */
static void the_plain_name_matches_where_the_demangler_fails(void) {
    const char *unknown = "_ZN2ns12_GLOBAL__N_1L4walkB2v2ITy9EEvPi.intern.5f";
    CU_ASSERT_STRING_EQUAL(demangle(test_arena, unknown), unknown);
    CU_ASSERT(finds("ns::(anonymous namespace)::walk", unknown));
    CU_ASSERT(finds("*::walk<*>", unknown));
    CU_ASSERT(finds("walk*", "_Z4walkITy9EvPi"));
    CU_ASSERT(!finds("wal", "_Z4walkITy9EvPi"));
    CU_ASSERT(!finds("walk", "_Z9walk"));

    struct buffer deep = {.arena = test_arena};
    buffer_puts(&deep, "_Z4walkI");
    memset(buffer_extend(&deep, 1 << 20), 'P', 1 << 20);
    buffer_puts(&deep, "iEvv");
    CU_ASSERT(finds("walk", buffer_string(&deep)));
}

static void outlines_keep_their_brackets_balanced(void) {
    const char *name = "a::f<b::c<d<(1 < 2)>>, (8 >> 1), (anonymous namespace)::e>";
    CU_ASSERT_STRING_EQUAL(without_arguments(test_arena, name), "a::f");
    CU_ASSERT_STRING_EQUAL(to_template_depth(test_arena, name, 1),
                           "a::f<b::c<...>, (8 >> 1), (anonymous namespace)::e>");
    CU_ASSERT_STRING_EQUAL(without_namespaces(test_arena, name), "f<c<d<(1 < 2)>>, (8 >> 1), e>");
}

/* Among this many hashes, some start with the same six digits. */
static void a_short_name_finds_its_symbol_alone(void) {
    enum { COUNT = 12000 };
    struct name_index index = {0};
    for (int i = 0; i < COUNT; i++)
        name_index_add(test_arena, &index, arena_format(test_arena, "_ZL3runv.intern.%x", i));
    const char **names = short_names(test_arena, &index, 0);
    size_t longer_tags = 0;
    for (size_t i = 0; i < COUNT; i++) {
        bool is_longer = strlen(names[i]) > strlen("run()#") + FEWEST_TAG_DIGITS;
        longer_tags += is_longer;
        if (!is_longer && i % 1000)
            continue;
        id_vector found = name_index_match(test_arena, &index, names[i]);
        CU_ASSERT(starts_with(names[i], "run()#") && found.count == 1 && found.items[0] == i);
    }
    CU_ASSERT(longer_tags > 0);
}

static void many_globs_try_few_symbols_each(void) {
    enum { COUNT = 5000 };
    struct name_index index = {0};
    for (int i = 0; i < COUNT; i++)
        name_index_add(test_arena, &index, arena_format(test_arena, "_ZN5space6k%05dEPi", i));
    size_t tried = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        const char *glob = arena_format(test_arena, "sp?ce::*k%05u(*", i);
        id_vector found = name_index_match(test_arena, &index, glob);
        CU_ASSERT(found.count == 1 && found.items[0] == i);
        tried += name_index_candidates(&index, glob).count;
    }
    CU_ASSERT(tried < (size_t)COUNT * COUNT / 100);
    CU_ASSERT_EQUAL(name_index_match(test_arena, &index, "*k0001[0123](*").count, 4);
    CU_ASSERT_EQUAL(name_index_match(test_arena, &index, "*k\\00012*").count, 1);
    CU_ASSERT_EQUAL(name_index_match(test_arena, &index, "*").count, COUNT);
}

static bool is_among(const id_vector *numbers, uint32_t number) {
    for (size_t i = 0; i < numbers->count; i++)
        if (numbers->items[i] == number)
            return true;
    return false;
}

static void a_name_tries_few_of_many_globs(void) {
    enum { COUNT = 5000 };
    string_vector globs = {0};
    for (int i = 0; i < COUNT; i++)
        VECTOR_PUSH(test_arena, &globs,
                    arena_format(test_arena, i % 2 ? "_ZN5space*k%dE*" : "[_a]ZN5sp?ce6k%dEPi", i));
    struct glob_set set = glob_set_of(test_arena, &globs);
    size_t tried = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        id_vector candidates = {0};
        glob_set_candidates(test_arena, &set, arena_format(test_arena, "_ZN5space6k%uEPi", i),
                            &candidates);
        CU_ASSERT(is_among(&candidates, i));
        tried += candidates.count;
    }
    CU_ASSERT(tried < (size_t)COUNT * 10);
}

static const char *text_numbered(unsigned number, const char *alphabet) {
    struct buffer text = {.arena = test_arena};
    for (; number; number = (number - 1) / (unsigned)strlen(alphabet))
        buffer_append(&text, &alphabet[(number - 1) % strlen(alphabet)], 1);
    return buffer_string(&text);
}

/* All globs of up to five characters on all names of up to two, as the C library matches them. */
static void a_glob_that_matches_is_a_candidate(void) {
    enum { GLOBS = 37448, NAMES = 42 };
    string_vector globs = {0};
    for (unsigned i = 1; i <= GLOBS; i++)
        VECTOR_PUSH(test_arena, &globs, text_numbered(i, "ab*?[]!\\"));
    struct glob_set set = glob_set_of(test_arena, &globs);
    size_t missed = 0;
    for (unsigned n = 1; n <= NAMES; n++) {
        const char *name = text_numbered(n, "ab[]!\\");
        id_vector candidates = {0};
        glob_set_candidates(test_arena, &set, name, &candidates);
        bool *is_tried = ARENA_ARRAY(test_arena, bool, GLOBS);
        for (size_t i = 0; i < candidates.count; i++)
            is_tried[candidates.items[i]] = true;
        for (size_t i = 0; i < GLOBS; i++)
            missed += !is_tried[i] && fnmatch(globs.items[i], name, 0) == 0;
    }
    CU_ASSERT_EQUAL(missed, 0);
}

static void names_cannot_steer_a_terminal(void) {
    CU_ASSERT_STRING_EQUAL(printable(test_arena, "a\x1b[2J\n\xc3\xa9\xff\xc2\x9b"),
                           "a?[2J?\xc3\xa9\x3f\x3f\x3f");
}

UNIT_TESTS(TEST(only_mangled_names_change), TEST(a_name_that_explodes_stays_mangled),
           TEST(a_name_that_explodes_in_time_alone_stays_mangled),
           TEST(a_name_matches_in_any_spelling), TEST(a_hash_of_any_form_is_set_apart),
           TEST(the_plain_name_matches_where_the_demangler_fails),
           TEST(outlines_keep_their_brackets_balanced), TEST(a_short_name_finds_its_symbol_alone),
           TEST(many_globs_try_few_symbols_each), TEST(a_name_tries_few_of_many_globs),
           TEST(a_glob_that_matches_is_a_candidate), TEST(names_cannot_steer_a_terminal));
