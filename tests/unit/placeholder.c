#include "harness/unit.h"

#include "lto/protocol/placeholder.h"

static const char *fill(const char *text) {
    const char *names[] = {"first", "__objlink_0_"};
    return fill_placeholders(test_arena, text, &(string_vector){names, COUNT_OF(names), 0});
}

static void names_are_filled_in_wherever_llvm_puts_them(void) {
    CU_ASSERT_STRING_EQUAL(fill("__objlink_0_"), "first");
    CU_ASSERT_STRING_EQUAL(fill(".text.__objlink_0_"), ".text.first");
    CU_ASSERT_STRING_EQUAL(fill("__objlink_0_.kd"), "first.kd");
    CU_ASSERT_STRING_EQUAL(fill("__objlink_0___objlink_0_7"), "firstfirst7");
}

static void a_name_is_not_filled_again(void) {
    CU_ASSERT_STRING_EQUAL(fill("__objlink_1_"), "__objlink_0_");
}

static void other_text_stays(void) {
    static const char *const TEXTS[] = {"",
                                        "__objlink",
                                        "__objlink_",
                                        "__objlink_0",
                                        "__objlink_2_",
                                        "__objlink_+0_",
                                        "__objlink.held",
                                        "__objlink_18446744073709551616_"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        CU_ASSERT_STRING_EQUAL(fill(TEXTS[i]), TEXTS[i]);
}

static void a_tag_tells_the_member_and_comes_off(void) {
    static const uint32_t MEMBERS[] = {0, 7, 120};
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
        const char *tagged = tag_placeholder(test_arena, "__objlink_31_", MEMBERS[i]);
        const char *derived = arena_format(test_arena, "switch.table.%s.%s", tagged, tagged);
        CU_ASSERT(member_of_name(derived) == MEMBERS[i]);
        CU_ASSERT_STRING_EQUAL(untag_placeholders(test_arena, derived),
                               "switch.table.__objlink_31_.__objlink_31_");
    }
    CU_ASSERT(member_of_name("__objlink_31_") == NO_MEMBER);
    CU_ASSERT(member_of_name(".rodata") == NO_MEMBER);
}

UNIT_TESTS(TEST(names_are_filled_in_wherever_llvm_puts_them), TEST(a_name_is_not_filled_again),
           TEST(other_text_stays), TEST(a_tag_tells_the_member_and_comes_off));
