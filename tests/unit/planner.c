/* The planner, on programs that are one summary. Their values need no symbols. */
#include "harness/unit.h"

#include "lto/plan/contents.h"

/* In instructions. Whatever the planner's limits are tuned to, they lie between these. */
enum { TINY = 10, HUGE = 1000000, MANY_KERNELS = 2 * FEW_KERNELS, MOST_VALUES = 64 };
enum { WITHOUT_OBJECT_LINKING = 22, WITH_OBJECT_LINKING = 23, ABSENT = -1 };

struct sketch {
    struct lto_options options;
    struct resolution resolution;
    struct object object;
    struct lto_module module;
    struct lto_modules modules;
    struct buffer strings;
    VECTOR(struct summary_reference) references[MOST_VALUES];
};

static uint32_t add_string(struct sketch *sketch, const char *text) {
    uint32_t offset = (uint32_t)sketch->strings.size;
    buffer_append(&sketch->strings, text, strlen(text) + 1);
    return offset;
}

static struct sketch *start_sketch(uint64_t release) {
    struct sketch *sketch = ARENA_NEW(test_arena, struct sketch);
    struct bitcode_module *bitcode = ARENA_NEW(test_arena, struct bitcode_module);
    bitcode->features = "";
    sketch->options = LTO_DEFAULTS;
    sketch->object.module = bitcode;
    sketch->module = (struct lto_module){&sketch->object, "unit.o", .summary.release = release};
    sketch->modules =
        (struct lto_modules){&sketch->module,     1,
                             &sketch->resolution, &sketch->options,
                             "gfx1100",           processor_by_name(LITERAL("gfx1100"))->family,
                             .features = "",      .library_features = ""};
    sketch->strings.arena = test_arena;
    add_string(sketch, "");
    return sketch;
}

static uint32_t add_value(struct sketch *sketch, enum value_kind kind, uint32_t flags,
                          uint64_t size) {
    uint32_t id = (uint32_t)sketch->module.summary.values.count;
    uint32_t name = add_string(sketch, arena_format(test_arena, "value%u", id));
    VECTOR_PUSH(test_arena, &sketch->module.summary.values,
                (struct summary_value){size, .name = name, .flags = flags, .kind = kind,
                                       .smallest_workgroup = 1, .largest_workgroup = 256});
    return id;
}

static struct summary_value *value_at(struct sketch *sketch, uint32_t id) {
    return &sketch->module.summary.values.items[id];
}

static uint32_t function(struct sketch *sketch, uint32_t flags, uint64_t size) {
    return add_value(sketch, VALUE_FUNCTION, VALUE_DEFINED | VALUE_NAMES_PROCESSOR | flags, size);
}

static uint32_t large_function(struct sketch *sketch) {
    return function(sketch, VALUE_NEVER_INLINED, HUGE);
}

static uint32_t variable(struct sketch *sketch, uint32_t flags) {
    return add_value(sketch, VALUE_VARIABLE, VALUE_DEFINED | flags, sizeof(int));
}

static void calls(struct sketch *sketch, uint32_t caller, uint32_t callee) {
    VECTOR_PUSH(test_arena, &sketch->references[caller],
                (struct summary_reference){callee, .calls = 1});
}

static void points_to(struct sketch *sketch, uint32_t user, uint32_t used) {
    VECTOR_PUSH(test_arena, &sketch->references[user],
                (struct summary_reference){used, .takes_address = true});
}

static uint32_t kernel(struct sketch *sketch) {
    return function(sketch, VALUE_KERNEL, TINY);
}

static uint32_t kernel_calling(struct sketch *sketch, uint32_t callee) {
    uint32_t caller = kernel(sketch);
    calls(sketch, caller, callee);
    return caller;
}

/* Returns the last of them. */
static uint32_t many_kernels_calling(struct sketch *sketch, uint32_t callee) {
    for (int i = 1; i < MANY_KERNELS; i++)
        kernel_calling(sketch, callee);
    return kernel_calling(sketch, callee);
}

static const struct plan *plan_sketch(struct sketch *sketch) {
    struct module_summary *summary = &sketch->module.summary;
    summary->strings = buffer_bytes(&sketch->strings);
    for (uint32_t id = 0; id < summary->values.count; id++) {
        value_at(sketch, id)->first_reference = (uint32_t)summary->references.count;
        value_at(sketch, id)->reference_count = (uint32_t)sketch->references[id].count;
        for (size_t i = 0; i < sketch->references[id].count; i++)
            VECTOR_PUSH(test_arena, &summary->references, sketch->references[id].items[i]);
    }
    const string_vector none = {0};
    return plan_program(test_job, read_program(test_job, &sketch->modules, &none), &none, NULL);
}

static struct piece_plan piece_of(const struct plan *plan, uint32_t member) {
    return plan_piece(test_arena, plan, plan->partition->home[member]);
}

