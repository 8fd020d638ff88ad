# docs/testing.md describes the interpreter and the programs that it runs.

SEEDS_TO_RUN ?= 1-1000
SEEDS_FOR_CI := 1-100
LLVM_LIB      = $(shell $(LLVM_CONFIG) --libdir)
RUNNERS      := $(BUILD)/tests/bin/run-kernels $(BUILD)/tests/bin/run-on-host

.PHONY: test-seeded test-seeded-ci run-test-seeded

test-seeded: ## Link and run the seeded programs SEEDS_TO_RUN (1-1000), with RUN_OPTIONS
	+@$(call after_setup,test) run-test-seeded

test-seeded-ci:
	+@$(MAKE) --no-print-directory test-seeded SEEDS_TO_RUN=$(SEEDS_FOR_CI)

run-test-seeded: all $(RUNNERS)
	@tests/seeded/run --build=$(BUILD) $(RUN_OPTIONS) $(SEEDS_TO_RUN)

test-programs: $(RUNNERS)

# The interpreter takes nothing from the linker, so that the two cannot share a mistake.
$(BUILD)/tests/bin/run-kernels: $(call objects_of,$(wildcard tests/emulator/*.c) \
    $(addprefix tests/emulator/command/,main.c device.c))
	@mkdir -p $(@D)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(LIBS) -L$(LLVM_LIB) -Wl,-rpath,$(LLVM_LIB) -lLLVM -lm -o $@

$(BUILD)/tests/bin/run-on-host: $(call objects_of,$(addprefix tests/emulator/,base.c command/main.c command/host.c))
	@mkdir -p $(@D)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) -rdynamic $^ -ldl -o $@
