# Formatting, static analysis and warnings, over the product, its tests and its examples.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY   ?= clang-tidy-22

C_FILES := $(sort $(shell find amdgpu include src $(wildcard tests examples) -name '*.[ch]') scripts/bench/floor.c)
scripts_of = $(shell grep -rlzP '\A\x23!.*\b$(1)\n' scripts $(wildcard .ci tests examples))

# A test or an example keeps code for the GPU in a folder called "device". It is formatted, but not analysed.
DEVICE_SOURCES := $(foreach file,$(filter tests/% examples/%,$(C_FILES)),$(if $(findstring /device/,$(file)),$(file)))
HOST_SOURCES   := $(filter-out $(DEVICE_SOURCES),$(filter %.c,$(C_FILES)))
PYTHON_FILES    = $(sort $(call scripts_of,python3) \
    $(shell find scripts $(wildcard tests examples) -name '*.py' -o -name lit.local.cfg))

.PHONY: lint format run-lint check-layers check-format check-tidy check-scripts check-python check-warnings

lint: ## Check the layers, formatting, clang-tidy, shellcheck, mypy, flake8 and compiler warnings
	+@$(call after_setup,lint) --keep-going run-lint

format: ## Format the C files in place
	@scripts/setup lint -- $(CLANG_FORMAT) -i $(C_FILES)

run-lint: check-layers check-format check-scripts check-python check-warnings check-tidy

check-layers:
	@scripts/check-layers

check-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)

check-scripts:
	@shellcheck --external-sources $(call scripts_of,(ba)?sh)
	@mypy --strict --scripts-are-modules --no-error-summary --cache-dir=$(BUILD)/lint/mypy \
	    $(sort $(filter scripts/%,$(call scripts_of,python3)) $(shell find scripts -name '*.py'))

check-python:
	@scripts/embedded-python $(BUILD)/lint/python $(shell find $(wildcard tests) scripts -name '*.test')
	@flake8 --jobs=1 $(PYTHON_FILES)
	@flake8 --jobs=1 --extend-ignore=E203,E3,E4,E7,W391 $(BUILD)/lint/python

check-warnings: $(HOST_SOURCES:%.c=$(BUILD)/lint/%.o)
check-tidy: $(HOST_SOURCES:%.c=$(BUILD)/lint/%.tidy)

$(BUILD)/lint/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(COMPILE_FLAGS) $(WARNINGS) -Werror -O2 -MMD -MP -c $< -o $@

# The object is out of date whenever a header of the source is.
$(BUILD)/lint/%.tidy: %.c $(BUILD)/lint/%.o .clang-tidy
	@$(CLANG_TIDY) --quiet $< -- $(COMPILE_FLAGS) $(WARNINGS) -fno-caret-diagnostics
	@touch $@

-include $(wildcard $(HOST_SOURCES:%.c=$(BUILD)/lint/%.d))
