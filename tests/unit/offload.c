#include "harness/unit.h"

#include "amdgpu/abi/target_id.h"
#include "offload/bundle.h"
#include "offload/offload_binary.h"

static struct bytes copy_of(struct bytes content, size_t size) {
    return bytes_of(arena_copy(test_arena, content.data, size), size);
}

static struct bytes some_binary(void) {
    struct offload_image image = {IMAGE_BITCODE, OFFLOAD_HIP, "amdgcn-amd-amdhsa", "gfx90a:xnack+",
                                  .content = LITERAL("code")};
    uint64_t offset;
    return offload_binary_write(test_arena, &image, &offset);
}

static struct bytes some_bundle(void) {
    struct bundle_entry entries[] = {{.id = "host-x86_64-unknown-linux-gnu-"},
                                     {"hip-amdgcn-amd-amdhsa--gfx90a", LITERAL("code"), 0}};
    return bundle_write(test_arena, entries, COUNT_OF(entries));
}

static void no_part_of_a_binary_is_taken_for_one(void) {
    struct bytes whole = some_binary();
    offload_image_vector images = {0};
    for (size_t size = 1; size < whole.size; size++)
        CU_ASSERT(!offload_binary_read(test_job, "x", copy_of(whole, size), &images));
    REQUIRE(offload_binary_read(test_job, "x", whole, &images) && images.count == 1);
    CU_ASSERT_STRING_EQUAL(images.items[0].arch, "gfx90a:xnack+");
    CU_ASSERT(bytes_equal(images.items[0].content, LITERAL("code")));
}

/* Every 64-bit word after the magic and before the strings is a size, a count or an offset, apart
 * from the entry's first. */
static void no_field_of_a_binary_may_wrap(void) {
    enum { KINDS_AT = 32, STRINGS_AT = 104 };
    struct bytes whole = some_binary();
    for (size_t at = 8; at < STRINGS_AT; at += 8) {
        struct bytes changed = copy_of(whole, whole.size);
        store64((uint8_t *)changed.data + at, UINT64_MAX - 3);
        CU_ASSERT_EQUAL(offload_binary_read(test_job, "x", changed, &(offload_image_vector){0}),
                        at == KINDS_AT);
    }
}

static void no_part_of_a_bundle_is_taken_for_one(void) {
    struct bytes forms[] = {some_bundle(), {0}};
    REQUIRE(bundle_compress(test_job, forms[0], 0, &forms[1]));
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (size_t size = 1; size < forms[i].size; size += size < 200 ? 1 : 97)
            CU_ASSERT(
                !bundle_read(test_job, "x", copy_of(forms[i], size), &(bundle_entry_vector){0}));
        bundle_entry_vector entries = {0};
        REQUIRE(bundle_read(test_job, "x", forms[i], &entries) && entries.count == 2);
        CU_ASSERT(bytes_equal(entries.items[1].content, LITERAL("code")));
    }
}

static void a_compressed_bundle_is_bounded_and_checked(void) {
    enum { PLAIN_SIZE_AT = 12, HASH_AT = 16 };
    struct bytes whole;
    REQUIRE(bundle_compress(test_job, some_bundle(), 0, &whole));
    struct bytes huge = copy_of(whole, whole.size);
    store32((uint8_t *)huge.data + PLAIN_SIZE_AT, UINT32_MAX);
    CU_ASSERT(!bundle_read(test_job, "x", huge, &(bundle_entry_vector){0}));
    CU_ASSERT(test_reported("past the limit"));
    ((uint8_t *)whole.data)[HASH_AT] ^= 1;
    CU_ASSERT(!bundle_read(test_job, "x", whole, &(bundle_entry_vector){0}));
    CU_ASSERT(test_reported("hash does not match"));
}

static const char *narrowed(const char *first, const char *second) {
    struct target_name a;
    struct target_name b;
    if (!target_name_parse(test_arena, first, &a) || !target_name_parse(test_arena, second, &b))
        return "malformed";
    return target_name_narrow(&a, &b) ? target_name_id(test_arena, &a) : "nowhere";
}

static void target_ids_meet_where_both_run(void) {
    CU_ASSERT_STRING_EQUAL(narrowed("gfx90a:xnack+", "gfx90a:sramecc-"), "gfx90a:sramecc-:xnack+");
    CU_ASSERT_STRING_EQUAL(narrowed("generic", "gfx9-generic"), "gfx9-generic");
    CU_ASSERT_STRING_EQUAL(narrowed("gfx90a:xnack+", "gfx90a:xnack-"), "nowhere");
    CU_ASSERT_STRING_EQUAL(narrowed("gfx90a", "gfx90c"), "nowhere");
    CU_ASSERT_STRING_EQUAL(narrowed("gfx90a:xnack+:xnack-", ""), "malformed");
    CU_ASSERT_STRING_EQUAL(narrowed("gfx90a:", ""), "malformed");
}

UNIT_TESTS(TEST(no_part_of_a_binary_is_taken_for_one), TEST(no_field_of_a_binary_may_wrap),
           TEST(no_part_of_a_bundle_is_taken_for_one),
           TEST(a_compressed_bundle_is_bounded_and_checked), TEST(target_ids_meet_where_both_run));
