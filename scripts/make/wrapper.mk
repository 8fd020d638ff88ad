# The folder for clang's -B. The driver runs "clang-linker-wrapper" from it, and the older HIP driver
# "lld". It must never hold an "ld.lld" or an "ld": clang would link the host program with that.

LIBEXECDIR ?= $(PREFIX)/libexec

DRIVER_FOLDER := $(BUILD)/libexec/amdgpu-objlink
INSTALLED_DRIVER_FOLDER = $(DESTDIR)$(LIBEXECDIR)/amdgpu-objlink

# usage: $(call link_driver_folder,FOLDER,FOLDER_OF_THE_COMMANDS)
link_driver_folder = mkdir -p '$(1)' && \
    ln -sfr '$(2)/amdgpu-link-wrapper' '$(1)/clang-linker-wrapper' && \
    ln -sfr '$(2)/amdgpu-objlink' '$(1)/lld'

.PHONY: install-driver-folder uninstall-driver-folder

all: $(DRIVER_FOLDER)/lld
install: install-driver-folder
uninstall: uninstall-driver-folder

$(DRIVER_FOLDER)/lld: | $(COMMANDS)
	$(call link_driver_folder,$(@D),$(BUILD)/bin)

install-driver-folder:
	$(call link_driver_folder,$(INSTALLED_DRIVER_FOLDER),$(DESTDIR)$(BINDIR))

uninstall-driver-folder:
	rm -f $(call installed,$(LIBEXECDIR)/amdgpu-objlink,clang-linker-wrapper lld)
	[ ! -d '$(INSTALLED_DRIVER_FOLDER)' ] || \
	    rmdir --ignore-fail-on-non-empty '$(INSTALLED_DRIVER_FOLDER)'
