# docs/testing.md describes the tests.

TESTS ?=
UNITS ?=

# Each tests/unit/NAME.c is a CUnit program. Each tests/programs/NAME.c is a command for lit tests.
UNIT_TESTS    := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(wildcard tests/unit/*.c))
TEST_PROGRAMS := $(patsubst tests/programs/%.c,$(BUILD)/tests/bin/%,$(wildcard tests/programs/*.c))

.PHONY: test test-programs run-tests

test: ## Run all tests, or the lit tests under TESTS=PATH and the unit tests UNITS=NAME
	+@$(call after_setup,test) run-tests

test-programs: all $(UNIT_TESTS) $(TEST_PROGRAMS) $(patsubst tests/preload/%.c,$(BUILD)/tests/lib/%.so,$(wildcard tests/preload/*.c))

run-tests: test-programs
	@BUILD='$(BUILD)' SANITIZE='$(SANITIZE)' scripts/run-tests \
	    $(if $(TESTS),--unit $(UNITS:%=$(BUILD)/tests/unit/%) --lit $(TESTS),--unit $(UNIT_TESTS) --lit tests/lit)

$(BUILD)/tests/unit/%: $(call objects_of,tests/unit/%.c $(wildcard tests/unit/harness/*.c)) $(INTERNAL)
	@mkdir -p $(@D)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) $^ $(LIBS) -lcunit -o $@

$(BUILD)/tests/bin/%: $(BUILD)/obj/tests/programs/%.o $(INTERNAL)
	@mkdir -p $(@D)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/lib/%.so: tests/preload/%.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(WARNINGS) -shared -fPIC $< -ldl -o $@
