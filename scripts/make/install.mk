# Installing, and the source tarball.

PREFIX     ?= /usr/local
BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR     ?= $(PREFIX)/share/man

SCRIPT_COMMANDS := $(patsubst scripts/%,$(BUILD)/bin/%,$(wildcard scripts/amdgpu-*))
MAN_PAGES := $(patsubst docs/%.in,$(BUILD)/%,$(wildcard docs/man/*.1.in))
PC_FILE    = $(DESTDIR)$(LIBDIR)/pkgconfig/amdgpu-objlink.pc
DIST_NAME := amdgpu-objlink-$(VERSION)
DIST_FILE := $(BUILD)/$(DIST_NAME).tar.gz
DIST_PATHS := $(wildcard .ci .clang-format .clang-tidy .gitignore LICENSE Makefile README.md) \
    amdgpu cmake docs examples include scripts src tests

# usage: $(call installed,FOLDER,FILE...)
installed = $(foreach file,$(notdir $(2)),'$(DESTDIR)$(1)/$(file)')

.PHONY: install uninstall dist

all: $(SCRIPT_COMMANDS) $(MAN_PAGES)

$(SCRIPT_COMMANDS): $(BUILD)/bin/%: scripts/%
	@install -D -m 755 $< $@

$(BUILD)/man/%.1: docs/man/%.1.in $(BUILD)/bin/% scripts/man-page.awk
	@mkdir -p $(@D)
	@$(BUILD)/bin/$* --help | awk -f scripts/man-page.awk - $< >$@

install: all ## Install under PREFIX (/usr/local), staged in DESTDIR if that is set
	install -D -m 755 -t '$(DESTDIR)$(BINDIR)' $(COMMANDS) $(SCRIPT_COMMANDS)
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(SHARED_LIBRARY) $(STATIC_LIBRARY)
	$(call link_sonames,$(DESTDIR)$(LIBDIR))
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' include/amdgpu-objlink.h
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(MAN_PAGES)
	printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' \
	    'Name: amdgpu-objlink' 'Description: Links and verifies AMDGPU code objects' \
	    'Version: $(VERSION)' 'Cflags: -I"$${includedir}"' \
	    'Libs: -L"$${libdir}" -lamdgpu-objlink' 'Libs.private: $(strip $(LIBS)) -pthread' | \
	    install -D -m 644 /dev/stdin '$(PC_FILE)'

uninstall: ## Remove what install wrote
	rm -f '$(PC_FILE)' $(call installed,$(BINDIR),$(COMMANDS) $(SCRIPT_COMMANDS)) \
	    $(call installed,$(LIBDIR),$(SHARED_LIBRARY) $(STATIC_LIBRARY) $(SONAME) libamdgpu-objlink.so) \
	    $(call installed,$(INCLUDEDIR),amdgpu-objlink.h) $(call installed,$(MANDIR)/man1,$(MAN_PAGES))

dist: ## Write the source tarball into the build folder
	@mkdir -p $(BUILD)
	tar --create --gzip --file=$(DIST_FILE) --sort=name --owner=0 --group=0 --numeric-owner \
	    --exclude=__pycache__ --transform='s,^,$(DIST_NAME)/,S' $(DIST_PATHS)
	@echo 'wrote $(DIST_FILE)'