/* The first step for `value` in the piece of `member`; or one whose action is ABSENT. */
static struct step step_in(const struct plan *plan, uint32_t member, uint32_t value) {
    struct recipe recipe = piece_of(plan, member).recipe;
    for (size_t i = 0; i < recipe.steps.count; i++)
        if (recipe.steps.items[i].value == value)
            return recipe.steps.items[i];
    return (struct step){.action = (uint32_t)ABSENT};
}

static bool has_attribute(struct step step, const char *text) {
    return step.attributes && strstr(step.attributes, text);
}

static void dead_code_has_no_home(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    uint32_t dead = large_function(sketch), behind_dead = large_function(sketch);
    uint32_t used = function(sketch, VALUE_USED, TINY);
    calls(sketch, dead, behind_dead);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(!group_of(plan->partition, dead) && !group_of(plan->partition, behind_dead));
    CU_ASSERT(group_of(plan->partition, used)->is_root);
}

static void small_callees_are_copied_and_large_ones_shared(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    uint32_t small = function(sketch, 0, TINY), large = large_function(sketch);
    uint32_t calls_small = many_kernels_calling(sketch, small);
    uint32_t calls_large = many_kernels_calling(sketch, large);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(step_in(plan, calls_small, small).action == CUT_INTERNAL);
    CU_ASSERT(step_in(plan, calls_small, large).action == (uint32_t)ABSENT);
    CU_ASSERT(piece_of(plan, calls_small).flags & COMPILE_SEPARABLE);
    CU_ASSERT(step_in(plan, calls_large, large).action == CUT_DECLARE);
    CU_ASSERT(step_in(plan, large, large).action == CUT_DEFINE);
    CU_ASSERT(!(piece_of(plan, large).flags & COMPILE_SEPARABLE));
}

static void only_unwritten_variables_are_folded(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    const uint32_t folded[] = {variable(sketch, VALUE_CONSTANT), variable(sketch, 0)};
    const uint32_t loaded[] = {variable(sketch, VALUE_MAY_BE_WRITTEN), variable(sketch, VALUE_USED),
                               variable(sketch, VALUE_CONSTANT | VALUE_SET_BY_HOST)};
    uint32_t user = kernel(sketch);
    for (uint32_t id = 0; id < user; id++)
        points_to(sketch, user, id);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    for (size_t i = 0; i < COUNT_OF(folded); i++)
        CU_ASSERT(step_in(plan, user, folded[i]).action == CUT_IMPORT);
    for (size_t i = 0; i < COUNT_OF(loaded); i++) {
        struct step step = step_in(plan, user, loaded[i]);
        CU_ASSERT(step.action == CUT_DECLARE && !(step.flags & STEP_CONSTANT));
    }
}

static void a_small_kernel_gets_no_copy_of_a_large_table(void) {
    for (uint64_t release = WITHOUT_OBJECT_LINKING; release <= WITH_OBJECT_LINKING; release++) {
        struct sketch *sketch = start_sketch(release);
        uint32_t table = variable(sketch, VALUE_CONSTANT), user = kernel(sketch);
        value_at(sketch, table)->size = 1 << 16;
        points_to(sketch, user, table);
        const struct plan *plan = plan_sketch(sketch);
        CU_ASSERT(plan && step_in(plan, user, table).action == CUT_DECLARE);
    }
}

static void a_store_through_an_alias_counts(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    uint32_t body = variable(sketch, 0), reader = kernel(sketch), writer = kernel(sketch);
    uint32_t alias = add_value(sketch, VALUE_ALIAS, VALUE_DEFINED, 0);
    points_to(sketch, alias, body);
    points_to(sketch, reader, body);
    points_to(sketch, writer, alias);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(step_in(plan, reader, body).action == CUT_DECLARE);
    CU_ASSERT(step_in(plan, writer, alias).action == CUT_EXPAND);
}

static void a_copy_never_stands_for_an_address(void) {
    struct sketch *sketch = start_sketch(WITHOUT_OBJECT_LINKING);
    uint32_t callee = function(sketch, 0, TINY), user = kernel(sketch);
    VECTOR_PUSH(test_arena, &sketch->references[user], (struct summary_reference){callee, 1, true});
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    struct recipe recipe = piece_of(plan, user).recipe;
    const struct step_binding *binding = recipe.bindings.items;
    while (binding->value != callee)
        binding++;
    CU_ASSERT(recipe.steps.items[binding->steps[USE_CALL]].action == CUT_INTERNAL);
    CU_ASSERT(recipe.steps.items[binding->steps[USE_ADDRESS]].action == CUT_DECLARE);
}

static void a_callee_suits_all_its_kernels(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    uint32_t shared = large_function(sketch), addressed = large_function(sketch);
    uint32_t wide = many_kernels_calling(sketch, shared);
    value_at(sketch, wide)->largest_workgroup = 512;
    points_to(sketch, many_kernels_calling(sketch, addressed), addressed);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(has_attribute(step_in(plan, shared, shared), "\"1,512\""));
    CU_ASSERT(has_attribute(step_in(plan, addressed, addressed), "\"1,1024\""));
}

