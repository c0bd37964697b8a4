# Plain `make` builds build/locktop and installs nothing, and V=1 shows the commands.
# See README.md for the other targets.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build

HOSTCC ?= cc
CLANG ?= clang
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin:/sbin" command -v bpftool || echo bpftool)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

LIBRARIES := libbpf libelf libdw liblzma zlib ncursesw libcgroup jansson libzstd
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# Project headers come through -iquote, since bpf/ is also the name of libbpf's include folder.
PROJECT_FLAGS = -std=gnu11 -D_GNU_SOURCE -DLOCKTOP_VERSION='"$(VERSION)"' -iquote . \
	-isystem $(BUILD)/skeletons -pthread $(WARNINGS) $(LIBRARY_FLAGS)
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))$(LIBRARY_FLAGS)
# libiberty, which demangles names, has no pkg-config file.
LDLIBS = $(shell $(PKG_CONFIG) $(filter --static,$(LDFLAGS)) --libs $(LIBRARIES)) -liberty -lm \
	-pthread
BPF_FLAGS = -target bpf -mcpu=v3 -std=gnu11 -ffreestanding -O2 -g -iquote . \
	-Wall -Wextra -Wconversion $(WERROR) \
	-idirafter /usr/include/$(shell $(HOSTCC) -print-multiarch)

BPF_SOURCES := $(wildcard bpf/progs/*/*.bpf.c)
SOURCES := $(wildcard bpf/*.c bpf/*/*.c model/*/*.c tui/*.c tui/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
SKELETON := $(BUILD)/skeletons/programs.skel.h
ALL_BPF := $(BUILD)/skeletons/all
MANUALS := $(wildcard man/*.[58])

COMPLETION := tui/install/completion.bash
UNIT := tui/install/locktop.service
DIST = locktop-$(VERSION)-$(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))

# $(call show,ACTION,FILE) goes before a command, and prints one short line in its place.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
ifneq ($(V),1)
show = @$(if $(SILENT),,printf '  %-7s %s\n' $1 $2;)
Q := @
endif

LINK = $(call show,LINK,$@)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)

# $(call update,COMMAND) writes the command's output to the target, unless it is there already.
update = @mkdir -p $(@D); $1 | cmp -s - $@ || $1 >$@

MAKEFLAGS += --no-print-directory

.PHONY: all static dist run demo install uninstall clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/locktop

$(BUILD)/locktop: $(OBJECTS) $(BUILD)/sources.list
	$(LINK) $(LDLIBS)

# This list changes when a source file is removed, which no file's time would show.
$(BUILD)/sources.list: FORCE
	$(call update,echo $(SOURCES))

$(filter $(BUILD)/bpf/%,$(OBJECTS)): | $(SKELETON)

$(BUILD)/tui/report/html_page.o: tui/report/page.css tui/report/page.js

# -MD rather than -MMD: the skeleton counts as a system header.
$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(call show,CC,$<)$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/%.bpf.o: %.bpf.c Makefile
	@mkdir -p $(@D)
	$(call show,BPF,$<)$(CLANG) $(BPF_FLAGS) -MD -MP -c -o $@ $<

# One object holds all BPF programs, since libbpf parses the kernel's BTF again for each object.
# Their sources are compiled as one file, since bpftool 7.1 cannot link a map that several use.
$(ALL_BPF).c: FORCE
	$(call update,printf '#include "%s"\n' $(BPF_SOURCES))

$(ALL_BPF).o: $(ALL_BPF).c Makefile
	$(call show,BPF,bpf/progs)$(CLANG) $(BPF_FLAGS) -MD -MP -c -o $@ $<

$(SKELETON): $(ALL_BPF).o
	$(call show,GEN,$@)$(BPFTOOL) gen object $(@D)/programs.o $<
	$(Q)$(BPFTOOL) gen skeleton $(@D)/programs.o name programs >$@

# The linker warns of libcgroup's look-ups of users and groups, which locktop never calls.
STATIC = BUILD=$(BUILD)/static LDFLAGS='$(LDFLAGS) --static'

static:
	$(Q)$(MAKE) $(STATIC) all

# The archive is laid out like a prefix, so it can be unpacked over /usr/local.
dist:
	$(Q)rm -rf $(BUILD)/$(DIST)
	$(Q)$(MAKE) $(STATIC) DESTDIR=$(BUILD)/$(DIST) PREFIX= install
	$(Q)install -D -m 644 -t $(BUILD)/$(DIST)/share/doc/locktop README.md LICENSE
	$(call show,TAR,$(BUILD)/$(DIST).tar.gz)tar -C $(BUILD) --owner 0 --group 0 \
		-czf $(BUILD)/$(DIST).tar.gz $(DIST)

install: $(BUILD)/locktop
	$(call show,INSTALL,"$(DESTDIR)$(PREFIX)")install -D -m 755 $< \
		"$(DESTDIR)$(PREFIX)/bin/locktop"
	$(Q)install -D -m 644 $(COMPLETION) \
		"$(DESTDIR)$(PREFIX)/share/bash-completion/completions/locktop"
	$(Q)sed 's|^ExecStart=locktop|ExecStart=$(if $(PREFIX),$(PREFIX)/bin/locktop,locktop)|' $(UNIT) | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/lib/systemd/system/locktop.service"
	$(Q)for page in $(MANUALS); do \
		install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man$${page##*.}" $$page || exit; \
	done

uninstall:
	$(call show,REMOVE,"$(DESTDIR)$(PREFIX)/bin/locktop")rm -f "$(DESTDIR)$(PREFIX)/bin/locktop"
	$(Q)rm -f "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/locktop"
	$(Q)rm -f "$(DESTDIR)$(PREFIX)/lib/systemd/system/locktop.service"
	$(Q)for page in $(notdir $(MANUALS)); do \
		rm -f "$(DESTDIR)$(PREFIX)/share/man/man$${page##*.}/$$page"; \
	done

clean:
	rm -rf $(BUILD)

-include $(wildcard tests/*.mk tests/*/*.mk)
-include $(ALL_BPF).d $(OBJECTS:.o=.d) $(BPF_SOURCES:%.c=$(BUILD)/%.d)
