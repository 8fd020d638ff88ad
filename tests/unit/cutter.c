/* Takes modules apart, and cuts pieces from them by recipes that are written by hand. The texts are
 * as LLVM prints them, with the names that a worker gives to values. */
#include "harness/unit.h"

#include "lto/cut/cut.h"
#include "lto/text/take_apart.h"

#define TARGET "target triple = \"amdgcn-amd-amdhsa\"\n"

enum { MOST_MODULES = 2, GLOBAL_SPACE = 1, CONSTANT_SPACE = 4 };

struct workshop {
    struct listing listings[MOST_MODULES];
    struct recipe recipe;
};

static struct listed_value value_of_letter(char letter) {
    return (struct listed_value){.kind = letter == 'f'   ? VALUE_FUNCTION
                                         : letter == 'a' ? VALUE_ALIAS
                                                         : VALUE_VARIABLE,
                                 .attributes = NO_FRAGMENT,
                                 .promises = NO_FRAGMENT,
                                 .address_space = letter == 'g'   ? GLOBAL_SPACE
                                                  : letter == 'c' ? CONSTANT_SPACE
                                                                  : 0};
}

/* `values` has a letter for each: a function, an alias, or a variable in global or constant memory.
 */
static bool add_module(struct workshop *shop, const char *values, const char *text) {
    uint32_t index = (uint32_t)shop->recipe.sources.count;
    struct listing *listing = &shop->listings[index];
    VECTOR_PUSH(test_arena, &shop->recipe.sources, index);
    for (; *values; values++)
        VECTOR_PUSH(test_arena, &listing->values, value_of_letter(*values));
    return take_apart(test_job, text, listing);
}

static void bind_value(struct workshop *shop, uint32_t source, uint32_t value, uint32_t step) {
    VECTOR_PUSH(test_arena, &shop->recipe.bindings,
                (struct step_binding){source, value, {step, step, step}});
}

static uint32_t add_step(struct workshop *shop, uint32_t source, uint32_t value,
                         enum cut_action action) {
    uint32_t step = (uint32_t)shop->recipe.steps.count;
    VECTOR_PUSH(test_arena, &shop->recipe.steps, (struct step){source, value, .action = action});
    VECTOR_PUSH(test_arena, &shop->recipe.names, "name");
    bind_value(shop, source, value, step);
    return step;
}

static const char *cut_text(const struct workshop *shop) {
    struct cut cut = {0};
    return cut_piece(test_job, &shop->recipe, shop->listings, &cut) ? (const char *)cut.text.data
                                                                    : "";
}

static size_t count_in(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *only_function(const char *values, uint32_t value, const char *text) {
    struct workshop shop = {0};
    if (!add_module(&shop, values, text))
        return "";
    add_step(&shop, 0, value, CUT_DEFINE);
    return cut_text(&shop);
}

static void holes_tell_calls_from_addresses_and_mentions(void) {
    struct workshop shop = {0};
    REQUIRE(add_module(&shop, "ff",
                       TARGET "define void @v0() {\n"
                              "  call void @v1(ptr @v1) ; not @v0\n"
                              "    #dbg_value(ptr @v0, !0, !DIExpression(), !0)\n"
                              "  call void asm \"@v0 !0 #0\", \"\"()\n"
                              "  ret void\n}\n"
                              "declare void @v1(ptr)\n"
                              "!0 = !{}\n"));
    static const enum hole_kind EXPECTED[] = {HOLE_CALL, HOLE_ADDRESS, HOLE_MENTION, HOLE_NODE,
                                              HOLE_NODE};
    struct bytes rest = span_text(shop.listings, shop.listings->values.items[0].body), plain;
    struct hole hole;
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++)
        CU_ASSERT(next_hole(&rest, &plain, &hole) && hole.kind == EXPECTED[i]);
    CU_ASSERT(!next_hole(&rest, &plain, &hole));
}

static void an_unknown_statement_is_an_error(void) {
    CU_ASSERT(!add_module(&(struct workshop){0}, "", TARGET "novelty 7\n"));
    CU_ASSERT(test_reported("unknown kind: novelty 7"));
}

