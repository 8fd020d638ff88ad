# The program that runs LLVM. The library carries it as bytes, so it is never installed. It takes only
# what it uses of the lower layers, and so needs no library but libc and libelf.

WORKER_BASE := $(filter src/system/% src/support/% src/lto/protocol/% src/lto/text/% src/lto/object/% src/lto/dwarf/% src/format/% src/llvm/% amdgpu/abi/%,$(LIBRARY_SOURCES))

$(BUILD)/obj/worker-base.a: $(call objects_of,$(WORKER_BASE))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/obj/amdgpu-objlink-worker: $(call objects_of,$(WORKER_SOURCES)) $(BUILD)/obj/worker-base.a
	$(CC) $(CODE_FLAGS) $(LDFLAGS) $^ -Wl,--as-needed,--strip-debug $(COMMAND_LIBS) -o $@

$(WORKER): src/lto/run/worker_program.S $(BUILD)/obj/amdgpu-objlink-worker
	$(CC) -DWORKER_FILE='"$(BUILD)/obj/amdgpu-objlink-worker"' -c $< -o $@
