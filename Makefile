# `make` builds the commands and the library; `make help` lists the other targets.

BUILD    ?= build
CFLAGS   ?= -O2 -g
SANITIZE ?=
VERSION  := $(shell sed -n 's/^\#define OBJLINK_VERSION "\(.*\)"/\1/p' include/amdgpu-objlink.h)

# pkg-config knows msgpack-c as "msgpack" up to release 5.
MSGPACK      := $(shell pkg-config --exists msgpack-c 2>/dev/null && echo msgpack-c || echo msgpack)
PACKAGES     := libelf $(MSGPACK) zlib libzstd libmd
LLVM_CONFIG  ?= $(firstword $(shell for tool in llvm-config-23 llvm-config-22 llvm-config; do \
                    command -v $$tool; done) false)
LLVM_INCLUDE ?= $(shell $(LLVM_CONFIG) --includedir)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
COMPILE_FLAGS := -std=c11 -D_GNU_SOURCE -Iinclude -Isrc -I. $(addprefix -isystem ,$(LLVM_INCLUDE)) \
    $(shell pkg-config --cflags $(PACKAGES) 2>/dev/null) $(CPPFLAGS)
CODE_FLAGS := -pthread -fPIC -fvisibility=hidden $(CFLAGS) \
    $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -ldl $(LDLIBS)

# Loading those libraries is a tenth of a small link, so the commands take their archives where the
# compiler has them. STATIC_LIBS=no is for distributions, which update each library on its own.
STATIC_LIBS ?= yes
archive_for  = $(or $(filter /%,$(shell $(CC) -print-file-name=$(1:-l%=lib%.a))),$(1))
COMMAND_LIBS = $(if $(filter yes,$(STATIC_LIBS)), \
    $(foreach word,$(LIBS),$(if $(filter -l%,$(word)),$(call archive_for,$(word)),$(word))),$(LIBS))

objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# Each src/tools/amdgpu-*.c is a command. The rest of it, src/inspect and src/wrapper serve commands alone.
MAIN_SOURCES    := $(wildcard src/tools/amdgpu-*.c)
COMMAND_SOURCES := $(filter-out $(MAIN_SOURCES),$(wildcard src/tools/*.c src/inspect/*.c src/wrapper/*/*.c))
WORKER_SOURCES  := $(wildcard src/lto/ir/*.c src/lto/summarize/*.c src/lto/worker/*.c)
LIBRARY_SOURCES := $(filter-out $(MAIN_SOURCES) $(COMMAND_SOURCES) $(WORKER_SOURCES), \
    $(sort $(shell find amdgpu src -name '*.c')))
COMMANDS := $(patsubst src/tools/%.c,$(BUILD)/bin/%,$(MAIN_SOURCES))
INTERNAL := $(BUILD)/obj/internal.a
DEMANGLER := $(BUILD)/obj/demangler.o
WORKER := $(BUILD)/obj/worker_program.o

.PHONY: all clean
.DELETE_ON_ERROR:
.PRECIOUS: $(BUILD)/obj/%.o

all: $(COMMANDS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(WARNINGS) $(CODE_FLAGS) -MMD -MP -c $< -o $@

$(INTERNAL): $(call objects_of,$(LIBRARY_SOURCES) $(COMMAND_SOURCES)) $(DEMANGLER) $(WORKER)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/src/tools/%.o $(INTERNAL)
	@mkdir -p $(@D)
	$(CC) $(CODE_FLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(COMMAND_LIBS) -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard scripts/make/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