static void an_input_is_unused_only_if_no_callee_may_use_it(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    VECTOR_PUSH(test_arena, &sketch->module.summary.inputs, "no-first");
    VECTOR_PUSH(test_arena, &sketch->module.summary.inputs, "no-second");
    uint32_t outer = large_function(sketch), inner = large_function(sketch);
    uint32_t open = large_function(sketch), user = many_kernels_calling(sketch, outer);
    value_at(sketch, outer)->unused_inputs = value_at(sketch, open)->unused_inputs = 3;
    value_at(sketch, inner)->unused_inputs = 1;
    calls(sketch, outer, inner);
    calls(sketch, open, add_value(sketch, VALUE_FUNCTION, 0, 0));
    uint32_t open_user = many_kernels_calling(sketch, open);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(has_attribute(step_in(plan, user, outer), "no-first"));
    CU_ASSERT(!has_attribute(step_in(plan, user, outer), "no-second"));
    CU_ASSERT(step_in(plan, open_user, open).action == CUT_DECLARE);
    CU_ASSERT(!has_attribute(step_in(plan, open_user, open), "no-"));
}

static uint32_t function_with_lds(struct sketch *sketch) {
    uint32_t user = large_function(sketch);
    points_to(sketch, user, variable(sketch, VALUE_LDS));
    return user;
}

static void only_kernels_whose_lds_crosses_get_copies(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    const uint32_t helpers[] = {function_with_lds(sketch), function_with_lds(sketch),
                                function_with_lds(sketch)};
    uint32_t apart = function_with_lds(sketch), user = many_kernels_calling(sketch, apart);
    uint32_t pairs[COUNT_OF(helpers)];
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        pairs[i] = kernel_calling(sketch, helpers[i]);
        calls(sketch, pairs[i], helpers[(i + 1) % COUNT_OF(helpers)]);
    }
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        CU_ASSERT(step_in(plan, pairs[i], helpers[i]).action == CUT_INTERNAL);
    CU_ASSERT(step_in(plan, user, apart).action == CUT_DECLARE);
}

static void indirect_callers_join_the_pool(void) {
    struct sketch *sketch = start_sketch(WITHOUT_OBJECT_LINKING);
    uint32_t target = function(sketch, 0, TINY), storer = kernel(sketch);
    uint32_t caller = kernel_calling(sketch, function(sketch, VALUE_CALLS_INDIRECTLY, TINY));
    points_to(sketch, storer, target);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan && plan->partition->strategy.is_closed);
    CU_ASSERT(group_of(plan->partition, target)->kind == GROUP_POOL);
    CU_ASSERT(group_of(plan->partition, caller)->kind == GROUP_POOL);
    CU_ASSERT(group_of(plan->partition, storer)->kind == GROUP_KERNEL);
    CU_ASSERT(step_in(plan, caller, target).flags & STEP_HELD);
}

static void closed_kernels_share_one_copy_of_a_large_callee(void) {
    struct sketch *sketch = start_sketch(WITHOUT_OBJECT_LINKING);
    uint32_t large = large_function(sketch), user = many_kernels_calling(sketch, large);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(group_of(plan->partition, user)->members.count == MANY_KERNELS);
    CU_ASSERT(step_in(plan, user, large).action == CUT_INTERNAL);
    CU_ASSERT(piece_of(plan, user).flags & COMPILE_CLOSED);
}

static void linked_constants_stay_together(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    uint32_t last = function(sketch, 0, TINY), first = last + 1;
    for (int i = 0; i < 20; i++, last++)
        points_to(sketch, variable(sketch, VALUE_CONSTANT), last);
    points_to(sketch, kernel(sketch), last);
    const struct plan *plan = plan_sketch(sketch);
    REQUIRE(plan);
    CU_ASSERT(group_of(plan->partition, first)->members.count == 20);
}

static void a_call_between_wave_sizes_is_refused(void) {
    struct sketch *sketch = start_sketch(WITH_OBJECT_LINKING);
    uint32_t wide = function(sketch, 0, TINY);
    value_at(sketch, wide)->features = add_string(sketch, "+wavefrontsize64");
    kernel_calling(sketch, wide);
    CU_ASSERT(!plan_sketch(sketch));
    CU_ASSERT(test_reported("runs in wave32 mode, but calls 'value0'"));
}

UNIT_TESTS(TEST(dead_code_has_no_home), TEST(small_callees_are_copied_and_large_ones_shared),
           TEST(only_unwritten_variables_are_folded),
           TEST(a_small_kernel_gets_no_copy_of_a_large_table),
           TEST(a_store_through_an_alias_counts), TEST(a_copy_never_stands_for_an_address),
           TEST(a_callee_suits_all_its_kernels),
           TEST(an_input_is_unused_only_if_no_callee_may_use_it),
           TEST(only_kernels_whose_lds_crosses_get_copies), TEST(indirect_callers_join_the_pool),
           TEST(closed_kernels_share_one_copy_of_a_large_callee),
           TEST(linked_constants_stay_together), TEST(a_call_between_wave_sizes_is_refused));