static void a_piece_shows_nothing_of_its_neighbours(void) {
    const char *alone = only_function("f", 0,
                                      TARGET "%struct.a = type { i32 }\n"
                                             "define hidden void @v0(ptr %0) #0 !guid !1 {\n"
                                             "  %2 = load %struct.a, ptr %0, !tbaa !0\n"
                                             "  ret void\n}\n"
                                             "attributes #0 = { nounwind }\n"
                                             "!0 = !{!\"_ZTS1a\"}\n"
                                             "!1 = !{i64 5}\n");
    const char *among_others =
        only_function("gf", 1,
                      "source_filename = \"elsewhere.c\"\n" TARGET "%other = type { i8 }\n"
                      "%\"class.b<int>\" = type { i32 }\n"
                      "@v0 = addrspace(1) global %other zeroinitializer\n"
                      "; Function Attrs: nounwind\n"
                      "define linkonce_odr void @v1(ptr %0) local_unnamed_addr #1 !guid !0 {\n"
                      "  %2 = load %\"class.b<int>\", ptr %0, !tbaa !1\n"
                      "  ret void\n}\n"
                      "attributes #0 = { cold }\n"
                      "attributes #1 = { nounwind }\n"
                      "!0 = !{i64 6}\n"
                      "!1 = !{!\"_ZTS1bIiE\"}\n");
    CU_ASSERT(strstr(alone, "type { i32 }") && strstr(alone, "{ nounwind }"));
    CU_ASSERT_STRING_EQUAL(alone, among_others);
}

static void a_numbered_type_is_no_local_value(void) {
    const char *text = only_function("f", 0,
                                     TARGET "%0 = type { i8 }\n"
                                            "define void @v0(%0 %$0) {\n"
                                            "$1:\n"
                                            "  %$2 = extractvalue %0 %$0, 0\n"
                                            "  ret void\n}\n");
    CU_ASSERT(strstr(text, "%t0 = type { i8 }") && strstr(text, "\n1:\n"));
    CU_ASSERT(strstr(text, "%2 = extractvalue %t0 %0, 0") != NULL);
}

static void a_declaration_has_the_type_and_promises_of_the_definition(void) {
    struct workshop shop = {0};
    REQUIRE(add_module(&shop, "ff",
                       TARGET "define void @v0() {\n  call void @v1(i32 1)\n  ret void\n}\n"
                              "declare void @v1(...)\n"));
    REQUIRE(add_module(&shop, "f",
                       TARGET "define fastcc i32 @v0(i32 %0) #0 {\n  ret i32 %0\n}\n"
                              "attributes #0 = { noinline nounwind memory(argmem: read) }\n"));
    add_step(&shop, 0, 0, CUT_DEFINE);
    bind_value(&shop, 0, 1, add_step(&shop, 1, 0, CUT_DECLARE));
    const char *text = cut_text(&shop);
    CU_ASSERT(strstr(text, "call void @__objlink_1_(i32 1)") != NULL);
    CU_ASSERT(strstr(text, "declare fastcc i32 @__objlink_1_(i32 %0) #0\n") != NULL);
    CU_ASSERT(strstr(text, "#0 = { nounwind memory(argmem: read) }") != NULL);
}

static void a_definition_in_another_address_space_is_cast(void) {
    struct workshop shop = {0};
    REQUIRE(add_module(&shop, "gg",
                       TARGET "@v0 = addrspace(1) global ptr addrspace(1) @v1\n"
                              "@v1 = external addrspace(1) global i32\n"));
    REQUIRE(add_module(&shop, "c", TARGET "@v0 = addrspace(4) constant i32 7\n"));
    add_step(&shop, 0, 0, CUT_DEFINE);
    bind_value(&shop, 0, 1, add_step(&shop, 1, 0, CUT_DECLARE));
    const char *text = cut_text(&shop);
    CU_ASSERT(strstr(text, "addrspacecast (ptr addrspace(4) @__objlink_1_ to ptr addrspace(1))") &&
              strstr(text, "@__objlink_1_ = external addrspace(4) constant i32\n"));
}

static void an_alias_of_a_function_keeps_its_type(void) {
    struct workshop shop = {0};
    REQUIRE(add_module(&shop, "fa",
                       TARGET "@v1 = weak alias ptr addrspace(1) (i32, i8), ptr @v0\n"
                              "define ptr addrspace(1) @v0(i32 %0, i8 %1) {\n  unreachable\n}\n"));
    add_step(&shop, 0, 0, CUT_DEFINE);
    add_step(&shop, 0, 1, CUT_DEFINE);
    CU_ASSERT(strstr(cut_text(&shop), "@__objlink_1_ = alias ptr addrspace(1) (i32, i8), "
                                      "ptr addrspace(0) @__objlink_0_\n") != NULL);
}

