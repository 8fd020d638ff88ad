# docs/performance.md has the figures and the method.

BENCH_PARTS ?= speed scaling threads lds

.PHONY: bench run-bench

bench: ## Time the linker beside ld.lld and full LTO; the first run builds the inputs, in minutes
	+@$(call after_setup,bench) run-bench

run-bench: $(BUILD)/bin/amdgpu-objlink $(BUILD)/bench/floor
	@scripts/bench/run.py $^ $(BUILD)/bench --parts $(BENCH_PARTS)

$(BUILD)/bench/floor: $(BUILD)/obj/scripts/bench/floor.o
	@mkdir -p $(@D)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) $^ -o $@

# Such as RELINK_PARTS='mesh openmp' RELINK_OPTIONS=--rounds=3; scripts/bench/relink.py --help lists them.
RELINK_PARTS   ?=
RELINK_OPTIONS ?=

.PHONY: bench-relink run-bench-relink

bench-relink: ## Hold links of bitcode against the stock LTO link: time, kernels and memory; takes minutes
	+@$(call after_setup,bench) run-bench-relink

run-bench-relink: all
	@scripts/bench/relink.py $(BUILD) $(if $(RELINK_PARTS),--parts $(RELINK_PARTS)) $(RELINK_OPTIONS)
