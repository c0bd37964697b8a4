# Plain `make` builds build/locktop and installs nothing, and V=1 shows the commands.
# See README.md for the other targets.

VERSION := 0.2.0
PREFIX ?= /usr/local
BUILD ?= build

HOSTCC ?= cc
CLANG ?= clang
# Ubuntu's bpftool is a wrapper that fails without the running kernel's tools, but any kernel's do.
BPFTOOL ?= $(shell for tool in bpftool /usr/sbin/bpftool /usr/lib/linux-tools/*/bpftool; do \
	$$tool version >/dev/null 2>&1 && echo $$tool && exit; done; echo bpftool)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

REQUIRED := libbpf>=1.0 libelf libdw>=0.171 liblzma zlib ncursesw libcgroup jansson>=2.11 \
	libzstd>=1.4
LIBRARIES := $(foreach library,$(REQUIRED),$(firstword $(subst >=, ,$(library))))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# Project headers come through -iquote, since bpf/ is also the name of libbpf's include folder.
PROJECT_FLAGS = -std=gnu11 -D_GNU_SOURCE -DLOCKTOP_VERSION='"$(VERSION)"' -iquote . \
	-isystem $(BUILD)/skeletons -pthread $(WARNINGS) $(LIBRARY_FLAGS)
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))$(LIBRARY_FLAGS)
# libiberty, which demangles names, has no pkg-config file.
LDLIBS = $(shell $(PKG_CONFIG) $(filter --static,$(LDFLAGS)) --libs $(LIBRARIES)) -liberty -lm \
	-pthread
BPF_FLAGS = -target bpf -mcpu=v3 -std=gnu11 -ffreestanding -O2 -g -iquote . \
	-Wall -Wextra -Wconversion $(WERROR) $(OPAQUE_FUNCTIONS) \
	-idirafter /usr/include/$(shell $(HOSTCC) -print-multiarch)
# The verifier knows nothing of a global function's result, but since version 19 clang drops checks
# of it that the function's body makes needless. These flags keep it from relying on that body.
OPAQUE_FUNCTIONS = $(shell [ "$$($(CLANG) -dumpversion | cut -d . -f 1)" -lt 19 ] || \
	echo -fPIC -fsemantic-interposition)

BPF_SOURCES := $(wildcard bpf/progs/*/*.bpf.c)
SOURCES := $(wildcard bpf/*.c bpf/*/*.c model/*/*.c tui/*.c tui/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
SKELETON := $(BUILD)/skeletons/programs.skel.h
ALL_BPF := $(BUILD)/skeletons/all
MANUALS := $(wildcard man/*.[58])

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

.PHONY: all static static-libraries dist deb run demo install uninstall clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/locktop

$(BUILD)/locktop: $(OBJECTS) $(BUILD)/sources.list
	$(LINK) $(LDLIBS)

# $(call check_tools,LIBRARIES) fails with one sentence if a tool or one of the libraries is missing.
check_tools = @CC='$(CC)' LDFLAGS='$(LDFLAGS)' CLANG='$(CLANG)' BPFTOOL='$(BPFTOOL)' \
	PKG_CONFIG='$(PKG_CONFIG)' tui/install/check-tools $(1:%='%')

$(BUILD)/tools.checked: Makefile tui/install/check-tools
	$(call check_tools,$(REQUIRED))
	@mkdir -p $(@D) && touch $@

# This list changes when a source file is removed, which no file's time would show.
$(BUILD)/sources.list: FORCE
	$(call update,echo $(SOURCES))

$(filter $(BUILD)/bpf/%,$(OBJECTS)): | $(SKELETON)

$(BUILD)/tui/report/html_page.o: tui/report/page.css tui/report/page.js

# -MD rather than -MMD: the skeleton counts as a system header.
$(BUILD)/%.o: %.c Makefile | $(BUILD)/tools.checked
	@mkdir -p $(@D)
	$(call show,CC,$<)$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/%.bpf.o: %.bpf.c Makefile | $(BUILD)/tools.checked
	@mkdir -p $(@D)
	$(call show,BPF,$<)$(CLANG) $(BPF_FLAGS) -MD -MP -c -o $@ $<

# One object holds all BPF programs, since libbpf parses the kernel's BTF again for each object.
# Their sources are compiled as one file, since bpftool 7.1 cannot link a map that several use.
$(ALL_BPF).c: FORCE
	$(call update,printf '#include "%s"\n' $(BPF_SOURCES))

$(ALL_BPF).o: $(ALL_BPF).c Makefile | $(BUILD)/tools.checked
	$(call show,BPF,bpf/progs)$(CLANG) $(BPF_FLAGS) -MD -MP -c -o $@ $<

$(SKELETON): $(ALL_BPF).o
	$(call show,GEN,$@)$(BPFTOOL) gen object $(@D)/programs.o $<
	$(Q)$(BPFTOOL) gen skeleton $(@D)/programs.o name programs >$@

# The linker warns of libcgroup's look-ups of users and groups, which locktop never calls.
$(BUILD)/static/%: private override LDFLAGS += --static

# A static library's internal names, such as libsystemd's columns(), would clash with ours.
$(BUILD)/static/locktop.o: $(OBJECTS) $(BUILD)/sources.list
	@mkdir -p $(@D)
	$(call show,JOIN,$@)$(CC) -r -nostdlib -o $@ $(OBJECTS)
	$(Q)$$($(CC) -print-prog-name=objcopy) --keep-global-symbol main $@

# libcgroup 3 calls libsystemd, though its pkg-config file does not say so.
$(BUILD)/static/locktop: $(BUILD)/static/locktop.o | static-libraries
	$(LINK) $(LDLIBS) $$($(PKG_CONFIG) --atleast-version 3 libcgroup && echo -lsystemd -lcap -lm)

static-libraries: $(BUILD)/tools.checked
	@! $(CC) --static -Wl,--undefined,elf_begin -o /dev/null \
		$$($(PKG_CONFIG) --static --libs libelf) 2>&1 | grep -q eu_search_tree_init || \
		{ echo "This system's libelf.a is incomplete; on Debian 13, install libelf-dev" \
			"from trixie-backports." >&2; exit 1; }

static: $(BUILD)/static/locktop

# The archive is laid out like a prefix, so it can be unpacked over /usr/local.
dist: $(BUILD)/static/locktop
	$(Q)rm -rf $(BUILD)/$(DIST)
	$(Q)$(MAKE) PROGRAM=$< DESTDIR=$(BUILD)/$(DIST) PREFIX= install
	$(Q)install -D -m 644 -t $(BUILD)/$(DIST)/share/doc/locktop README.md LICENSE
	$(call show,TAR,$(BUILD)/$(DIST).tar.gz)tar -C $(BUILD) --owner 0 --group 0 \
		-czf $(BUILD)/$(DIST).tar.gz $(DIST)

deb: $(BUILD)/locktop
	$(Q)rm -rf $(BUILD)/deb
	$(Q)$(MAKE) DESTDIR=$(BUILD)/deb/debian/locktop PREFIX=/usr \
		ZSH_COMPLETION=share/zsh/vendor-completions/_locktop install
	$(Q)tui/install/debian/pack $(VERSION) $(BUILD)/deb $(BUILD)

PROGRAM := $(BUILD)/locktop
BASH_COMPLETION := share/bash-completion/completions/locktop
ZSH_COMPLETION := share/zsh/site-functions/_locktop
INSTALLED_UNIT := lib/systemd/system/locktop.service
TO = "$(DESTDIR)$(PREFIX)"

install: $(PROGRAM)
	$(call show,INSTALL,$(TO))install -D -m 755 $< $(TO)/bin/locktop
	$(Q)install -D -m 644 tui/install/completion.bash $(TO)/$(BASH_COMPLETION)
	$(Q)install -D -m 644 tui/install/completion.zsh $(TO)/$(ZSH_COMPLETION)
	$(Q)sed 's|^ExecStart=locktop|ExecStart=$(if $(PREFIX),$(PREFIX)/bin/locktop,locktop)|' $(UNIT) | \
		install -D -m 644 /dev/stdin $(TO)/$(INSTALLED_UNIT)
	$(Q)for page in $(MANUALS); do \
		install -D -m 644 -t $(TO)/share/man/man$${page##*.} $$page || exit; \
	done

uninstall:
	$(call show,REMOVE,$(TO)/bin/locktop)rm -f \
		$(addprefix $(TO)/,bin/locktop $(BASH_COMPLETION) $(ZSH_COMPLETION) $(INSTALLED_UNIT))
	$(Q)for page in $(notdir $(MANUALS)); do \
		rm -f $(TO)/share/man/man$${page##*.}/$$page; \
	done

clean:
	rm -rf $(BUILD)

-include $(wildcard tests/*.mk tests/*/*.mk)
-include $(ALL_BPF).d $(OBJECTS:.o=.d) $(BPF_SOURCES:%.c=$(BUILD)/%.d)