static void two_modules_share_intrinsics_and_merge_their_flags(void) {
    struct workshop shop = {0};
    for (uint32_t i = 0; i < MOST_MODULES; i++) {
        REQUIRE(add_module(
            &shop, "f",
            arena_format(test_arena,
                         TARGET "define void @v0() {\n  call void @llvm.trap()\n  ret void\n}\n"
                                "declare void @llvm.trap()%s\n"
                                "!llvm.module.flags = !{!0, !1}\n"
                                "!0 = !{i32 7, !\"most\", i32 %u}\n"
                                "!1 = !{i32 8, !\"least\", i32 %u}\n",
                         i ? " unnamed_addr" : "", 10 + i, 20 + i)));
        add_step(&shop, i, 0, CUT_DEFINE);
    }
    const char *text = cut_text(&shop);
    CU_ASSERT(count_in(text, "declare void @llvm.trap()") == 1);
    CU_ASSERT(count_in(text, "\"most\"") == 1 && strstr(text, "\"most\", i32 11"));
    CU_ASSERT(count_in(text, "\"least\"") == 1 && strstr(text, "\"least\", i32 20"));
}

static void only_metadata_may_name_what_the_recipe_lacks(void) {
    CU_ASSERT(strstr(only_function("ff", 0,
                                   TARGET "define void @v0() !note !0 {\n  ret void\n}\n"
                                          "declare void @v1()\n"
                                          "!0 = !{ptr @v1}\n"),
                     "!{ptr poison}") != NULL);
    CU_ASSERT(!*only_function("ff", 0,
                              TARGET "define ptr @v0() {\n  ret ptr @v1\n}\n"
                                     "declare void @v1()\n"));
    CU_ASSERT(test_reported("a value that its plan does not have"));
}

static bool has_fingerprint(const struct recipe *recipe, struct fingerprint expected) {
    struct fingerprint actual = recipe_fingerprint(test_arena, recipe);
    return bytes_equal(fingerprint_bytes(&actual), fingerprint_bytes(&expected));
}

static void a_recipe_hashes_only_the_names_that_llvm_sees(void) {
    struct workshop shop = {0};
    struct recipe *recipe = &shop.recipe;
    add_step(&shop, 0, 0, CUT_DEFINE);
    struct fingerprint plain = recipe_fingerprint(test_arena, recipe);
    recipe->names.items[0] = "another";
    CU_ASSERT(has_fingerprint(recipe, plain));
    recipe->steps.items[0].attributes = "cold ";
    CU_ASSERT(!has_fingerprint(recipe, plain));
    recipe->steps.items[0].flags = STEP_NAMED;
    struct fingerprint named = recipe_fingerprint(test_arena, recipe);
    recipe->names.items[0] = "a third";
    CU_ASSERT(!has_fingerprint(recipe, named));
}

static void a_name_is_quoted_and_given_once(void) {
    struct workshop shop = {0};
    REQUIRE(add_module(&shop, "f", TARGET "define void @v0() {\n  ret void\n}\n"));
    add_step(&shop, 0, 0, CUT_INTERNAL);
    add_step(&shop, 0, 0, CUT_DECLARE);
    shop.recipe.names.items[0] = shop.recipe.names.items[1] = "a\"b\\\n";
    shop.recipe = recipe_with_names(test_arena, &shop.recipe);
    const char *text = cut_text(&shop);
    CU_ASSERT(strstr(text, "define internal void @\"a\\22b\\5C\\0A\"()") != NULL);
    CU_ASSERT(strstr(text, "declare void @__objlink_1_()") != NULL);
}

UNIT_TESTS(TEST(holes_tell_calls_from_addresses_and_mentions),
           TEST(an_unknown_statement_is_an_error), TEST(a_piece_shows_nothing_of_its_neighbours),
           TEST(a_numbered_type_is_no_local_value),
           TEST(a_declaration_has_the_type_and_promises_of_the_definition),
           TEST(a_definition_in_another_address_space_is_cast),
           TEST(an_alias_of_a_function_keeps_its_type),
           TEST(two_modules_share_intrinsics_and_merge_their_flags),
           TEST(only_metadata_may_name_what_the_recipe_lacks),
           TEST(a_recipe_hashes_only_the_names_that_llvm_sees),
           TEST(a_name_is_quoted_and_given_once));
